"""Tracking detectors: built in, read from ACTS's or detray's files, or made of tubes and boxes.

>>> layer = Surface(ConcentricCylinder(100, -350, 350), material=Slab("silicon", 0.3))
>>> Detector.build("one layer", [Tube("tracker", (0, 200), (-400, 400), [layer])])
<Detector 'one layer': 1 volumes, 4 surfaces>
"""

import copy
import enum
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native, arrays, labels, pictures
from .arrays import Vector
from .files import Copies, Files, StrPath, load_copies, moved
from .lazy import cached_property
from .pictures import Picture

_SURFACE = arrays.record(
    [("volume", "u4"), ("kind", "u4")]
    + [(name, "3f8") for name in ("origin", "x_axis", "y_axis", "z_axis")]
    + [("geometry_id", "u8")],
    alignment=8,
)


class SurfaceKind(enum.IntEnum):
    """What a surface is for, with detray's codes."""

    PORTAL = 0
    SENSITIVE = 1
    PASSIVE = 2


@dataclass(frozen=True)
class Transform:
    """A frame. Its axes may have any length; by default x lies along global z × `z_axis`."""

    origin: Vector = (0, 0, 0)
    z_axis: Vector = (0, 0, 1)
    x_axis: Vector | None = None

    def __post_init__(self) -> None:
        labels.set_vectors(
            self, origin=labels.POSITION, z_axis=labels.DIRECTION, x_axis=labels.DIRECTION
        )


class Shape:
    """The outline of a surface. A plane is the local z = 0; a cylinder or a wire runs along z."""


@dataclass(frozen=True)
class Rectangle(Shape):
    """A plane, whose `loc0` and `loc1` are x and y."""

    half_x: float
    half_y: float


@dataclass(frozen=True)
class Trapezoid(Shape):
    """A plane with `half_x_low` at -y and `half_x_high` at +y; `loc0` and `loc1` are x and y."""

    half_x_low: float
    half_x_high: float
    half_y: float


@dataclass(frozen=True)
class Ring(Shape):
    """A plane, whose `loc0` and `loc1` are r and phi."""

    inner_radius: float
    outer_radius: float


@dataclass(frozen=True)
class Annulus(Shape):
    """A plane with radii about the shifted point and angles about the origin, turned by `mean_phi`."""

    inner_radius: float
    outer_radius: float
    min_phi: float
    max_phi: float
    mean_phi: float = 0
    shift_x: float = 0
    shift_y: float = 0


@dataclass(frozen=True)
class Cylinder(Shape):
    """A cylinder anywhere, whose `loc0` and `loc1` are r phi and z."""

    radius: float
    min_z: float
    max_z: float


@dataclass(frozen=True)
class ConcentricCylinder(Shape):
    """A cylinder around the global z axis, whose `loc0` and `loc1` are phi and z."""

    radius: float
    min_z: float
    max_z: float


@dataclass(frozen=True)
class Straw(Shape):
    """A wire in a tube, whose `loc0` and `loc1` are the signed distance and z."""

    radius: float
    half_z: float


@dataclass(frozen=True)
class DriftCell(Shape):
    """A wire in a square cell, whose `loc0` and `loc1` are the signed distance and z."""

    half_width: float
    half_z: float


@dataclass(frozen=True)
class Material:
    """A material of your own; a name such as `"silicon"` takes one from the table."""

    x0: float
    """The radiation length, in mm."""
    l0: float
    """The nuclear interaction length, in mm."""
    atomic_mass: float
    """In g/mol."""
    atomic_number: float
    density: float
    """In g/cm³."""
    state: Literal["solid", "liquid", "gas"] = "solid"


@dataclass(frozen=True)
class Slab:
    """The material of a plane or a cylinder."""

    material: str | Material
    thickness: float


@dataclass(frozen=True)
class Rod:
    """The material of a wire."""

    material: str | Material
    radius: float


@dataclass(frozen=True)
class Surface:
    """A shape in the global frame. If it is not sensitive it is passive."""

    shape: Shape
    transform: Transform = Transform()
    material: Slab | Rod | None = None
    sensitive: bool = True


