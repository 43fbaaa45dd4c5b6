"""Geometry ids, species, events and the options of a field map."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import navray
from navray.geometry import Detector, Transform
from navray.tracks import FieldMap, Particle, Propagator, Results, Status, Tracks

BEAM = Tracks.free(position=(1, 2, -0.5), momentum=(0.01, 0, 1), charge=1)
IDS = [1 << 56 | (module + 1) << 8 for module in range(10)]


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """The telescope in detray's files, with ACTS's ids."""
    [path] = [it for it in Detector.load("telescope").save(tmp_path / "t") if "geom" in it.name]
    content = json.loads(path.read_text())
    for surface, geometry_id in zip(content["data"]["volumes"][0]["surfaces"], IDS, strict=False):
        surface["source"] = geometry_id
    path.write_text(json.dumps(content))
    return path.parent


def test_geometry_ids_name_surfaces_everywhere(folder: Path) -> None:
    propagator = Propagator(Detector.load(folder))
    assert propagator.detector.surfaces["geometry_id"][:10].tolist() == IDS
    results = propagator.run(BEAM)
    assert Results.join([results, results]).geometry_ids[1].tolist() == IDS
    assert propagator.run(BEAM.with_routes([IDS[2:4]])).geometry_ids[0].tolist() == IDS[2:4]
    assert replace(propagator, target=IDS[1]).run(BEAM).geometry_ids[0].tolist() == IDS[:2]
    moved = replace(propagator, alignment={IDS[0]: Transform((0, 0, 3), x_axis=(1, 0, 0))})
    assert moved.run(BEAM).hits[0]["position"][0, 2] == pytest.approx(3)

    bound = Tracks.bound([IDS[8], 9, IDS[0] + 1], (0, 0, 0, 0.01, 1, 0))
    ends = propagator.run(bound)
    assert ends.hits.counts.tolist() == [2, 1, 0]
    assert ends.outcomes["status"][2] == Status.NO_SUCH_SURFACE
    assert propagator.run(bound[1:2]).geometry_ids[0].tolist() == IDS[9:]


def test_a_material_map_travels_with_a_pickled_detector(folder: Path, tmp_path: Path) -> None:
    slab = {"material": [100, 400, 28, 14, 8.3e-5], "thickness": 50}
    value = {"material": {"type": "homogeneous", "data": [[slab]]}}
    entries = [{"volume": 1, "sensitive": 4, "value": value}]
    path = tmp_path / "map.json"
    path.write_text(
        json.dumps({"Surfaces": {"acts-geometry-hierarchy-map": {}, "entries": entries}})
    )
    stored = pickle.dumps(Detector.load(folder, material_map=path))
    path.write_text("{}")
    steps = Propagator(pickle.loads(stored), material_steps=True).run(BEAM).material_steps[0]
    assert steps["in_x0"][3] == pytest.approx(0.5, rel=1e-3)


def test_tracks_go_on_from_hits_without_their_material() -> None:
    propagator = Propagator(Detector.load("telescope"), precision="f64")
    whole = propagator.run(BEAM)
    ends = propagator.run(Tracks.from_hits(whole.hits[0])).outcomes["qop"]
    assert ends[0] > 1.0002
    assert ends == pytest.approx(whole.outcomes["qop"][0], rel=1e-12)


def test_tracks_keep_their_species_and_events_in_a_slice() -> None:
    twins = Tracks.free(position=(0, 0, 0), momentum=(0, 0, 1), charge=1, ids=[4, 4])
    plain = Propagator(Detector.load("telescope"), material="off", precision="f64")
    for particles in [[211, 2212], [Particle(0.13957039), Particle(0.938272088)]]:
        times = plain.run(twins.with_particles(particles)).outcomes["time"]
        assert times == pytest.approx(501 * np.hypot(1, [0.13957039, 0.938272088]))
    simulated, tracks = replace(plain, material="landau"), twins.with_events([7, 8])
    both, last = simulated.run(tracks), simulated.run(tracks[1:])
    assert (both.events.tolist(), last.events.tolist()) == ([7, 8], [8])
    assert both.outcomes["qop"][0] != both.outcomes["qop"][1] == last.outcomes["qop"][0]


def test_a_short_map_is_refused_until_the_user_says_what_lies_outside() -> None:
    short = FieldMap([(-99, 99), (-99, 99), (-9, 100)], np.broadcast_to((0, 0.1, 0), (2, 2, 2, 3)))
    with pytest.raises(navray.InputError, match="does not cover the detector"):
        Propagator(Detector.load("telescope"), field=short)
    for outside, length in [(False, 100), (True, 501)]:
        job = Propagator(
            Detector.load("telescope"), field=short, field_outside=outside, material="off"
        )
        end = job.run(Tracks.free(position=(0, 0, 0), momentum=(0, 0, 1))).outcomes[0]
        assert end["direction"][0] == pytest.approx(0.1 * length * 0.299792458e-3, rel=1e-5)
