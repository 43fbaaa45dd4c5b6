"""The values of parameters."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import arrays
from ..errors import InputError

Values: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Extrapolation = Literal["cubic", "linear", "clamped"]


def vectors(values: Values, names: Sequence[str]) -> NDArray[np.float64]:
    """An array whose last axis runs over `names`."""
    if isinstance(values, Mapping):
        if missing := [name for name in names if name not in values]:
            raise InputError(f"there is no value for {', '.join(missing)}")
        if unknown := values.keys() - set(names):
            raise InputError(f"there is no parameter {', '.join(sorted(unknown))}")
        values = np.stack(np.broadcast_arrays(*(values[name] for name in names)), axis=-1)
    array = arrays.as_host(values, np.float64)
    if array.shape[-1:] != (len(names),):
        raise InputError(f"a vector has {len(names)} values, but the shape is {array.shape}")
    return array
