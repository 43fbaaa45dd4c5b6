"""What several tests use."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from navray import arrays
from navray.splines import Knots, Sample, Splines

Command: TypeAlias = Callable[[str], Any]
SIGMAS = [0.1, 0.2, 1e-3, 2e-3, 1e-2, 1]


def content(results: object) -> object:
    """Something that is equal only for results with the same types, shapes and bytes."""
    if isinstance(results, np.ndarray):
        return results.dtype, results.shape, arrays.words(results, np.uint8).tobytes()
    if dataclasses.is_dataclass(results):
        return [content(getattr(results, field.name)) for field in dataclasses.fields(results)]
    return results


def random_sample(events: int = 500, bins: int = 10) -> Sample:
    """Parameter `a` acts on every event, and `b` on every third."""
    random, x = np.random.default_rng(1), np.linspace(-2, 2, 5)
    slopes = random.uniform(-0.1, 0.3, (2, events, 1))
    knots = {
        "a": Knots(x, 1 + slopes[0] * x + 0.01 * x**2),
        "b": Knots(x, (1 + slopes[1] * x)[::3], np.arange(0, events, 3), "Akima"),
    }
    data = random.poisson(events / bins, bins)
    return Sample(Splines.build(events, knots), random.integers(-1, bins, events), data)
