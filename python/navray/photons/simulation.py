"""A geometry on a device, and photons that stay there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from .. import _native, arrays
from ..arrays import DeviceArray
from ..devices import OnDevice, Precision
from ..errors import warn
from ..files import Copies, Files, ReadsFiles
from ..lazy import cached_property
from ..options import as_json, choice, keywords
from ..tables import Columns, Tabular
from . import records
from .geometry import Geometry
from .records import HIT, PHOTON, Flag, Results
from .sources import Source


@dataclass(frozen=True, eq=False)
class Sensors(Tabular):
    """What detects photons, by their numbers."""

    names: list[str]
    positions: NDArray[np.float64]
    placements: list[str]
    copies: NDArray[np.int32]
    paths: list[str]
    """Each placement and copy number from the top volume down, as in `/World_PV:0/pmt:7`."""

    def _columns(self, table: str | None) -> Columns:
        choice("the table", table or "sensors", {"sensors": None})
        place = dict(zip("xyz", self.positions.T, strict=True))
        named = {"sensor": np.arange(len(self)), "name": np.array(self.names, str), **place}
        rest = {"placement": np.array(self.placements, str), "copy": self.copies}
        return named | rest | {"path": np.array(self.paths, str)}

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True, eq=False)
class Simulation(ReadsFiles, OnDevice):
    """A geometry on a device, ready for any number of photons, from any thread."""

    geometry: Geometry
    _: KW_ONLY
    precision: Precision = "f32"
    rules: Literal["geant4", "opticks", "chroma"] | None = None
    """Whose conventions apply; by default Geant4's for GDML, and Chroma's for meshes."""
    max_steps: int | None = None
    """A photon pauses, still alive, once it has this many flags beyond its first. With no limit,
    one that is trapped ends with `Status.PATH_LIMIT` after a million or more."""
    shifter_delay: Literal["exponential", "fixed"] = "exponential"
    """How long a wavelength shifter keeps its light. Geant4's default is fixed."""
    weighting: Literal["off", "unbiased", "chroma"] = "off"
    """Whether weights stand in for absorption. Chroma's way loses the light that sensors reflect."""
    weight_threshold: float | None = None
    """Photons this light are absorbed as usual."""
    first_scatter: Literal["natural", "forced", "forbidden"] = "natural"
    multifilm: Sequence[str] = ()
    """Photocathodes from Opticks's multi-film tables, each as `SURFACE=FILE.npy[:TYPE]`."""
    factor: Sequence[str] = ()
    """Factors on tables of optical properties, each as `NAME:PROPERTY=FACTOR`."""
    seed: int = 0
    keep: Sequence[Literal["hits", "photons", "weights", "histories"]] = ("hits",)
    """Which arrays of the results come to the host."""
    points_per_photon: int = 0
    """How many of every photon's first points come too."""
    batch_size: int | None = None
    """The most photons in one launch. Results do not depend on it."""

    def __post_init__(self) -> None:
        known = self.geometry._native.warnings
        warn(note for note in self.warnings if not any(it in note for it in known))

    @property
    def _options(self) -> str:
        others = "geometry device threads precision seed weighting keep points_per_photon"
        weightings = {"off": {}, "unbiased": {"weighted": True}, "chroma": {"chroma_weights": True}}
        options = keywords(self, others) | choice("weighting", self.weighting, weightings)
        if self.first_scatter == "natural":
            del options["first_scatter"]
        return as_json(options)

    @cached_property
    def _made(self) -> tuple[_native.Simulation, Files]:
        device, geometry = self._device, self.geometry._native
        return Files.of(lambda: _native.Simulation(device, self.precision, geometry, self))

    @property
    def _native(self) -> _native.Simulation:
        return self._made[0]

    def _read_files(self) -> Files | None:
        return self._made[1] if self.multifilm else None

    def _moved(self, copies: Copies) -> dict[str, Any]:
        films = [self.multifilm] if isinstance(self.multifilm, str) else self.multifilm
        parts = (film.partition("=") for film in films)
        return {"multifilm": [copies.path(file, f"{surface}=") for surface, _, file in parts]}

    @cached_property
    def sensors(self) -> Sensors:
        """The geometry's sensors."""
        names, positions, placements, copies, paths = self._native.sensors()
        numbers = np.array(copies, np.int32)
        return Sensors(names, arrays.on_host(positions, "3f8"), placements, numbers, paths)

    @property
    def warnings(self) -> list[str]:
        """What was accepted in the geometry, but should be known, such as a mesh that is open."""
        return self._native.warnings

    def run(self, source: Source) -> Results:
        """Moves all its photons, in batches that fit the device."""
        (fates, statuses), lists, notes = self._native.run(source)
        hits, photons, weights, histories, points = lists
        warn(notes)
        return Results(
            records.fates(fates),
            records.statuses(statuses),
            arrays.on_host(hits, HIT),
            arrays.on_host(photons, PHOTON),
            arrays.on_host(weights, np.float32),
            arrays.on_host(histories, "4u8"),
            arrays.on_host(points, PHOTON).reshape(-1, max(self.points_per_photon, 1)),
        )

    def start(self, source: Source) -> "Batch":
        """Its photons, newborn, to stay on the device. They must all fit there."""
        return Batch(_native.Batch(self._native, source), self.max_steps, source._event_range)


class Batch:
    """Photons on a device. A slice gives a copy of some, with their random numbers."""

    def __init__(self, native: _native.Batch, max_steps: int | None, events: range) -> None:
        self._native, self._max_steps, self._event_range = native, max_steps, events
        self._has_moved = False

    def propagate(self, max_steps: int | None = None) -> Self:
        """Moves them in place, each until it ends or has so many flags beyond its first.

        A later call with a higher limit goes on, and gives the bits of one call with that limit.
        """
        self._native.propagate(self._max_steps if max_steps is None else max_steps)
        if not self._has_moved:
            self._has_moved = True
            warn(self._native.warnings())
        return self

    def duplicate(self, copies: int) -> Self:
        """All of them so many times over, each copy with random numbers of its own."""
        return self._with(self._native.duplicate(copies))

    def select(self, flags: int = 0, *, without: int = 0, alive: bool = False) -> Self:
        """Those that have had all of `flags` and none of `without`; if `alive`, only such."""
        return self._with(self._native.select(flags, without, alive))

    def fates(self) -> Counter[Flag]:
        """How many have each latest flag, counted on the device."""
        return records.fates(self._native.counts()[0])

    def hits(self) -> DeviceArray:
        """The detected ones as they are now, on the device, with the fields of `Results.hits`."""
        return arrays.on_device(self._native.records(Flag.SD), HIT)

    def photons(self) -> DeviceArray:
        """The same for all of them."""
        return arrays.on_device(self._native.records(0), HIT)

    def __len__(self) -> int:
        return self._native.count

    def __getitem__(self, part: slice) -> Self:
        rows = arrays.consecutive(part, len(self))
        return self._with(self._native.slice(rows.start, rows.stop))

    def __repr__(self) -> str:
        return f"<Batch: {len(self)} photons>"

    def _with(self, native: _native.Batch) -> Self:
        return type(self)(native, self._max_steps, self._event_range)
