import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import navray
from navray.arrays import words
from navray.photons import (
    Beam,
    Flag,
    Gensteps,
    Geometry,
    Material,
    Mesh,
    Photons,
    Results,
    Scene,
    Simulation,
    Surface,
    Tracker,
    sensor,
)
from navray.readout import Cdf, Electronics, Gaussian, Histogram, Kernel, Nearest, Readout, Window
from navray.tracks import Status, Tracks
from support import Command, content

CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
SQUARES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE = CORNERS, [triangle for a, b, c, d in SQUARES for triangle in [(a, b, c), (a, c, d)]]
ALONG_X = Beam(4000, position=(0, 1, 2), direction=(1, 0, 0), wavelength=450)


def hall() -> Scene:
    """Sensors at x = -110 and 110, behind one absorption length at 450 nm."""
    water = Material("water", 1.5, absorption_length=[50, 150])
    cathode, wall = Surface("cathode", detect=0.5, absorb=0.5), Surface("wall", absorb=1)
    places = [(-110, 0, 0), (110, 0, 0)]
    sensors = Mesh("pmt", CUBE, water, water, cathode, scale=10, placements=places, sensor=True)
    return Scene([Mesh("hall", CUBE, water, water, [wall] * 12, scale=500), sensors], [400, 500])


def keeping_all(geometry: Geometry) -> Simulation:
    return Simulation(
        geometry, seed=5, keep=("hits", "photons", "weights", "histories"), points_per_photon=3
    )


