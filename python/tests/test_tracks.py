import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray import geometry as g
from navray.devices import Precision
from navray.geometry import Detector
from navray.tracks import (
    FieldMap,
    Gun,
    OneOf,
    Passage,
    Perigee,
    Propagator,
    Radius,
    Results,
    Solenoid,
    Status,
    Tracks,
)
from navray.validation import check_geometry, check_material, check_navigation
from support import SIGMAS, Command, content

RADII = [50.0, 100.0, 150.0]


def barrel(filling: str | g.Material | None = None) -> Detector:
    slab = g.Slab("silicon", 0.3)
    layers = [g.Surface(g.ConcentricCylinder(r, -350, 350), material=slab) for r in RADII]
    pipe = g.Tube("pipe", (0, 30), (-400, 400), filling=filling)
    return Detector.build("barrel", [pipe, g.Tube("tracker", (30, 200), (-400, 400), layers)])


def table(path: Path) -> Any:
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_results_are_those_of_the_command(
    toy: Detector, command: Command, tmp_path: Path, precision: Precision
) -> None:
    command(
        f"propagate toy --generate 200 --pt 0.5,2 --eta -1:3 --field 0,0,2 --precision {precision}"
        f" --sigmas {','.join(map(str, SIGMAS))} --simulate landau --smear 0.1,0.2 --jacobians"
        " --seed 3 --out hits.csv --final-states end.csv --material-steps steps.csv"
        " --material-totals totals.csv"
    )
    real = np.float32 if precision == "f32" else np.float64
    covariance = np.diag(np.array(SIGMAS, real) ** 2)
    gun = Gun(200, pt=OneOf(0.5, 2), eta=(-1, 3), seed=3, covariance=covariance)
    propagator = Propagator(toy, field=(0, 0, 2), precision=precision, material="landau", seed=3)
    results = replace(
        propagator, smearing=(0.1, 0.2), jacobians=True, material_steps=True, material_totals=True
    ).run(gun)

    hits, ends, totals = results.hits.content, results.outcomes, results.material_totals
    same = {
        name: hits[name]
        for name in ["volume", "path", "loc0", "loc1", "phi", "theta", "qop", "time"]
    }
    expected = {
        "hits.csv": same
        | {"track_id": np.repeat(results.ids, results.hits.counts), "type": hits["kind"]}
        | {"surface_index": hits["surface"], "y": hits["position"][:, 1]}
        | {"measured1": hits["measured"][:, 1], "c14": results.covariances.content[:, 4, 1]}
        | {"j02": results.jacobians.content[:, 0, 2], "j20": results.jacobians.content[:, 2, 0]},
        "end.csv": {"path": ends["path"], "z": ends["position"][:, 2], "t": ends["time"]}
        | {"steps": ends["steps"]},
        "steps.csv": {"path": results.material_steps.content["path"]}
        | {"surface_index": results.material_steps.content["surface"]},
        "totals.csv": {"sX0": totals["path_in_x0"], "tL0": totals["thickness_in_l0"]},
    }
    assert len(hits) > 500
    for file, columns in expected.items():
        written = table(tmp_path / file)
        for name, values in columns.items():
            np.testing.assert_array_equal(written[name].astype(values.dtype), values, name)


def test_hits_in_a_built_detector_lie_on_the_helix() -> None:
    propagator = Propagator(barrel(), field=(0, 0, 2), material="off", precision="f64")
    results = propagator.run(Tracks.free((0, 0, 0), (1, 0, 0.5), charge=[-1, 1]))
    half_turn = np.arcsin(np.array(RADII) * 0.299792458e-3 * 2 / 2)
    np.testing.assert_allclose(results.hits["loc0"][0], half_turn, atol=1e-6)
    np.testing.assert_allclose(results.hits["loc0"][1], -half_turn, atol=1e-6)
    assert results.statuses == {Status.LEFT_WORLD: 2}
    kinds = propagator.detector.surfaces["kind"][results.hits[0]["surface"]]
    assert (kinds == g.SurfaceKind.SENSITIVE).all()


def test_own_materials_fill_volumes() -> None:
    gas = g.Material(x0=300, l0=900, atomic_mass=40, atomic_number=18, density=0.002, state="gas")
    scan = Propagator(barrel(gas), material="off", material_totals=True)
    totals = scan.run(Tracks.free((0, 0, 0), (1, 0, 0))).material_totals
    assert totals["path_in_x0"][0] == pytest.approx(30 / 300 + 0.9 / 93.7, rel=1e-5)


