"""Pictures of detectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from . import _native
from .files import StrPath

View = Literal["xy", "rz", "zx", "zy"]


class Picture:
    """A drawing, which a notebook shows by itself."""

    def __init__(self, native: _native.Picture) -> None:
        self._native = native

    def svg(self) -> str:
        """The text of an SVG file."""
        return self._native.svg()

    def save(self, path: StrPath) -> None:
        """Writes SVG or PNG, as the name's ending says."""
        self._native.save(path)

    def _repr_svg_(self) -> str:
        return self.svg()


class Options(TypedDict, total=False):
    """The keywords of every `draw`."""

    views: Sequence[View]
    """Up to four panels; by default, two that suit the geometry."""
    x: tuple[float, float]
    """A range zooms the views that have its axis, and slices the one that looks along it."""
    y: tuple[float, float]
    z: tuple[float, float]
    r: tuple[float, float]
    portals: bool
    """Whether a detector's portals are drawn; they are by default."""
    title: str


@dataclass(frozen=True)
class Framing:
    """Those keywords, with their defaults."""

    views: Sequence[View] = ()
    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    z: tuple[float, float] | None = None
    r: tuple[float, float] | None = None
    portals: bool = True
    title: str | None = None
