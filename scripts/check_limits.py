"""Files past each stated limit must be refused soon, and by name, with 1 GB of memory.

python -m scripts.check_limits target/release/navray
"""

import gzip
import struct
import sys
import tempfile
import time
from pathlib import Path

import uproot

from .fuzz import tables
from .fuzz.target import run
from .samples import gdml, write_inputs

ROWS = "track_id,x,y,z,t,px,py,pz,q\n"
PLACEMENT = "<physvol><volumeref ref='cell'/></physvol>"


def gzip_of(start: str, filling: str, mebibytes: int) -> bytes:
    """gzip files may be joined, so only one MiB is packed."""
    piece = gzip.compress((filling * ((1 << 20) // len(filling))).encode())
    return gzip.compress(start.encode()) + piece * mebibytes


def loop(turns: int, body: str) -> str:
    return f"<loop for='i' from='1' to='{turns}' step='1'>{body}</loop>"


def replica(count: int) -> str:
    along = "<direction x='1'/><width value='1e-4'/>"
    return (
        f"<replicavol number='{count}'><volumeref ref='cell'/>"
        f"<replicate_along_axis>{along}</replicate_along_axis></replicavol>"
    )


def gdml_files() -> dict[str, str | bytes]:
    laughs = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(12))
    shells = "<divisionvol axis='kRho' number='1900000'><volumeref ref='cell'/></divisionvol>"
    pair = "<physvol><volumeref ref='a[i]'/></physvol>" * 2
    doubling = f"<assembly name='a_0'>{PLACEMENT}</assembly>" + loop(
        19, f"<assembly name='a[i+1]'>{pair}</assembly>"
    )
    return {
        "spaces.gdml.gz": gzip_of("<gdml>", " ", 2000),
        "elements.gdml.gz": gzip_of("<gdml>", "<a/>", 100),
        "nested.gdml": "<gdml>" + "<a>" * 1_000_000,
        "laughs.gdml": f"<!DOCTYPE gdml [<!ENTITY e0 'ha'>{laughs}]><gdml a='&e12;'/>",
        "long_entity.gdml": f"<!DOCTYPE gdml [<!ENTITY e '{'<a/>' * 9999}'>]><gdml>{'&e;' * 99999}",
        "itself.gdml": "<!DOCTYPE gdml [<!ENTITY e SYSTEM 'itself.gdml'>]><gdml>&e;</gdml>",
        "loop.gdml": gdml(content=loop(2_000_000_000, PLACEMENT)),
        "loops.gdml": gdml(content=loop(100_000, PLACEMENT) * 100),
        "solids.gdml": gdml(solids=loop(100_000, "<orb name='o[i]' r='i'/>") * 100),
        "replica.gdml": gdml(content=replica(2_000_000_000)),
        "replicas.gdml": gdml(content=replica(900_000) * 10),
        "shells.gdml": gdml(
            solids="<tube name='can' rmax='9' z='9' deltaphi='6'/>",
            volumes=f"<volume name='can'><materialref ref='G4_Fe'/><solidref ref='can'/>{shells}</volume>",
            content="<physvol><volumeref ref='can'/></physvol>",
        ),
        "assemblies.gdml": gdml(
            volumes=doubling, content="<physvol><volumeref ref='a_19'/></physvol>" * 100
        ),
    }


def many_directories() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "many.root"
        with uproot.recreate(path) as file:
            for outer in range(65):
                directory = file.mkdir(f"d{outer}")
                for inner in range(64):
                    directory.mkdir(f"d{inner}")
        return path.read_bytes()


def binary_tables() -> dict[str, str | bytes]:
    track, footer = tables.tracks(1), (64 << 20) + 1
    sound = tables.parquet(track)
    # Thrift for the start of a data page that unpacks to 1 GiB.
    page = b"PAR1\x15\x00\x15\x80\x80\x80\x80\x08"
    return {
        "footer.parquet": b"PAR1\x15" + bytes(footer) + struct.pack("<I", footer) + b"PAR1",
        "page.parquet": page + sound[len(page) :],
        "cell.parquet": tables.parquet(track | {"x": ["0" * (2 << 20)]}),
        "brotli.parquet": tables.parquet(track, compression="brotli"),
        "directories.root": many_directories(),
    }


def cases() -> list[tuple[str, str | bytes, str]]:
    """Each file's name, its content, and a command with `{}` for it."""
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    tracks, photons = "propagate toy --out out.csv", "photons tank --out out.npy"
    reweight = "reweight splines.root --out out.csv"
    groups: dict[str, dict[str, str | bytes]] = {
        "photons {} --generate 1": gdml_files()
        | {"spaces.json.gz": gzip_of("{", " ", 2000), "nested.json": '{"meshes":' + "[" * 999_999},
        "propagate {} --generate 1 --out out.csv": {
            "spaces_geometry.json.gz": gzip_of("{", " ", 2000),
            "nested_geometry.json": '{"header":' + "[" * 999_999,
        },
        f"{tracks} --tracks {{}}": {
            "line.csv.gz": gzip_of("", "x", 2000),
            "row.csv.gz": gzip_of(ROWS, "1", 2000),
            "quote.csv.gz": gzip_of(ROWS + '"', "1\n", 2000),
            "blank.csv.gz": gzip_of(ROWS, "\n", 2000),
            "commas.csv.gz": gzip_of(ROWS, ",,,,\n", 2000),
        }
        | binary_tables(),
        f"{tracks} --generate 1 --field {{}}": {"field.txt.gz": gzip_of("", " ", 2000)},
        f"{photons} --photons {{}}": {
            "header.npy": b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}",
            "nested.npy": b"\x93NUMPY\x01\x00\x00\x10" + b"(" * 4096,
        },
        f"{photons} --torch {{}}": {"torch.json.gz": gzip_of("{", " ", 2000)},
        f"{photons} --generate 1 --optics {{}}": {
            "optics_spaces.yaml.gz": gzip_of("version: 1", " ", 2000),
            "optics_nested.yaml": "version: 1\na: " + "[" * 999_999,
            "optics_aliases.yaml": f"version: 1\na0: &a0 [1]\n{aliases}",
            "optics_nodes.yaml": "version: 1\nskins: [" + "1," * 2_000_000 + "]",
            "optics_patterns.yaml": "version: 1\nsensors:\n"
            + "- {volumes: '*', efficiency: 1}\n" * 2000,
        },
        f"{reweight} --values vectors.csv --parameters {{}}": {
            "spaces.yaml.gz": gzip_of("Systematics:", " ", 2000),
            "nested.yaml": "a: " + "[" * 999_999,
            "aliases.yaml": f"a0: &a0 [1]\n{aliases}Systematics: []\n",
        },
        f"{reweight} --values {{}}": {"vectors.csv.gz": gzip_of("a,b\n", "0,0\n", 2000)},
        "--config {}": {
            "job_spaces.yaml.gz": gzip_of("job: photons", " ", 2000),
            "job_nested.yaml": "job: photons\nvertex: " + "[" * 999_999,
            "job_aliases.yaml": f"job: photons\na0: &a0 [1]\n{aliases}",
            "job_nodes.yaml": "job: propagate\nroute: [" + "1," * 2_000_000 + "]",
            "job_infinite.yaml": "job: propagate\ntolerance: .inf\n",
        },
        "info {}": {
            "huge.root": b"root" + struct.pack(">2iq", 1_064_000, 100, 1 << 40) + bytes(64),
        },
    }
    return [(*file, command) for command, files in groups.items() for file in files.items()]


def main(program: str) -> None:
    navray, faults = Path(program).resolve(), 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(navray, folder)
        for name, content, command in cases():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
            start = time.monotonic()
            done = run(navray, command.format(name), folder)
            refused = done.returncode == 2 and name in done.stderr and "memory" not in done.stderr
            faults += not refused
            said = done.stderr.strip()[:200] or name
            print(f"{'ok' if refused else 'FAULT'} {time.monotonic() - start:4.1f} s  {said}")
            (folder / name).unlink()
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
