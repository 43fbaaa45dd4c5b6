"""Mesh scenes made from arrays. The names are those of a scene file, which are Chroma's."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import arrays, labels
from ..errors import InputError
from ..files import StrPath


@dataclass(frozen=True, eq=False)
class Material:
    """Each property is one number, or has one for each of the scene's wavelengths."""

    name: str
    refractive_index: ArrayLike
    absorption_length: ArrayLike | None = None
    scattering_length: ArrayLike | None = None
    more: Mapping[str, Any] = field(default_factory=dict)
    """Any other keys of a scene file's material, as for re-emission and scintillation."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Each chance is one number, or has one for each of the scene's wavelengths."""

    name: str
    _: KW_ONLY
    detect: ArrayLike | None = None
    absorb: ArrayLike | None = None
    reflect_diffuse: ArrayLike | None = None
    reflect_specular: ArrayLike | None = None
    more: Mapping[str, Any] = field(default_factory=dict)
    """Any other keys of a scene file's surface, as for films, shifters and dichroic filters."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, whose normals point from `inner` to `outer`.

    Each of those two and `surface` is one for all triangles, or a list with one for each.
    """

    name: str
    shape: tuple[ArrayLike, ArrayLike] | StrPath
    """Vertices and the triangles' indices into them, or an STL or OBJ file."""
    inner: Material | Sequence[Material]
    outer: Material | Sequence[Material]
    surface: Surface | Sequence[Surface | None] | None = None
    _: KW_ONLY
    scale: float = 1
    placements: ArrayLike | None = None
    """A copy for each position `(N, 3)`, or for each matrix `(N, 3, 4)` that ends with one."""
    sensor: bool = False
    """Whether each copy is a sensor. They are numbered from 0, mesh after mesh."""


@dataclass(frozen=True, eq=False)
class Scene:
    """Meshes with their optical properties, for `Geometry.build`."""

    meshes: Sequence[Mesh]
    wavelengths: ArrayLike | None = None
    """The evenly spaced wavelengths of every table, if there are tables."""

    def save(self, path: StrPath) -> None:
        """Writes a scene file for the `navray` command, with its arrays beside it."""
        path = Path(path)
        materials: dict[Material, int] = {}
        surfaces: dict[Surface, int] = {}
        meshes = []
        for number, mesh in enumerate(self.meshes):
            codes = [_codes(mesh.inner, materials), _codes(mesh.outer, materials)]
            entry, tables = _entry(mesh, [*codes, _codes(mesh.surface, surfaces)])
            for key, table in tables.items():
                entry[key] = f"{path.stem}_{number}_{key}.npy"
                np.save(path.with_name(entry[key]), table)
            meshes.append(entry)
        document = {"version": 1, **self._grid(), "meshes": meshes}
        document["materials"] = [_properties(it, self.wavelengths) for it in materials]
        document["surfaces"] = [_properties(it, self.wavelengths) for it in surfaces]
        path.write_text(json.dumps(document, indent=1, default=lambda array: array.tolist()))

    def _grid(self) -> dict[str, Any]:
        if self.wavelengths is None:
            return {}
        nodes = arrays.as_host(self.wavelengths, np.float64).ravel()
        if len(nodes) < 2 or not np.allclose(np.diff(nodes), nodes[1] - nodes[0]):
            raise InputError("a scene needs two or more wavelengths, evenly spaced")
        step = (nodes[-1] - nodes[0]) / (len(nodes) - 1)
        return {"wavelength_start_nm": nodes[0], "wavelength_step_nm": step}


def _codes(items: object, known: dict[Any, int]) -> list[int]:
    listed = items if isinstance(items, Sequence | np.ndarray) else [items]
    return [-1 if item is None else known.setdefault(item, len(known)) for item in listed]


def _entry(mesh: Mesh, codes: list[list[int]]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What goes into the file itself, and what into arrays."""
    entry: dict[str, Any] = {"name": mesh.name, "scale": mesh.scale, "sensor": mesh.sensor}
    count = arrays.common_length(codes)
    tables: dict[str, Any] = {"codes": np.stack([np.broadcast_to(c, count) for c in codes], 1)}
    if isinstance(mesh.shape, str | os.PathLike):
        entry["file"] = os.path.abspath(mesh.shape)
    else:
        vertices = labels.vectors("a vertex", mesh.shape[0], labels.POSITION)
        vertices = labels.numbered("vertices", vertices, "the triangles' corners")
        tables["vertices"] = arrays.as_host(vertices, np.float64)
        tables["triangles"] = arrays.as_host(mesh.shape[1], np.uint32)
    if mesh.placements is not None:
        places = labels.vectors("a placement", mesh.placements, labels.POSITION)
        given = tables["placements"] = arrays.as_host(places, np.float64)
        if given.shape[1:] == (3,):
            tables["placements"] = np.tile(np.eye(3, 4), (len(given), 1, 1))
            tables["placements"][:, :, 3] = given
    return entry, tables


def _properties(item: Material | Surface, wavelengths: object) -> dict[str, Any]:
    own = {field.name: getattr(item, field.name) for field in fields(item) if field.name != "more"}
    given = {key: value for key, value in own.items() if value is not None} | dict(item.more)
    return {key: _by_wavelength(key, value, wavelengths) for key, value in given.items()}


def _by_wavelength(key: str, value: labels.Labelled, wavelengths: labels.Labelled) -> object:
    """A series has the wavelengths as its labels, or else the labels that they have."""
    if not labels.is_series(value) or wavelengths is None:
        return value
    nodes = np.asarray(wavelengths)
    if value.index.isin(nodes).any():
        return labels.in_order(key, value, nodes, "the wavelengths")
    own = wavelengths.index if labels.is_series(wavelengths) else range(len(nodes))
    return labels.in_order(key, value, own, "the wavelengths")
