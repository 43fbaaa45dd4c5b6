"""The exceptions. A bad track or photon raises none: it gets a status, and the others go on."""

import contextlib
import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any

# The modules that may lie between a user's line and a warning.
_OURS = ("navray", "dataclasses")


class Error(Exception):
    """The base of navray's exceptions."""


class InputError(Error, ValueError):
    """A value or an array that cannot be used. The message says what would be accepted."""


class FileError(Error, OSError):
    """A file that cannot be read or written. The message has its name, the place and the cause."""


class FaultError(Error, RuntimeError):
    """Faults ended over 1% of a job's tracks or photons. Its outputs are written all the same."""

    summary: dict[str, Any]
    """What the job would have returned."""


class DeviceError(Error, RuntimeError):
    """A device that is missing, out of memory or failing."""


class NavrayWarning(UserWarning):
    """Something that was accepted, but should be known. The command prints the same text."""


_held: ContextVar[list[str] | None] = ContextVar("held", default=None)


def warn(notes: Iterable[str]) -> None:
    """Raises each as a `NavrayWarning` of the line that called navray."""
    if (held := _held.get()) is not None:
        held.extend(notes)
        return
    for note in notes:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _OURS:
            frame, level = frame.f_back, level + 1
        warnings.warn(note, NavrayWarning, stacklevel=level)


@contextlib.contextmanager
def quietly() -> Iterator[list[str]]:
    """Gathers this thread's warnings in place of raising them."""
    held: list[str] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)
