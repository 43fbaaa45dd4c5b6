"""Magnetic fields."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import arrays, labels, tables
from ..arrays import Vector
from ..errors import InputError
from ..files import StrPath


@dataclass(frozen=True)
class Solenoid:
    """The field of a thin coil around the z axis, with `central_field` tesla at its middle."""

    central_field: float
    radius: float
    half_length: float


@dataclass(frozen=True, eq=False)
class FieldMap:
    """A field at the nodes of a grid: Bx, By, Bz over x, y and z, or Br, Bφ, Bz over r and z."""

    axes: Sequence[Vector]
    """The nodes along each axis, rising."""
    values: ArrayLike
    """Of shape `(nx, ny, nz, 3)` or `(nr, nz, 3)`."""

    def __post_init__(self) -> None:
        wanted, shape = (*map(len, self.axes), 3), np.shape(self.values)
        if shape != wanted:
            raise InputError(f"these axes need values of shape {wanted}, not {shape}")

    @property
    def _rows(self) -> NDArray[np.float64]:
        return arrays.as_host(self.values, np.float64).reshape(-1, 3)


@dataclass(frozen=True, eq=False, kw_only=True)
class InField:
    """The options of whatever moves tracks in a field."""

    field: Vector | Solenoid | FieldMap | StrPath | tables.Table | None = None
    """Bx, By and Bz in tesla, a solenoid, a map, or a map's file or table."""
    field_units: str | None = None
    """The units of a map's table that states none, such as `"cm,kG"`."""
    field_mirror: str | None = None
    """Completes a map of one side of a symmetric field, by its image in `"z"`, or in `"x,y"`."""
    field_outside: bool | None = None
    """Whether the field outside a map is that at its nearest point, or else 0. By default a map
    must cover the detector, unless its field has died away at its edge."""

    def __post_init__(self) -> None:
        labels.set_vectors(self, field=labels.FIELD)

    @property
    def _outside(self) -> dict[str, bool]:
        # A formula has a field outside any map.
        is_map = isinstance(self.field, FieldMap | str | os.PathLike) or tables.is_table(self.field)
        return {
            "no_field_outside": self.field_outside is not None and not self.field_outside,
            "nearest_field_outside": bool(self.field_outside) and is_map,
        }
