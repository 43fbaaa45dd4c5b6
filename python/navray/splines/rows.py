"""Puts series in the order of events, bins or parameters."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from .. import labels
from ..errors import InputError
from ..labels import Labelled


def index_of(value: Labelled) -> Labelled:
    """The index of a frame or a series, or of the first among a mapping's values; else `None`."""
    parts = value.values() if isinstance(value, Mapping) else [value]
    return next((it.index for it in parts if labels.is_frame(it) or labels.is_series(it)), None)


def is_unlabelled(index: Labelled) -> bool:
    """Whether pandas only counted from 0, for lack of labels."""
    return hasattr(index, "step") and list(index) == list(range(len(index)))


def shuffled_numbers(index: Labelled) -> NDArray[np.int64] | None:
    """The labels, if they are the numbers from 0 up in another order."""
    if index is None or index.dtype.kind not in "iu" or index.is_monotonic_increasing:
        return None
    numbers = np.asarray(index, np.int64)
    return numbers if np.array_equal(np.sort(numbers), np.arange(len(numbers))) else None


def by_bin(data: Labelled) -> Labelled:
    """Counts in the order of their bins, which `value_counts` does not keep."""
    if not labels.is_series(data):
        return data
    if hasattr(data.index, "categories"):
        if data.index.categories.dtype.kind not in "iu":
            return data.sort_index()
        data = data.set_axis(np.asarray(data.index))
    return labels.numbered("the data", data, "the bins") if data.index.dtype.kind in "iu" else data


def by_knot(what: str, y: Labelled, x: NDArray[np.float64]) -> Labelled:
    """A frame's columns in the order of the knots, if their labels are numbers."""
    if not labels.is_frame(y) or x.shape != y.shape[1:]:
        return y
    try:
        given = np.array([float(label) for label in y.columns])
    except (TypeError, ValueError):
        return y
    if np.array_equal(given, np.arange(len(x))):
        return y
    order = np.argsort(given)
    if not np.allclose(given[order], x, rtol=1e-6, atol=1e-9 * np.ptp(x)):
        raise InputError(
            f"{what} has the columns {given.tolist()}, but the knots are {x.tolist()};"
            " `.to_numpy()` would go by position"
        )
    return y.iloc[:, order]


def by_parameter(rows: Labelled, names: Sequence[str]) -> Labelled:
    """The rows of a frame or a series in the order of these names."""
    if is_unlabelled(index_of(rows)):
        return rows
    return labels.in_order("the prior", rows, names, "its parameters")
