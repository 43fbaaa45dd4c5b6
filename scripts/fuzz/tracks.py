"""The readers of the tracks job."""

from pathlib import Path

from .target import Target


def targets(navray: Path) -> list[Target]:
    return []
