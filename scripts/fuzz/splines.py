"""The readers of the splines job."""

from pathlib import Path

from .target import Target


def targets(navray: Path) -> list[Target]:
    return []
