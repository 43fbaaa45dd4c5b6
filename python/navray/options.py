"""Turns keywords into the JSON that the job layer reads and checks."""

import dataclasses
import json
import math
import os
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from . import labels
from .errors import InputError

T = TypeVar("T")
# The options that a series may give.
_VECTORS = {"field": labels.FIELD, "direction": labels.DIRECTION, "sigmas": labels.BOUND}
_VECTORS |= dict.fromkeys(["position", "vertex", "vertex_spread"], labels.POSITION)


def as_json(options: Mapping[str, Any]) -> str:
    """One JSON object. Paths become text, and arrays lists."""
    return json.dumps({key: _plain(key, value) for key, value in options.items()})


def keywords(job: Any, without: str) -> dict[str, Any]:  # noqa: ANN401
    """A dataclass's fields but for those named, which the job layer knows in another form."""
    names = [field.name for field in dataclasses.fields(job)]
    return {name: getattr(job, name) for name in names if name not in without.split()}


def choice(name: str, word: str, choices: Mapping[str, T]) -> T:
    """What `word` stands for."""
    if word not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, but is '{word}'")
    return choices[word]


def _plain(key: str, value: object) -> object:
    if key in _VECTORS:
        value = labels.vectors(key, value, _VECTORS[key])
    if isinstance(value, np.ndarray | np.generic):
        return _plain(key, value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(key, item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{key}: a {type(value).__name__} is no number, text, path or list")
