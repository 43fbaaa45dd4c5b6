"""All three jobs on a GPU, and arrays that stay there."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray.devices import Precision
from navray.geometry import Detector
from navray.photons import Beam, Gensteps, Geometry, Simulation
from navray.readout import Electronics, Gaussian, Readout, Window
from navray.splines import Likelihood, Reweighter
from navray.tracks import Gun, Propagator
from navray.validation import check_navigation
from support import SIGMAS, assert_results_stay_on_device, content, random_sample

# Keeps a stream busy for about a tenth of a second before it copies.
LATE_COPY = """
extern "C" __global__ void late_copy(const float *from, float *to, int count) {
    for (long long start = clock64(); clock64() - start < 200000000;) {}
    for (int i = 0; i < count; i++) to[i] = ((volatile const float *)from)[i];
}
"""


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_tracks_have_the_bytes_of_the_cpu(gpu: str, toy: Detector, precision: Precision) -> None:
    on_gpu = Propagator(toy, field=(0, 0, 2), precision=precision, device=gpu)
    gun = Gun(5000, covariance=np.diag(SIGMAS) ** 2)
    assert on_gpu.device_name.startswith("cuda:0")
    assert content(on_gpu.run(gun)) == content(replace(on_gpu, device="cpu").run(gun))
    assert check_navigation(on_gpu, gun)


def test_photons_have_the_bytes_of_the_cpu(gpu: str, tank: Geometry) -> None:
    def results(device: str) -> list[object]:
        simulation = Simulation(tank, device=device, keep=("hits", "photons", "histories"))
        beam = Beam(1000, events=range(50))
        channels = Readout(simulation, Electronics(time=Gaussian(0, 1))).run_on_device(beam)
        signals, window = channels.signals(), Window((0, 60))
        nll = channels.nll(signals.values["time"][0, 0], window=window)
        return [
            content(it) for it in (simulation.run(beam), signals, nll, channels.pdfs(window, 6))
        ]

    assert results(gpu) == results("cpu")


def test_splines_have_the_bytes_of_the_cpu(gpu: str) -> None:
    sample, values = random_sample(), np.random.default_rng(1).normal(size=(100, 2))

    def results(device: str) -> list[object]:
        likelihood = Likelihood([sample], device=device)
        weights = Reweighter(sample.splines, device=device)(values)
        return [
            content(it) for it in (weights, likelihood.batch(values), likelihood.gradient([1, 0]))
        ]

    assert results(gpu) == results("cpu")


def test_cupy_and_torch_share_a_result(cupy: Any, torch: Any) -> None:
    reweighter = Reweighter(random_sample().splines)
    weights, expected = reweighter.on_device([1, 1]), reweighter([1, 1])
    array, tensor = cupy.from_dlpack(weights), torch.from_dlpack(weights)
    assert tensor.is_cuda and array.data.ptr == tensor.data_ptr()
    array *= 2
    np.testing.assert_array_equal(weights.numpy(), 2 * expected)
    np.testing.assert_array_equal(np.from_dlpack(weights, device="cpu"), 2 * expected)

    likelihood, reference = Likelihood([random_sample()]), Likelihood([random_sample()])
    reference.set_weights(2 * expected)
    for given in (array, tensor, weights):
        likelihood.set_weights(np.ones(500))
        likelihood.set_weights(given)
        assert likelihood([0, 0]) == reference([0, 0])


def test_tracks_and_photons_stay_with_cupy(
    cupy: Any, toy: Detector, tank: Geometry, tmp_path: Path
) -> None:
    propagator, tracks = Propagator(toy, field=(0, 0, 2)), Gun(1000).tracks()
    starts = propagator.upload(Gun(1000, seed=1))
    cupy.from_dlpack(starts["values"])[:] = cupy.asarray(tracks.starts["values"])
    ends = cupy.from_dlpack(propagator.run_on_device(starts)["position"])
    np.testing.assert_array_equal(ends.get(), propagator.run(tracks).outcomes["position"])

    (tmp_path / "torch.json").write_text(
        '{"torch": {"type": "sphere", "numphoton": 900, "radius": 9, "wavelength": 420}}'
    )
    simulation, steps = Simulation(tank), Gensteps.torch(tmp_path / "torch.json", events=3)
    hits = simulation.start(replace(steps, rows=cupy.asarray(steps.rows))).propagate().hits()
    expected = simulation.run(steps).hits
    assert len(expected) > 50 and content(hits.numpy()) == content(expected)
    np.testing.assert_array_equal(cupy.from_dlpack(hits["time"]).get(), expected["time"])


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_hits_stay_with_cupy_by_either_protocol(
    cupy: Any, toy: Detector, precision: Precision
) -> None:
    propagator = Propagator(toy, field=(0, 0, 2), precision=precision)
    assert_results_stay_on_device(propagator, lambda array: cupy.from_dlpack(array).get())

    def by_interface(array: Any) -> Any:
        if 0 not in array.shape:
            return cupy.asarray(array).get()
        # The protocol asks for a null pointer here, which CuPy 14.2 refuses.
        assert array.__cuda_array_interface__["data"][0] == 0
        return array.numpy()

    assert_results_stay_on_device(propagator, by_interface)


def test_many_hits_stay_with_torch_in_the_order_of_the_cpu(torch: Any, toy: Detector) -> None:
    # So many tracks are sorted by direction for the launch.
    propagator, gun = Propagator(toy, field=(0, 0, 2)), Gun(40_000)
    hits = propagator.results_on_device(propagator.upload(gun)).hits
    assert content(hits.numpy()) == content(replace(propagator, device="cpu").run(gun).hits)
    positions = hits["position"].content
    tensor = torch.from_dlpack(positions)
    assert tensor.is_cuda and tensor.data_ptr() == positions.__cuda_array_interface__["data"][0]


def test_an_input_is_read_only_once_its_stream_has_written_it(cupy: Any) -> None:
    likelihood, late_copy = Likelihood([random_sample()]), cupy.RawKernel(LATE_COPY, "late_copy")
    likelihood.set_weights(np.full(500, 2))
    expected, twos, weights = likelihood([0, 0]), cupy.full(500, 2, "f4"), cupy.ones(500, "f4")
    for stream in [cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.null]:
        weights.fill(1)
        cupy.cuda.Device().synchronize()
        with stream:
            late_copy((1,), (1,), (twos, weights, np.int32(500)))
            likelihood.set_weights(weights)
        assert likelihood([0, 0]) == expected


def test_a_result_is_reused_only_once_its_readers_are_done(cupy: Any) -> None:
    reweighter = Reweighter(random_sample().splines)
    expected, copy = reweighter([1, 1]), cupy.zeros(500, "f4")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        weights = cupy.from_dlpack(reweighter.on_device([1, 1]))
        address = weights.data.ptr
        cupy.RawKernel(LATE_COPY, "late_copy")((1,), (1,), (weights, copy, np.int32(500)))
        del weights
        assert cupy.from_dlpack(reweighter.on_device([-1, -1])).data.ptr == address
        stream.synchronize()
    np.testing.assert_array_equal(copy.get(), expected)


def test_arrays_on_a_gpu_are_never_converted(cupy: Any) -> None:
    likelihood = Likelihood([random_sample()])
    for weights, message in [
        (cupy.ones(500), "float64"),
        (cupy.ones(1000, "f4")[::2], "contiguous"),
    ]:
        with pytest.raises(navray.InputError, match=message):
            likelihood.set_weights(weights)
    with pytest.raises(navray.InputError, match="on cuda:0, not on cpu"):
        replace(likelihood, device="cpu").set_weights(cupy.ones(500, "f4"))
    with pytest.raises(navray.InputError, match="must be on the host"):
        likelihood(cupy.ones(2))
