"""pandas objects go by their labels. pandas itself is never imported here."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from .errors import InputError

Labelled: TypeAlias = Any
"""A value that may be a frame or a series."""
Names: TypeAlias = Sequence[Sequence[str]]
"""The ways to name some columns, of which the first that is there counts."""

_XYZ, _MOMENTUM = ("x", "y", "z"), ("px", "py", "pz")
POSITION: Names = [_XYZ, ("vx", "vy", "vz")]
MOMENTUM: Names = [_MOMENTUM]
DIRECTION: Names = [("dx", "dy", "dz")]
POLARISATION: Names = [_MOMENTUM]
FIELD: Names = [("bx", "by", "bz")]
BOUND: Names = [("loc0", "loc1", "phi", "theta", "qop", "time")]


def is_frame(value: object) -> bool:
    """Whether this is a `pandas.DataFrame`."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_series(value: object) -> bool:
    """Whether this is a `pandas.Series`."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def _places(what: str, labels: Sequence[object], names: Names) -> list[int]:
    """Where the wanted columns are, in any letter case."""
    given, width = [str(label).lower() for label in labels], len(names[0])
    ways = [list(way) for way in names]
    if len(given) == width:
        ways.append([str(place) for place in range(width)])
        # Such as pos_x, pos_y and pos_z.
        for at in (at for at, letter in enumerate(given[0]) if width == 3 and letter in _XYZ):
            ways.append([given[0][:at] + axis + given[0][at + 1 :] for axis in _XYZ])
    for way in ways:
        if all(given.count(name) == 1 for name in way):
            return [given.index(name) for name in way]
    raise InputError(
        f"{what} needs the labels {', '.join(names[0])}, once each, but has "
        f"{', '.join(map(str, labels))}; `.to_numpy()` would go by position"
    )


def vectors(what: str, value: Labelled, names: Names) -> Labelled:
    """A frame's columns in this order, or a series as one such vector. Anything else stays."""
    if is_frame(value):
        return value.iloc[:, _places(what, value.columns, names)]
    if is_series(value):
        return tuple(value.iloc[_places(what, value.index, names)].tolist())
    return value


def set_vectors(instance: object, **names: Names) -> None:
    """Applies `vectors` to these fields of a frozen dataclass."""
    for field, ways in names.items():
        if is_series(value := getattr(instance, field)):
            object.__setattr__(instance, field, vectors(field, value, ways))


def matrix(what: str, value: Labelled, names: Names) -> Labelled:
    """A frame's rows and columns in this order."""
    if not is_frame(value):
        return value
    return value.iloc[_places(what, value.index, names), _places(what, value.columns, names)]


def in_order(what: str, value: Labelled, labels: Labelled, whose: str) -> Labelled:
    """The rows of a frame or a series in the order of these labels, which it must have too."""
    if not (is_frame(value) or is_series(value)):
        return value
    index, wanted = value.index, labels
    if not isinstance(wanted, sys.modules["pandas"].Index):
        wanted = sys.modules["pandas"].Index(wanted)
    if index.equals(wanted):
        return value
    fault = "some labels are repeated"
    if index.is_unique and wanted.is_unique:
        places = index.get_indexer(wanted)
        if (places < 0).any():
            fault = f"it lacks {wanted[places < 0].tolist()[0]!r}"
        elif len(index) > len(wanted):
            fault = f"it also has {index[~index.isin(wanted)].tolist()[0]!r}"
        else:
            return value.iloc[places]
    raise InputError(
        f"{what} must have the labels of {whose}, but {fault}; `.to_numpy()` would go by position"
    )


def numbered(what: str, value: Labelled, whose: str) -> Labelled:
    """The same for labels that count from 0, as those of channels do."""
    is_labelled = is_frame(value) or is_series(value)
    return in_order(what, value, range(len(value)), whose) if is_labelled else value


def aligned(**arguments: Labelled) -> tuple[Labelled, list[Labelled]]:
    """The row labels of the first frame or series, if any, and all the arguments in that order."""
    for first, value in arguments.items():
        if is_frame(value) or is_series(value):
            return value.index, [in_order(*it, value.index, first) for it in arguments.items()]
    return None, list(arguments.values())


def plain(value: Labelled) -> Labelled:
    """A frame or a series as an array, also if it has pandas's own types. Anything else stays."""
    if not (is_frame(value) or is_series(value)):
        return value
    if is_frame(value):
        columns = [plain(value.iloc[:, place]) for place in range(value.shape[1])]
        return np.stack(columns, axis=-1) if columns else value.to_numpy()
    if not isinstance(value.dtype, np.dtype) and value.isna().any():
        raise InputError(
            f"{value.name}: row {value.index[value.isna()].tolist()[0]!r} has no value"
        )
    array = value.to_numpy()
    return np.array(array.tolist()) if array.dtype == object else array
