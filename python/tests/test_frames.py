"""pandas goes by label, tables stand for files, results convert, and warnings are Python's."""

import importlib.util
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray.geometry import Detector, Transform
from navray.photons import Beam, Geometry, Material, Mesh, Photons, Scene, Simulation
from navray.readout import Electronics, Readout, Window
from navray.tracks import Gun, Propagator, Tracks
from support import Command, content
from test_front_ends import DARK

pd, pa, ak = map(pytest.importorskip, ["pandas", "pyarrow", "awkward"])

POSITION = np.array([[1, 2, -5], [3, 4, -6], [-2, 1, -7.0]])
MOMENTUM = np.array([[0.01, 0.02, 1], [0, 0.03, 2], [0.1 / 3, 0, 3]])
TRACKS = Tracks.free(POSITION + np.array([0, 0, 10]), MOMENTUM, [1, -1, 1], ids=[7, 8, 9])
VALUES = dict(
    zip(["x", "y", "z", "t", "px", "py", "pz", "q"], TRACKS.starts["values"].T, strict=True)
)
# Backwards, under labels that are no positions.
FRAME = pd.DataFrame({"track_id": [7, 8, 9], **VALUES}, index=[2, 0, 1]).iloc[:, ::-1]


@pytest.fixture(scope="module")
def propagator() -> Propagator:
    return Propagator(Detector.load("telescope"), device="cpu")


def test_columns_and_rows_go_by_label() -> None:
    other = FRAME.sort_index().convert_dtypes()
    tracks = Tracks.free(FRAME[["z", "x", "y"]], other, other["q"], ids=other["track_id"])
    assert content(tracks.starts) == content(TRACKS.starts)
    assert tracks.with_events(other["track_id"]).events.tolist() == [7, 8, 9]
    assert TRACKS.with_events(pd.Series({9: 1, 7: 2, 8: 3})).events.tolist() == [2, 3, 1]
    assert tracks[1:].with_events(pd.Series({1: 5, 0: 6})).events.tolist() == [6, 5]

    names = ["loc0", "loc1", "phi", "theta", "qop", "time"]
    matrix = pd.DataFrame(np.diag(np.arange(1.0, 7)), names, names)
    assert content(TRACKS.with_covariance(matrix.iloc[::-1, ::-1])) == content(
        TRACKS.with_covariance(matrix.to_numpy())
    )
    point = pd.Series({"z": 3, "x": 1, "y": 2})
    assert Beam(1, position=point).position == Gun(1, vertex=point).vertex == (1, 2, 3)
    assert Transform(point).origin == (1, 2, 3)
    assert Electronics(channels=pd.Series({1: 5, 0: 4})).channels.tolist() == [4, 5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((FRAME[["x", "y", "q"]], FRAME), "position needs the labels x, y, z"),
        ((FRAME, FRAME.iloc[:2]), "momentum must have the labels of position, but it lacks 1"),
        ((FRAME, FRAME.drop(columns="pz")), "momentum needs the labels px, py, pz"),
        ((FRAME.iloc[:1], FRAME), "it also has 0"),
        ((FRAME, FRAME.set_axis([0, 0, 1])), "repeated"),
        ((FRAME, FRAME, pd.Series([1, None, 1], dtype="Int64")), "row 1 has no value"),
    ],
)
def test_labels_that_do_not_match_are_refused(arguments: tuple[Any, ...], cause: str) -> None:
    with pytest.raises(navray.InputError, match=cause):
        Tracks.free(*arguments)


