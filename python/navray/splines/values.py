"""The values of parameters."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import arrays, labels, tables
from ..errors import InputError
from .rows import is_unlabelled

Values: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Extrapolation = Literal["cubic", "linear", "clamped"]


def vectors(values: Values, names: Sequence[str]) -> NDArray[np.float64]:
    """An array whose last axis runs over `names`. Whatever has labels goes by them."""
    given: Any = values
    is_plain = isinstance(values, np.ndarray) and values.dtype.names is None
    if not is_plain and (named := _by_name(values)) is not None:
        if missing := [name for name in names if name not in named]:
            raise InputError(f"there is no value for {', '.join(missing)}")
        if unknown := named.keys() - {*names, "vector"}:
            raise InputError(f"there is no parameter {', '.join(sorted(unknown))}")
        given = np.stack(np.broadcast_arrays(*(named[name] for name in names)), axis=-1)
    array = arrays.as_host(given, np.float64)
    if array.shape[-1:] != (len(names),):
        raise InputError(f"a vector has {len(names)} values, but the shape is {array.shape}")
    return array


def _by_name(values: labels.Labelled) -> dict[str, Any] | None:
    if isinstance(values, Mapping):
        named = {str(name): value for name, value in values.items()}
        return dict(zip(named, map(labels.plain, labels.aligned(**named)[1]), strict=True))
    if labels.is_series(values):
        if not values.index.is_unique:
            raise InputError(
                f"two values are labelled {values.index[values.index.duplicated()][0]}"
            )
        return None if is_unlabelled(values.index) else _by_name(dict(values.items()))
    if labels.is_frame(values):
        frame = values.reset_index(drop=True)
        return None if is_unlabelled(frame.columns) else tables.columns_of(frame)
    if isinstance(values, np.ndarray | np.void):
        return {name: values[name] for name in values.dtype.names or ()} or None
    return tables.columns_of(values) if tables.is_table(values) else None
