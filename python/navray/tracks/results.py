"""What became of tracks."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _native, arrays, tables
from ..arrays import DeviceArray, DeviceJagged, Jagged
from ..errors import warn
from ..options import choice
from .sources import Tracks

# The command's names for fields.
_COLUMNS = {"surface": "surface_index", "kind": "type", "in_x0": "sX0", "in_l0": "sL0"}
_COLUMNS |= {
    "path_in_x0": "sX0",
    "thickness_in_x0": "tX0",
    "path_in_l0": "sL0",
    "thickness_in_l0": "tL0",
}


class Status(enum.IntEnum):
    """Why a track or a photon ended. From `STEP_LIMIT` on, these are faults."""

    ALIVE = 0
    LEFT_WORLD = 1
    REACHED_TARGET = 2
    PATH_LIMIT = 3
    MOMENTUM_LIMIT = 4
    STOPPED = 5
    ABORTED = 6
    STEP_LIMIT = 7
    BAD_START = 8
    OUTSIDE_WORLD = 9
    NO_SUCH_SURFACE = 10
    STEP_FAILED = 11
    LOST = 12


class Passage(enum.IntEnum):
    """How a track met a surface."""

    HIT = 0
    NEAR_MISS = 1
    LEAVING = 2
    ENTERING = 3
    TARGET = 4


@dataclass(frozen=True, eq=False, repr=False)
class Results(tables.Tabular):
    """Record arrays with an element or a row for each track. What was not asked for has none.

    A `surface` or a `volume` is -1 where there is none. Its tables are `hits`, `outcomes`,
    `material_totals` and `material_steps`, whose columns are named as in the command's.
    """

    ids: NDArray[np.uint64]
    outcomes: NDArray[np.void]
    """`status`, `sensitive_hits`, `steps`, `volume`, `path`, `position`, `direction`, `qop`, `time`."""
    hits: Jagged
    """`surface`, `volume`, `kind`, `passage`, `path`, `position`, `loc0`, `loc1`, `phi`, `theta`,
    `qop`, `time` and `measured`, after that surface's material if `material_applied` is 1 or -1."""
    covariances: Jagged
    """A 6 × 6 matrix for each hit."""
    jacobians: Jagged
    """A 6 × 6 matrix to each hit from the one before, or from the start."""
    material_totals: NDArray[np.void]
    """`path_in_x0`, `thickness_in_x0`, `path_in_l0`, `thickness_in_l0`."""
    material_steps: Jagged
    """`path`, `length`, `in_x0`, `in_l0`, `surface`, `volume`."""
    events: NDArray[np.uint64]
    """If the tracks have them."""
    geometry_ids: Jagged
    """That of each hit's surface, or 0, if the detector has ACTS's ids."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The results of all the parts' tracks, as from one run."""
        columns = [[getattr(part, field.name) for part in parts] for field in fields(cls)]
        joined: list[Any] = [
            Jagged.join(column) if isinstance(column[0], Jagged) else arrays.join(column)
            for column in columns
        ]
        return cls(*joined)

    def _rows(self, table: str | None) -> Jagged | NDArray[np.void]:
        names = ["hits", "outcomes", "material_totals", "material_steps"]
        kept: dict[str, Jagged | NDArray[np.void]] = {name: getattr(self, name) for name in names}
        return choice("the table", table or "hits", kept)

    def _counts(self, table: str | None) -> NDArray[np.int64] | None:
        rows = self._rows(table)
        if not isinstance(rows, Jagged):
            return None
        return rows.counts if len(rows) else np.zeros(len(self), np.int64)

    def _columns(self, table: str | None) -> tables.Columns:
        rows, counts = self._rows(table), self._counts(table)
        repeats = min(len(rows), 1) if counts is None else counts
        columns = {"track_id": np.repeat(self.ids, repeats)}
        own = tables.flat(rows.content if isinstance(rows, Jagged) else rows)
        columns |= {_COLUMNS.get(name, name): column for name, column in own.items()}
        if rows is self.hits:
            for letter, matrices in [("c", self.covariances), ("j", self.jacobians)]:
                for a, b in np.ndindex(6, 6) if len(matrices) else ():
                    if letter == "j" or a <= b:
                        columns[f"{letter}{a}{b}"] = matrices.content[:, a, b]
            if len(self.geometry_ids):
                columns["geometry_id"] = self.geometry_ids.content
        if len(self.events):
            columns["event"] = np.repeat(self.events, repeats)
        return columns

    @property
    def statuses(self) -> dict[Status, int]:
        """How many tracks ended in each way."""
        counts = np.bincount(self.outcomes["status"]).tolist()
        return {Status(code): count for code, count in enumerate(counts) if count}

    def __len__(self) -> int:
        return len(self.outcomes)

    def __repr__(self) -> str:
        ends = "".join(f", {n} {status.name.lower()}" for status, n in self.statuses.items())
        return f"<Results: {len(self)} tracks, {len(self.hits.content)} hits{ends}>"