@dataclass(frozen=True)
class Tube:
    """A volume around the z axis."""

    name: str
    radii: tuple[float, float]
    z: tuple[float, float]
    surfaces: Sequence[Surface] = ()
    filling: str | Material | None = None


@dataclass(frozen=True)
class Box:
    """A volume between two corners."""

    name: str
    low: Vector
    high: Vector
    surfaces: Sequence[Surface] = ()
    filling: str | Material | None = None

    def __post_init__(self) -> None:
        labels.set_vectors(self, low=labels.POSITION, high=labels.POSITION)


class Detector:
    """Volumes that lie side by side, with their surfaces and material. A notebook draws it.

    One that was built pickles as its parts, and one that was loaded as its files.
    """

    def __init__(
        self, native: _native.Detector, recipe: tuple[Any, ...], argument: tuple[str, str | None]
    ) -> None:
        self._native, self._recipe, self._argument = native, recipe, argument

    @classmethod
    def load(
        cls,
        name: StrPath,
        *,
        material_map: StrPath | None = None,
        allow_gaps: bool = False,
        threads: int = 0,
    ) -> Self:
        """Reads ACTS's geometry JSON, a folder of detray's JSON files, or its geometry file.

        `toy`, `toy7`, `wire-chamber`, `straw-chamber` and `telescope` need no files. `material_map`
        is one of ACTS's JSON material maps. `allow_gaps` takes a detector whose walls do not close,
        so that it can be checked and drawn. `threads` read the files; 0 means one a core.
        """
        is_built_in = not os.path.exists(name)
        native, files = Files.of(
            lambda: _native.Detector.load(name, material_map, allow_gaps, threads)
        )
        material = None if material_map is None else os.path.abspath(material_map)
        argument = (os.fspath(name) if is_built_in else os.path.abspath(name), material)
        given = (name, material_map, allow_gaps, is_built_in)
        return cls(native, (cls._load_again, (files, given, argument)), argument)

    @classmethod
    def _load_again(
        cls, files: Files, given: tuple[Any, ...], argument: tuple[str, str | None]
    ) -> Self:
        name, material_map, allow_gaps, is_built_in = given

        def load(copies: Copies) -> _native.Detector:
            path = name if is_built_in else copies.path(name)
            return _native.Detector.load(path, moved(material_map, copies), allow_gaps, 1)

        native = load_copies(files, load) if files.contents else _native.Detector.built_in(name)
        return cls(native, (cls._load_again, (files, given, argument)), argument)

    @classmethod
    def build(cls, name: str, volumes: Sequence[Tube | Box]) -> Self:
        """Joins volumes where they touch. Whatever face has no neighbour leads out of the world."""
        recipe = (cls.build, (name, copy.deepcopy(volumes)))
        return cls(_native.Detector.build(name, volumes), recipe, ("DETECTOR", None))

    @property
    def name(self) -> str:
        """What pictures and reports call it."""
        return self._native.name

    @property
    def volumes(self) -> list[str]:
        """The volumes' names, by their numbers."""
        return self._native.volume_names

    @cached_property
    def surfaces(self) -> NDArray[np.void]:
        """By their indices: `volume`, `kind`, `origin`, `x_axis`, `y_axis`, `z_axis` and ACTS's
        `geometry_id`, which is 0 where there is none.
        """
        return arrays.on_host(self._native.surfaces(), _SURFACE)

    def save(self, folder: StrPath) -> list[Path]:
        """Writes detray's JSON files, and returns their paths."""
        return self._native.save(folder)

    def draw(self, **options: Unpack[pictures.Options]) -> Picture:
        """Its picture. `Propagator.draw` adds tracks."""
        return Picture(_native.draw_detector(self._native, pictures.Framing(**options), None))

    def _repr_svg_(self) -> str:
        return self.draw().svg()

    def __repr__(self) -> str:
        volumes, surfaces = len(self.volumes), len(self.surfaces)
        return f"<Detector {self.name!r}: {volumes} volumes, {surfaces} surfaces>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe
