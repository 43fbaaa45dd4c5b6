"""Each case is a process of its own, whose threads can be counted and which can be forked."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from test_front_ends import REPOSITORY

LIBRARY = REPOSITORY / "target/release/libnavray_c.so"
START = """
import os, threading, time, traceback

def threads():
    return len(os.listdir("/proc/self/task"))

def in_child(work):
    if (child := os.fork()) == 0:
        try:
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

def most_threads(work):
    \"""The most that were added at one time. A pool's threads end just after it is dropped.\"""
    seen, done = [], threading.Event()
    def count():
        while not done.wait(0.001):
            seen.append(threads())
    (counter := threading.Thread(target=count)).start()
    before = threads()
    work()
    seen.append(threads())
    done.set(); counter.join()
    return max(seen) - before

JOB = dict(job="propagate", detector="telescope", generate=1100, theta=0, record="sensitive",
           path_limit=1, device="cpu", out="hits.csv", final_states="ends.csv")
"""
PYTHON = """
import numpy as np, pytest, navray
from navray.geometry import Detector
from navray.photons import Beam, Geometry, Simulation
from navray.readout import Readout
from navray.splines import Likelihood, Reweighter
from navray.tracks import Gun, Propagator
from navray.validation import check_geometry, check_navigation
from support import content, random_sample

detector, tank, sample = Detector.load("telescope", threads=1), Geometry.load("tank"), random_sample()
def make(threads):
    where = dict(device="cpu", threads=threads)
    propagator, simulation = Propagator(detector, path_limit=1, **where), Simulation(tank, **where)
    readout, batch = Readout(simulation), simulation.start(Beam(5))
    likelihood, reweighter = Likelihood([sample], **where), Reweighter(sample.splines, **where)
    return [
        lambda: content(propagator.run(Gun(1100, theta=0))),
        lambda: check_navigation(propagator, Gun(4, theta=0)).counts,
        lambda: content(simulation.run(Beam(5))),
        lambda: content(readout.run(Beam(5))),
        batch.fates,
        lambda: likelihood([0.1, 0.2]),
        lambda: content(reweighter([0.1, 0.2])),
    ]
def run_job(threads):
    navray.jobs.run(**JOB, threads=threads)
    return open("ends.csv").read()
"""
C = f"""
import json
from ctypes import *
c = CDLL("{LIBRARY}")
c.navray_last_error.restype = c_char_p
def new(function, *arguments):
    handle = c_void_p()
    if function(*arguments, byref(handle)):
        raise RuntimeError(c.navray_last_error().decode())
    return handle
def make(threads):
    device = new(c.navray_device_open, b"cpu", threads)
    return device, new(c.navray_detector_load, device, b"tank", None)
def shine(detector):
    photon = (c_float * 16)(0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 420)
    return new(c.navray_run_photons, detector, photon, None, c_size_t(1), None)
def run_job(threads):
    new(c.navray_job_run, json.dumps(dict(JOB, threads=threads)).encode())
    return open("ends.csv").read()
"""


def run(front_end: str, code: str, folder: Path) -> None:
    if front_end is C and not LIBRARY.exists():
        pytest.skip("the C library is not built")
    # Any pool that takes its size from the machine now has 16 threads.
    environment = os.environ | {"RAYON_NUM_THREADS": "16", "OPENBLAS_NUM_THREADS": "1"}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    line = [sys.executable, "-c", START + front_end + code]
    with subprocess.Popen(line, cwd=folder, env=environment, start_new_session=True) as process:
        try:
            # Only a hang takes this long.
            assert process.wait(300) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise


@pytest.mark.parametrize("front_end", [PYTHON, C], ids=["Python", "C"])
def test_a_job_keeps_to_its_threads_and_runs_again_after_a_fork(
    front_end: str, tmp_path: Path
) -> None:
    code = """
assert 0 < most_threads(lambda: run_job(2)) <= 2
expected = run_job(0)
def again():
    assert run_job(0) == expected
in_child(lambda: (again(), in_child(again)))
"""
    run(front_end, code, tmp_path)


def test_classes_keep_to_their_threads(tmp_path: Path) -> None:
    code = """
# Four devices.
assert 0 < most_threads(lambda: [call() for call in make(2)]) <= 8
assert most_threads(lambda: check_geometry(detector, threads=2)) <= 2
"""
    run(PYTHON, code, tmp_path)


def test_a_child_makes_its_own_classes_and_is_refused_its_parents(tmp_path: Path) -> None:
    code = """
calls = make(2)
expected = [call() for call in calls]
# These hold locks at the fork.
likelihood = Likelihood([random_sample(20_000)], device="cpu", threads=1)
def remake():
    while True:
        Propagator(detector, device="cpu", threads=1)
for work in [lambda: likelihood.batch(np.zeros((10**6, 2))), remake]:
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
def child():
    for call in [*calls, lambda: likelihood([0, 0])]:
        with pytest.raises(navray.DeviceError, match="before the process was forked"):
            call()
    calls.clear()
    assert [call() for call in make(2)] == expected
in_child(child)
assert [call() for call in calls] == expected
os._exit(0)
"""
    run(PYTHON, code, tmp_path)


def test_c_keeps_to_its_threads_and_refuses_inherited_handles(tmp_path: Path) -> None:
    code = """
assert most_threads(lambda: shine(make(2)[1])) == 2
device, detector = make(0)
shine(detector)
def child():
    for call in [lambda: shine(detector), lambda: new(c.navray_detector_load, device, b"tank", None)]:
        try:
            call()
            assert False
        except RuntimeError as error:
            assert "before the process was forked" in str(error)
    c.navray_detector_free(detector)
    c.navray_device_free(device)
    shine(make(0)[1])
in_child(child)
shine(detector)
"""
    run(C, code, tmp_path)
