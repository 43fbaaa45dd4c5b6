"""Jagged arrays, arrays on a device, and the passage of arrays to and from Rust."""

import math
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, TypeAlias, TypeGuard, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native, labels, tables
from .errors import InputError

# DLPack's device types.
_HOST, _CUDA, _MANAGED = 1, 2, 13


class SupportsDLPack(Protocol):
    """An array of NumPy, CuPy, PyTorch, JAX or the like."""

    def __dlpack_device__(self) -> tuple[int, int]: ...

    def __len__(self) -> int: ...


AnyArray: TypeAlias = ArrayLike | SupportsDLPack
Vector: TypeAlias = Sequence[float] | NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Jagged:
    """Rows of different lengths: row `i` is `content[offsets[i]:offsets[i + 1]]`.

    A number gives a row, a slice gives rows, and a name gives that field of every row.
    """

    offsets: NDArray[np.int64]
    content: NDArray[Any]

    @classmethod
    def from_rows(cls, rows: Iterable[ArrayLike], dtype: DTypeLike) -> Self:
        """A copy of these rows."""
        arrays = [as_host(row, dtype) for row in rows]
        offsets = np.cumsum([0, *map(len, arrays)], dtype=np.int64)
        return cls(offsets, np.concatenate(arrays) if arrays else np.empty(0, dtype))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The rows of all the parts, one part after another."""
        offsets = np.cumsum(np.concatenate([[0], *(part.counts for part in parts)]))
        used = [part.content[part.offsets[0] : part.offsets[-1]] for part in parts]
        return cls(offsets, join(used))

    @property
    def counts(self) -> NDArray[np.int64]:
        """The length of each row."""
        return np.diff(self.offsets)

    def to_awkward(self) -> Any:  # noqa: ANN401
        """An `awkward.Array` over the same memory."""
        import awkward as ak

        content = ak.from_numpy(self.content, highlevel=False)
        return ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(self.offsets), content))

    def to_pandas(self) -> tables.Table:
        """A `pandas.DataFrame` of all the elements, with the `row` of each."""
        return tables.to_pandas(self._columns())

    def to_arrow(self) -> tables.Table:
        """The same as a `pyarrow.Table`."""
        return tables.to_arrow(self._columns())

    def _columns(self) -> tables.Columns:
        used = self.content[self.offsets[0] : self.offsets[-1]]
        if used.dtype.names is None:
            values, used = used, np.empty(len(used), [("value", used.dtype, used.shape[1:])])
            used["value"] = values
        return {"row": np.repeat(np.arange(len(self)), self.counts), **tables.flat(used)}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: slice | str) -> Self: ...
    def __getitem__(self, key: int | slice | str) -> NDArray[Any] | Self:
        if isinstance(key, str):
            return replace(self, content=self.content[key])
        if isinstance(key, slice):
            rows = consecutive(key, len(self))
            offsets = self.offsets[rows.start : rows.stop + 1]
            return type(self)(offsets - offsets[0], self.content[offsets[0] : offsets[-1]])
        row = range(len(self))[key]
        return self.content[self.offsets[row] : self.offsets[row + 1]]


@dataclass(frozen=True, eq=False)
class DeviceArray:
    """A finished result in its device's memory, for `cupy.from_dlpack` or `torch.from_dlpack`. On
    a GPU it also has `__cuda_array_interface__`, for Numba and others.

    DLPack has no records, so take an array of them field by field: `array["position"]`.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    _memory: _native.Memory
    # In bytes.
    _strides: tuple[int, ...]
    _offset: int = 0

    def numpy(self) -> NDArray[Any]:
        """The content on the host: a copy from a GPU, or else the same memory."""
        whole = np.from_dlpack(on_device(self._memory.on_host(), np.uint8))
        offset = self._offset if whole.size else 0
        return np.ndarray(self.shape, self.dtype, whole, offset, self._strides)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, name: str) -> Self:
        if self.dtype.fields is None:
            raise KeyError(name)
        dtype, offset, *_ = self.dtype.fields[name]
        shape, strides = self.shape + dtype.shape, self._strides + _strides(dtype.shape, dtype.base)
        return type(self)(shape, dtype.base, self._memory, strides, self._offset + offset)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._memory.place[0] != _CUDA:
            raise AttributeError("an array on the host has no __cuda_array_interface__")
        address = self._memory.lend() + self._offset if math.prod(self.shape) else 0
        is_contiguous = self._strides == _strides(self.shape, self.dtype)
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "strides": None if is_contiguous else self._strides,
            "data": (address, False),
            # The work is done, so every stream may read it.
            "stream": None,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._memory.place

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:  # noqa: ANN401
        # The work is done, so every stream may read it.
        if self.dtype.names:
            raise BufferError(f"DLPack has no records: take one of {', '.join(self.dtype.names)}")
        place = self._memory.place if dl_device is None else tuple(dl_device)
        if place == (_HOST, 0) and (copy or (copy is None and place != self._memory.place)):
            return self.numpy().__dlpack__(max_version=max_version, copy=True)
        if copy or place != self._memory.place:
            raise BufferError("navray copies an array only to the host, and only if it may")
        size = self.dtype.itemsize
        axes = [(n, stride // size) for n, stride in zip(self.shape, self._strides, strict=True)]
        versioned = max_version is not None and max_version[0] >= 1
        return self._memory.capsule((self.dtype.kind, size), self._offset // size, axes, versioned)

    def __repr__(self) -> str:
        kind, ordinal = self._memory.place
        place = f"cuda:{ordinal}" if kind == _CUDA else "cpu"
        return f"<DeviceArray {self.shape} of {self.dtype.names or self.dtype} on {place}>"


@dataclass(frozen=True, eq=False)
class DeviceJagged:
    """A `Jagged` in its device's memory. A name gives that field of every row."""

    offsets: DeviceArray
    content: DeviceArray

    def numpy(self) -> Jagged:
        """The rows on the host: a copy from a GPU, or else the same memory."""
        return Jagged(self.offsets.numpy(), self.content.numpy())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, name: str) -> Self:
        return replace(self, content=self.content[name])


def _strides(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape)))


