"""How what was read from files reaches other processes, which may not have those files."""

import hashlib
import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

from . import _native
from .errors import FileError, quietly

StrPath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

# So many bytes of one object's files stay in memory. The others are read again when it is pickled.
KEPT_BYTES = 64 << 20


class NotHereError(FileError):
    """A file that was sent as its digest alone, and that this machine lacks."""


@dataclass(frozen=True)
class Large:
    """A file that was not kept. It pickles as its content, if that has not changed."""

    path: str
    stamp: tuple[int, ...] | None
    """None for a pipe."""

    def _read(self, read: Callable[[Any], bytes]) -> bytes:
        try:
            if self.stamp is None:
                raise FileError(f"{self.path}: a pipe cannot be read again for another process")
            with open(self.path, "rb") as file:
                content = read(file)
                if _stamp(os.fstat(file.fileno())) == self.stamp:
                    return content
        except FileNotFoundError:
            pass
        raise FileError(f"{self.path}: it is gone, or differs from what was loaded")

    def by_digest(self) -> tuple[Any, ...]:
        """How to pickle it for a process that may see the same file."""
        return _same_file, (self.path, self._read(_digest))

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (self._read(lambda file: file.read()),)


def _digest(file: Any) -> bytes:  # noqa: ANN401
    return hashlib.file_digest(file, "sha256").digest()


def _stamp(found: os.stat_result) -> tuple[int, ...] | None:
    return (found.st_ino, found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None


def _same_file(path: str, digest: bytes) -> str:
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            if _digest(file) == digest:
                return path
    raise NotHereError(f"{path}: it is missing here, or differs from what was loaded")


class Files:
    """All the files that some call read, such as a GDML file and its includes. They pickle whole."""

    def __init__(self, paths: list[str], fleeting: str | None) -> None:
        self.folder = os.getcwd() if paths else "/"
        # A text is the path of the same content on this machine.
        self.contents: dict[str, bytes | Large | str] = {}
        room = KEPT_BYTES
        for path in paths:
            found = os.stat(path)
            is_fleeting = os.path.dirname(path) == fleeting
            if _stamp(found) is None or (found.st_size > room and not is_fleeting):
                self.contents[path] = Large(path, _stamp(found))
            else:
                with open(path, "rb") as file:
                    self.contents[path] = file.read()
                room -= found.st_size

    @classmethod
    def of(cls, work: Callable[[], T], fleeting: str | None = None) -> tuple[T, Self]:
        """What `work` returns, and what it read. All that is in the folder `fleeting` is kept."""
        result, paths = _native.trace(work, None)
        return result, cls(list(map(str, paths)), fleeting)


class Copies:
    """Files in a temporary folder, each under its whole path. They go when this does."""

    def __init__(self, files: Files) -> None:
        self.files, self.root = files, os.path.realpath(tempfile.mkdtemp(prefix="navray-"))
        weakref.finalize(self, _remove, self.root, os.getpid())
        os.makedirs(self.root + files.folder, exist_ok=True)
        written: dict[str, object] = {}
        for path, content in files.contents.items():
            # The copies have no links, so a `..` after one may lead two names to one place.
            place = os.path.normpath(self.root + path)
            if not place.startswith(self.root + "/") or written.get(place, content) != content:
                raise FileError(f"{path}: it cannot be copied; name it without `..`")
            os.makedirs(os.path.dirname(self.root + path), exist_ok=True)
            if place in written:
                continue
            written[place] = content
            if isinstance(content, bytes):
                with open(place, "wb") as file:
                    file.write(content)
            else:
                os.symlink(content if isinstance(content, str) else content.path, place)

    def path(self, name: StrPath, prefix: str = "") -> str:
        """The copy of a file, as text that keeps the copies alive."""
        text = _Keeper(prefix + self.root + os.path.join(self.files.folder, name))
        text.copies = self
        return text


class _Keeper(str):
    copies: Copies

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def _remove(folder: str, owner: int) -> None:
    # A forked child leaves them to its parent.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def moved(value: T, copies: Copies) -> T | str:
    """The copy, if `value` is a path."""
    return copies.path(value) if isinstance(value, str | os.PathLike) else value


def load_copies(files: Files, load: Callable[[Copies], T]) -> T:
    """Makes something again from the copies alone. Its warnings were raised the first time."""
    copies = Copies(files)
    with quietly():
        return _native.trace(lambda: load(copies), copies.root)[0]


class ReadsFiles:
    """A frozen dataclass whose fields may name files. It pickles as its fields and those files."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def _read_files(self) -> Files | None:
        """What it has read, if it names any file."""
        raise NotImplementedError

    def _moved(self, copies: Copies) -> dict[str, Any]:
        """The fields that may name files, as the names of their copies."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return state | {"_files": self._read_files()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = state.pop("_files")
        vars(self).update(state)
        if files is not None:
            vars(self).update(self._moved(Copies(files)))


def is_path(value: object) -> bool:
    """Whether this names a file."""
    return isinstance(value, str | os.PathLike)
