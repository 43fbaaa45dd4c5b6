"""Outputs, inputs and failed runs are treated alike by the command, Python and C."""

import csv
import ctypes
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import navray
from navray.photons import Beam, Gensteps, Geometry, Simulation
from navray.readout import Readout
from test_front_ends import (
    BINNED,
    DARK,
    REPOSITORY,
    TEXTS,
    FrontEnd,
    Options,
    RefusalError,
    by_c,
    by_command,
    by_python,
    command_line,
)

every_front_end = pytest.mark.parametrize("front_end", [by_command, by_python, by_c])
HEADER = "track_id,x,y,z,t,px,py,pz,q"
CPU = {"device": "cpu"}
SHORT = CPU | {"path_limit": 0.1}


@pytest.fixture(autouse=True)
def among_inputs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        Path(name).write_text(text)
    shutil.copy(REPOSITORY / "splines/tests/data/binned.root", ".")


def command(line: str) -> subprocess.CompletedProcess[str]:
    words = [sys.executable, "-m", "navray", *line.split(), "--device", "cpu"]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def contents() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def write_tracks(events: list[int]) -> None:
    lines = (f"{i},0,0,0,0,0,0.01,0.15,-1,{event}\n" for i, event in enumerate(events))
    Path("tracks.csv").write_text(f"{HEADER},event\n" + "".join(lines))


def detectors_file() -> tuple[str, Options, Path]:
    assert command("convert telescope --out detector").returncode == 0
    path = next(Path("detector").glob("*homogeneous*"))
    return "propagate", {"detector": "detector", "generate": 1}, path


def included_gdml() -> tuple[str, Options, Path]:
    solids = '<solids><box name="b" x="100" y="100" z="100"/></solids>'
    Path("part.xml").write_text(solids)
    top = '<!DOCTYPE gdml [<!ENTITY part SYSTEM "part.xml">]>' + DARK.replace(solids, "&part;")
    Path("top.gdml").write_text(top)
    return "photons", {"geometry": "top.gdml", "generate": 1}, Path("part.xml")


def scenes_mesh() -> tuple[str, Options, Path]:
    np.save("vertices", np.eye(3))
    np.save("triangles", [[0, 1, 2]])
    mesh = {"vertices": "vertices.npy", "triangles": "triangles.npy", "codes": [0, 0, -1]}
    scene = {"materials": [{"refractive_index": 1.3}], "meshes": [mesh]}
    Path("scene.json").write_text(json.dumps(scene))
    return "photons", {"geometry": "scene.json", "generate": 1}, Path("vertices.npy")


def later_particles() -> tuple[str, Options, Path]:
    Path("particles").mkdir()
    for event in range(2):
        path = Path(f"particles/event00000000{event}-particles.csv")
        path.write_text("particle_id,vx,vy,vz,vt,px,py,pz,q\n1,0,0,0,0,0,0,5,-1\n")
    return "propagate", {"detector": "telescope", "tracks": "particles"}, path


@every_front_end
@pytest.mark.parametrize("make", [detectors_file, included_gdml, scenes_mesh, later_particles])
def test_no_output_replaces_a_file_that_no_option_names(
    front_end: FrontEnd, make: Callable[[], tuple[str, Options, Path]]
) -> None:
    job, options, hidden = make()
    os.symlink(hidden, "link")
    before = contents()
    with pytest.raises(RefusalError, match=f"would overwrite the input .*{hidden.name}"):
        front_end(job, options | CPU | {"out": "link"})
    assert contents() == before


@every_front_end
def test_two_outputs_may_not_meet_through_a_dangling_link(front_end: FrontEnd) -> None:
    os.symlink("a.csv", "b.csv")
    options = {"detector": "telescope", "generate": 1, "out": "a.csv", "final_states": "b.csv"}
    with pytest.raises(RefusalError, match="two outputs"):
        front_end("propagate", options | CPU)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("convert detector/telescope_detector_geometry.json --out detector", "would overwrite"),
        ("validate navigation telescope --truth t --write-truth ./t", "would overwrite"),
        ("validate navigation telescope --tracks t_track_params.csv --write-truth t", "overwrite"),
        ("validate geometry telescope --report a.pdf", "cannot be written as .pdf"),
        ("scan material telescope --generate 1 --report a.csv", "end its name in .html"),
    ],
)
def test_the_other_commands_keep_their_inputs_and_formats(line: str, cause: str) -> None:
    detectors_file()
    made = command("validate navigation telescope --generate 2 --theta 0 --write-truth t")
    before, done = contents(), command(line)
    assert (made.returncode, done.returncode) == (0, 2)
    assert cause in done.stderr
    assert contents() == before


