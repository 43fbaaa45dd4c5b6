"""A real cluster of processes, on loopback alone."""

import os
import shutil
import signal
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from distributed import Client, LocalCluster

import navray
from navray import cluster, photons, tracks
from navray.geometry import Detector
from navray.photons import Beam, Geometry, Simulation
from navray.readout import Electronics, Gaussian, Readout
from navray.tracks import Gun, Propagator
from support import content
from test_front_ends import DARK

GUN = Gun(600, pt=(0.3, 5), covariance=np.eye(6) * 1e-4, seed=2)
BEAM = Beam(700, events=range(3))


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # It still serves a health page, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as local,
        Client(local) as client,
    ):
        yield client


@pytest.fixture
def jobs(toy: Detector, tank: Geometry) -> list[tuple[Any, Any]]:
    propagator = Propagator(toy, field=(0, 0, 2), material="landau", device="cpu")
    simulation = Simulation(tank, weighting="unbiased", device="cpu")
    electronics = Electronics(time=Gaussian(0, 1), charge=Gaussian(1, 0.3))
    return [
        (propagator, GUN),
        (propagator, GUN.tracks()),
        (replace(simulation, keep=("hits", "photons", "histories"), points_per_photon=2), BEAM),
        (Readout(simulation, electronics, readouts=2), BEAM),
    ]


def slots(client: Client) -> list[int]:
    return sorted(client.run(lambda dask_worker: cluster._own_slot(dask_worker)).values())


def test_the_cluster_listens_on_loopback_alone(client: Client) -> None:
    psutil = pytest.importorskip("psutil")
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("shards", [None, 1, 13])
def test_any_sharding_gives_the_bytes_of_one_process(
    client: Client, jobs: list[tuple[Any, Any]], shards: int | None
) -> None:
    for job, source in jobs:
        assert content(cluster.run(client, job, source, shards=shards)) == content(job.run(source))


def test_few_or_no_items_need_few_shards(client: Client, jobs: list[tuple[Any, Any]]) -> None:
    for job, source in jobs:
        for part in (source[5:7], source[:0]):
            assert content(cluster.run(client, job, part, shards=5)) == content(job.run(part))


def test_results_are_reduced_on_the_workers(client: Client, tank: Geometry) -> None:
    def hit_map(results: photons.Results) -> Any:
        return np.bincount(photons.sensor(results.hits), minlength=200)

    simulation = Simulation(tank, device="cpu")
    counts = cluster.run(client, simulation, BEAM, reduce=hit_map)
    np.testing.assert_array_equal(counts, hit_map(simulation.run(BEAM)))


def test_a_killed_worker_changes_nothing(client: Client, toy: Detector, tmp_path: Path) -> None:
    def die_once(results: tracks.Results) -> list[tracks.Results]:
        if results.ids[0] == 300 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [results]

    propagator, before = Propagator(toy, material="landau", device="cpu"), client.run(os.getpid)
    assert slots(client) == [0, 1]
    for source in (GUN, GUN.tracks()):
        parts = cluster.run(client, propagator, source, shards=12, reduce=die_once)
        (tmp_path / "killed").unlink()
        assert content(tracks.Results.join(parts)) == content(propagator.run(source))
        client.wait_for_workers(2, timeout=120)
    assert client.run(os.getpid) != before
    # A successor takes over the GPU of the worker that it replaces.
    assert slots(client) == [0, 1]


def test_a_workers_error_reaches_the_caller(client: Client, toy: Detector) -> None:
    with pytest.raises(navray.DeviceError, match="cannot use a GPU"):
        cluster.run(client, Propagator(toy), GUN, device="cuda:99")
    with pytest.raises(navray.InputError, match="a Propagator cannot run Beam"):
        cluster.run(client, Propagator(toy), BEAM, reduce=len)


def test_workers_use_their_gpus(gpu: str, client: Client, jobs: list[tuple[Any, Any]]) -> None:
    for job, source in jobs:
        assert content(cluster.run(client, job, source, device=gpu)) == content(job.run(source))


