"""Threads, Ctrl-C, the command, the examples and the docstrings."""

import doctest
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import navray
from navray.geometry import Detector
from navray.photons import Beam, Geometry, Simulation
from navray.readout import Readout
from navray.splines import Likelihood
from navray.tracks import Gun, Propagator
from support import Command, content, random_sample

EXAMPLES = Path(__file__).parents[1] / "examples"


def endless_tracks() -> Callable[[], object]:
    """Each circles until its step limit."""
    detector, tracks = Detector.load("toy"), Gun(10**6, pt=0.02, eta=0).tracks()
    propagator = Propagator(
        detector, field=(0, 0, 2), material="off", path_limit=1e9, batch_size=10, record="nothing"
    )
    return lambda: propagator.run(tracks)


def endless_photons() -> Callable[[], object]:
    simulation = Simulation(Geometry.load("tank"), keep=(), batch_size=1000)
    return lambda: simulation.run(Beam(10**12))


def endless_readout() -> Callable[[], object]:
    readout = Readout(Simulation(Geometry.load("tank"), batch_size=1000))
    return lambda: readout.run(Beam(10**12))


def endless_job() -> Callable[[], object]:
    return lambda: navray.jobs.run("photons", generate=10**12, batch_size=100, threads=1)


def endless_likelihoods() -> Callable[[], object]:
    likelihood = Likelihood([random_sample(100_000)], device="cpu")
    return lambda: likelihood.batch(np.zeros((10**7, 2)))


@pytest.mark.parametrize(
    "prepare", [endless_tracks, endless_photons, endless_readout, endless_job, endless_likelihoods]
)
def test_another_thread_runs_and_its_ctrl_c_ends_the_work(
    prepare: Callable[[], Callable[[], object]],
) -> None:
    work, before = prepare(), signal.signal(signal.SIGINT, signal.default_int_handler)
    # Each job would take hours, and the timer can fire only if the job lets go of the GIL.
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


def test_threads_share_one_job(toy: Detector) -> None:
    propagator, likelihood = Propagator(toy, batch_size=50), Likelihood([random_sample()])

    def work(seed: int) -> object:
        nll = likelihood.batch(np.full((100, 2), seed / 10))
        return content(propagator.run(Gun(300, seed=seed))), content(nll)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == list(map(work, range(12)))


def test_the_command_has_its_exit_statuses_and_its_own_words(
    command: Command, tmp_path: Path
) -> None:
    def status(line: str) -> int:
        words = [sys.executable, "-m", "navray", *line.split()]
        return subprocess.run(words, capture_output=True, check=False).returncode

    assert status("validate navigation telescope --generate 9 --theta 0 --step-limit 2") == 1
    assert (status("--version"), status("info absent"), status("--absent")) == (0, 2, 2)
    command("validate geometry telescope --report page.html")
    assert ">navray validate geometry telescope " in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    "module",
    [
        navray,
        *(getattr(navray, name) for name in navray.__all__ if name.islower() and "_" not in name),
    ],
)
def test_each_front_page_has_an_example_that_runs(module: ModuleType) -> None:
    failed, tried = doctest.testmod(
        module, extraglobs={"examples": EXAMPLES.parents[1] / "examples"}
    )
    assert failed == 0 < tried


def test_the_statuses_have_the_names_of_rust(command: Command) -> None:
    names = command("propagate telescope --generate 1")["statuses"]
    assert {"alive", *names} == {status.name.lower() for status in navray.tracks.Status}


@pytest.mark.parametrize(
    ("name", "needs"),
    [("spline_fit", "iminuit"), ("calibrate_tank", "iminuit"), ("hit_map", "matplotlib")],
)
def test_the_examples_run(name: str, needs: str, tmp_path: Path) -> None:
    pytest.importorskip(needs)
    subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], cwd=tmp_path, check=True)


def test_the_manuals_code_runs(tmp_path: Path) -> None:
    pytest.importorskip("awkward")
    page = (EXAMPLES.parents[1] / "docs/python.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert len(blocks) > 3
    subprocess.run([sys.executable, "-c", "".join(blocks)], cwd=tmp_path, check=True)
