"""The splines of a sample's events, on the host."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays
from ..devices import Precision
from ..errors import InputError
from ..files import StrPath

Interpolation = Literal["TSpline3", "Linear", "Monotonic", "Akima", "KochanekBartels", "LinearFunc"]
_RESPONSE = np.dtype([("event", "i8"), ("parameter", "i8"), ("spline", "i8")])


@dataclass(frozen=True, eq=False)
class Knots:
    """One parameter's splines."""

    x: ArrayLike
    """The parameter's value at each knot, rising."""
    y: ArrayLike
    """The weights there, with a row for each event that responds."""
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
        """What the file had that was not used."""

    @classmethod
    def load(
        cls,
        path: StrPath,
        parameters: StrPath | None = None,
        *,
        modes: StrPath | None = None,
        sample: str | None = None,
        precision: Precision = "f32",
    ) -> Self:
        """Reads MaCh3's event trees, monoliths or binned splines, a CSV of knots or a saved set.

        `parameters` is MaCh3's YAML or a CSV file; without it every spline is a TSpline3. Binned
        splines need the YAML of `modes`. `sample` keeps the parameters whose `SampleNames` match.
        """
        return cls(_native.Splines.load(path, parameters, modes, sample, precision), precision)

    @classmethod
    def build(cls, events: int, knots: Mapping[str, Knots], precision: Precision = "f32") -> Self:
        """The splines of so many events, from each parameter's name and knots."""
        rows = []
        for name, own in knots.items():
            x, y = arrays.as_host(own.x, np.float64), arrays.as_host(own.y, np.float64)
            which = np.arange(events) if own.events is None else _indices(own.events, events)
            if x.ndim != 1 or y.shape != (len(which), len(x)):
                wanted = f"a list for x, and y of shape {(len(which), x.size)}"
                raise InputError(f"parameter {name} needs {wanted}, but has {x.shape}, {y.shape}")
            rows.append((name, own.interpolation, x.tolist(), which, y.ravel()))
        return cls(_native.Splines.build(events, rows, precision), precision)

    def for_events(self, columns: Mapping[str, ArrayLike]) -> Self:
        """The splines for a table with a row for each event, in their order.

        Binned splines go to the events by `mode` and by `var1` to `var3`. Each normalisation of the
        parameters' file is added, for the events that pass its cuts on the columns.
        """
        counts = {len(np.atleast_1d(column)) for column in columns.values()}
        if len(counts) != 1:
            raise InputError(f"the columns must have one length, but have {sorted(counts)}")
        needed = [arrays.as_host(_column(columns, it), "f8") for it in self._native.event_columns]
        return type(self)(self._native.for_events(counts.pop(), needed), self.precision)

    def with_normalisations(self, events: Mapping[str, ArrayLike]) -> Self:
        """Adds parameters that multiply the weights of some events, given as indices or a mask."""
        rows = [(name, _indices(which, self.events)) for name, which in events.items()]
        return type(self)(self._native.with_normalisations(rows), self.precision)

    def responses(self) -> NDArray[np.void]:
        """Which `event` has which `spline` for which `parameter`."""
        return arrays.on_host(self._native.responses(), _RESPONSE)

    def save(self, path: StrPath) -> None:
        """Writes a set that loads quickly, here and in the command."""
        self._native.save(path)

    def __repr__(self) -> str:
        parameters, splines = len(self.parameters), self._native.splines
        return f"<Splines: {self.events} events, {parameters} parameters, {splines} splines>"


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
    if column.ndim != 1 or not np.isfinite(column).all():
        raise InputError(f"column {name} must have one finite number for each event")
    return column
