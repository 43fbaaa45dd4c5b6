"""The light of charged tracks. They knock on electrons, but make no showers."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays
from ..errors import InputError, warn
from ..options import as_json, keywords
from ..tables import Table, as_files
from ..tracks import Gun, Tracks
from ..tracks.fields import InField
from ..tracks.results import outcome_dtype, warn_of_faults
from ..tracks.sources import tracks_of
from .simulation import Simulation
from .sources import Gensteps


@dataclass(frozen=True, eq=False)
class Tracker(InField):
    """Moves free tracks through a simulation's GDML world, with its device and its seed."""

    simulation: Simulation
    _: KW_ONLY
    particle: int = 13
    """A PDG code. Each track has its own charge."""
    material: Literal["off", "mean", "scatter", "landau"] = "scatter"
    """No effects, the mean loss, that with scattering, or Landau's loss with scattering."""
    cerenkov: bool = True
    scintillation: bool = True
    primaries_only: bool = False
    """Whether to leave out knock-on electrons, and to run tracks whose showers would be bright."""
    sagitta: float = 1e-3
    """The most that a step strays from a straight line, in mm."""
    path_limit: float | None = None
    """By default, ten times the world's size."""

    @property
    def _options(self) -> str:
        options = keywords(self, "simulation field field_outside cerenkov scintillation")
        light = {"no_cerenkov": not self.cerenkov, "no_scintillation": not self.scintillation}
        return as_json(options | self._outside | light)

    def run(
        self, tracks: Tracks | Gun | Table, events: ArrayLike | None = None
    ) -> tuple[Gensteps, NDArray[np.void]]:
        """Their light, and their outcomes as a `Propagator` gives them.

        `events` has one for all tracks, or one for each. By default they are the tracks' own, or 0.
        """
        tracks = tracks_of(tracks, self.simulation._device, None)
        if events is None:
            events = tracks.events if len(tracks.events) else 0
        given, simulation = (
            arrays.as_host(tracks._in_order("events", events), np.uint32).ravel(),
            self.simulation,
        )
        if len(given) not in (1, len(tracks)):
            raise InputError(f"there are {len(given)} events for {len(tracks)} tracks")
        with as_files({"field": self.field}) as files:
            (rows, step_events, outcomes), notes = _native.radiate(
                simulation._native,
                simulation.geometry._native,
                replace(self, field=files.get("field", self.field)),
                tracks._arrays,
                np.resize(given, len(tracks)),
            )
        warn(notes)
        light = Gensteps(
            arrays.on_host(rows, ("f4", (6, 4))), events=arrays.on_host(step_events, "u4")
        )
        ends = arrays.on_host(outcomes, outcome_dtype(arrays.real(simulation.precision)))
        warn_of_faults(ends)
        return light, ends
