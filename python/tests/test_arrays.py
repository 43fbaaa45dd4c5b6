"""NumPy, Awkward Array and DLPack on the host. `test_gpu.py` has the GPU's half."""

import gc
import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pytest

import navray
from navray import arrays
from navray.devices import Precision
from navray.geometry import Detector
from navray.photons import Beam, Geometry, Photons, Simulation
from navray.splines import Reweighter
from navray.tracks import Gun, Propagator
from support import assert_results_stay_on_device, content, random_sample


class Old:
    """An array of a library from before DLPack had versions."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, stream: None = None) -> Any:
        return self.array.__dlpack__()

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __len__(self) -> int:
        return len(self.array)


def test_awkward_takes_the_same_memory(toy: Detector) -> None:
    ak = pytest.importorskip("awkward")
    results = Propagator(toy).run(Gun(30, covariance=np.eye(6)))
    hits = results.hits.to_awkward()
    assert ak.num(hits).tolist() == results.hits.counts.tolist()
    assert hits[7].position.tolist() == results.hits[7]["position"].tolist()
    assert np.shares_memory(hits.layout.content["loc0"].data, results.hits.content)
    assert np.shares_memory(hits.layout.offsets.data, results.hits.offsets)
    assert str(results.covariances.to_awkward().type) == "30 * var * 6 * 6 * float32"


def test_jagged_rows_are_indexed_as_a_list_is() -> None:
    rows: list[list[int]] = [[1, 2], [], [3], [4, 5, 6]]
    jagged = navray.Jagged.from_rows(rows, int)
    for part in [slice(None), slice(1, 3), slice(-2, None), slice(3, 1), slice(9, 12)]:
        assert [row.tolist() for row in jagged[part]] == rows[part]
    assert jagged[-1].tolist() == rows[-1]
    with pytest.raises(IndexError):
        jagged[4]


def test_a_result_outlives_its_maker_and_is_not_copied() -> None:
    reweighter = Reweighter(random_sample().splines, device="cpu")
    weights, expected = reweighter.on_device([1, 1]), reweighter([1, 1]).copy()
    first, second = np.from_dlpack(weights), np.from_dlpack(Old(weights))
    assert np.shares_memory(first, second) and first.flags.writeable
    assert not np.shares_memory(first, np.from_dlpack(weights, copy=True))
    # A capsule that nobody takes lets go by itself.
    weights.__dlpack__(max_version=(1, 0))
    del weights, first
    reweighter([-1, -1])
    del reweighter
    gc.collect()
    np.testing.assert_array_equal(second, expected)


def test_inputs_are_borrowed_and_given_back(tank: Geometry) -> None:
    simulation = Simulation(tank, keep=["photons"])
    born = arrays.words(replace(simulation, max_steps=0).run(Beam(40)).photons, "f4", 4, 4)
    expected = content(simulation.run(Photons(born)))
    # Shifted by one number, they are not aligned as a kernel needs.
    for shift in (0, 1):
        rows = np.zeros(born.size + shift, np.float32)[shift:].reshape(born.shape)
        rows[:] = born
        rows.flags.writeable = False
        references = sys.getrefcount(rows)
        assert arrays.as_host(rows, np.float32) is rows
        assert content(simulation.run(Photons(rows))) == expected
        assert sys.getrefcount(rows) == references


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_records_on_a_device_go_field_by_field(toy: Detector, precision: Precision) -> None:
    propagator, gun = Propagator(toy, device="cpu", precision=precision), Gun(40)
    starts, expected = propagator.upload(replace(gun, seed=1)), propagator.run(gun).outcomes
    np.from_dlpack(starts["values"])[:] = gun.tracks().starts["values"]
    outcomes = propagator.run_on_device(starts)
    assert content(outcomes.numpy()) == content(expected)
    old = propagator._native.outcomes(
        Old(arrays.words(starts.numpy(), arrays.real(precision)).reshape(40, -1))
    )
    assert content(arrays.on_host(old, outcomes.dtype)) == content(expected)

    np.testing.assert_array_equal(np.from_dlpack(outcomes["position"]), expected["position"])
    assert len(np.from_dlpack(propagator.run_on_device(propagator.upload(Gun(0)))["position"])) == 0
    with pytest.raises(BufferError, match="take one of status"):
        np.from_dlpack(outcomes)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_hits_on_a_device_are_those_of_the_host(toy: Detector, precision: Precision) -> None:
    propagator = Propagator(toy, field=(0, 0, 2), device="cpu", precision=precision)
    rich = replace(propagator, jacobians=True, material_totals=True, material_steps=True)
    assert_results_stay_on_device(replace(rich, material="landau"), np.from_dlpack)

    found = propagator.results_on_device(propagator.upload(Gun(40)))
    assert content(found.hits.numpy()) == content(propagator.run(Gun(40)).hits)
    assert len(found.covariances) == len(found.material_steps) == len(found.material_totals) == 0
    assert not hasattr(found.hits.content, "__cuda_array_interface__")
    assert len(replace(propagator, record="nothing").results_on_device(Gun(40)).hits) == 0
    with pytest.raises(navray.InputError, match="must come from `upload`"):
        propagator.results_on_device(found.outcomes)


def test_arrays_that_would_be_misread_are_refused(toy: Detector) -> None:
    native = Propagator(toy, device="cpu")._native
    for array, message in (
        (np.zeros((4, 12)), r"float32 of shape \(N, 12\), but are float64 of shape \(4, 12\)"),
        (np.zeros((4, 8), np.float32), r"but are float32 of shape \(4, 8\)"),
        (np.zeros((4, 12), np.float32)[::2], "contiguous"),
    ):
        with pytest.raises(navray.InputError, match=message):
            native.outcomes(array)
    with pytest.raises(navray.InputError, match="past its memory"):
        native.outcomes(np.zeros((1, 12), np.float32)).capsule(("f", 4), 1, [(16, 1)], True)
