"""The values of parameters."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import arrays, labels, tables
from ..errors import InputError
from .rows import is_unlabelled

Values: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Extrapolation = Literal["cubic", "linear", "clamped"]

# As in the command's tables of values.
_BOOKKEEPING = {"vector", "step", "stepTime", "accProb", "index", "__index_level_0__", "Unnamed: 0"}
_TOTALS = {"total", "totals", "grand total", "subtotal", "sum"}


def vectors(values: Values, names: Sequence[str]) -> NDArray[np.float64]:
    """An array whose last axis runs over `names`. Whatever has labels goes by them."""
    given: Any = values
    is_plain = isinstance(values, np.ndarray) and values.dtype.names is None
    if not is_plain and (named := _by_name(values)) is not None:
        keys = [_key(name, named) for name in names]
        if missing := [name for name, key in zip(names, keys, strict=True) if key not in named]:
            raise InputError(f"there is no value for {', '.join(missing)}")
        if spare := named.keys() - set(keys):
            _check_spare({key: np.ravel(named[key]) for key in spare})
        given = np.stack(np.broadcast_arrays(*(named[key] for key in keys)), axis=-1)
    array = arrays.as_host(given, np.float64)
    if array.shape[-1:] != (len(names),):
        raise InputError(f"a vector has {len(names)} values, but the shape is {array.shape}")
    return array


def _key(name: str, named: Mapping[str, Any]) -> str:
    """Letter case matters only between labels that differ in nothing else."""
    if name in named:
        return name
    alike = [key for key in named if key.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else name


def _check_spare(columns: Mapping[str, NDArray[Any]]) -> None:
    """Only labels and a Markov chain's own columns may belong to no parameter."""
    unknown = []
    for name, cells in columns.items():
        _refuse_totals(cells)
        is_known = name in _BOOKKEEPING or name.startswith("LogL")
        if not is_known and any(map(_is_number, cells)):
            unknown.append(name)
    if unknown:
        raise InputError(f"there is no parameter {', '.join(sorted(unknown))}")


def _is_number(cell: labels.Labelled) -> bool:
    try:
        return bool(np.isfinite(float(cell)))
    except (TypeError, ValueError):
        return False


def _refuse_totals(cells: NDArray[Any]) -> None:
    for cell in cells if cells.dtype.kind in "OU" else ():
        if isinstance(cell, str) and cell.rstrip(": ").strip().lower() in _TOTALS:
            raise InputError(f"the label {cell} marks a row of sums, not a vector")


def _by_name(values: labels.Labelled) -> dict[str, Any] | None:
    if isinstance(values, Mapping):
        named = {str(name): value for name, value in values.items()}
        index, columns = labels.aligned(**named)
        if index is not None:
            _refuse_totals(np.asarray(index))
        return dict(zip(named, map(labels.plain, columns), strict=True))
    if labels.is_series(values):
        if not values.index.is_unique:
            raise InputError(
                f"two values are labelled {values.index[values.index.duplicated()][0]}"
            )
        return None if is_unlabelled(values.index) else _by_name(dict(values.items()))
    if labels.is_frame(values):
        for level in range(values.index.nlevels):
            _refuse_totals(np.asarray(values.index.get_level_values(level)))
        frame = values.reset_index(drop=True)
        return None if is_unlabelled(frame.columns) else tables.columns_of(frame)
    if isinstance(values, np.ndarray | np.void):
        return {name: values[name] for name in values.dtype.names or ()} or None
    return tables.columns_of(values) if tables.is_table(values) else None
