"""Where photons come from."""

import math
import os
from dataclasses import KW_ONLY, dataclass, field, replace
from types import SimpleNamespace
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays, labels, tables
from ..arrays import AnyArray, Vector
from ..errors import InputError
from ..files import Copies, Files, ReadsFiles, StrPath, is_path, moved


@dataclass(frozen=True, kw_only=True, eq=False)
class Source(ReadsFiles):
    """Photons to be born, in order. A slice gives a part, with the results that it has in the whole.

    A photon's random numbers depend only on the seed, its event and its place in that event.
    """

    events: int | range | ArrayLike = 0
    """One event; a range, of which each gets all this light; or one for each photon or genstep."""
    _part: tuple[int, int] | None = field(default=None, repr=False)

    def _read_files(self) -> Files | None:
        return Files.of(self.__len__)[1] if is_path(getattr(self, "rows", None)) else None

    def _moved(self, copies: Copies) -> dict[str, Any]:
        return {"rows": moved(vars(self)["rows"], copies)}

    def __len__(self) -> int:
        return _native.count_photons(self)

    def __getitem__(self, part: slice) -> Self:
        first, rows = self._part[0] if self._part else 0, arrays.consecutive(part, len(self))
        return replace(self, _part=(first + rows.start, first + rows.stop))

    @property
    def _events(self) -> tuple[int, int] | NDArray[np.uint32]:
        if isinstance(self.events, range):
            if self.events.step != 1 or not 0 <= self.events.start < self.events.stop < 2**32:
                raise InputError(f"{self.events} is not a run of one or more events")
            return self.events[0], self.events[-1]
        events = arrays.as_host(labels.numbered("events", self.events, "the rows"), np.uint32)
        return events if events.ndim else (int(events), int(events))

    @property
    def _event_range(self) -> range:
        events = np.asarray(self._events)
        return range(events.min(), int(events.max()) + 1) if events.size else range(1)


@dataclass(frozen=True, eq=False)
class Beam(Source):
    """Unpolarised light at time 0, with `count` photons in each event."""

    count: int
    _: KW_ONLY
    position: Vector = (0, 0, 0)
    direction: Vector | None = None
    """Which way it goes; by default, all ways."""
    cone: float = 0
    """The half angle of its spread about that way, in radians."""
    radius: float = 0
    """It starts on a disc across that way, uniform in radius."""
    wavelength: float | tuple[float, float] = 420
    """One, or a uniform range."""

    def __post_init__(self) -> None:
        labels.set_vectors(self, position=labels.POSITION, direction=labels.DIRECTION)
        vectors = [self.position] + ([] if self.direction is None else [self.direction])
        rules = {
            "count must be from 0 to 2^40": 0 <= self.count < 2**40,
            "position and direction must be three finite numbers": all(
                np.shape(vector) == (3,) and np.isfinite(vector).all() for vector in vectors
            ),
            "direction must not be zero": self.direction is None or np.any(self.direction),
            "cone must be from 0 to pi": 0 <= self.cone <= math.pi,
            "cone needs a direction": self.cone == 0 or self.direction is not None,
            "radius must be finite and not negative": 0 <= self.radius < math.inf,
            "wavelength must be positive, or a rising range": (
                0 < self._wavelengths[0] <= self._wavelengths[1] < math.inf
            ),
        }
        for rule, holds in rules.items():
            if not holds:
                raise InputError(f"a beam's {rule}")

    @property
    def _wavelengths(self) -> list[float]:
        return [float(end) for end in np.broadcast_to(self.wavelength, 2)]

    @property
    def _light(self) -> SimpleNamespace:
        # Rust looks for the other sources' keys first, which a source would take for slices.
        return SimpleNamespace(**vars(self), _wavelengths=self._wavelengths)


