"""What photons go through."""

import copy
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import _native
from ..errors import FileError, InputError
from ..files import Origin, StrPath
from .scenes import Scene


class Geometry:
    """A GDML world or a mesh scene, with its optical properties.

    One that was built pickles as its parts, and one that was loaded as its path.
    """

    def __init__(self, native: _native.Geometry, name: str, recipe: tuple[Any, ...]) -> None:
        self._native, self._recipe = native, recipe
        self.name = name

    @classmethod
    def load(cls, name: StrPath, optics: StrPath | Mapping[str, Any] | None = None) -> Self:
        """Reads a GDML file or a scene file. `tank`, a small example, needs no file.

        `optics` sets a GDML world's optical properties, surfaces and sensors. It is an optics file,
        or a mapping with the same content, which needs no `version`.
        """
        origin = Origin(name)
        if isinstance(optics, str | os.PathLike):
            side, native = Origin(optics), _native.Geometry(name, optics_file=optics)
            return cls(native, native.name, (origin.load, (cls.load, {"optics": side})))
        text = None if optics is None else _as_json({"version": 1, **optics})
        native = _native.Geometry(name, optics_text=text)
        options = {} if text is None else {"optics": json.loads(text)}
        return cls(native, native.name, (origin.load, (cls.load, options)))

    @classmethod
    def build(cls, name: str, scene: Scene) -> Self:
        """Checks a scene as its file would be checked."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "scene.json")
            scene.save(path)
            try:
                native = _native.Geometry(path)
            except FileError as error:
                message = str(error).replace(str(path), name).replace(f"{folder}/", "")
                raise InputError(message) from None
        return cls(native, name, (cls.build, (name, copy.deepcopy(scene))))

    def __repr__(self) -> str:
        return f"<Geometry {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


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