@every_front_end
def test_a_prepared_set_takes_no_other_formats_name(front_end: FrontEnd) -> None:
    with pytest.raises(RefusalError, match=r"cannot be written as \.root"):
        front_end("prepare", BINNED | {"out": "set.root"})


@every_front_end
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is full")
def test_a_job_that_fails_at_its_last_output_changes_none(front_end: FrontEnd) -> None:
    Path("a.csv").write_text("older")
    options = {"detector": "telescope", "generate": 1, "out": "a.csv", "final_states": "/dev/full"}
    before = contents()
    with pytest.raises(RefusalError, match="/dev/full"):
        front_end("propagate", options | CPU)
    assert contents() == before


@pytest.mark.parametrize("front_end", [by_python, by_c])
@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_jobs_at_once_have_their_own_files(front_end: FrontEnd) -> None:
    os.mkfifo("pipe")
    waiting = CPU | {"detector": "telescope", "tracks": "pipe", "out": "waited.csv"}
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(front_end, "propagate", waiting)
        # The pipe opens once that job is under way.
        with Path("pipe").open("w") as pipe:
            other = CPU | {"detector": "telescope", "tracks": "muon.csv"}
            front_end("propagate", other | {"out": "first.csv"})
            front_end("propagate", other | {"tracks": "first.csv", "out": "muon.csv"})
            with pytest.raises(RefusalError, match="overwrite"):
                front_end("propagate", other | {"out": "muon.csv"})
            assert not Path("waited.csv").exists()
            pipe.write(TEXTS["muon.csv"])
        job.result()
    assert rows("waited.csv") == rows("first.csv") != []


@every_front_end
@pytest.mark.parametrize("name", ["detector/mine.json", "detector/my_geometry.json", "link.json"])
def test_a_geometry_of_any_name_has_its_material(front_end: FrontEnd, name: str) -> None:
    detectors_file()
    geometry = Path("detector/telescope_detector_geometry.json")
    options = CPU | {"generate": 1, "theta": 0}
    front_end("propagate", options | {"detector": "telescope", "material_totals": "wanted.csv"})
    if name == "link.json":
        os.symlink(geometry, name)
    else:
        geometry.rename(name)
    front_end("propagate", options | {"detector": name, "material_totals": "found.csv"})
    assert rows("found.csv") == rows("wanted.csv")
    assert float(rows("found.csv")[0]["sX0"]) > 0


def test_material_that_may_be_either_geometrys_is_refused() -> None:
    material = detectors_file()[2]
    for path in Path("detector").glob("*maps*"):
        path.unlink()
    document = json.loads(material.read_text())
    document["header"]["common"]["detector"] = "unknown"
    material.unlink()
    Path("detector/stuff.json").write_text(json.dumps(document))
    shutil.copy("detector/telescope_detector_geometry.json", "detector/other_geometry.json")
    with pytest.raises(navray.FileError, match=r"stuff\.json: this material lies beside"):
        navray.geometry.Detector.load("detector/other_geometry.json")


@every_front_end
def test_a_variant_has_the_material_that_its_header_names(front_end: FrontEnd) -> None:
    detectors_file()
    variant = "detector/telescope_detector_shifted_geometry.json"
    shutil.copy("detector/telescope_detector_geometry.json", variant)
    options = CPU | {"generate": 1, "theta": 0}
    front_end("propagate", options | {"detector": "telescope", "material_totals": "wanted.csv"})
    front_end("propagate", options | {"detector": variant, "material_totals": "found.csv"})
    assert rows("found.csv") == rows("wanted.csv")


@every_front_end
@pytest.mark.parametrize("name", ["mine.json", "geometry.json"])
def test_another_detectors_material_is_refused(front_end: FrontEnd, name: str) -> None:
    detectors_file()
    geometry = Path("detector/telescope_detector_geometry.json")
    geometry.write_text(geometry.read_text().replace("telescope_detector", "other"))
    options = CPU | {"generate": 1, "theta": 0}
    front_end("propagate", options | {"detector": str(geometry)})
    geometry.rename(f"detector/{name}")
    for detector in (f"detector/{name}", "detector"):
        with pytest.raises(RefusalError, match=r"material\.json: .* is for `telescope_detector`"):
            front_end("propagate", options | {"detector": detector})