@dataclass(frozen=True, eq=False)
class DeviceResults:
    """The arrays of `Results` in the device's memory, with the same values in the same order."""

    outcomes: DeviceArray
    hits: DeviceJagged
    covariances: DeviceJagged
    """The 21 numbers of each hit's upper triangle, by rows, as in `numpy.triu_indices(6)`."""
    jacobians: DeviceJagged
    material_totals: DeviceArray
    material_steps: DeviceJagged

    def __len__(self) -> int:
        return len(self.outcomes)


def warn_of_faults(outcomes: NDArray[np.void]) -> None:
    """Warns if faults ended over 1% of a run's tracks."""
    if failure := _native.failure_of_tracks(np.bincount(outcomes["status"]).tolist()):
        warn([failure])


def outcome_dtype(real: np.dtype[Any]) -> np.dtype[np.void]:
    """The layout of Rust's `Outcome`."""
    counts = [("status", "u4"), ("sensitive_hits", "u4"), ("steps", "u4"), ("volume", "i4")]
    place = [("position", (real, 3)), ("direction", (real, 3))]
    rest = [("qop", real), ("time", real)]
    return arrays.record([*counts, ("path", real), *place, *rest, ("", (real, 3))])


def _reals(names: str, real: np.dtype[Any]) -> list[tuple[str, Any]]:
    return [(name, real) for name in names.split()]


def _hit_dtype(real: np.dtype[Any]) -> np.dtype[np.void]:
    surface = [("surface", "i4"), ("volume", "i4"), ("kind", "u2"), ("material_applied", "i2")]
    place = [("passage", "u4"), *_reals("path", real), ("position", (real, 3))]
    bound = _reals("loc0 loc1 phi theta qop time", real)
    return arrays.record([*surface, *place, *bound, ("measured", (real, 2))])


def _totals_dtype(real: np.dtype[Any]) -> np.dtype[np.void]:
    return arrays.record(_reals("path_in_x0 thickness_in_x0 path_in_l0 thickness_in_l0", real))


def _step_dtype(real: np.dtype[Any]) -> np.dtype[np.void]:
    place = [("surface", "i4"), ("volume", "i4")]
    return arrays.record([*_reals("path length in_x0 in_l0", real), *place])


def device_results_of(
    lists: Sequence[_native.Memory], rows: Sequence[Sequence[_native.Memory]], real: np.dtype[Any]
) -> DeviceResults:
    """Gives Rust's results on a device their layouts."""
    jacobians = arrays.jagged_on_device(rows[2], (real, (6, 6)))
    return DeviceResults(
        outcomes=arrays.on_device(lists[0], outcome_dtype(real)),
        hits=arrays.jagged_on_device(rows[0], _hit_dtype(real)),
        covariances=arrays.jagged_on_device(rows[1], (real, 21)),
        # nalgebra stores columns, and NumPy rows.
        jacobians=replace(jacobians, content=arrays.transposed(jacobians.content)),
        material_totals=arrays.on_device(lists[1], _totals_dtype(real)),
        material_steps=arrays.jagged_on_device(rows[3], _step_dtype(real)),
    )


def results_of(
    tracks: Tracks,
    geometry_ids: NDArray[np.uint64],
    lists: Sequence[_native.Memory],
    rows: Sequence[Sequence[_native.Memory]],
    real: np.dtype[Any],
) -> Results:
    """Gives Rust's results their layouts."""
    hits, hit_ids = arrays.jagged(rows[0], _hit_dtype(real)), Jagged.from_rows([], np.uint64)
    if geometry_ids.any():
        # The surface -1 of a target takes the last.
        hit_ids = Jagged(
            hits.offsets, np.append(geometry_ids, np.uint64(0))[hits.content["surface"]]
        )
    return Results(
        ids=tracks.starts["id"].copy(),
        outcomes=arrays.on_host(lists[0], outcome_dtype(real)),
        hits=hits,
        covariances=arrays.jagged(rows[1], (real, (6, 6))),
        jacobians=arrays.jagged(rows[2], (real, (6, 6))),
        material_totals=arrays.on_host(lists[1], _totals_dtype(real)),
        material_steps=arrays.jagged(rows[3], _step_dtype(real)),
        events=np.resize(tracks.events, len(tracks) if len(tracks.events) else 0),
        geometry_ids=hit_ids,
    )
