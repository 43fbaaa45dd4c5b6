"""Checks of a detector, and of navigation in it, against brute force.

>>> from navray.tracks import Gun, Propagator
>>> check_navigation(Propagator(Detector.load("toy"), field=(0, 0, 2)), Gun(100)).passed
True
"""

import html
from pathlib import Path

from . import _native
from .errors import InputError
from .files import StrPath
from .geometry import Detector
from .tables import Table
from .tracks import Gun, Propagator, Tracks


class Report:
    """The verdict of a check, which is also its truth value. A notebook shows its page."""

    def __init__(self, native: _native.Report) -> None:
        self._native = native
        self.passed = native.passed
        self.counts = dict(native.counts)
        self.faults = native.faults
        """A description of each fault, or of each of the first 100 faulty tracks."""
        self.warnings = native.warnings
        """The same for warnings, or for tracks too near an edge to be judged."""

    def html(self) -> str:
        """A page with tables and pictures, which loads nothing."""
        return self._native.html()

    def save(self, path: StrPath) -> None:
        """Writes that page."""
        Path(path).write_text(self.html(), encoding="utf-8")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        counts = "".join(f", {name} {count}" for name, count in self.counts.items() if count)
        return f"<Report: {'passed' if self.passed else 'failed'}{counts}>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles out of the notebook.
        return f'<iframe srcdoc="{html.escape(self.html())}" width="100%" height="600"></iframe>'


def check_geometry(
    detector: Detector, *, tolerance: float | None = None, strict: bool = False, threads: int = 0
) -> Report:
    """Checks that the volumes fit together and hold their surfaces.

    Things nearer than `tolerance` mm are in one place. `strict` fails on warnings too.
    """
    return Report(_native.check_geometry(detector._native, tolerance, strict, threads))


def check_navigation(propagator: Propagator, tracks: Tracks | Gun | Table) -> Report:
    """Compares the surfaces that the navigator finds with those on exact rays or helices.

    It takes the propagator's detector, device, precision, constant field, particle, tolerance, path
    limit and step limit. Material has no effect.
    """
    return Report(
        _native.check_navigation(_subject(propagator), propagator._tracks(tracks)._arrays)
    )


def check_material(propagator: Propagator, tracks: Tracks | Gun | Table) -> Report:
    """As `check_navigation`, for the material along each track."""
    return Report(_native.check_material(_subject(propagator), propagator._tracks(tracks)._arrays))


def _subject(
    propagator: Propagator,
) -> tuple[_native.Device, str, _native.Propagator, tuple[str, str | None]]:
    if propagator.alignment is not None or propagator.target is not None or propagator.backward:
        raise InputError("a check takes no alignment and no target, and goes forward")
    argument = propagator.detector._argument
    return propagator._device, propagator.precision, propagator._native, argument
