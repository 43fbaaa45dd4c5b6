"""The splines of a sample's events, on the host."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays, labels, tables
from ..devices import Precision
from ..errors import InputError, warn
from ..files import StrPath
from ..labels import Labelled
from ..tables import Table
from .rows import by_knot, index_of, shuffled_numbers

Interpolation = Literal["TSpline3", "Linear", "Monotonic", "Akima", "KochanekBartels", "LinearFunc"]
Paths: TypeAlias = StrPath | Sequence[StrPath]
_RESPONSE = np.dtype([("event", "i8"), ("parameter", "i8"), ("spline", "i8")])


@dataclass(frozen=True, eq=False)
class Knots:
    """One parameter's splines."""

    x: ArrayLike
    """The parameter's value at each knot, rising."""
    y: ArrayLike
    """The weights there, with a row for each event that responds. Numbered columns go by `x`."""
    events: ArrayLike | None = None
    """Those events, as indices or a mask; by default, all."""
    interpolation: Interpolation = "TSpline3"


class Splines:
    """For each event, a spline for each parameter that it responds to. It never changes."""

    def __init__(self, native: _native.Splines, precision: Precision) -> None:
        self._native = native
        self.precision: Precision = precision
        self.parameters = tuple(native.parameters)
        """Their names, in the order of a vector's values."""
        self.events = native.events
        """The number of events; for binned splines, that of cells, until `for_events`."""
        self.notes = native.notes
        """What the file had that was not used. Each is also raised as a warning."""
        # The index of the frame that gave the events, if there was one.
        self._rows: Any = None
        # Whether the events have a file's numbers, and not just places in the caller's arrays.
        self._is_numbered = False
        # The files that it was read from.
        self._inputs: list[str] = []

    @classmethod
    def load(
        cls,
        path: StrPath,
        parameters: Paths | None = None,
        *,
        modes: StrPath | None = None,
        sample: str | None = None,
        idle: str | Sequence[str] = (),
        precision: Precision = "f32",
    ) -> Self:
        """Reads MaCh3's event trees, monoliths or binned splines, a CSV of knots or a saved set.

        `parameters` is MaCh3's YAML or a table, or several; without it every spline is a TSpline3.
        Binned splines need the YAML of `modes`. `sample` keeps the parameters whose `SampleNames`
        match. `idle` has patterns for the parameters that are meant to act on no event.
        """
        files, idle = listed(parameters), [idle] if isinstance(idle, str) else list(idle)
        splines = cls(_native.Splines.load(path, files, modes, sample, idle, precision), precision)
        splines._is_numbered = True
        # The name may go on with a place in the file.
        whole = os.fspath(path) if os.path.exists(path) else os.fspath(path).rpartition(":")[0]
        splines._inputs = [os.path.abspath(it) for it in [whole, *files, *listed(modes)]]
        warn(splines.notes)
        return splines

    @classmethod
    def build(cls, events: int, knots: Mapping[str, Knots], precision: Precision = "f32") -> Self:
        """The splines of so many events, from each parameter's name and knots."""
        rows = []
        # Frames with a row for every event share their labels.
        index = index_of({name: own.y for name, own in knots.items() if own.events is None})
        for name, own in knots.items():
            x = arrays.as_host(own.x, np.float64)
            given = by_knot(f"y of {name}", own.y, x)
            if own.events is None:
                given = labels.in_order(f"y of {name}", given, index, "the first y")
            y = arrays.as_host(given, np.float64)
            which = np.arange(events) if own.events is None else _indices(own.events, events)
            if x.ndim != 1 or y.shape != (len(which), len(x)):
                wanted = f"a list for x, and y of shape {(len(which), x.size)}"
                raise InputError(f"parameter {name} needs {wanted}, but has {x.shape}, {y.shape}")
            rows.append((name, own.interpolation, x.tolist(), which, y.ravel()))
        splines = cls(_native.Splines.build(events, rows, precision), precision)
        splines._rows = index
        return splines

    def for_events(self, columns: Table) -> Self:
        """The splines for a table with a row for each event, in the order of its rows.

        Binned splines go to the events by `mode` and by `var1` to `var3`. Others go by the column
        `event`, or else by a frame's index. Each normalisation of the parameters' files is added,
        and it and each spline act on the events that pass their cuts on the columns.
        """
        if not tables.is_table(columns):
            raise InputError(f"the events must be a table, but are a {type(columns).__name__}")
        named, index = tables.columns_of(columns), index_of(columns)
        count = len(next(iter(named.values()), ()))
        places = None if self._native.is_binned else self._places(named, index)
        order = slice(None) if places is None else np.argsort(places)
        needed = [
            arrays.as_host(_column(named, it)[order], "f8") for it in self._native.event_columns
        ]
        splines = type(self)(self._native.for_events(count, needed, places), self.precision)
        splines._rows, splines._inputs = index, self._inputs
        splines._is_numbered = self._is_numbered and places is None and not self._native.is_binned
        warn([note for note in splines.notes if note not in self.notes])
        return splines

    def with_normalisations(self, events: Mapping[str, ArrayLike]) -> Self:
        """Adds parameters that multiply the weights of some events, given as indices or a mask."""
        rows = []
        for name, which in events.items():
            is_mask = np.asarray(which).dtype == bool
            given = self._by_event(which, f"the mask of {name}") if is_mask else which
            rows.append((name, _indices(given, self.events)))
        splines = type(self)(self._native.with_normalisations(rows), self.precision)
        splines._rows, splines._is_numbered = self._rows, self._is_numbered
        splines._inputs = self._inputs
        return splines

    def _by_event(self, column: Labelled, what: str) -> Labelled:
        """A series in the order of the events. An array stays as it is."""
        if self._rows is not None:
            return labels.in_order(what, column, self._rows, "the events")
        numbers = self._numbers(index_of(column), what)
        return column if numbers is None else column.iloc[np.argsort(numbers)]

    def _numbers(self, index: Labelled, what: str) -> NDArray[np.int64] | None:
        """The event that each label is, unless they go by position."""
        numbers = shuffled_numbers(index)
        if numbers is not None and not self._is_numbered:
            raise InputError(
                f"the labels of {what} are shuffled, but the splines came from arrays;"
                " `.sort_index()` would go by label, and `.to_numpy()` by position"
            )
        return numbers

    def _places(self, columns: Mapping[str, Any], index: Labelled) -> NDArray[np.int64] | None:
        """The event that each row is, unless they are in order."""
        if self._is_numbered and any(name.lower() == "event" for name in columns):
            places = _column(columns, "event")
        elif self._rows is not None and index is not None and not index.equals(self._rows):
            places = self._rows.get_indexer(index) if self._rows.is_unique else np.array([-1])
        else:
            return self._numbers(index, "the events") if self._rows is None else None
        if not np.array_equal(np.sort(places), np.arange(len(places))):
            raise InputError("the table must have each of the splines' events just once")
        return None if (np.diff(places.astype("i8")) > 0).all() else places.astype("i8")

    def responses(self) -> NDArray[np.void]:
        """Which `event` has which `spline` for which `parameter`."""
        return arrays.on_host(self._native.responses(), _RESPONSE)

    def save(self, path: StrPath) -> None:
        """Writes a set that loads quickly, here and in the command."""
        for source in filter(os.path.exists, self._inputs):
            if os.path.exists(path) and os.path.samefile(path, source):
                raise InputError(f"{os.fspath(path)}: saving would replace the input {source}")
        self._native.save(path)

    def __repr__(self) -> str:
        parameters, splines = len(self.parameters), self._native.splines
        return f"<Splines: {self.events} events, {parameters} parameters, {splines} splines>"


def listed(paths: Paths | None) -> list[StrPath]:
    """None, one or several files."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def _indices(which: ArrayLike, events: int) -> NDArray[np.int64]:
    given = np.asarray(which)
    if given.dtype != bool:
        return arrays.as_host(given, np.int64).ravel()
    if given.shape != (events,):
        raise InputError(f"a mask of {events} events cannot have the shape {given.shape}")
    return np.flatnonzero(given)


def _column(columns: Mapping[str, ArrayLike], name: str) -> NDArray[Any]:
    found = [key for key in columns if key.lower() == name.lower()]
    if not found:
        raise InputError(f"the events need a column {name}, but have {', '.join(columns)}")
    column = np.asarray(columns[name if name in columns else found[0]])
    if column.dtype == object:
        column = np.array(column.tolist())
    if column.ndim != 1 or column.dtype.kind not in "iufb" or not np.isfinite(column).all():
        raise InputError(f"column {name} must have one finite number for each event")
    return column
