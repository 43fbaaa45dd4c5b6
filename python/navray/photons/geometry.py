"""What photons go through."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import _native
from ..errors import FileError, InputError, warn
from ..files import Copies, Files, StrPath, load_copies, moved
from .scenes import Scene


class Geometry:
    """A GDML world or a mesh scene, with its optical properties.

    It pickles as its files, with all that they include.
    """

    def __init__(
        self, native: _native.Geometry, name: str, files: Files, given: tuple[Any, ...]
    ) -> None:
        self._native, self._files, self._given = native, files, given
        self.name = name

    @classmethod
    def load(cls, name: StrPath, optics: StrPath | Mapping[str, Any] | None = None) -> Self:
        """Reads a GDML file or a scene file. `tank`, a small example, needs no file.

        `optics` sets a GDML world's optical properties, surfaces and sensors. It is an optics file,
        or a mapping with the same content, which needs no `version`.
        """
        if isinstance(optics, str | os.PathLike | None):
            file, text = optics, None
        else:
            file, text = None, _as_json({"version": 1, **optics})
        native, files = Files.of(lambda: _native.Geometry(name, file, text))
        warn(native.warnings)
        return cls(native, native.name, files, (name, file, text, not os.path.exists(name)))

    @classmethod
    def _load_again(cls, name: str, files: Files, given: tuple[Any, ...]) -> Self:
        path, file, text, is_built_in = given

        def load(copies: Copies) -> _native.Geometry:
            own = path if is_built_in else copies.path(path)
            return _native.Geometry(own, moved(file, copies), text)

        return cls(load_copies(files, load), name, files, given)

    @classmethod
    def build(cls, name: str, scene: Scene) -> Self:
        """Checks a scene as its file would be checked."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scene.json")
            scene.save(path)

            def renamed(text: str) -> str:
                return text.replace(str(path), name).replace(f"{folder}/", "")

            try:
                native, files = Files.of(lambda: _native.Geometry(path), fleeting=folder)
            except FileError as error:
                raise InputError(renamed(str(error))) from None
        warn(map(renamed, native.warnings))
        return cls(native, name, files, (path, None, None, False))

    def __repr__(self) -> str:
        return f"<Geometry {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._load_again, (self.name, self._files, self._given)


def _as_json(optics: Mapping[str, Any]) -> str:
    """JSON is YAML too, so the file's reader checks it."""

    def plain(value: object) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        raise TypeError(f"a {type(value).__name__} is no number, text, list, array or mapping")

    try:
        return json.dumps(optics, default=plain, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"optics: {error}") from None