@pytest.mark.parametrize("has_arrow", [True, False])
def test_any_table_stands_for_tracks(
    propagator: Propagator, has_arrow: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    if not has_arrow:
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    expected, columns = content(propagator.run(TRACKS)), {"track_id": [7, 8, 9], **VALUES}
    frames = [FRAME, FRAME.set_index("track_id"), FRAME.convert_dtypes(), FRAME.to_records()]
    for table in [*frames, columns, pa.table(columns), ak.zip(columns)]:
        assert content(propagator.run(table)) == expected
    with pytest.raises(navray.InputError, match=r"the table of tracks.*pz"):
        propagator.run(FRAME.drop(columns="pz"))


def test_a_frame_stands_for_a_jobs_file(propagator: Propagator, tmp_path: Path) -> None:
    moves = pd.DataFrame([dict.fromkeys(["rz", "ry", "rx", "dz", "dy"], 0) | {"dx": 0.5}])
    moves["surface_index"] = propagator.run(TRACKS).hits[0]["surface"][1]
    nodes = [(x, y, z) for x in (-1e3, 1e3) for y in (-1e3, 1e3) for z in (-2e3, 2e3)]
    field = pd.DataFrame(nodes, columns=["x", "y", "z"]).assign(bz=0.0, by=0.5, bx=0.0)
    tables = {"tracks": FRAME, "alignment": moves, "field": field}
    files = {name: tmp_path / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        table.to_csv(files[name], index=False)
    for given, out in [(tables, "a.csv"), (files, "b.csv")]:
        navray.jobs.run("propagate", detector="telescope", out=tmp_path / out, **given)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    moved = Propagator(propagator.detector, alignment=moves, field=field).run(FRAME).to_pandas()
    np.testing.assert_array_equal(
        moved["loc0"], pd.read_csv(tmp_path / "a.csv")["loc0"].astype("f4")
    )
    with pytest.raises(TypeError, match="out: an output"):
        navray.jobs.run("propagate", detector="telescope", tracks=FRAME, out=FRAME)


def test_tracks_convert_to_the_commands_tables(
    propagator: Propagator, command: Command, tmp_path: Path
) -> None:
    frame = FRAME.assign(
        event=[3, 3, 4], **{f"c{a}{b}": float(a == b) for b in range(6) for a in range(b + 1)}
    )
    frame.to_parquet(tmp_path / "in.parquet", index=False)
    command("propagate telescope --tracks in.parquet --out hits.parquet")
    results, stored = propagator.run(frame), pd.read_parquet(tmp_path / "hits.parquet")
    assert len(stored) > 3
    pd.testing.assert_frame_equal(results.to_pandas()[stored.columns], stored, check_dtype=False)
    pd.testing.assert_frame_equal(results.to_arrow().to_pandas(), results.to_pandas())
    assert results.to_awkward().x.to_list() == [
        row["position"][:, 0].tolist() for row in results.hits
    ]
    assert results.to_pandas("outcomes")["track_id"].tolist() == [7, 8, 9]
    assert len(results.to_arrow("material_steps")) == len(results.to_pandas("material_totals")) == 0
    assert results.hits.to_pandas()["row"].tolist() == (stored["track_id"] - 7).tolist()
    assert results.covariances.to_arrow()["value7"].to_pylist() == stored["c11"].tolist()
    again = Tracks.from_hits(results.to_pandas()).starts
    assert content(again) == content(Tracks.from_hits(results.hits.content).starts)


def test_photons_and_signals_convert_and_come_back(
    tank: Geometry, command: Command, tmp_path: Path
) -> None:
    command("photons --generate 100 --hits hits.parquet --channels channels.csv")
    simulation = Simulation(tank, keep=("hits", "photons"), points_per_photon=3, device="cpu")
    results, stored = simulation.run(Beam(100)), pd.read_parquet(tmp_path / "hits.parquet")
    assert len(stored) > 1
    pd.testing.assert_frame_equal(results.to_pandas()[stored.columns], stored, check_dtype=False)
    assert results.to_arrow("photons")["photon"].to_pylist() == list(range(100))
    assert ak.all(results.to_awkward("points").time[:, 0] == 0)
    assert len(simulation.sensors.to_pandas()) == len(simulation.sensors)

    born = results.to_pandas("points").groupby("photon").head(1).iloc[:5, ::-1]
    assert content(simulation.run(Photons(born))) == content(
        simulation.run(Photons(results.points[:5, 0]))
    )

    channels = Readout(simulation).run_on_device(Beam(100))
    signals, stored = channels.signals(), pd.read_csv(tmp_path / "channels.csv")
    assert signals.to_pandas()["channel"].tolist() == stored["channel"].tolist()
    dense, window = signals.values[0, 0]["time"], Window(time=(0, 50))
    for time in [pd.Series(dense)[::-1], signals.to_pandas().set_index("channel")["time"]]:
        assert channels.nll(time, window=window).value == channels.nll(dense, window=window).value


def test_warnings_have_a_category_and_the_callers_line(tmp_path: Path) -> None:
    (tmp_path / "dark.gdml").write_text(DARK)
    with pytest.warns(navray.NavrayWarning) as of_job:
        navray.jobs.run(
            "photons", geometry=tmp_path / "dark.gdml", generate=3, hits=tmp_path / "a.csv"
        )
    with pytest.warns(navray.NavrayWarning) as of_classes:
        (simulation := Simulation(Geometry.load(tmp_path / "dark.gdml"))).run(Beam(3))
    assert [str(it.message) for it in of_classes] == [str(it.message) for it in of_job]
    assert {it.filename for it in [*of_job, *of_classes]} == {__file__}
    for call in (lambda light: simulation.start(light).propagate(), Readout(simulation).run):
        with pytest.warns(navray.NavrayWarning, match="RINDEX"):
            call(Beam(3))


def test_a_geometry_warns_once_when_it_is_made() -> None:
    water, air = Material("water", 1.33), Material("air", 1)
    scene = Scene([Mesh("sheet", (np.eye(3), [(0, 1, 2)]), water, air)])
    with pytest.warns(navray.NavrayWarning, match="sheet") as caught:
        simulation = Simulation(Geometry.build("open", scene))
    assert len(caught) == len(simulation.warnings)
