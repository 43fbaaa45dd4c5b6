"""Each job gives the same files, summary, warnings and refusals from the command, Python and C."""

import ctypes
import json
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import navray
from navray.photons import Beam, Geometry, Simulation

Options = dict[str, Any]
# Runs a job, and gives its summary and its warnings.
FrontEnd = Callable[[str, Options], tuple[Options, list[str]]]
Outcome = tuple[Options, list[str], dict[str, bytes]]
Runner = Callable[[FrontEnd, str, Options], Outcome]

REPOSITORY = Path(__file__).resolve().parents[2]

# Water with no refractive index and no sensor, which are two warnings.
DARK = """<gdml><solids><box name="b" x="100" y="100" z="100"/></solids>
<structure><volume name="v"><materialref ref="G4_WATER"/><solidref ref="b"/></volume></structure>
<setup name="Default" version="1"><world ref="v"/></setup></gdml>"""
DIAL = """Systematics:
- Systematic:
    Names: {FancyName: dial}
    Type: Spline
    SplineInformation: {SplineName: my_dial, Mode: [0]}
- Systematic:
    Names: {FancyName: scale}
    Type: Norm
    KinematicCuts:
    - var1: [0, 1]
"""
TEXTS = {
    "dark.gdml": DARK,
    "muon.csv": "track_id,x,y,z,t,px,py,pz,q\n1,0,0,0,0,0,0.01,0.15,-1\n",
    "measured.csv": "track_id,surface_index,measured0,measured1,sigma0,sigma1\n"
    "1,0,0,1,0.1,0.1\n1,4,1,,0.1,\n1,9,2,0,0.1,0.1\n",
    "steps.csv": "event,track_id,x,y,z,t,edep\n3,7,0,0,0,0,0.2\n",
    "dial.yaml": DIAL,
    "modes.yaml": "MaCh3Modes: [QE]\nQE: {SplineSuffix: qe}\n",
    "events.csv": "event,mode,var1,var2,bin\n0,0,0.5,0.5,0\n1,0,2.5,0.5,1\n2,0,99,0.5,1\n",
    "values.csv": "dial,scale\n0.5,2\n-1,0.5\n",
    "data.csv": "bin,data\n0,3\n1,2\n",
}
BINNED = {"splines": "binned.root", "parameters": "dial.yaml", "modes": "modes.yaml"}
WEIGHTS = BINNED | {"events": "events.csv", "values": "values.csv"}

# A job, its options, and a word from each warning that it must give.
JOBS = {
    "tracks": (
        "propagate",
        {"detector": "toy", "generate": 300, "pt": [0.5, 2], "field": [0, 0, 2], "seed": 7}
        | {"simulate": "landau", "sigmas": [0.1] * 6, "smear": [0.01, 0.02], "path_limit": 900}
        | {"out": "hits.parquet", "final_states": "ends.csv", "material_totals": "sums.root"},
        [],
    ),
    "fit": (
        "fit",
        {"detector": "telescope", "measurements": "measured.csv", "momentum": 2}
        | {"target": "plane:0,0,0,0,0,1", "out": "fits.parquet", "states": "states.csv"},
        [],
    ),
    "resolution": (
        "scan-resolution",
        {"detector": "toy", "field": [0, 0, 2], "smear": [0.01, 0.05], "pt": [1, 5], "eta": "0:2"}
        | {"points": 3, "azimuths": 4, "out": "scan.csv", "report": "scan.html"},
        [],
    ),
    "readout": (
        "photons",
        {"generate": 3000, "weighted": True, "precision": "f64", "wavelength": "380:500"}
        | {"hits": "hits.csv", "seq": "seq.npy", "channels": "channels.csv", "readouts": 2},
        [],
    ),
    "light of tracks": ("photons", {"tracks": "muon.csv", "path_limit": 20, "hits": "a.csv"}, []),
    "calibration": (
        "photons",
        {"deposits": "steps.csv", "derivative": "water:ABSLENGTH", "time_bins": "0:40:4"}
        | {"yields": "yields.csv", "scores": "run.scores", "hits": "hits.csv"},
        [],
    ),
    "map": (
        "map",
        {"box": "0:900,0:9,0:9", "voxels": [4, 1, 1], "photons_per_voxel": 300}
        | {"inside": "scintillator", "out": "map.root", "format": "larsoft", "report": "map.html"},
        [],
    ),
    "no light": (
        "photons",
        {"geometry": "dark.gdml", "generate": 10, "hits": "hits.npy"},
        ["RINDEX", "no sensor"],
    ),
    "weights": ("reweight", WEIGHTS | {"out": "weights.csv"}, ["outside the axes"]),
    "likelihood": (
        "likelihood",
        WEIGHTS | {"data": "data.csv", "statistic": "pearson", "out": "a.csv", "gradient": "b.csv"},
        ["outside the axes"],
    ),
    "prepared": ("prepare", BINNED | {"out": "dial.set"}, []),
}
TOY = {"detector": "toy", "generate": 1}
REFUSED = [
    ("propagate", TOY | {"p": 1, "pt": 1}, "--p cannot be used with --pt"),
    ("propagate", TOY | {"out": "a.csv", "final_states": "./a.csv"}, "two outputs"),
    ("propagate", {"detector": "toy", "tracks": "muon.csv", "out": "muon.csv"}, "overwrite"),
    ("propagate", TOY | {"record": "nothing", "out": "a.csv"}, "--record nothing"),
    ("photons", {"weight_threshold": 0.5}, "needs --weighted"),
    ("photons", {"generate": 1, "hits": "hits.xlsx"}, "hits.xlsx"),
    ("reweight", BINNED | {"values": "values.csv", "out": "a.csv"}, "need --events"),
]


