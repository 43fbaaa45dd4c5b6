"""Tracks to propagate."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, astuple, dataclass, field, replace
from typing import Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays, labels, tables
from ..arrays import Jagged, Vector
from ..errors import InputError
from ..files import StrPath
from ..geometry import Detector


def start_dtype(real: np.dtype[Any]) -> np.dtype[np.void]:
    """The layout of Rust's `Start`."""
    return arrays.record(
        [("values", (real, 8)), ("id", "u8"), ("surface", "u4"), ("is_bound", "u4")]
    )


_START = start_dtype(np.dtype(np.float64))
_NO_SURFACE = 0xFFFFFFFF
_UPPER = np.triu_indices(6)
# Rust's `is_bound` by `material_applied`, of which -1 takes the last.
_BOUND = np.array([1, 2, 4, 3])


@dataclass(frozen=True)
class Particle:
    """A particle that has no PDG code: its mass in GeV, and the size of its charge in e."""

    mass: float
    charge: float = 1


@dataclass(frozen=True, eq=False)
class Tracks:
    """The starts of some tracks. Make them with `free`, `bound` or `read`; a slice gives a part."""

    starts: NDArray[np.void]
    """`values` are x, y, z, t, px, py, pz and q, or the bound parameters; `id` keys random numbers."""
    _covariances: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 21)))
    _routes: Jagged = field(default_factory=lambda: Jagged.from_rows([], np.uint64))
    _particles: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))
    events: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    """None, one for all tracks, or one for each."""
    _surfaces: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    # Those of the frames or series that they were made from.
    _labels: labels.Labelled = None

    @classmethod
    def free(
        cls,
        position: ArrayLike,
        momentum: ArrayLike,
        charge: ArrayLike = -1,
        time: ArrayLike = 0,
        ids: ArrayLike | None = None,
    ) -> Self:
        """Each argument is for all tracks or has a row for each. The ids count from 0 by default."""
        index, (position, momentum, charge, time, ids) = labels.aligned(
            position=labels.vectors("position", position, labels.POSITION),
            momentum=labels.vectors("momentum", momentum, labels.MOMENTUM),
            charge=charge,
            time=time,
            ids=ids,
        )
        vectors = [arrays.rows(position, 3), arrays.rows(momentum, 3)]
        scalars = [arrays.as_host(value, np.float64).reshape(-1, 1) for value in (time, charge)]
        tracks = cls._of([vectors[0], scalars[0], vectors[1], scalars[1]], None, ids)
        return tracks._labelled(index)

    @classmethod
    def bound(
        cls,
        surface: ArrayLike,
        parameters: ArrayLike,
        ids: ArrayLike | None = None,
        material_applied: ArrayLike = 0,
    ) -> Self:
        """Tracks on surfaces, with the `parameters` loc0, loc1, phi, theta, q/p and time.

        A `surface` is an index or a geometry id. Give a hit's `material_applied` with its parameters,
        so that its surface's material does not count twice.
        """
        index, (surface, parameters, ids, material_applied) = labels.aligned(
            surface=surface,
            parameters=labels.vectors("parameters", parameters, labels.BOUND),
            ids=ids,
            material_applied=material_applied,
        )
        columns = [arrays.rows(parameters, 6)]
        tracks = cls._of(columns, arrays.as_host(surface, np.uint64).ravel(), ids)
        sense = tracks._for_each(
            "values of material_applied", arrays.as_host(material_applied, np.int64).ravel()
        )
        tracks.starts["is_bound"] = _BOUND[np.clip(sense, -1, 2)]
        return tracks._labelled(index)

    @classmethod
    def from_hits(cls, hits: NDArray[np.void] | tables.Table, ids: ArrayLike | None = None) -> Self:
        """Tracks that go on from these elements of `Results.hits`, or from these rows of their table."""
        index = None
        if labels.is_frame(hits):
            index, (hits, ids) = labels.aligned(hits=hits, ids=ids)
        if not isinstance(hits, np.ndarray | np.void):
            hits = tables.columns_of(hits)
            hits["surface"] = hits["surface" if "surface" in hits else "surface_index"]
        parameters = [hits[name] for name in ("loc0", "loc1", "phi", "theta", "qop", "time")]
        surfaces = hits["surface"].astype(np.uint32)
        tracks = cls.bound(surfaces, np.stack(parameters, axis=-1), ids, hits["material_applied"])
        return tracks if index is None else tracks._labelled(index)

    @classmethod
    def read(cls, path: StrPath | tables.Table, detector: Detector | None = None) -> Self:
        """Reads a file or a table of free or bound tracks, or ACTS's particles, with all they carry.

        One that names surfaces by `geometry_id` needs their `detector`. A table in memory with no
        ids counts them from 0.
        """
        if tables.is_table(path):
            columns = tables.columns_of(path)
            if not any(name.lower().startswith(("track_id", "particle_id")) for name in columns):
                columns["track_id"] = np.arange(len(next(iter(columns.values()), ())))
            with tables.as_file("tracks", columns) as file:
                tracks = cls.read(file, detector)
            return tracks._labelled(cast(Any, path).index if labels.is_frame(path) else None)
        native = None if detector is None else detector._native
        starts, covariances, particles, events = _native.read_tracks(path, native)
        return cls(
            arrays.on_host(starts, _START),
            arrays.on_host(covariances, "21f8"),
            _particles=arrays.on_host(particles, "2f8"),
            events=arrays.on_host(events, "u8"),
        )

    @classmethod
    def _of(
        cls, columns: list[NDArray[Any]], surface: NDArray[Any] | None, ids: ArrayLike | None
    ) -> Self:
        given_ids = None if ids is None else arrays.as_host(ids, np.uint64).ravel()
        given = [part for part in [*columns, surface, given_ids] if part is not None]
        starts, first = np.zeros(arrays.common_length(given), _START), 0
        for column in columns:
            starts["values"][:, first : first + column.shape[1]] = column
            first += column.shape[1]
        starts["id"] = np.arange(len(starts)) if given_ids is None else given_ids
        starts["surface"] = _NO_SURFACE if surface is None else np.minimum(surface, _NO_SURFACE)
        starts["is_bound"] = surface is not None
        if surface is not None and (surface > _NO_SURFACE).any():
            return cls(starts, _surfaces=np.resize(surface, len(starts)))
        return cls(starts)

    def _labelled(self, index: labels.Labelled) -> Self:
        if index is not None and len(index) != len(self):
            raise InputError(f"there are {len(index)} labelled rows for {len(self)} tracks")
        return replace(self, _labels=index)

    def _in_order(self, what: str, values: labels.Labelled) -> labels.Labelled:
        """A series goes by the labels that the tracks were made with, or else by their ids."""
        if self._labels is None:
            return labels.in_order(what, values, self.starts["id"], "the tracks' ids")
        return labels.in_order(what, values, self._labels, "the tracks")

    def _for_each(self, what: str, values: NDArray[Any]) -> NDArray[Any]:
        if len(values) not in (1, len(self)):
            raise InputError(f"there are {len(values)} {what} for {len(self)} tracks")
        return values

    def with_events(self, events: ArrayLike) -> Self:
        """The same tracks in these events, which key their random numbers: one for all, or each."""
        events = self._in_order("events", events)
        return replace(
            self, events=self._for_each("events", arrays.as_host(events, np.uint64).ravel())
        )

    def with_particles(self, particles: ArrayLike | Sequence[Particle]) -> Self:
        """The same tracks as these particles, by PDG code or not: one for all, or one for each."""
        particles = self._in_order("particles", particles)
        if isinstance(particles, Sequence) and all(isinstance(it, Particle) for it in particles):
            rows = np.array([astuple(cast(Particle, it)) for it in particles], np.float64)
        else:
            codes, places = np.unique(
                arrays.as_host(cast(ArrayLike, particles), np.int32), return_inverse=True
            )
            rows = np.array([_native.particle_of(code) for code in codes.tolist()])[places.ravel()]
        return replace(self, _particles=self._for_each("particles", rows.reshape(-1, 2)))

    def with_covariance(self, covariance: ArrayLike) -> Self:
        """The same tracks with a 6 × 6 covariance to transport: one for all, or one for each."""
        matrices = arrays.as_host(
            labels.matrix("a covariance", covariance, labels.BOUND), np.float64
        )
        if matrices.shape not in [(6, 6), (1, 6, 6), (len(self), 6, 6)]:
            wanted = f"(6, 6) or ({len(self)}, 6, 6)"
            raise InputError(f"covariances must have the shape {wanted}, not {matrices.shape}")
        upper = matrices.reshape(-1, 6, 6)[:, _UPPER[0], _UPPER[1]]
        return replace(self, _covariances=np.ascontiguousarray(upper))

    def with_routes(self, routes: Jagged | Sequence[ArrayLike]) -> Self:
        """The same tracks, to visit just these surfaces in order: a row for all, or one for each.

        A surface is an index or a geometry id. The material of the others still counts.
        """
        routes = self._in_order("routes", routes)
        routes = routes if isinstance(routes, Jagged) else Jagged.from_rows(routes, np.uint64)
        if len(routes) not in (1, len(self)):
            raise InputError(f"there are {len(routes)} routes for {len(self)} tracks")
        return replace(self, _routes=routes)

    def tracks(self) -> Self:
        """Itself, as `Gun.tracks` gives a gun's."""
        return self

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, part: slice) -> Self:
        arrays.consecutive(part, len(self))
        carried: list[Any] = [
            self._covariances,
            self._routes,
            self._particles,
            self.events,
            self._surfaces,
        ]
        tracks = type(self)(self.starts[part], *(it[part] if len(it) > 1 else it for it in carried))
        return tracks._labelled(None if self._labels is None else self._labels[part])

    def __repr__(self) -> str:
        return f"<Tracks: {len(self)}{', with covariances' if len(self._covariances) else ''}>"

    @property
    def _arrays(self) -> dict[str, NDArray[Any]]:
        if self.starts.dtype != _START:
            raise InputError("make tracks with Tracks.free, Tracks.bound or Tracks.read")
        return {
            "starts": arrays.words(self.starts, np.float64, _START.itemsize // 8),
            "covariances": self._covariances,
            "particles": self._particles,
            "events": self.events,
            "surfaces": self._surfaces,
            "route_offsets": arrays.as_host(self._routes.offsets, np.int64),
            "routes": arrays.as_host(self._routes.content, np.uint64),
        }


class OneOf:
    """Each of these values with the same chance."""

    def __init__(self, *values: float) -> None:
        self.values = values

    def __repr__(self) -> str:
        return f"OneOf{self.values}"


Values: TypeAlias = float | tuple[float, float] | OneOf


@dataclass(frozen=True, eq=False)
class Gun:
    """Random tracks, each made from the seed and its id when it is needed. A slice gives a part.

    A quantity is a number, a uniform range `(low, high)` or `OneOf(...)`.
    """

    count: int
    _: KW_ONLY
    p: Values | None = None
    """From 1 to 100 GeV, unless this or `pt` is given."""
    pt: Values | None = None
    eta: Values | None = None
    """From -3 to 3, unless this or `theta` is given."""
    theta: Values | None = None
    phi: Values = (-math.pi, math.pi)
    charge: Values = field(default_factory=lambda: OneOf(-1, 1))
    vertex: Vector = (0, 0, 0)
    vertex_spread: Vector = (0, 0, 0)
    """The Gaussian widths of the vertex."""
    covariance: ArrayLike | None = None
    """A 6 × 6 covariance that every track starts with."""
    seed: int = 0
    first_id: int = 0

    def __post_init__(self) -> None:
        labels.set_vectors(self, vertex=labels.POSITION, vertex_spread=labels.POSITION)

    def tracks(self, threads: int = 0) -> Tracks:
        """Makes them all, on so many threads; 0 means one a core."""
        return self._made_on(_native.Device("cpu", threads))

    def _made_on(self, device: _native.Device) -> Tracks:
        tracks = Tracks(arrays.on_host(_native.generate_tracks(self, device), _START))
        return tracks if self.covariance is None else tracks.with_covariance(self.covariance)

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, part: slice) -> Self:
        places = arrays.consecutive(part, self.count)
        return replace(self, count=len(places), first_id=self.first_id + places.start)


def tracks_of(
    given: Tracks | Gun | tables.Table, device: _native.Device, detector: Detector | None
) -> Tracks:
    """Whatever stands for tracks, made within the device's threads."""
    if isinstance(given, Gun):
        return given._made_on(device)
    if tables.is_table(given):
        return Tracks.read(given, detector)
    if not isinstance(given, Tracks):
        raise TypeError(f"a {type(given).__name__} is no Tracks, Gun or table of tracks")
    return given
