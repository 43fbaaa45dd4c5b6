"""A detector and a field on a device."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, Unpack

from .. import _native, arrays, pictures
from ..arrays import DeviceArray, Vector
from ..devices import OnDevice, Precision
from ..errors import InputError
from ..files import StrPath
from ..geometry import Detector, Transform
from ..options import as_json, choice, keywords
from ..pictures import Picture
from .fields import InField
from .results import Results, outcome_dtype, results_of
from .sources import Gun, Particle, Tracks, start_dtype


@dataclass(frozen=True)
class Radius:
    """A target: the unbounded cylinder around the z axis."""

    radius: float


@dataclass(frozen=True)
class Perigee:
    """A target: the closest approach to the line along z through `point`, with d0 and z0."""

    point: Vector = (0, 0, 0)


@dataclass(frozen=True, eq=False)
class Propagator(OnDevice, InField):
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
    alignment: dict[int, Transform] | StrPath | None = None
    """New transforms by surface index or geometry id, or a CSV file of shifts and rotations."""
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
    jacobians: bool = False
    material_totals: bool = False
    material_steps: bool = False
    seed: int = 0
    """Keys the random numbers, with each track's event and id."""
    batch_size: int | None = None
    """The most tracks in one launch. Results do not depend on it."""

    def __post_init__(self) -> None:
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
        options = keywords(self, others) | self._outside | choice("material", self.material, effects)
        options |= {"no_field_gradient": not self.field_gradient, "smear": self.smearing}
        if isinstance(self.particle, Particle):
            return as_json(options | {"custom_particle": (self.particle.mass, self.particle.charge)})
        return as_json(options | {"particle": self.particle})

    @cached_property
    def _native(self) -> _native.Propagator:
        return _native.Propagator(self._device, self.precision, self.detector._native, self)

    def run(self, tracks: Tracks | Gun) -> Results:
        """Propagates them, in batches that fit the device."""
        tracks = tracks.tracks()
        lists, rows = self._native.run(tracks._arrays)
        geometry_ids = self.detector.surfaces["geometry_id"]
        return results_of(tracks, geometry_ids, lists, rows, arrays.real(self.precision))

    def upload(self, tracks: Tracks | Gun) -> DeviceArray:
        """Their `starts` in the device's memory, where another library may change the `values`."""
        starts = self._native.upload(tracks.tracks()._arrays)
        return arrays.on_device(starts, start_dtype(arrays.real(self.precision)))

    def run_on_device(self, starts: DeviceArray) -> DeviceArray:
        """Propagates what `upload` gave, and leaves the `outcomes` on the device."""
        real = arrays.real(self.precision)
        if not isinstance(starts, DeviceArray) or starts.dtype != start_dtype(real):
            raise InputError(f"the starts must come from `upload`, in {self.precision}")
        rows = arrays.on_device(starts._memory, (real, starts.dtype.itemsize // real.itemsize))
        return arrays.on_device(self._native.outcomes(rows), outcome_dtype(real))

    def draw(self, tracks: Tracks | Gun, **options: Unpack[pictures.Options]) -> Picture:
        """The detector with these tracks, coloured by charge, and their sensitive hits."""
        framing, given = pictures.Framing(**options), (self._native, tracks.tracks()._arrays)
        return Picture(_native.draw_detector(self.detector._native, framing, given))