def test_two_files_of_material_are_refused_with_advice_that_works() -> None:
    material = detectors_file()[2]
    Path("detector/telescope_detector_geometry.json").rename("detector/mine.json")
    shutil.copy(material, "detector/second.json")
    with pytest.raises(navray.FileError, match="move one of them out of the folder"):
        navray.geometry.Detector.load("detector/mine.json")
    material.rename("first.json")
    navray.geometry.Detector.load("detector/mine.json")


@every_front_end
@pytest.mark.parametrize(
    ("job", "options", "found", "taker"),
    [
        ("propagate", {"detector": "dark.gdml", "generate": 1}, "a GDML file", "photons"),
        ("propagate", {"detector": "toy", "tracks": "dial.yaml"}, "MaCh3's", "--parameters"),
        (
            "propagate",
            {"detector": "toy", "generate": 1, "field": "muon.csv"},
            "tracks",
            "--tracks",
        ),
        ("photons", {"geometry": "binned.root", "generate": 1}, "splines", "reweight"),
        ("photons", {"photons": "steps.npy"}, "gensteps", "--gensteps"),
        ("photons", {"gensteps": "muon.csv"}, "tracks", "--tracks"),
        ("photons", {"optics": "dial.yaml"}, "MaCh3's", "--parameters"),
        ("prepare", {"splines": "dark.gdml", "out": "a.set"}, "a GDML file", "photons"),
    ],
)
def test_the_wrong_kind_of_file_is_named(
    front_end: FrontEnd, job: str, options: Options, found: str, taker: str
) -> None:
    np.save("steps", np.zeros((1, 6, 4), "f4"))
    with pytest.raises(RefusalError, match=f"this is [^,]*{found}[^,]*, not .* `navray .*{taker}"):
        front_end(job, options | CPU)


@pytest.mark.parametrize(
    ("job", "options", "items"),
    [
        ("propagate", {"detector": "telescope", "tracks": "far.csv", "out": "a.csv"}, "tracks"),
        ("photons", {"tracks": "far.csv", "hits": "a.csv"}, "tracks"),
        ("photons", {"photons": "zeros.npy", "hits": "a.csv"}, "photons"),
    ],
)
def test_every_front_end_is_told_of_too_many_faults(job: str, options: Options, items: str) -> None:
    Path("far.csv").write_text(f"{HEADER}\n0,1e6,0,0,0,0,0,1,-1\n")
    np.save("zeros", np.zeros((1, 4, 4), "f4"))
    options = options | CPU

    done = subprocess.run(command_line(job, options), capture_output=True, text=True, check=False)
    failure = json.loads(done.stdout)["failure"]
    assert failure.startswith(f"faults ended 1 of 1 {items}")
    assert (done.returncode, done.stderr) == (1, f"error: {failure}\n")
    Path("a.csv").unlink()

    with pytest.raises(navray.FaultError) as raised:
        navray.jobs.run(job, **options)  # type: ignore[arg-type]
    assert str(raised.value) == raised.value.summary["failure"] == failure
    Path("a.csv").unlink()

    by_c("propagate", CPU | {"detector": "telescope", "generate": 0})
    c = ctypes.CDLL(str(REPOSITORY / "target/release/libnavray_c.so"))
    report, text = ctypes.c_void_p(), ctypes.c_char_p()
    assert c.navray_job_run(json.dumps({"job": job, **options}).encode(), ctypes.byref(report)) == 6
    assert c.navray_report_summary(report, ctypes.byref(text)) == 0
    assert json.loads(text.value or b"")["failure"] == failure
    c.navray_report_free(report)
    Path("a.csv").unlink()


def test_runs_in_memory_warn_of_too_many_faults() -> None:
    propagator = navray.tracks.Propagator(navray.geometry.Detector.load("telescope"), device="cpu")
    with pytest.warns(UserWarning, match="faults ended 2 of 2 tracks"):
        propagator.run(navray.tracks.Gun(2, vertex=(1e6, 0, 0)))
    with pytest.warns(UserWarning, match="faults ended 2 of 2 photons"):
        Simulation(Geometry.load("tank"), device="cpu").run(Beam(2, position=(1e6, 0, 0)))


def test_rays_and_drawn_tracks_fail_too() -> None:
    np.save("zeros", np.zeros((1, 4, 4), "f4"))
    rays = command("scan rays tank --photons zeros.npy --out a.csv")
    drawn = command("draw telescope --generate 1 --vertex 1e6,0,0 --out a.svg")
    assert (rays.returncode, drawn.returncode) == (1, 1)
    assert Path("a.csv").exists()
    assert Path("a.svg").exists()


