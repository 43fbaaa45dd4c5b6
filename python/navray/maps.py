"""Light maps, and their files for LEGEND and for photonlib.

A map is kept in a folder, which `navray map --checkpoint` writes too. Its `write_lh5` and
`write_photonlib` make those files.

>>> import tempfile
>>> with tempfile.TemporaryDirectory() as folder:
...     options = {"box": [(-500, 500)] * 3, "voxels": (2, 2, 2), "photons_per_voxel": 100}
...     compute(f"{folder}/parts", geometry="tank", **options).visibility().shape
(8, 200)
"""

import contextlib
import json
import math
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import jobs
from .errors import FileError, InputError
from .files import StrPath

__all__ = ["LightMap", "compute"]

_VERSION = 1
_NONE = 2**32 - 1
_HEADER = np.dtype("S8, <u4, <u4, <u4, <u4, <u8")
_ROW = np.dtype(
    [("visibility", "<f8"), ("photons", "<u8"), ("error", "<f4"), ("earliest_time", "<f4")]
    + [(name, "<u4") for name in ("voxel", "sensor", "bin", "spare")]
)
# The values of one array that are written at a time.
_BLOCK = 1 << 18


def compute(folder: StrPath, **options: Any) -> "LightMap":  # noqa: ANN401
    """Makes a map in `folder`, or what is missing of it. The options are those of the job `map`."""
    jobs.run("map", checkpoint=folder, **options)
    return LightMap(folder)


def parts_in(folder: StrPath) -> list[tuple[range, Path]]:
    """The voxels and the file of each part in a map's folder, in order."""
    paths = sorted(Path(folder).iterdir())
    found = ((re.fullmatch(r"(\d+)-(\d+)\.part", it.name), it) for it in paths)
    return [(range(int(ends[1]), int(ends[2])), it) for ends, it in found if ends]


def first_missing(parts: list[tuple[range, Path]], start: int) -> int:
    """The first voxel from `start` on that none of these parts has."""
    for voxels, _ in parts:
        start = voxels.stop if start in voxels else start
    return start


