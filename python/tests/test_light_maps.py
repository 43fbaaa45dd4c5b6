"""A map's files, as the programs that they are for read them."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray import jobs, maps
from navray.photons import Gensteps, Geometry, Simulation

VOXELS = 5, 4, 3
MAP = {
    "box": [(-700, 700), (-500, 1100), (0, 600)],
    "voxels": VOXELS,
    "photons_per_voxel": 400,
    "inside": "scintillator",
    "device": "cpu",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("map")
    outputs = {"out": folder / "map.csv", "totals": folder / "totals.csv"}
    maps.compute(folder / "parts", **MAP, **outputs, batch_size=3000, checkpoint_every=0)
    return folder


def table(path: Path) -> Any:
    return np.genfromtxt(path, delimiter=",", names=True)


def dense(folder: Path, column: str = "visibility") -> Any:
    rows, values = table(folder / "map.csv"), np.zeros((60, 200))
    values[rows["voxel"].astype(int), rows["sensor"].astype(int)] = rows[column]
    return values


def test_larsofts_tree_has_the_tables_rows_and_always_the_last_channel(folder: Path) -> None:
    uproot, path = pytest.importorskip("uproot"), folder / "library.root"
    jobs.run("map", **MAP, out=path, format="larsoft")
    tree, rows = uproot.open(path)["PhotonLibraryData"], table(folder / "map.csv")
    assert tree.typenames() == {"Voxel": "int32_t", "OpChannel": "int32_t", "Visibility": "float"}
    for branch, column in zip(tree.keys(), ["voxel", "sensor", "visibility"], strict=True):
        assert np.array_equal(tree[branch].array(library="np"), rows[column].astype("f4"))

    jobs.run("map", **MAP | {"photons_per_voxel": 1}, out=path, format="larsoft")
    last = uproot.open(path)["PhotonLibraryData"].arrays(library="np", entry_start=-1)
    assert [it.item() for it in last.values()] == [59, 199, 0]


@pytest.mark.parametrize("block", [30, 1 << 18])
def test_legends_reader_finds_the_map(
    folder: Path, block: int, monkeypatch: pytest.MonkeyPatch
) -> None:
    lh5, path = pytest.importorskip("lh5"), str(folder / f"{block}.lh5")
    monkeypatch.setattr(maps, "_BLOCK", block)
    maps.LightMap(folder / "parts").write_lh5(path, [f"S{k:03}" for k in range(200)])
    totals, born = table(folder / "totals.csv"), np.zeros(60)
    born[totals["voxel"].astype(int)] = totals["photons"]
    assert 0 < len(totals) < 60

    seen = dense(folder)
    for group, chance in [("all", seen.sum(axis=1)), ("channels/S017", seen[:, 17])]:
        found = lh5.read(group, path)
        assert np.allclose(found["prob"].binning[1].edges, [-0.5, -0.1, 0.3, 0.7, 1.1])
        error = np.sqrt(chance * (1 - chance) / np.maximum(born, 1))
        wanted = {
            "_nr_gen": born,
            "_nr_det": chance * born,
            "prob": np.where(born > 0, chance, -1),
            "prob_unc": np.where(born > 0, error, -1),
        }
        for name, values in wanted.items():
            assert np.allclose(found[name].weights.nda, values.reshape(VOXELS, order="F")), name


def test_photonlibs_file_is_dense(folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    h5py, light = pytest.importorskip("h5py"), maps.LightMap(folder / "parts")
    monkeypatch.setattr(maps, "_BLOCK", 100)
    light.write_photonlib(folder / "map.h5")
    with h5py.File(folder / "map.h5") as file:
        assert [list(file[key]) for key in ("numvox", "min", "max")] == [
            [5, 4, 3],
            [-700, -500, 0],
            [700, 1100, 600],
        ]
        assert np.array_equal(file["vis"], dense(folder).astype("f4"))
        assert np.array_equal(file["vis"], light.visibility())


def test_an_unfinished_map_and_bad_names_are_refused(folder: Path, tmp_path: Path) -> None:
    jobs.run("map", **MAP, shard="0/2", checkpoint=tmp_path)
    with pytest.raises(navray.FileError, match="lacks voxel 30"):
        maps.LightMap(tmp_path)
    with pytest.raises(navray.FileError, match="describes no map"):
        maps.LightMap(folder)
    with pytest.raises(navray.InputError, match="200 different names"):
        maps.LightMap(folder / "parts").write_lh5(tmp_path / "map.lh5", ["a"] * 200)


def test_a_part_that_ends_in_zeros_is_refused(tmp_path: Path) -> None:
    light = maps.compute(tmp_path, **MAP)
    _, path = maps.parts_in(tmp_path)[-1]
    path.write_bytes(path.read_bytes()[:-400] + bytes(400))
    with pytest.raises(navray.FileError, match="damaged"):
        light.visibility()


def test_hits_in_memory_know_the_tracks_of_a_table_in_memory(
    tank: Geometry, tmp_path: Path
) -> None:
    zeros = dict.fromkeys("xyzt", np.zeros(2))
    deposits = {"event": [0, 0], "track_id": [4, 9], "edep": [0.1, 0.1], **zeros}
    jobs.run("photons", deposits=deposits, gensteps_out=tmp_path / "steps.npy", device="cpu")
    hits = Simulation(tank, device="cpu").run(Gensteps(tmp_path / "steps.npy")).hits
    assert set(hits["track_id"]) == {4, 9}
