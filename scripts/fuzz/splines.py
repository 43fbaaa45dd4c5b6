"""The readers of the splines job."""

import struct
import subprocess
import zlib
from pathlib import Path

from ..samples import REPOSITORY, lines
from .target import Target, named_in

PREPARED_MAGIC_BYTES = 16
TEXTS = {
    "three.csv": lines("a,idle,b", "0.5,7,3"),
    "dial.csv": lines("dial", "0.5"),
    "dial.yaml": lines(
        "Systematics:",
        "- Systematic:",
        "    Names: {FancyName: dial}",
        "    Type: Spline",
        "    SplineInformation:",
        '      SplineName: "my_dial"',
        "      Mode: [0]",
        "      InterpolationType: Monotonic",
        "      SplineKnotUpBound: 5",
    ),
    "modes.yaml": lines("MaCh3Modes: [QE]", "QE:", '  SplineSuffix: "qe"'),
    "cells.csv": lines("event,mode,var1,var2", "0,0,0.5,0.5", "1,0,2.5,0.5"),
    "knots.csv": (REPOSITORY / "capi/tests/data/knots.csv").read_text(),
    "cuts.yaml": lines(
        "Systematics:",
        "- Systematic:",
        "    Names: {FancyName: rate}",
        "    Type: Norm",
        "    ParameterValues: {PreFitValue: '1.5'}",
        '    SampleNames: ["(ND|FD)_[a-c]*"]',
        '    KinematicCuts: [{q2: [[1, ""], [0]]}]',
    ),
    "held.yaml": lines(
        "Systematics:",
        "- Systematic:",
        "    Names: {FancyName: shift}",
        "    Type: Functional",
        "    Error: 0.1",
        "    FlatPrior: true",
        "    ParameterBounds: [-1, 1]",
        "    Correlations: [{a: 1.0}]",
    ),
    "kinematics.csv": lines("event,bin,q2,weight", "0,0,0,1", "1,1,0.7,-2", "2,1,3,1"),
    "kinds.csv": lines("name,type", "mass,Akima", "flux,TSpline3"),
    "knot_values.csv": lines("vector,mass,flux", "first,0.5,-2"),
}


def prepare(navray: Path, folder: Path) -> None:
    command = "prepare splines.root --parameters model.yaml --out model.set --device cpu"
    subprocess.check_output([navray, *command.split()], cwd=folder)


def with_checksum(prepared: bytes) -> bytes:
    return prepared[:-4] + struct.pack("<I", zlib.crc32(prepared[PREPARED_MAGIC_BYTES:-4]))


def targets(samples: dict[str, bytes]) -> list[Target]:
    roots = {path.name: path.read_bytes() for path in REPOSITORY.glob("splines/tests/data/*.root")}
    samples = samples | roots | {name: text.encode() for name, text in TEXTS.items()}
    fit = "--values vectors.csv --events events.csv --data data.csv --prior --gradient slopes.csv"
    trees = ["plain", "unflushed", "bare", "tspline3", "zlib", "lz4", "lzma", "zstd"]
    trees += ["split", "split_tspline3", "nested"]
    commands = {
        **{f"root-{name}": f"reweight {name}.root --values vectors.csv" for name in trees},
        "root-monolith": "reweight monolith.root --values three.csv",
        "binned": "reweight binned.root --parameters dial.yaml --modes modes.yaml"
        " --events cells.csv --values dial.csv",
        "root-flattened": "reweight flattened.root:muons/1 --modes modes.yaml"
        " --events cells.csv --values dial.csv",
        "cuts": "likelihood knots.csv --parameters kinds.csv --parameters cuts.yaml --sample nd_a"
        " --events kinematics.csv --values knot_values.csv --data data.csv",
        "mach3-prior": "likelihood splines.root --parameters model.yaml --parameters held.yaml"
        f" {fit}",
        "knots": "reweight knots.csv --parameters kinds.csv --values knot_values.csv",
        "likelihood": f"likelihood splines.root --parameters model.yaml {fit}",
        "prepared": f"likelihood model.set --parameters model.yaml {fit}",
    }

    def target(name: str, command: str) -> Target:
        words, line = command.replace(":", " "), f"{command} --out out.csv"
        files = named_in(words, samples)
        if name == "prepared":
            return Target(name, line, files, ("model.set",), with_checksum)
        return Target(name, line, files, (words.split()[1],) if name.startswith("root") else ())

    return [target(name, command) for name, command in commands.items()]
