"""What several tests use."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from navray import arrays
from navray.splines import Knots, Sample, Splines
from navray.tracks import Gun, Propagator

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


def assert_results_stay_on_device(propagator: Propagator, take: Callable[[Any], Any]) -> None:
    """`take` brings a `DeviceArray` to NumPy as another library would."""
    gun = Gun(300, covariance=np.diag(SIGMAS) ** 2)
    found, expected = propagator.results_on_device(gun), propagator.run(gun)
    assert len(found) == len(found.hits) == 300 and len(found.hits.content) > 900
    for name in ["outcomes", "hits", "jacobians", "material_totals", "material_steps"]:
        assert content(getattr(found, name).numpy()) == content(getattr(expected, name)), name
    for name in ["surface", "position", "material_applied"]:
        np.testing.assert_array_equal(take(found.hits[name].content), expected.hits[name].content)
    np.testing.assert_array_equal(take(found.hits.offsets), expected.hits.offsets)
    np.testing.assert_array_equal(take(found.jacobians.content), expected.jacobians.content)
    upper = expected.covariances.content[:, *np.triu_indices(6)]
    np.testing.assert_array_equal(take(found.covariances.content), upper)
    none = propagator.results_on_device(Gun(0))
    assert take(none.hits["position"].content).shape == (0, 3)
