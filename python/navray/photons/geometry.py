"""What photons go through."""

import copy
import tempfile
from pathlib import Path
from typing import Any, Self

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
    def load(cls, name: StrPath) -> Self:
        """Reads a GDML file or a scene file. `tank`, a small example, needs no file."""
        origin, native = Origin(name), _native.Geometry(name)
        return cls(native, native.name, (origin.load, (cls.load, {})))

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