def test_results_are_those_of_the_command(tank: Geometry, command: Command, tmp_path: Path) -> None:
    summary = command(
        "photons tank --generate 2000 --vertex 0,0,300 --wavelength 380:450 --seed 5 --weighted"
        " --first-event 4 --out photons.npy --seq histories.npy --weights weights.npy"
        " --record points.npy --max-record 3 --hits hits.csv"
    )
    beam = Beam(2000, position=(0, 0, 300), wavelength=(380, 450), events=4)
    results = replace(keeping_all(tank), weighting="unbiased").run(beam)
    for name in ["photons", "histories", "weights", "points"]:
        ours = words(getattr(results, name), np.uint8).tobytes()
        assert ours == np.load(tmp_path / f"{name}.npy").tobytes(), name
    assert {flag.name: count for flag, count in results.fates.items()} == summary["fates"]
    commonest = summary["histories"]["commonest"][0]
    assert results.history_counts()[commonest["history"]] == commonest["photons"]
    written = np.genfromtxt(tmp_path / "hits.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(written["sensor"], sensor(results.hits))
    for name in ["event", "weight"]:
        column = results.hits[name]
        np.testing.assert_array_equal(written[name].astype(column.dtype), column)


def test_a_built_scene_absorbs_and_detects_as_it_should() -> None:
    simulation = Simulation(Geometry.build("hall", hall()))
    results, chance = simulation.run(ALONG_X), 0.5 / np.e
    assert abs(len(results.hits) - 4000 * chance) < 4 * np.sqrt(4000 * chance * (1 - chance))
    assert set(sensor(results.hits)) == {1} and simulation.warnings == []
    np.testing.assert_allclose(results.hits["time"], 100 * 1.5 / 299.792458, 1e-5)
    np.testing.assert_allclose(results.hits["position"] - (100, 1, 2), 0, atol=1e-3)
    assert set(results.hits["latest"]) == {Flag.SD} and set(results.hits["wavelength"]) == {450}
    assert simulation.sensors.positions[:, 0].tolist() == [-110, 110]
    assert simulation.sensors.placements == ["pmt", "pmt"]
    assert simulation.sensors.copies.tolist() == [0, 1]
    assert simulation.sensors.paths == ["/pmt:0", "/pmt:1"]
    assert content(pickle.loads(pickle.dumps(simulation)).run(ALONG_X)) == content(results)


def test_a_faulty_scene_is_refused_by_its_name() -> None:
    air = Material("air", 1)
    with pytest.raises(navray.InputError, match=r"^torn: meshes\[0\].triangles"):
        Geometry.build("torn", Scene([Mesh("cube", (CORNERS, [(0, 1, 8)]), air, air)]))
    sheet = Mesh("sheet", (CORNERS, [(0, 1, 2)]), Material("glass", 1.5), air)
    with pytest.warns(navray.NavrayWarning, match="it is open"):
        assert "sheet" in Simulation(Geometry.build("open", Scene([sheet]))).warnings[0]


def test_every_source_is_cut_into_parts_of_the_whole(tank: Geometry, tmp_path: Path) -> None:
    simulation = keeping_all(tank)
    (tmp_path / "torch.json").write_text(
        '{"torch": {"type": "sphere", "numphoton": 70, "radius": 9, "wavelength": 420}}'
    )
    steps = np.tile(np.asarray(Gensteps.torch(tmp_path / "torch.json").rows), (3, 1, 1))
    np.save(tmp_path / "steps.npy", steps)
    born = replace(simulation, max_steps=0).run(Beam(210)).photons
    for source in [
        Beam(70, events=range(2, 5)),
        Gensteps(steps, events=[7, 3, 7]),
        Gensteps(tmp_path / "steps.npy"),
        Photons(born, events=np.arange(210) % 4),
        Photons.of((0, 0, 0), born["direction"], born["polarisation"], 420),
    ]:
        whole = simulation.run(source)
        assert len(source) == len(whole) == 210 and whole.statuses == {Status.STOPPED: 210}
        parts = [source[:1], source[1:1], source[1:][:99], source[1:][99:]]
        assert content(Results.join([simulation.run(part) for part in parts])) == content(whole)
    with pytest.raises(navray.InputError, match="must be float32"):
        simulation.run(Gensteps(steps.astype(float)))
    with pytest.raises(navray.InputError, match="bits of uint32s"):
        simulation.run(Gensteps(np.full((1, 6, 4), 6, np.float32)))


def test_tracks_make_the_light_of_the_command(
    tank: Geometry, command: Command, tmp_path: Path
) -> None:
    rows = "track_id,x,y,z,t,px,py,pz,q\n1,0,0,-1400,0,0,0,0.3,-1\n2,9,0,0,0,0.02,0,0,1"
    (tmp_path / "muons.csv").write_text(rows)
    summary = command(
        "photons tank --tracks muons.csv --event-per-track --field 0,0.5,0 --no-scintillation"
        " --seed 5 --max-steps 0 --gensteps-out steps.npy"
    )
    tracker = Tracker(keeping_all(tank), field=(0, 0.5, 0), scintillation=False)
    light, outcomes = tracker.run(Tracks.read(tmp_path / "muons.csv"), events=[0, 1])
    assert content(light.rows) == content(np.load(tmp_path / "steps.npy"))
    assert len(light) == summary["fates"]["CK"] > 1000
    assert outcomes["path"].mean() == pytest.approx(summary["mean_path_mm"])


def test_batches_stay_on_the_device(tank: Geometry) -> None:
    simulation, beam = Simulation(tank), Beam(1000)
    batch, whole = simulation.start(beam), simulation.run(beam)
    assert batch.fates() == {Flag.TO: 1000}
    assert 0 < len(batch.propagate(2).select(alive=True)) < 1000
    assert content(batch.propagate().hits().numpy()) == content(whole.hits)
    flags = batch.photons()["flags"].numpy()
    picked = batch.select(Flag.SD, without=Flag.RE | Flag.SC)
    assert len(picked) == np.sum(flags & (Flag.SD | Flag.RE | Flag.SC) == Flag.SD) > 0
    np.testing.assert_array_equal(batch[10:20].photons()["flags"].numpy(), flags[10:20])
    copies = simulation.start(beam)[:1].duplicate(50).propagate()
    assert len(copies) == 50 and len(copies.fates()) > 1


@pytest.mark.parametrize(
    "beam", [{"cone": 1}, {"direction": (0, 0, 0)}, {"wavelength": (5, 4)}, {"position": (0, 0)}]
)
def test_bad_beams_are_refused(beam: dict[str, None]) -> None:
    with pytest.raises(navray.InputError, match="a beam's"):
        Beam(1, **beam)  # type: ignore[arg-type]


def test_signals_are_the_sums_of_hits(tank: Geometry) -> None:
    simulation, beam = Simulation(tank), Beam(1500, events=range(3, 5))
    electronics = Electronics(channels=np.arange(200) % 5 - 1, time=2, charge=0.5)
    readout, hits = Readout(simulation, electronics, readouts=2), simulation.run(beam).hits
    signals, channels = readout.run(beam), sensor(hits) % 5 - 1
    assert (signals.events, signals.values.shape) == (range(3, 5), (2, 2, 4))
    assert signals.unconnected_photons == np.sum(channels == -1)
    for (event, _, channel), signal in np.ndenumerate(signals.values):
        own = hits[(hits["event"] == 3 + event) & (channels == channel)]
        assert (signal["count"], signal["charge"]) == (len(own), len(own) / 2)
        assert signal["time"] == pytest.approx(own["time"].min() + 2)
        assert signal["flags"] == np.bitwise_or.reduce(own["flags"])
    assert content(readout.run(simulation.start(beam).propagate())) == content(signals)
    with pytest.raises(navray.InputError, match="another simulation"):
        readout.run(Simulation(tank, precision="f64").start(beam))


def test_pdfs_and_likelihoods_have_their_closed_forms() -> None:
    electronics = Electronics(time=Cdf([0, 10], [0, 1]), charge=Gaussian(1, 0.2))
    readout = Readout(Simulation(Geometry.build("hall", hall())), electronics)
    channels = readout.run_on_device(replace(ALONG_X, count=1, events=range(20_000)))
    window, density = Window(time=(1, 9)), 0.5 / np.e / 10
    pdfs = channels.pdfs(window, 4)
    np.testing.assert_allclose(pdfs, np.outer([0, density], np.ones(4)), rtol=0.15)
    assert channels.pdfs(Window((1, 9), (0, 2)), 4, 3).shape == (2, 4, 3)
    for estimator in (Histogram((4, 1)), Nearest(500), Kernel()):
        nll = channels.nll([np.inf, 5], window=window, estimator=estimator)
        assert abs(nll.value + np.log(density)) < 4 * nll.error < 0.3
        assert (nll.floored, nll.factors[0]) == (0, pytest.approx(1, abs=1e-4))
    with pytest.raises(navray.InputError, match="channels"):
        channels.nll([1, 2, 3], window=window)


def test_optics_come_from_a_file_or_a_mapping_and_are_pickled(tmp_path: Path) -> None:
    (tmp_path / "murky.yaml").write_text("version: 1\nmaterials: {'*': {ABSLENGTH: 5}}")
    table = {"eV": np.array([1.0, 6.0]), "values": [5, np.float32(5)]}
    for optics in [tmp_path / "murky.yaml", {"materials": {"*": {"ABSLENGTH": table}}}]:
        geometry = pickle.loads(pickle.dumps(Geometry.load("tank", optics)))
        ends = Simulation(geometry, keep=("photons",)).run(Beam(4000)).photons
        assert abs(np.linalg.norm(ends["position"], axis=1).mean() - 5) < 4 * 5 / np.sqrt(4000)
    with pytest.raises(navray.InputError, match='"Oil" matches no placed material'):
        Geometry.load("tank", {"materials": {"Oil": {"RINDEX": 1}}})
    with pytest.raises(navray.InputError, match="a set is no number"):
        Geometry.load("tank", {"materials": {"*": {"RINDEX": {1}}}})


def test_hits_have_their_time_in_full_and_a_shifters_delay_can_be_fixed() -> None:
    shifter = {
        "WLSABSLENGTH": {"nm": [200, 201], "values": [1e-3, 1e12]},
        "WLSCOMPONENT": {"nm": [430, 450], "values": [1, 1]},
        "WLSTIMECONSTANT": 2**30,
    }
    geometry = Geometry.load("tank", {"materials": {"*": shifter}})
    hits = Simulation(geometry, shifter_delay="fixed").run(Beam(1000, wavelength=150)).hits
    assert len(hits) > 20 and 3 < np.median(hits["time"] - 2**30) < 10