def on_device(
    memory: _native.Memory, dtype: DTypeLike, shape: tuple[int, ...] | None = None
) -> DeviceArray:
    """All of `memory`, by default as one row after another."""
    row = np.dtype(dtype)
    shape = (memory.nbytes // row.itemsize,) if shape is None else shape
    assert math.prod(shape) * row.itemsize == memory.nbytes, "a record's layout is not Rust's"
    shape += row.shape
    return DeviceArray(shape, row.base, memory, _strides(shape, row.base))


def on_host(memory: _native.Memory, dtype: DTypeLike) -> NDArray[Any]:
    """The rows in `memory`, with no copy if it is the host's."""
    return on_device(memory, dtype).numpy()


def jagged_on_device(memories: Sequence[_native.Memory], dtype: DTypeLike) -> DeviceJagged:
    """From the memories of offsets and content."""
    offsets, content = memories
    return DeviceJagged(on_device(offsets, np.int64), on_device(content, dtype))


def jagged(memories: Sequence[_native.Memory], dtype: DTypeLike) -> Jagged:
    """The same on the host."""
    return jagged_on_device(memories, dtype).numpy()


def transposed(matrices: DeviceArray) -> DeviceArray:
    """The same memory, with the last two axes of square matrices exchanged."""
    *outer, rows, columns = matrices._strides
    return replace(matrices, _strides=(*outer, columns, rows))


def record(fields: Sequence[tuple[str, DTypeLike]], alignment: int = 16) -> np.dtype[np.void]:
    """The layout of a `repr(C)` struct. Fields without a name are padding."""
    dtypes = [np.dtype(dtype) for _, dtype in fields]
    *offsets, end = np.cumsum([0] + [dtype.itemsize for dtype in dtypes]).tolist()
    named = [place for place, (name, _) in enumerate(fields) if name]
    return np.dtype(
        {
            "names": [fields[place][0] for place in named],
            "formats": [dtypes[place] for place in named],
            "offsets": [offsets[place] for place in named],
            "itemsize": -(-end // alignment) * alignment,
        }
    )


def real(precision: str) -> np.dtype[Any]:
    """The dtype of `f32` or `f64`."""
    return np.dtype(np.float64 if precision == "f64" else np.float32)


def is_on_gpu(array: object) -> TypeGuard[SupportsDLPack]:
    """Whether this is an array in a GPU's memory."""
    place = getattr(array, "__dlpack_device__", None)
    # NumPy's view of managed memory is for the host to read.
    if place is None or isinstance(array, np.ndarray):
        return False
    return place()[0] in (_CUDA, _MANAGED)


def as_host(array: AnyArray, dtype: DTypeLike) -> NDArray[Any]:
    """A contiguous array of this dtype: `array` itself if it is one. No integer changes."""
    if is_on_gpu(array):
        raise InputError("this array must be on the host, but is on a GPU")
    given, wanted = np.asarray(labels.plain(array)), np.dtype(dtype)
    if given.dtype != wanted and given.size:
        if given.dtype.kind not in ("iu" if wanted.kind in "iu" else "iufb"):
            raise InputError(f"an array of {given.dtype} cannot stand for one of {wanted}")
        if wanted.kind in "iu":
            limits = np.iinfo(wanted.name)
            for end in (int(given.min()), int(given.max())):
                if not limits.min <= end <= limits.max:
                    raise InputError(f"{end} is not from {limits.min} to {limits.max}")
    return np.asarray(given, wanted, order="C")


def as_input(array: AnyArray, dtype: DTypeLike) -> SupportsDLPack:
    """As `as_host`, but an array on a GPU stays as it is, for Rust to check."""
    return array if is_on_gpu(array) else as_host(array, dtype)


def rows(values: ArrayLike, width: int) -> NDArray[np.float64]:
    """One row of so many numbers, or several."""
    array = np.atleast_2d(as_host(values, np.float64))
    if array.shape[1:] != (width,):
        raise InputError(f"rows of {width} numbers are needed, but the shape is {np.shape(values)}")
    return array


def common_length(columns: Iterable[Sized]) -> int:
    """The length of columns, of which those with one row stand for all rows."""
    lengths = sorted({len(column) for column in columns} - {1})
    if len(lengths) > 1:
        raise InputError(f"the arguments must have one row or one length, but have {lengths}")
    return min(lengths, default=1)


def words(records: NDArray[Any], word: DTypeLike, *row: int) -> NDArray[Any]:
    """The same bytes, with each record as an array of shape `row`."""
    return np.ascontiguousarray(_opaque(records)).view(word).reshape(-1, *row)


def join(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """As `numpy.concatenate`, which by itself would drop the padding of records."""
    if len({part.dtype for part in parts}) > 1:
        raise InputError("arrays of different types cannot be joined")
    return np.concatenate([_opaque(part) for part in parts]).view(parts[0].dtype)


def _opaque(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(np.dtype((np.void, array.itemsize))) if array.dtype.names else array


def consecutive(key: slice, count: int) -> range:
    """The places that a slice without a step picks out of `count`."""
    places = range(count)[key]
    if not isinstance(places, range) or places.step != 1:
        raise InputError(f"only a slice without a step will do, but this is {key}")
    return range(places.start, max(places.start, places.stop))