def test_every_shape_is_read_field_by_field() -> None:
    # Each is hit at (8, 3), and missed at (8, 25).
    shapes = [
        g.Rectangle(half_x=30, half_y=5),
        g.Trapezoid(half_x_low=1, half_x_high=12, half_y=5),
        g.Ring(inner_radius=7, outer_radius=10),
        g.Annulus(inner_radius=7, outer_radius=40, min_phi=0.2, max_phi=0.5),
    ]
    surfaces = [g.Surface(s, g.Transform((0, 0, 10 * z))) for z, s in enumerate(shapes, 1)]
    for z, wire in [(60, g.Straw(4, half_z=20)), (80, g.DriftCell(4, half_z=20))]:
        surfaces.append(g.Surface(wire, g.Transform((0, 0, z), (1, 0, 0)), g.Rod("silicon", 0.01)))
    surfaces.append(g.Surface(g.Cylinder(5, 2, 9), g.Transform((0, 0, 110), (1, 0, 0))))
    box = Detector.build("box", [g.Box("box", (-50, -50, 0), (50, 50, 130), surfaces)])
    hits = Propagator(box).run(Tracks.free([(8, 3, 1), (8, 25, 1)], (0, 0, 9))).hits
    heights = hits[0]["position"][:, 2]
    np.testing.assert_allclose(heights, [10, 20, 30, 40, 60, 80, 106, 114], atol=1e-3)
    assert len(hits[1]) == 0


def test_targets_routes_and_bound_starts() -> None:
    out = Propagator(barrel(), field=(0, 0, 2), precision="f64", material="off")
    tracks = Tracks.free((0, 0, 7), (1, 0.2, 0.5))
    hits = out.run(tracks).hits[0]
    last = hits[-1]
    parameters = [last[name] for name in ["loc0", "loc1", "phi", "theta", "qop", "time"]]
    back = replace(out, backward=True, target=Perigee())
    perigee = back.run(Tracks.bound(last["surface"], parameters)).hits[0][-1]
    assert (perigee["surface"], perigee["passage"]) == (-1, Passage.TARGET)
    assert (perigee["loc0"], perigee["loc1"]) == pytest.approx((0, 7), abs=1e-3)

    def end(target: int | Radius | g.Transform) -> Any:
        return replace(out, target=target).run(tracks).outcomes["position"][0]

    assert np.hypot(*end(Radius(70))[:2]) == pytest.approx(70)
    assert np.hypot(*end(hits[1]["surface"])[:2]) == pytest.approx(100)
    assert end(g.Transform((0, 0, 20)))[2] == pytest.approx(20)
    two = Tracks.free((0, 0, 7), (1, 0.2, 0.5), ids=[4, 9])
    routed = two.with_routes([hits["surface"][:1], hits["surface"][1:]])
    assert replace(out, batch_size=1).run(routed).hits.counts.tolist() == [1, 2]
    assert out.run(routed[1:]).hits.counts.tolist() == [2]


def test_fields_and_alignments() -> None:
    tracks, plain = Gun(20, pt=2, eta=(-1, 1)), Propagator(barrel(), precision="f64")

    def angles(field: Any) -> Any:
        return replace(plain, field=field).run(tracks).hits.content["loc0"]

    even, uneven = np.linspace(-500, 500, 3), [-500, 0, 100, 500]
    for field in [
        FieldMap([even, uneven, even], np.broadcast_to([0, 0, 2], (3, 4, 3, 3))),
        FieldMap([[0, 500], even], np.broadcast_to([0, 0, 2], (2, 3, 3))),
        Solenoid(2, radius=1e5, half_length=1e6),
        np.array([0, 0, 2.0]),
    ]:
        np.testing.assert_allclose(angles(field), angles((0, 0, 2)), atol=1e-6)
    assert np.abs(angles(None) - angles((0, 0, 2))).min() > 1e-3

    telescope, ray = Detector.load("telescope"), Tracks.free((1, 2, -0.5), (0, 0, 10))
    surface = Propagator(telescope).run(ray).hits[0][3]["surface"]
    moved = {surface: g.Transform(telescope.surfaces["origin"][surface] + (0.25, 0, 0))}
    hits = Propagator(telescope, alignment=moved).run(ray).hits[0]
    assert hits["loc0"].tolist() == [1, 1, 1, 0.75, 1, 1, 1, 1, 1, 1]


def test_parts_join_into_the_whole(toy: Detector) -> None:
    propagator = Propagator(toy, field=(0, 0, 2), material="gaussian", batch_size=7)
    tracks = Gun(50).tracks().with_covariance(np.eye(6) * np.arange(1, 51)[:, None, None])
    parts = [propagator.run(tracks[a:b]) for a, b in [(0, 1), (1, 1), (1, 30), (30, 99)]]
    assert content(Results.join(parts)) == content(replace(propagator, batch_size=None).run(tracks))
    assert content(Gun(50)[10:20].tracks().starts) == content(tracks.starts[10:20])