def test_the_shards_do_not_depend_on_the_workers(
    client: Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    propagator = Propagator(Detector.load("telescope"), path_limit=1, device="cpu")
    for workers in ({}, dict.fromkeys("abcdefg", 8)):
        monkeypatch.setattr(client, "nthreads", workers.copy)
        assert cluster.run(client, propagator, Gun(350), reduce=lambda it: [len(it)]) == [
            116,
            117,
            117,
        ]


@pytest.mark.filterwarnings("ignore::navray.NavrayWarning")
def test_workers_get_the_clients_files(
    client: Client, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The workers began in another folder, and the files are gone before they could look."""
    (own := tmp_path / "own/gdml").mkdir(parents=True)
    monkeypatch.chdir(own.parent)
    Detector.load("telescope").save("detector")
    nodes = [f"{x},{y},{z},0,1,0" for x in (-999, 999) for y in (-999, 999) for z in (-999, 2999)]
    Path("field.csv").write_text("\n".join(["x,y,z,bx,by,bz", *nodes]))
    surface = np.flatnonzero(Detector.load("telescope").surfaces["kind"] == 1)[1]
    Path("moves.csv").write_text(f"surface_index,dx,dy,dz,rx,ry,rz\n{surface},1,0,0,0,0,0\n")
    Path("solids.xml").write_text(
        solids := '<solids><box name="b" x="100" y="100" z="100"/></solids>'
    )
    entity = '<!DOCTYPE gdml [<!ENTITY solids SYSTEM "../solids.xml">]>'
    (own / "dark.gdml").write_text(entity + DARK.replace(solids, "&solids;"))
    corners = "v 9 9 9\nv 9 -9 -9\nv -9 9 -9\nv -9 -9 9\n"
    Path("wall.obj").write_text(corners + "f 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n")
    water, black = photons.Material("water", 1.33), photons.Surface("black", detect=1)
    scene = photons.Scene([photons.Mesh("wall", "wall.obj", water, water, black, sensor=True)])
    scene.save("scene.json")
    Path("electronics.json").write_text('{"version": 1}')

    keeping = {"keep": ("photons",), "device": "cpu"}
    propagator = Propagator(
        Detector.load("detector"), field="field.csv", alignment=Path("moves.csv")
    )
    jobs = [
        (propagator, Gun(4, theta=0)),
        (Simulation(Geometry.load("gdml/dark.gdml"), **keeping), Beam(4)),
        (Simulation(Geometry.build("built", scene), **keeping), Beam(4)),
        (Readout(Simulation(Geometry.load("scene.json")), "electronics.json"), Beam(4)),
    ]
    expected = [content(job.run(source)) for job, source in jobs]
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(own.parent)
    assert [content(cluster.run(client, *it, shards=2, device="cpu")) for it in jobs] == expected
    with pytest.warns(navray.NavrayWarning, match="in 2 of 2 shards.*RINDEX") as caught:
        cluster.run(client, *jobs[1], shards=2)
    assert len(caught) == 1


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_large_file_is_sent_only_if_a_worker_lacks_it(
    client: Client, tank: Geometry, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, is_shared: bool
) -> None:
    monkeypatch.setattr(navray.files, "KEPT_BYTES", 0)
    np.save(
        tmp_path / "light.npy",
        photons.Photons.of((0, 0, 0), np.eye(3), np.eye(3)[[1, 2, 0]], 420).rows,
    )
    monkeypatch.chdir(tmp_path)
    # Each process has its own folder under this name.
    source = photons.Photons("light.npy" if is_shared else "/proc/self/cwd/light.npy")
    sent, send = [], navray.files.Large.__reduce__
    monkeypatch.setattr(navray.files.Large, "__reduce__", lambda it: sent.append(it) or send(it))
    simulation = Simulation(tank, keep=("photons",), device="cpu")
    assert content(cluster.run(client, simulation, source, shards=2)) == content(
        simulation.run(source)
    )
    assert len(sent) == (not is_shared)


def test_a_map_has_one_runs_bytes_and_goes_on_from_its_folder(
    client: Client, tmp_path: Path
) -> None:
    (tmp_path / "dark.yaml").write_text("{version: 1, materials: {water: {ABSLENGTH: 900}}}")
    options = {"box": [(0, 500)] * 3, "voxels": (4, 3, 2), "photons_per_voxel": 200}
    options |= {"geometry": "tank", "optics": tmp_path / "dark.yaml"}
    navray.jobs.run("map", **options, out=tmp_path / "whole.parquet", device="cpu")
    navray.jobs.run("map", **options, shard="0/2", checkpoint=tmp_path / "parts", device="cpu")
    out = tmp_path / "spread.parquet"
    assert len(cluster.light_map(client, tmp_path / "parts", shards=5, **options, out=out)) == 24
    assert out.read_bytes() == (tmp_path / "whole.parquet").read_bytes()
    parts = [voxels.start for voxels, _ in navray.maps.parts_in(tmp_path / "parts")]
    assert parts == [0, 9, 14, 19]