class RefusalError(Exception):
    pass


def command_line(job: str, options: Options) -> list[str]:
    words = [job]
    for key, value in options.items():
        if key not in ("detector", "geometry", "splines"):
            words.append("--" + key.replace("_", "-"))
        if value is not True:
            words.append(",".join(map(str, value)) if isinstance(value, list) else str(value))
    return [sys.executable, "-m", "navray", *words, "--json"]


def by_command(job: str, options: Options) -> tuple[Options, list[str]]:
    done = subprocess.run(command_line(job, options), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RefusalError(done.stderr.removeprefix("error: ").strip())
    summary = json.loads(done.stdout)
    return summary, summary.get("warnings", []) + summary.get("notes", [])


def by_python(job: str, options: Options) -> tuple[Options, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            summary = navray.jobs.run(**{"job": job} | options)
        except navray.Error as error:
            raise RefusalError(str(error)) from None
    return summary, [str(warning.message) for warning in caught]


def by_c(job: str, options: Options) -> tuple[Options, list[str]]:
    path = REPOSITORY / "target/release/libnavray_c.so"
    if not path.exists():
        pytest.skip("the C library is not built: cargo build --release -p navray-capi")
    c = ctypes.CDLL(path)
    c.navray_last_error.restype = ctypes.c_char_p
    report, text = ctypes.c_void_p(), ctypes.c_char_p()
    if c.navray_job_run(json.dumps({"job": job, **options}).encode(), ctypes.byref(report)):
        raise RefusalError(c.navray_last_error().decode())
    notes, count = ctypes.POINTER(ctypes.c_char_p)(), ctypes.c_size_t()
    assert c.navray_report_summary(report, ctypes.byref(text)) == 0
    assert c.navray_report_warnings(report, ctypes.byref(notes), ctypes.byref(count)) == 0
    found = json.loads(text.value), [note.decode() for note in notes[: count.value]]
    c.navray_report_free(report)
    return found


@pytest.fixture
def in_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Runner:
    """Runs a job among the inputs, and gives its summary, its warnings and its files' bytes."""

    def run(front_end: FrontEnd, job: str, options: Options) -> Outcome:
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        monkeypatch.chdir(folder)
        for name, text in TEXTS.items():
            Path(name).write_text(text)
        shutil.copy(REPOSITORY / "splines/tests/data/binned.root", ".")
        inputs = set(folder.iterdir())
        summary, notes = front_end(job, options | {"device": "cpu"})
        summary.pop("seconds", None)
        return summary, notes, {it.name: it.read_bytes() for it in set(folder.iterdir()) - inputs}

    return run


@pytest.mark.parametrize("name", JOBS)
def test_a_job_is_the_same_from_every_front_end(in_new_folder: Runner, name: str) -> None:
    job, options, words = JOBS[name]
    summary, notes, files = wanted = in_new_folder(by_command, job, options)
    assert files
    assert all(any(word in note for note in notes) for word in words), notes
    assert in_new_folder(by_python, job, options) == wanted
    assert in_new_folder(by_c, job, options) == wanted

    assert (summary["version"], summary["seed"]) == (navray.__version__, options.get("seed", 0))
    assert in_new_folder(by_python, job, summary["settings"]) == wanted


@pytest.mark.parametrize(("job", "options", "cause"), REFUSED)
def test_a_refusal_is_the_same_from_every_front_end(
    in_new_folder: Runner, job: str, options: Options, cause: str
) -> None:
    messages = set()
    for front_end in (by_command, by_python, by_c):
        with pytest.raises(RefusalError, match=cause) as refusal:
            in_new_folder(front_end, job, options)
        messages.add(str(refusal.value))
    assert len(messages) == 1


def test_a_simulation_in_memory_has_the_warnings_of_the_job(in_new_folder: Runner) -> None:
    _, wanted, _ = in_new_folder(by_command, *JOBS["no light"][:2])
    simulation = Simulation(Geometry.load("dark.gdml"), device="cpu")
    with pytest.warns(UserWarning, match="RINDEX|sensor") as caught:
        simulation.run(Beam(10))
    assert simulation.warnings + [str(warning.message) for warning in caught] == wanted


def test_keywords_are_checked_and_a_saved_job_is_read(tmp_path: Path) -> None:
    with pytest.raises(navray.InputError, match="did you mean `generate`"):
        navray.jobs.run("propagate", detector="toy", generat=1)
    with pytest.raises(TypeError, match="generate"):
        navray.jobs.run("propagate", detector="toy", generate="many")
    (tmp_path / "job.yaml").write_text("job: propagate\ndetector: toy\ngenerate: 5\ndevice: cpu\n")
    assert navray.jobs.run(**navray.jobs.read(tmp_path / "job.yaml"))["tracks"] == 5


def test_the_defaults_that_python_s_classes_show_are_those_of_the_jobs(tmp_path: Path) -> None:
    simulation = Simulation(Geometry.load("tank"), device="cpu")
    propagator = navray.tracks.Propagator(navray.geometry.Detector.load("telescope"), device="cpu")
    for job, made in {"propagate": propagator, "photons": simulation}.items():
        (tmp_path / "job.yaml").write_text(f"job: {job}")
        defaults = navray.jobs.read(tmp_path / "job.yaml")
        # The job leaves these unset, which means the same.
        defaults |= {"particle": 13, "smear": [0, 0]}
        assert json.loads(made._options).items() <= defaults.items()