def test_a_bad_track_gets_a_status(toy: Detector, tmp_path: Path) -> None:
    rows = ["5,0,0,0,0,1,0,0,1", "6,0,0,0,0,0,0,0,1", "7,9e9,0,0,0,1,0,0,1"]
    (tmp_path / "tracks.csv").write_text("\n".join(["track_id,x,y,z,t,px,py,pz,q", *rows]))
    results = Propagator(toy).run(Tracks.read(tmp_path / "tracks.csv"))
    assert results.ids.tolist() == [5, 6, 7]
    assert list(results.statuses) == [Status.LEFT_WORLD, Status.BAD_START, Status.OUTSIDE_WORLD]


def test_detectors_are_saved_and_pickled(tmp_path: Path) -> None:
    barrel().save(tmp_path)
    loaded, tracks = Propagator(Detector.load(tmp_path), field=(0, 0, 1)), Gun(20)
    for propagator in [loaded, replace(loaded, detector=barrel())]:
        copy = pickle.loads(pickle.dumps(propagator))
        assert content(copy.run(tracks)) == content(propagator.run(tracks))
    for file in tmp_path.glob("*.json"):
        file.write_text("{}")
    assert content(pickle.loads(pickle.dumps(loaded)).run(tracks)) == content(loaded.run(tracks))


def test_a_large_file_that_has_changed_is_not_pickled(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(navray.files, "KEPT_BYTES", 0)
    barrel().save(tmp_path)
    loaded = Detector.load(tmp_path)
    assert pickle.loads(pickle.dumps(loaded)).volumes == loaded.volumes
    with next(tmp_path.glob("*.json")).open("a") as file:
        file.write(" ")
    with pytest.raises(navray.FileError, match="differs from what was loaded"):
        pickle.dumps(loaded)


def test_checks_pass_and_fail(toy: Detector, tmp_path: Path) -> None:
    propagator, tracks = Propagator(toy, field=(0, 0, 2)), Gun(100)
    report = check_navigation(propagator, tracks)
    assert report and report.counts["tracks"] == 100 and report.counts["crossings"] > 1000
    assert check_material(propagator, tracks) and check_geometry(barrel())
    stunted = check_navigation(replace(propagator, step_limit=3), tracks)
    assert not stunted and stunted.counts["unfinished"] == len(stunted.faults) == 100

    stray = g.Surface(g.Rectangle(5, 5), g.Transform((0, 0, 99)))
    report = check_geometry(Detector.build("<b>", [g.Tube("tube", (0, 30), (-9, 9), [stray])]))
    assert not report and "outside" in report.faults[0]
    report.save(tmp_path / "report.html")
    assert "&lt;b&gt;" in (tmp_path / "report.html").read_text()
    assert report._repr_html_().count('"') == 6
    with pytest.raises(navray.InputError, match="only in a constant field"):
        check_navigation(replace(propagator, field=Solenoid(2, 1000, 3000)), tracks)


def test_detectors_draw_themselves(tmp_path: Path) -> None:
    detector = barrel()
    assert detector._repr_svg_().startswith("<svg")
    picture = Propagator(detector, field=(0, 0, 2)).draw(Gun(5, eta=0), views=["xy"], title="Five")
    assert "Five" in picture.svg() and len(picture.svg()) > len(detector.draw(views=["xy"]).svg())
    picture.save(tmp_path / "five.png")
    assert (tmp_path / "five.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        (
            {"tolerance": 2},
            navray.InputError,
            "the tolerance in mm must be from 1e-12 to 1, but is 2",
        ),
        ({"material": "lead"}, ValueError, "one of off, mean, gaussian, landau, but is 'lead'"),
        ({"precision": "f16"}, navray.InputError, "one of f32, f64"),
        ({"device": "tpu"}, navray.InputError, "unknown device `tpu`"),
        ({"device": "cuda:99"}, navray.DeviceError, "cannot use a GPU"),
        ({"field": "absent.cvf"}, navray.FileError, "absent.cvf"),
        ({"field": (0, 2)}, TypeError, "field"),
        ({"particle": 12345}, navray.InputError, "12345"),
        ({"target": 10**6}, navray.InputError, "there is no surface 1000000"),
    ],
)
def test_bad_settings_are_refused(
    toy: Detector, settings: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        Propagator(toy, **settings)


def test_bad_inputs_are_refused() -> None:
    with pytest.raises(OSError, match="the built-in detectors are toy"):
        Detector.load("absent")
    with pytest.raises(navray.InputError, match=r"one row or one length, but have \[2, 3\]"):
        Tracks.free(np.zeros((2, 3)), np.ones((3, 3)))
    with pytest.raises(navray.InputError, match="-1 is not from 0"):
        Tracks.bound(-1, np.zeros(6))
    with pytest.raises(navray.InputError, match="p or pt"):
        Gun(1, p=1, pt=1).tracks()
    with pytest.raises(navray.InputError, match="without a step"):
        Gun(9)[::2]
    with pytest.raises(navray.InputError, match="no material named 'cheese'"):
        barrel("cheese")
