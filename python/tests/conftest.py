"""Fixtures. Tests that need a GPU are skipped without one, or fail under NAVRAY_REQUIRE_GPU=1."""

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import navray
from navray.geometry import Detector
from navray.photons import Geometry


def missing(what: str) -> None:
    if os.environ.get("NAVRAY_REQUIRE_GPU") == "1":
        pytest.fail(f"there is no {what}")
    pytest.skip(f"there is no {what}")


@pytest.fixture
def gpu() -> str:
    if navray.gpu_count() == 0:
        missing("GPU")
    return "cuda"


def gpu_library(name: str) -> object:
    try:
        return importlib.import_module(name)
    except ImportError:
        missing(name)
        raise


@pytest.fixture
def cupy(gpu: str) -> object:
    return gpu_library("cupy")


@pytest.fixture
def torch(gpu: str) -> object:
    return gpu_library("torch")


@pytest.fixture(scope="session")
def toy() -> Detector:
    return Detector.load("toy")


@pytest.fixture(scope="session")
def tank() -> Geometry:
    return Geometry.load("tank")


@pytest.fixture
def command(tmp_path: Path) -> Callable[[str], Any]:
    """Runs the package's `navray` in `tmp_path`, and gives its summary."""

    def run(line: str) -> object:
        words = [sys.executable, "-m", "navray", *line.split(), "--device", "cpu", "--json"]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
