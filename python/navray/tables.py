"""Tables in memory, to and from pandas, Arrow and Awkward Array. None of them is required."""

import contextlib
import csv
import importlib.util
import os
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import labels
from .errors import FileError, InputError

Table: TypeAlias = Any
"""A pandas frame, an Arrow table, an Awkward or NumPy array of records, or a dict of columns."""
Columns: TypeAlias = dict[str, NDArray[Any]]

# As in the command's tables.
_COMPONENTS = {"position": "x y z", "direction": "dx dy dz", "polarisation": "px py pz"}


def _library(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_table(value: Table) -> bool:
    """Whether this has columns with names."""
    if isinstance(value, Mapping):
        return bool(value) and all(isinstance(key, str) for key in value)
    if isinstance(value, np.ndarray):
        return value.dtype.names is not None
    if _library(value) == "awkward":
        return bool(value.fields)
    return labels.is_frame(value) or hasattr(value, "column_names")


def flat(records: NDArray[np.void]) -> Columns:
    """A column for each field, and for each component of a vector."""
    columns: Columns = {}
    for name in records.dtype.names or ():
        field = records[name]
        if field.ndim == 1:
            columns[name] = field
        else:
            field = field.reshape(len(field), np.prod(field.shape[1:]))
            parts = _COMPONENTS.get(name, "").split() or [
                f"{name}{i}" for i in range(field.shape[1])
            ]
            columns |= zip(parts, field.T, strict=True)
    return columns


def columns_of(table: Table) -> Columns:
    """All its columns. The named levels of a frame's index count too."""
    if isinstance(table, np.ndarray):
        return flat(table.reshape(-1))
    if labels.is_frame(table):
        if not table.columns.is_unique:
            raise InputError(
                f"two columns are named {table.columns[table.columns.duplicated()][0]}"
            )
        levels = [name for name in table.index.names if name is not None and name not in table]
        given = {name: table.index.get_level_values(name).to_series() for name in levels}
        return {str(name): _column(it) for name, it in [*given.items(), *table.items()]}
    if isinstance(table, Mapping):
        arrays = map(_column, labels.aligned(**table)[1])
        try:
            return dict(zip(table, np.broadcast_arrays(*map(np.atleast_1d, arrays)), strict=True))
        except ValueError:
            raise InputError("a table's columns must have one length") from None
    names = table.fields if _library(table) == "awkward" else table.column_names
    return {name: _column(table[name]) for name in names}


def _column(values: Table) -> NDArray[Any]:
    """Cells with no value become None, and the others keep all their digits."""
    if labels.is_series(values) and not isinstance(values.dtype, np.dtype):
        return np.asarray(values.astype(object).where(values.notna(), None))
    if _library(values) == "awkward" and values.layout.is_option:
        return np.array(values.to_list(), object)
    if getattr(values, "null_count", 0):
        return np.array(values.to_pylist(), object)
    return np.asarray(values)


@contextlib.contextmanager
def as_file(name: str, table: Table) -> Iterator[str]:
    """A table as a temporary file, so that the reader of such files finds and checks its columns."""
    columns = {key: it for key, it in columns_of(table).items() if it.ndim == 1}
    with tempfile.TemporaryDirectory(prefix="navray-") as folder:
        is_plain = all(column.dtype.kind in "iufU" for column in columns.values())
        # Text is a hundred times slower.
        if columns and is_plain and importlib.util.find_spec("pyarrow"):
            import pyarrow.parquet

            path = os.path.join(folder, "table.parquet")
            pyarrow.parquet.write_table(
                to_arrow(columns), path, compression="none", use_dictionary=False
            )
        else:
            path = os.path.join(folder, "table.csv")
            cells = [it.astype(int) if it.dtype == bool else it for it in columns.values()]
            with open(path, "w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file)
                writer.writerow(columns)
                writer.writerows(zip(*(it.tolist() for it in cells), strict=True))
        try:
            yield path
        except (FileError, InputError) as error:
            if path not in str(error):
                raise
            raise InputError(str(error).replace(path, f"the table of {name}")) from None


@contextlib.contextmanager
def as_files(values: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """The files of those that are tables."""
    with contextlib.ExitStack() as stack:
        tables = {name: value for name, value in values.items() if is_table(value)}
        yield {name: stack.enter_context(as_file(name, it)) for name, it in tables.items()}


def to_pandas(columns: Columns) -> Table:
    """A `pandas.DataFrame`."""
    import pandas as pd

    return pd.DataFrame(columns)


def to_arrow(columns: Columns) -> Table:
    """A `pyarrow.Table`."""
    import pyarrow as pa

    native = {
        name: np.ascontiguousarray(it, it.dtype.newbyteorder("=")) for name, it in columns.items()
    }
    return pa.table(native)


def to_awkward(columns: Columns, counts: NDArray[np.int64] | None = None) -> Table:
    """An `awkward.Array` of records, in lists of these lengths if there are any."""
    import awkward as ak

    records = ak.zip({name: np.ascontiguousarray(it) for name, it in columns.items()})
    return records if counts is None else ak.unflatten(records, counts)


class Tabular:
    """Results that convert to flat tables. `table` names one of theirs; by default the first."""

    def _columns(self, table: str | None) -> Columns:
        raise NotImplementedError

    def _counts(self, table: str | None) -> NDArray[np.int64] | None:
        return None

    def to_pandas(self, table: str | None = None) -> Table:
        """A `pandas.DataFrame`."""
        return to_pandas(self._columns(table))

    def to_arrow(self, table: str | None = None) -> Table:
        """A `pyarrow.Table`."""
        return to_arrow(self._columns(table))

    def to_awkward(self, table: str | None = None) -> Table:
        """An `awkward.Array` of records, with a list for each track or photon that has several."""
        return to_awkward(self._columns(table), self._counts(table))
