"""What became of photons."""

import enum
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import arrays, tables
from ..options import choice
from ..tracks import Status

# One (4, 4) row of Opticks's files.
_OPTICKS = [("position", "3f4"), ("time", "f4"), ("direction", "3f4"), ("", "u4")]
_OPTICKS += [("polarisation", "3f4"), ("wavelength", "f4"), ("latest", "u2"), ("boundary", "u2")]
_OPTICKS += [("identity", "u4"), ("index", "u4"), ("flags", "u4")]
PHOTON = arrays.record(_OPTICKS)
# A hit has its time in full, after the rest.
_HIT = [("" if name == "time" else name, dtype) for name, dtype in _OPTICKS]
_HIT += [("index_in_event", "u8"), ("event", "u4"), ("weight", "f4"), ("time", "f8")]
_HIT += [("track_id", "i8")]
HIT = arrays.record(_HIT)


class Flag(enum.IntFlag):
    """What can happen to a photon, with Opticks's names and bits."""

    CK = 1 << 0
    """Born as Cerenkov light."""
    SI = 1 << 1
    """Born as scintillation light."""
    TO = 1 << 2
    """Born of a torch or a beam, or given."""
    AB = 1 << 3
    """Absorbed in a material."""
    RE = 1 << 4
    """Absorbed and emitted again."""
    SC = 1 << 5
    """Scattered."""
    SD = 1 << 6
    """Detected."""
    SA = 1 << 7
    """Absorbed on a surface."""
    DR = 1 << 8
    """Reflected diffusely."""
    SR = 1 << 9
    """Reflected by a mirror."""
    BR = 1 << 10
    """Reflected by a change of refractive index."""
    BT = 1 << 11
    """Passed through a boundary."""
    NA = 1 << 12
    """Given up; its status says why."""
    EC = 1 << 13
    """Passed a sensor's efficiency cut."""
    EX = 1 << 14
    """Failed it."""
    MI = 1 << 15
    """Left the world, or began outside it."""


def sensor(photons: NDArray[np.void]) -> NDArray[np.int32]:
    """The sensor that detected each photon or hit, or -1."""
    return np.asarray(photons["identity"] & 0xFFFFFF, np.int32) - 1


def fates(counts: Sequence[int]) -> Counter[Flag]:
    """From the count for each bit."""
    return Counter({flag: count for flag, count in zip(Flag, counts, strict=True) if count})


def statuses(counts: Sequence[int]) -> Counter[Status]:
    """From the count for each code."""
    return Counter({Status(code): count for code, count in enumerate(counts) if count})


@dataclass(frozen=True, eq=False, repr=False)
class Results(tables.Tabular):
    """A run's results in the order of its photons. The arrays that were not kept are empty.

    Its tables are `hits`, `photons` and `points`.
    """

    fates: Counter[Flag]
    """How many photons have each latest flag."""
    statuses: Counter[Status]
    """How many have each status. Those that are alive reached `max_steps`, and those at
    `PATH_LIMIT` were trapped."""
    hits: NDArray[np.void]
    """The detected ones: the fields of `photons`, and `index_in_event`, `event`, `weight` and the
    parent's `track_id`, which is -1 if there is none. Their `time` is float64."""
    photons: NDArray[np.void]
    """Every last state, in Opticks's layout: `position`, `time`, `direction`, `polarisation`,
    `wavelength`, the `latest` flag, `boundary`, `identity`, `index` and all `flags`."""
    weights: NDArray[np.float32]
    histories: NDArray[np.uint64]
    """The rows of Opticks's `seq`, four words each."""
    points: NDArray[np.void]
    """As `photons`, with a row of each one's first points. Unused ones are zero."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The results of all the parts' photons, as from one run."""

        def joined(name: str) -> NDArray[Any]:
            return arrays.join([getattr(part, name) for part in parts])

        return cls(
            _total([part.fates for part in parts]),
            _total([part.statuses for part in parts]),
            *map(joined, ["hits", "photons", "weights", "histories", "points"]),
        )

    def _columns(self, table: str | None) -> tables.Columns:
        kept = {"hits": self.hits, "photons": self.photons, "points": self.points}
        rows = choice("the table", table or "hits", kept)
        rows = rows[self._used] if table == "points" else rows
        columns = tables.flat(rows)
        # Opticks's layout keeps the high bits of the row number beside the sensor.
        high = columns.pop("identity").astype(np.uint64) >> 24 << 32
        columns = {"photon": high | columns.pop("index"), "sensor": sensor(rows), **columns}
        if table == "photons" and len(self.weights):
            columns["weight"] = self.weights
        return columns

    def _counts(self, table: str | None) -> NDArray[np.int64] | None:
        return self._used.sum(axis=1) if table == "points" else None

    @property
    def _used(self) -> NDArray[np.bool]:
        return np.asarray(self.points["flags"] != 0)

    def history_counts(self) -> Counter[str]:
        """How many of the kept histories are of each kind, such as `TO BT BT SD`."""
        kinds, counts = np.unique(self.histories[:, :2], axis=0, return_counts=True)
        names = [str(flag.name) for flag in Flag]

        def spelt(words: list[int]) -> str:
            nibbles = (word >> shift & 15 for word in words for shift in range(0, 64, 4))
            return " ".join(names[nibble - 1] for nibble in nibbles if nibble)

        return Counter(dict(zip(map(spelt, kinds.tolist()), counts.tolist(), strict=True)))

    def __len__(self) -> int:
        return self.fates.total()

    def __repr__(self) -> str:
        ends = "".join(f", {count} {flag.name}" for flag, count in self.fates.most_common())
        return f"<Results: {len(self)} photons{ends}>"


def _total(counters: list[Counter[Any]]) -> Counter[Any]:
    return Counter(dict(sorted(sum(counters, Counter[Any]()).items())))
