"""Broken drivers and a toolkit's stub, as small libraries, from the command, Python and C."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray.splines import Likelihood
from support import random_sample
from test_front_ends import REPOSITORY

LIBRARY = REPOSITORY / "target/release/libnavray_c.so"
DRIVER = """
int cuInit(unsigned flags) { return STATUS; }
int cuDriverGetVersion(int *version) { *version = VERSION; return STATUS; }
int cuDeviceGetCount(int *count) { *count = 0; return STATUS; }
int cuCtxGetCurrent(void **context) { *context = 0; return STATUS; }
int cuGetErrorString(int status, const char **text) { *text = "the mock's fault"; return 0; }
"""
# Each prints the warnings of a job on the device `auto`.
JOB = '{"job": "propagate", "detector": "telescope", "generate": 1}'
CATCH = "import json, warnings, navray\nwith warnings.catch_warnings(record=True) as all: {}\n"
CATCH += "print(json.dumps([str(it.message) for it in all if it.category is navray.NavrayWarning]))"
C = f"""import json; from ctypes import *
c, made, notes, count = CDLL("{LIBRARY}"), c_void_p(), POINTER(c_char_p)(), c_size_t()
assert c.%s == c.navray_%s_warnings(made, byref(notes), byref(count)) == 0
print(json.dumps([note.decode() for note in notes[: count.value]]))"""
FRONT_ENDS = {
    "command": ["-m", "navray", "propagate", "telescope", "--generate", "1", "--json"],
    "job": ["-c", CATCH.format(f"navray.jobs.run(**{JOB})")],
    "class": [
        "-c",
        CATCH.format("navray.tracks.Propagator(navray.geometry.Detector.load('telescope'))"),
    ],
    "C job": ["-c", C % (f"navray_job_run(b'{JOB}', byref(made))", "report")],
    "C device": ["-c", C % ("navray_device_open(b'auto', 1, byref(made))", "device")],
}
STUB, OLD = (34, 0), (0, 11080)
# The files of the folders on the library path, each with its status and version; and the warning.
CASES: dict[str, tuple[dict[str, Any], str | None]] = {
    "mismatch": ({"a/libcuda.so.1": (803, 12000)}, "did not start: the mock's fault"),
    "no GPU": ({"a/libcuda.so.1": (100, 12000)}, None),
    "damaged": ({"a/libcuda.so.1": None}, "did not load"),
    "stub alone": ({"a/libcuda.so": STUB}, None),
    "stub first": ({"a/libcuda.so": STUB, "b/libcuda.so.1": OLD}, "CUDA 11.8"),
    "stub under both names": (
        {"a/libcuda.so": STUB, "a/libcuda.so.1": STUB, "b/libcuda.so.1": OLD},
        "CUDA 11.8",
    ),
}


def run_with(
    files: dict[str, Any], folder: Path, words: list[str]
) -> subprocess.CompletedProcess[str]:
    for name, mock in files.items():
        (path := folder / name).parent.mkdir(exist_ok=True)
        if mock is None:
            path.write_text("half a download")
            continue
        line = ["cc", "-shared", "-fPIC", "-xc", "-", "-Wl,-soname,libcuda.so.1", "-o", path]
        settings = [f"-DSTATUS={mock[0]}", f"-DVERSION={mock[1]}"]
        subprocess.run([*line, *settings], input=DRIVER, text=True, check=True)
    environment = os.environ | {"LD_LIBRARY_PATH": f"{folder}/a:{folder}/b"}
    return subprocess.run(
        [sys.executable, *words], env=environment, text=True, capture_output=True, check=True
    )


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@pytest.mark.parametrize("case", CASES)
def test_a_driver_that_cannot_be_used_is_reported(
    case: str, front_end: str, tmp_path: Path
) -> None:
    if front_end.startswith("C") and not LIBRARY.exists():
        pytest.skip("the C library is not built")
    if case in ("damaged", "stub alone") and navray.gpu_count():
        pytest.skip("this machine's own driver would be found")
    files, cause = CASES[case]
    done = run_with(files, tmp_path, FRONT_ENDS[front_end])
    notes = done.stderr.splitlines() if front_end == "command" else json.loads(done.stdout)
    assert [cause in note and "on the CPU" in note for note in notes] == [True] * bool(cause), notes


def test_a_child_is_told_that_its_parent_started_cuda(tmp_path: Path) -> None:
    code = "import os, navray\nnavray.gpu_count()\nif os.fork(): os.wait(); os._exit(0)\n"
    code += FRONT_ENDS["class"][1]
    done = run_with({"a/libcuda.so.1": (0, 12000)}, tmp_path, ["-c", code])
    assert "before this process was forked" in done.stdout


class Managed:
    """A NumPy array that says it is in CUDA's managed memory."""

    def __init__(self, array: Any) -> None:
        self.array, self.streams = array, []

    def __len__(self) -> int:
        return len(self.array)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 13, 0

    def __dlpack__(self, stream: object = None) -> object:
        self.streams.append(stream)
        capsule, pointer = self.array.__dlpack__(), ctypes.pythonapi.PyCapsule_GetPointer
        pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        # The device's type follows the data's address.
        ctypes.c_int32.from_address(pointer(capsule, b"dltensor") + 8).value = 13
        return capsule


def test_a_managed_array_is_a_gpus() -> None:
    weights = Managed(np.ones(500, np.float32))
    with pytest.raises(navray.InputError, match="are on cuda:0, not on cpu"):
        Likelihood([random_sample()], device="cpu").set_weights(weights)
    assert weights.streams == [1]


def test_a_managed_array_is_read_in_place(cupy: Any, gpu: str) -> None:
    likelihood, weights = Likelihood([random_sample()], device=gpu), np.full(500, 2, np.float32)
    likelihood.set_weights(weights)
    expected = likelihood([0.1, 0.2])
    likelihood.set_weights(weights / 2)
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        likelihood.set_weights(cupy.asarray(weights))
    assert likelihood([0.1, 0.2]) == expected