@every_front_end
def test_written_gensteps_keep_their_events(front_end: FrontEnd) -> None:
    write_tracks([7, 4_000_000_000, 3, 7])
    front_end("photons", SHORT | {"tracks": "tracks.csv", "gensteps_out": "g.npy", "hits": "a.csv"})
    front_end("photons", CPU | {"gensteps": "g.npy", "hits": "b.csv"})
    assert rows("a.csv") == rows("b.csv")
    assert {row["event"] for row in rows("b.csv")} == {"3", "7", "4000000000"}

    with Path("g.npy").open("rb") as file:
        gensteps, events = np.load(file), np.load(file)
    assert dict(zip(gensteps.view("u4")[:, 0, 1], events, strict=True))[2] == 3
    hits = Simulation(Geometry.load("tank"), device="cpu").run(Gensteps("g.npy")).hits
    assert list(hits["event"]) == [int(row["event"]) for row in rows("a.csv")]
    with pytest.raises(RefusalError, match="their own events"):
        front_end("photons", CPU | {"gensteps": "g.npy", "first_event": 1})


@every_front_end
def test_files_of_gensteps_share_no_event(front_end: FrontEnd) -> None:
    def run(options: Options) -> None:
        # The command takes an option for each file, which a saved job spares.
        if front_end is by_command:
            Path("job.json").write_text(json.dumps({"job": "photons"} | options))
            options = {"config": "job.json"}
        front_end("photons", options)

    for name, events in {"a": [1, 7], "b": [3], "c": [7]}.items():
        write_tracks(events)
        front_end("photons", SHORT | {"tracks": "tracks.csv", "gensteps_out": f"{name}.npy"})
    run(CPU | {"gensteps": ["a.npy", "b.npy"], "hits": "hits.csv"})
    assert {row["event"] for row in rows("hits.csv")} == {"1", "3", "7"}
    with pytest.raises(RefusalError, match=r"c\.npy: .* event 7, as those of a\.npy"):
        run(CPU | {"gensteps": ["a.npy", "c.npy"]})
    with pytest.raises(RefusalError, match=r"b\.npy: .* own events, from 3"):
        run(CPU | {"gensteps": ["c.npy", "b.npy"], "first_event": 7})


def test_a_readout_takes_the_events_of_a_file() -> None:
    write_tracks([7, 9])
    outputs = {"gensteps_out": "g.npy", "hits": "hits.csv"}
    by_command("photons", SHORT | {"tracks": "tracks.csv"} | outputs)
    simulation = Simulation(Geometry.load("tank"), device="cpu")
    events = [int(row["event"]) for row in rows("hits.csv")]
    for light in (Gensteps("g.npy"), simulation.start(Gensteps("g.npy")).propagate()):
        signals = Readout(simulation).run(light)
        assert signals.events == range(7, 10)
        assert list(signals.values["count"].sum((1, 2))) == [events.count(it) for it in (7, 8, 9)]


@every_front_end
def test_channels_are_the_sums_of_the_hits_for_any_events(front_end: FrontEnd) -> None:
    write_tracks([4_000_000_000, 0, 2_000_000, 0])
    front_end("photons", SHORT | {"tracks": "tracks.csv", "hits": "a.csv", "channels": "b.csv"})
    times: dict[tuple[int, int], list[float]] = {}
    for hit in rows("a.csv"):
        times.setdefault((int(hit["event"]), int(hit["sensor"])), []).append(float(hit["time"]))
    wanted = [(*key, min(own), len(own)) for key, own in sorted(times.items())]
    found = [
        (int(row["event"]), int(row["channel"]), float(row["time"]), int(row["count"]))
        for row in rows("b.csv")
    ]
    assert found == wanted != []


def test_tracks_in_several_pieces_give_the_light_of_one_source() -> None:
    write_tracks([0] * 70)
    light = CPU | {"tracks": "tracks.csv", "path_limit": 0.01, "event_per_track": True}
    files = {"hits": "a.csv", "channels": "b.csv", "out": "c.npy"}
    by_python("photons", light | files | {"gensteps_out": "g.npy"})
    streamed, whole = contents(), rows("a.csv")
    by_python("photons", CPU | files | {"gensteps": "g.npy"})
    assert contents() == streamed

    parts = []
    for shard in range(3):
        by_python("photons", light | {"shard": f"{shard}/3", "hits": "a.csv"})
        parts += rows("a.csv")
    assert parts == whole != []
