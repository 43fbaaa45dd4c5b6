"""A detector and a field on a device."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Unpack

from .. import _native, arrays, labels, pictures, tables
from ..arrays import DeviceArray, Vector
from ..devices import OnDevice, Precision
from ..errors import InputError
from ..files import Copies, Files, ReadsFiles, StrPath, is_path, moved
from ..geometry import Detector, Transform
from ..lazy import cached_property
from ..options import as_json, choice, keywords
from ..pictures import Picture
from .fields import InField
from .results import (
    DeviceResults,
    Results,
    device_results_of,
    outcome_dtype,
    results_of,
    warn_of_faults,
)
from .sources import Gun, Particle, Tracks, start_dtype, tracks_of


@dataclass(frozen=True)
class Radius:
    """A target: the unbounded cylinder around the z axis."""

    radius: float


@dataclass(frozen=True)
class Perigee:
    """A target: the closest approach to the line along z through `point`, with d0 and z0."""

    point: Vector = (0, 0, 0)

    def __post_init__(self) -> None:
        labels.set_vectors(self, point=labels.POSITION)


@dataclass(frozen=True, eq=False)
class Propagator(ReadsFiles, OnDevice, InField):
    """A detector and a field on a device, ready for any number of tracks, from any thread."""

    detector: Detector
    _: KW_ONLY
    precision: Precision = "f32"
    field_gradient: bool = True
    """Whether the field's gradient enters the Jacobian."""
    particle: int | Particle = 13
    """A PDG code, for tracks that have no particles of their own. A free track's charge comes from the track."""
    material: Literal["off", "mean", "gaussian", "landau"] = "mean"
    """No effects, the mean ones, or random scattering with this distribution of the loss."""
    tolerance: float = 1e-4
    """What one step's error aims at, in mm."""
    backward: bool = False
    target: int | Transform | Radius | Perigee | None = None
    """Where tracks end: a surface's index or geometry id, a frame's plane z = 0, a radius or a perigee."""
    alignment: dict[int, Transform] | StrPath | tables.Table | None = None
    """New transforms by surface index or geometry id, or a file or a table of shifts and rotations."""
    path_limit: float | None = None
    """In mm. By default a track goes on until it has plainly looped."""
    momentum_limit: float = 0
    step_limit: int = 100_000
    record: Literal["nothing", "sensitive", "all"] = "sensitive"
    """Which surfaces give hits."""
    near_miss: float = 0
    """Surfaces missed by less than this give hits too, marked `Passage.NEAR_MISS`."""
    near_miss_sigmas: tuple[float, float] | None = None
    """Widens that by so many standard deviations of the position, up to so many mm in all."""
    smearing: tuple[float, float] = (0, 0)
    """The Gaussian widths of a hit's `measured` about its `loc0` and `loc1`."""
    resolutions: StrPath | tables.Table | None = None
    """A file or a table of those widths by volume or layer, which overrides `smearing`."""
    jacobians: bool = False
    material_totals: bool = False
    material_steps: bool = False
    seed: int = 0
    """Keys the random numbers, with each track's event and id."""
    batch_size: int | None = None
    """The most tracks in one launch. Results do not depend on it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self._native

    @property
    def _options(self) -> str:
        others = (
            "detector device threads precision seed field field_outside field_gradient particle "
            "material target alignment smearing material_totals material_steps"
        )
        effects: dict[str, dict[str, object]] = {
            "off": {"no_material": True},
            "mean": {},
            "gaussian": {"simulate": "gaussian"},
            "landau": {"simulate": "landau"},
        }
        options = (
            keywords(self, others) | self._outside | choice("material", self.material, effects)
        )
        options |= {"no_field_gradient": not self.field_gradient, "smear": self.smearing}
        if isinstance(self.particle, Particle):
            return as_json(
                options | {"custom_particle": (self.particle.mass, self.particle.charge)}
            )
        return as_json(options | {"particle": self.particle})

    @property
    def _inputs(self) -> dict[str, Any]:
        """Those that may be files or tables."""
        return {name: getattr(self, name) for name in ["field", "alignment", "resolutions"]}

    @cached_property
    def _made(self) -> tuple[_native.Propagator, Files]:
        device, detector = self._device, self.detector._native
        with tables.as_files(self._inputs) as files:
            # Rust sees files in place of tables.
            settings = object.__new__(type(self))
            vars(settings).update(vars(self) | files)
            native, read = Files.of(
                lambda: _native.Propagator(device, self.precision, detector, settings)
            )
        for path in files.values():
            read.contents.pop(path, None)
        return native, read

    @property
    def _native(self) -> _native.Propagator:
        return self._made[0]

    def _read_files(self) -> Files | None:
        return self._made[1] if any(map(is_path, self._inputs.values())) else None

    def _moved(self, copies: Copies) -> dict[str, Any]:
        return {name: moved(value, copies) for name, value in self._inputs.items()}

    def _tracks(self, tracks: Tracks | Gun | tables.Table) -> Tracks:
        return tracks_of(tracks, self._device, self.detector)

    def run(self, tracks: Tracks | Gun | tables.Table) -> Results:
        """Propagates them, in batches that fit the device."""
        tracks = self._tracks(tracks)
        lists, rows = self._native.run(tracks._arrays)
        geometry_ids = self.detector.surfaces["geometry_id"]
        results = results_of(tracks, geometry_ids, lists, rows, arrays.real(self.precision))
        warn_of_faults(results.outcomes)
        return results

    def upload(self, tracks: Tracks | Gun | tables.Table) -> DeviceArray:
        """Their `starts` in the device's memory, where another library may change the `values`."""
        starts = self._native.upload(self._tracks(tracks)._arrays)
        return arrays.on_device(starts, start_dtype(arrays.real(self.precision)))

    def _uploaded(self, starts: DeviceArray) -> DeviceArray:
        real = arrays.real(self.precision)
        if not isinstance(starts, DeviceArray) or starts.dtype != start_dtype(real):
            raise InputError(f"the starts must come from `upload`, in {self.precision}")
        return arrays.on_device(starts._memory, (real, starts.dtype.itemsize // real.itemsize))

    def run_on_device(self, starts: DeviceArray) -> DeviceArray:
        """Propagates what `upload` gave, and leaves just the `outcomes` on the device."""
        outcomes = self._native.outcomes(self._uploaded(starts))
        return arrays.on_device(outcomes, outcome_dtype(arrays.real(self.precision)))

    def results_on_device(self, tracks: Tracks | Gun | tables.Table | DeviceArray) -> DeviceResults:
        """Propagates any tracks, or what `upload` gave, and leaves the hits and all other results
        on the device. They must fit there at once."""
        if isinstance(tracks, DeviceArray):
            lists, rows = self._native.results_of_uploaded(self._uploaded(tracks))
        else:
            lists, rows = self._native.results_on_device(self._tracks(tracks)._arrays)
        return device_results_of(lists, rows, arrays.real(self.precision))

    def draw(
        self, tracks: Tracks | Gun | tables.Table, **options: Unpack[pictures.Options]
    ) -> Picture:
        """The detector with these tracks, coloured by charge, and their sensitive hits."""
        framing, given = pictures.Framing(**options), (self._native, self._tracks(tracks)._arrays)
        return Picture(_native.draw_detector(self.detector._native, framing, given))
