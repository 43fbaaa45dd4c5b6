"""How objects that were read from files reach other processes."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from .errors import FileError

StrPath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


class Origin:
    """A file or a folder, pickled in place of what was read from it. Any other name is built in."""

    def __init__(self, name: StrPath) -> None:
        self.path = os.path.abspath(name) if os.path.exists(name) else os.fspath(name)
        self.digest = _digest(Path(self.path))

    def load(self, load: Callable[..., T], options: dict[str, Any]) -> T:
        """Reads it again, unless its content, or that of an option's file, is no longer the same."""
        given = {
            key: it._checked() if isinstance(it, Origin) else it for key, it in options.items()
        }
        return load(self._checked(), **given)

    def _checked(self) -> str:
        if _digest(Path(self.path)) != self.digest:
            raise FileError(f"{self.path}: it is missing here, or differs from what was loaded")
        return self.path


def _digest(path: Path) -> bytes:
    total = hashlib.sha256()
    try:
        # Reading a pipe would empty it.
        for file in filter(Path.is_file, sorted(path.glob("*.json*")) if path.is_dir() else [path]):
            with file.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
    except OSError as error:
        raise FileError(f"{error.filename}: {error.strerror}") from None
    return total.digest()
