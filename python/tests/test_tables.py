"""The command's tables in pyarrow and uproot, and theirs in the command."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import uproot

from navray import jobs
from support import Command

TRACKS = "propagate toy --generate 50 --field 0,0,2"
PHOTONS = "photons tank --generate 500"
# Each command, the types of some of its columns, and that of all the others.
OUTPUTS = [
    (
        f"{TRACKS} --out",
        {"track_id": "u8"}
        | dict.fromkeys(["surface_index", "volume", "type", "material_applied"], "i4"),
        "f4",
    ),
    (
        f"{TRACKS} --precision f64 --final-states",
        {"track_id": "u8", "status": "O"}
        | dict.fromkeys(["volume", "sensitive_hits", "steps"], "i4"),
        "f8",
    ),
    (
        f"{PHOTONS} --out",
        {"photon": "u8", "sensor": "i4", "flags": "u4", "latest_flag": "u4"},
        "f4",
    ),
    (f"{PHOTONS} --weights", {"photon": "u8"}, "f4"),
    (
        f"{PHOTONS} --channels",
        {"count": "u8"} | dict.fromkeys(["event", "readout", "channel", "flags"], "u4"),
        "f8",
    ),
    (
        f"{PHOTONS} --sensors",
        {"sensor": "i4", "copy": "i4"} | dict.fromkeys(["name", "placement", "path"], "O"),
        "f8",
    ),
]


def read_csv(path: Path) -> dict[str, tuple[str, ...]]:
    with path.open(newline="") as file:
        return {column[0]: column[1:] for column in zip(*csv.reader(file), strict=True)}


def read_binary(path: Path) -> dict[str, np.ndarray]:
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        return {name: table[name].to_numpy() for name in table.column_names}
    with uproot.open(path) as file:
        return {branch.name: branch.array(library="np") for branch in file["navray"].branches}


@pytest.mark.parametrize(("line", "types", "others"), OUTPUTS)
def test_outputs_have_their_types_and_the_values_of_csv(
    command: Command, tmp_path: Path, line: str, types: dict[str, str], others: str
) -> None:
    command(f"{line} o.csv")
    wanted = read_csv(tmp_path / "o.csv")
    for name in "o.parquet", "o.root":
        command(f"{line} {name}")
        found = read_binary(tmp_path / name)
        assert list(found) == list(wanted)
        for column, values in found.items():
            kind = np.dtype(types.get(column, others))
            cells = [cell or "-1" if column == "sensor" else cell for cell in wanted[column]]
            assert values.dtype == kind and len(values) > 0, column
            np.testing.assert_array_equal(values, np.array(cells).astype(kind), column)


def test_a_long_table_has_several_row_groups_and_baskets(command: Command, tmp_path: Path) -> None:
    for name in "o.parquet", "o.root":
        command(f"propagate toy --generate 140000 --path-limit 1 --final-states {name}")
        found = read_binary(tmp_path / name)
        np.testing.assert_array_equal(found["track_id"], np.arange(140_000))
        assert len(found["status"]) == 140_000
    assert pq.read_metadata(tmp_path / "o.parquet").num_row_groups == 2
    with uproot.open(tmp_path / "o.root") as file:
        assert file["navray/status"].num_baskets == 2


def test_dictionaries_hold_the_values_of_plain_baskets(command: Command, tmp_path: Path) -> None:
    for name in "o.parquet", "o.root":
        command(f"propagate toy --generate 3000 --field 0,0,2 --record all --out {name}")
    frame, wanted = pd.read_parquet(tmp_path / "o.parquet"), read_binary(tmp_path / "o.root")
    for name, values in wanted.items():
        np.testing.assert_array_equal(frame[name], values, name, strict=True)
    group = pq.read_metadata(tmp_path / "o.parquet").row_group(0)
    has_dictionary = {
        it["path_in_schema"]: it["has_dictionary_page"] for it in group.to_dict()["columns"]
    }
    assert (
        has_dictionary["track_id"] and has_dictionary["surface_index"] and not has_dictionary["x"]
    )


def test_python_chooses_columns_and_reads_gzip_of_many_blocks(tmp_path: Path) -> None:
    job = {"detector": "toy", "generate": 9000, "device": "cpu", "columns": ["z", "loc*"]}
    for name in "o.csv", "o.csv.gz":
        jobs.run("propagate", out=tmp_path / name, **job)
    text = (tmp_path / "o.csv").read_bytes()
    assert text.startswith(b"z,loc0,loc1\n") and len(text) > 2**20
    assert gzip.decompress((tmp_path / "o.csv.gz").read_bytes()) == text


def tracks() -> dict[str, np.ndarray]:
    random, count = np.random.default_rng(1), 90
    return {
        "track_id": np.uint64(2**64 - 1) - np.arange(count, dtype="u8"),
        "x": random.integers(-2, 3, count, "i2"),
        "y": random.integers(0, 3, count, "u1"),
        "z": random.normal(size=count).astype("f4"),
        "t": np.zeros(count, "i8"),
        **{name: random.normal(size=count) for name in ["px", "py", "pz"]},
        "q": random.choice([-1, 1], count).astype("i1"),
    }


def assert_gives_the_hits_of_csv(command: Command, folder: Path, name: str) -> None:
    columns = tracks()
    with (folder / "in.csv").open("w", newline="") as file:
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        csv.writer(file).writerows([list(columns), *rows])
    for source, out in ("in.csv", "wanted.csv"), (name, "found.csv"):
        command(f"propagate toy --tracks {source} --field 0,0,2 --precision f64 --out {out}")
    wanted = (folder / "wanted.csv").read_text()
    assert wanted.count("\n") > 90 and (folder / "found.csv").read_text() == wanted


@pytest.mark.parametrize("pages", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd", "lz4"])
def test_pyarrows_tracks(command: Command, tmp_path: Path, codec: str, pages: str) -> None:
    table = pa.table({"ignored": [[1.0, None]] * 90, **tracks()})
    path = tmp_path / "in.parquet"
    pq.write_table(table, path, compression=codec, data_page_version=pages, row_group_size=40)
    assert_gives_the_hits_of_csv(command, tmp_path, "in.parquet")


@pytest.mark.parametrize("codec", [None, uproot.ZLIB(1), uproot.LZMA(1)])
def test_uproots_tracks(command: Command, tmp_path: Path, codec: object) -> None:
    columns = tracks()
    with uproot.recreate(tmp_path / "in.root", compression=codec) as file:
        file.mktree("other", {"x": "f4"})
        tree = file.mktree("run/tracks", {name: it.dtype for name, it in columns.items()})
        for first in range(0, 90, 40):
            tree.extend({name: it[first : first + 40] for name, it in columns.items()})
    assert_gives_the_hits_of_csv(command, tmp_path, "in.root:run/tracks")


def test_a_field_map_may_be_parquet_or_a_tree(command: Command, tmp_path: Path) -> None:
    r, z = (axis.ravel() for axis in np.meshgrid([0.0, 200, 400], [-400.0, 0, 400]))
    columns = {"r_cm": r, "z_cm": z, "Br_kG": 0 * r, "Bz_kG": 20 - r / 100}
    rows = np.stack(list(columns.values()), axis=1)
    np.savetxt(tmp_path / "map.txt", rows, header=" ".join(columns))
    pq.write_table(pa.table(columns), tmp_path / "map.parquet")
    with uproot.recreate(tmp_path / "map.root") as file:
        file.mktree("map", dict.fromkeys(columns, "f8")).extend(columns)
    hits = set()
    for name in "map.txt", "map.parquet", "map.root:map":
        command(f"propagate toy --generate 20 --field {name} --out hits.csv")
        hits.add((tmp_path / "hits.csv").read_text())
    assert len(hits) == 1