class LightMap:
    """A whole map in its folder. Its rows are read as they are needed."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        path = self.folder / "map.json"
        try:
            stored = json.loads(path.read_bytes())
            version, self._fingerprint, settings = (
                stored[key] for key in ("version", "fingerprint", "settings")
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise FileError(f"{path}: this describes no map: {error}") from None
        if version != _VERSION:
            raise FileError(f"{path}: its version is {version}, but only {_VERSION} is known")
        self.box: NDArray[np.float64] = np.array(settings["box"], np.float64)
        """The two ends along each axis, in mm."""
        self.voxels: tuple[int, ...] = tuple(settings["voxels"])
        """How many there are along each axis. In a voxel's number, x runs fastest."""
        self.sensors: tuple[str, ...] = tuple(settings["sensors"])
        """The name of each one's placement."""
        self._parts = parts_in(folder)
        if (missing := first_missing(self._parts, 0)) < len(self):
            raise FileError(f"{folder}: the map lacks voxel {missing}; run it again to complete it")

    def __len__(self) -> int:
        return math.prod(self.voxels)

    def __repr__(self) -> str:
        return f"<LightMap of {len(self)} voxels and {len(self.sensors)} sensors>"

    def _read(self, voxels: range, path: Path) -> NDArray[np.void]:
        content = path.read_bytes()
        count, rest = divmod(len(content) - _HEADER.itemsize, _ROW.itemsize)
        header = (b"navraymp", _VERSION, self._fingerprint, voxels.start, voxels.stop, count)
        damaged = FileError(f"{path}: this part is damaged, or of another map")
        if count < 0 or rest or np.frombuffer(content, _HEADER, 1)[0].item() != header:
            raise damaged
        rows = np.frombuffer(content, _ROW, offset=_HEADER.itemsize)
        voxel, sensor = rows["voxel"], rows["sensor"]
        is_sound = (voxels.start <= voxel) & (voxel < voxels.stop) & (rows["photons"] > 0)
        is_sound &= ((sensor < len(self.sensors)) | (sensor == _NONE)) & (rows["visibility"] >= 0)
        if not is_sound.all() or (voxel[1:] < voxel[:-1]).any():
            raise damaged
        return np.compress(rows["bin"] == _NONE, rows)

    def _blocks(self, size: int) -> Iterator[tuple[range, NDArray[np.void], NDArray[np.void]]]:
        """So many voxels at a time, with the rows of their sensors and those of their totals."""
        parts, rows, reached = iter(self._parts), np.empty(0, _ROW), 0
        for first in range(0, len(self), size):
            block, pieces = range(first, min(first + size, len(self))), [rows]
            while reached < block.stop:
                voxels, path = next(parts)
                more = self._read(voxels, path)
                pieces.append(more[more["voxel"] >= reached])
                reached = max(reached, voxels.stop)
            rows = np.concatenate(pieces) if len(pieces) > 1 else rows
            own, rows = np.split(rows, [np.searchsorted(rows["voxel"], np.uint32(block.stop))])
            is_total = own["sensor"] == _NONE
            yield block, own[~is_total], own[is_total]

    def _dense(self) -> Iterator[tuple[range, NDArray[np.float32]]]:
        for block, rows, _ in self._blocks(max(16 * _BLOCK // len(self.sensors), 1)):
            dense = np.zeros((len(block), len(self.sensors)), np.float32)
            dense[rows["voxel"] - block.start, rows["sensor"]] = rows["visibility"]
            yield block, dense

    def visibility(self) -> NDArray[np.float32]:
        """All of it in memory, by voxel and sensor."""
        return np.concatenate([dense for _, dense in self._dense()])

    def write_photonlib(self, path: StrPath) -> None:
        """Writes photonlib's HDF5, with `min` and `max` in mm. This needs h5py."""
        with _hdf5(path) as file:
            file["numvox"], file["min"], file["max"] = self.voxels, self.box[:, 0], self.box[:, 1]
            shape = len(self), len(self.sensors)
            chunks = min(max(_BLOCK // shape[1], 1), shape[0]), shape[1]
            table = file.create_dataset("vis", shape, "f4", chunks=chunks, compression="gzip")
            for block, dense in self._dense():
                table[block.start : block.stop] = dense

    def write_lh5(self, path: StrPath, channels: Sequence[str] | None = None) -> None:
        """Writes LEGEND's optical map. This needs h5py.

        `channels` has a name for each sensor. By default they have their placements' names if those
        all differ, and otherwise their numbers.
        """
        if channels is None:
            are_names = _are_names(self.sensors)
            channels = self.sensors if are_names else list(map(str, range(len(self.sensors))))
        if (
            isinstance(channels, str)
            or len(channels) != len(self.sensors)
            or not _are_names(channels)
        ):
            raise InputError(
                f"give {len(self.sensors)} different names of letters, digits, `_`, `-` and `.`"
            )
        if (self.box[:, 0] == self.box[:, 1]).any():
            raise InputError("an LH5 histogram cannot be flat along an axis")
        nx, ny, nz = self.voxels
        layers = min(max(_BLOCK // (nx * ny), 1), nz)
        with _hdf5(path) as file:
            born = self._histogram(_struct(file, "all", _HISTOGRAMS), "_nr_gen", layers)
            listed = _struct(file, "channels", channels)
            for name in channels:
                _struct(listed, name, _HISTOGRAMS)["_nr_gen"] = file["all/_nr_gen"]
            groups = [*(listed[name] for name in channels), file["all"]]
            arrays = [
                [self._histogram(it, key, layers) for key in _HISTOGRAMS[1:]] for it in groups
            ]
            for block, rows, totals in self._blocks(nx * ny * layers):
                photons = self._slab(block, totals, totals["photons"])
                place = np.s_[:, :, block.start // (nx * ny) : block.stop // (nx * ny)]
                born[place] = photons
                rows = rows[np.argsort(rows["sensor"], kind="stable")]
                ends = np.searchsorted(rows["sensor"], np.arange(1, len(channels)))
                for own, (detected, chance, error) in zip(
                    [*np.split(rows, ends), totals], arrays, strict=True
                ):
                    visibility = self._slab(block, own, own["visibility"])
                    light = visibility * photons
                    whole = np.rint(light)
                    detected[place] = np.where(np.isclose(light, whole, 1e-12, 0), whole, light)
                    chance[place] = np.where(photons > 0, visibility, -1)
                    error[place] = np.where(photons > 0, self._slab(block, own, own["error"]), -1)

    def _slab(
        self, block: range, rows: NDArray[np.void], values: NDArray[Any]
    ) -> NDArray[np.float64]:
        """Whole layers of voxels, by x, y and z."""
        flat = np.zeros(len(block))
        flat[rows["voxel"] - block.start] = values
        return flat.reshape(-1, self.voxels[1], self.voxels[0]).T

    def _histogram(self, parent: Any, name: str, layers: int) -> Any:  # noqa: ANN401
        """Starts one, in metres, and gives its weights."""
        histogram = _struct(parent, name, ["binning", "weights", "isdensity"])
        _scalar(histogram, "isdensity", False)
        binning = _struct(histogram, "binning", [f"axis_{k}" for k in range(3)])
        for k, ((first, last), count) in enumerate(zip(self.box / 1000, self.voxels, strict=True)):
            axis = _struct(binning, f"axis_{k}", ["binedges", "closedleft"])
            _scalar(axis, "closedleft", True)
            values = {"first": first, "last": last, "step": (last - first) / count}
            edges = _struct(axis, "binedges", list(values))
            for key, value in values.items():
                _scalar(edges, key, value)
        chunks = *self.voxels[:2], layers
        weights = histogram.create_dataset(
            "weights", self.voxels, "f8", chunks=chunks, compression="gzip"
        )
        weights.attrs["datatype"] = "array<3>{real}"
        return weights


_HISTOGRAMS = "_nr_gen", "_nr_det", "prob", "prob_unc"


def _are_names(names: Sequence[str]) -> bool:
    are_plain = all(re.fullmatch(r"\w[\w.-]*", name) for name in names)
    return are_plain and len(set(names)) == len(names)


def _struct(parent: Any, name: str, fields: Sequence[str]) -> Any:  # noqa: ANN401
    group = parent.create_group(name)
    group.attrs["datatype"] = f"struct{{{','.join(fields)}}}"
    return group


def _scalar(parent: Any, name: str, value: float) -> None:  # noqa: ANN401
    parent[name] = value
    parent[name].attrs["datatype"] = "bool" if isinstance(value, bool) else "real"


@contextlib.contextmanager
def whole_file(path: StrPath) -> Iterator[Path]:
    """A hidden name to write to, which becomes `path` if all goes well."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".navray-{uuid.uuid4().hex}")
    try:
        draft.touch()
        yield draft
        draft.replace(target)
    except OSError as error:
        raise FileError(f"{os.fspath(path)}: {error.strerror or error}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def _hdf5(path: StrPath) -> Iterator[Any]:
    import h5py

    # Whole chunks are written, and a cache for each of thousands of arrays would only take memory.
    with whole_file(path) as draft, h5py.File(draft, "w", rdcc_nbytes=0) as file:
        yield file