@dataclass(frozen=True, eq=False)
class Photons(Source):
    """Given photons."""

    rows: ArrayLike | StrPath
    """Opticks's `(N, 4, 4)`, the `photons` of some results, an npy file to read as needed, or a
    table of `x,y,z,dx,dy,dz,px,py,pz,wavelength`, which may have `time` and `event`."""

    def __post_init__(self) -> None:
        if isinstance(self.rows, np.ndarray) or not tables.is_table(self.rows):
            return
        given = {name.lower(): it for name, it in tables.columns_of(self.rows).items()}
        names = ["x", "y", "z", "dx", "dy", "dz", "px", "py", "pz", "wavelength"]
        if absent := [name for name in names if name not in given]:
            raise InputError(f"the table of photons lacks the columns {', '.join(absent)}")
        if "weight" in given and (given["weight"] != 1).any():
            raise InputError("given photons have no weights; drop that column to do without them")
        events: Any = self.events
        if labels.is_frame(self.rows):
            events = labels.in_order("events", events, cast(Any, self.rows).index, "the photons")
        if "event" in given:
            if not (isinstance(events, int) and events == 0):
                raise InputError("give `events` or a column `event`, but not both")
            events = given["event"].tolist() if given["event"].dtype == object else given["event"]
        all_ten = np.stack([given[name].astype(np.float64) for name in names], axis=-1)
        time = np.asarray(given.get("time", given.get("t", 0)), np.float64)
        made = self.of(
            all_ten[:, :3], all_ten[:, 3:6], all_ten[:, 6:9], all_ten[:, 9], time, events
        )
        vars(self).update(rows=made.rows, events=made.events)

    @classmethod
    def of(
        cls,
        position: ArrayLike,
        direction: ArrayLike,
        polarisation: ArrayLike,
        wavelength: ArrayLike,
        time: ArrayLike = 0,
        events: int | range | ArrayLike = 0,
    ) -> Self:
        """Each argument is for all photons, or has a row for each."""
        _, (position, direction, polarisation, wavelength, time, events) = labels.aligned(
            position=labels.vectors("position", position, labels.POSITION),
            direction=labels.vectors("direction", direction, labels.DIRECTION),
            polarisation=labels.vectors("polarisation", polarisation, labels.POLARISATION),
            wavelength=wavelength,
            time=time,
            events=events,
        )
        vectors = [arrays.rows(values, 3) for values in (position, direction, polarisation)]
        scalars = [arrays.as_host(values, np.float64).ravel() for values in (time, wavelength)]
        rows = np.zeros((arrays.common_length([*vectors, *scalars]), 4, 4), np.float32)
        rows[:, 0, :3], rows[:, 1, :3], rows[:, 2, :3] = vectors
        rows[:, 0, 3], rows[:, 2, 3] = scalars
        return cls(rows, events=labels.plain(events))

    @property
    def _light(self) -> dict[str, Any]:
        if isinstance(self.rows, np.ndarray) and self.rows.dtype.names and self.rows.itemsize == 64:
            return {"photons": arrays.words(self.rows, np.float32, 4, 4)}
        return {"photons": _rows(self.rows)}


@dataclass(frozen=True, eq=False)
class Gensteps(Source):
    """Recipes for torch, Cerenkov and scintillation light, whose photons are born on the device."""

    rows: AnyArray | StrPath
    """Opticks's `(N, 6, 4)` of `float32`, or an npy file. For `Simulation.start` it may be on the
    GPU, and then its events must never fall. A file keeps the events that it was written with,
    unless `events` is other than 0."""

    @classmethod
    def torch(cls, path: StrPath, events: int | range = 0) -> Self:
        """A torch in Opticks's JSON."""
        return cls(arrays.on_host(_native.read_torch(path), ("f4", (6, 4))), events=events)

    @property
    def _light(self) -> dict[str, Any]:
        # A cast would change the integers among the floats.
        if isinstance(self.rows, np.ndarray) and self.rows.dtype != np.float32:
            raise InputError(f"gensteps must be float32, but are {self.rows.dtype}")
        return {"gensteps": _rows(self.rows)}

    @property
    def _events(self) -> tuple[int, int] | NDArray[np.uint32]:
        events = super()._events
        if arrays.is_on_gpu(self.rows) and isinstance(events, tuple) and events[0] == events[1]:
            return np.full(len(self.rows), events[0], np.uint32)
        return events

    @property
    def _event_range(self) -> range:
        given, path = super()._event_range, self.rows
        # A pipe cannot be read twice.
        if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
            return given
        own = isinstance(self._events, tuple) and given == range(1) and _native.own_events(path)
        return range(own[0], own[1] + 1) if own else given


def _rows(rows: AnyArray | StrPath) -> object:
    return rows if isinstance(rows, str | os.PathLike) else arrays.as_input(rows, np.float32)
