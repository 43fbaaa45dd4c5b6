"""Time and memory of a small job on each kind of input, at two sizes ten times apart.

python -m scripts.measure_scaling target/release/navray
"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from .samples import gdml, lines

# Writes an input of so many items into a folder, and gives the command that reads it.
Writer = Callable[[Path, int], str]


def modules(folder: Path, count: int) -> str:
    """The toy detector, with each module cut into strips."""
    geometry = json.loads(next(folder.glob("../toy/*geometry.json")).read_text())
    volumes = geometry["data"]["volumes"]
    strips = count // sum(it["type"] == 1 for volume in volumes for it in volume["surfaces"])
    for volume in volumes:
        surfaces = [surface for surface in volume["surfaces"] if surface["type"] != 1]
        for module in (surface for surface in volume["surfaces"] if surface["type"] == 1):
            frame, mask = module["transform"], module["masks"][0]
            half = mask["boundaries"][1 if mask["shape"] == 5 else 2] / strips
            narrow = mask | {"shape": 5, "boundaries": [mask["boundaries"][0], half]}
            for shift in half * np.arange(1 - strips, strips, 2):
                origin = frame["translation"] + shift * np.array(frame["rotation"][3:6])
                placed = frame | {"translation": list(origin)}
                surfaces.append(module | {"transform": placed, "masks": [narrow]})
        volume["surfaces"] = [it | {"index_in_coll": place} for place, it in enumerate(surfaces)]
    (folder / "strips_geometry.json").write_text(json.dumps(geometry))
    return "propagate strips_geometry.json --generate 100 --field 0,0,2 --out out.csv"


def volumes(folder: Path, count: int) -> str:
    """Each has a boolean solid of its own."""
    solids, logical, placed = "", "", ""
    for i in range(count):
        solids += f"<orb name='o{i}' r='{1 + i / count}'/><subtraction name='s{i}'>"
        solids += f"<first ref='o{i}'/><second ref='cell'/></subtraction>\n"
        logical += (
            f"<volume name='v{i}'><materialref ref='G4_Si'/><solidref ref='s{i}'/></volume>\n"
        )
        at = f"x='{i % 50 * 9}' y='{i // 50 % 50 * 9}' z='{i // 2500 * 9 + 9}'"
        placed += f"<physvol><volumeref ref='v{i}'/><position name='p{i}' {at}/></physvol>\n"
    (folder / "many.gdml").write_text(gdml(solids, logical, placed))
    return "photons many.gdml --generate 100"


def triangles(folder: Path, count: int) -> str:
    """A wavy sheet."""
    side = round((count / 2) ** 0.5) + 1
    x, y = np.mgrid[:side, :side].reshape(2, -1)
    np.save(folder / "vertices", np.column_stack([x, y, 9 + np.sin(x / 5) * np.cos(y / 7)]))
    corners = np.flatnonzero((x < side - 1) & (y < side - 1))[:, None]
    np.save(folder / "triangles", (corners + [0, side, 1, 1, side, side + 1]).reshape(-1, 3))
    mesh = {"vertices": "vertices.npy", "triangles": "triangles.npy", "codes": [0, 0, -1]}
    scene = {"materials": [{"refractive_index": 1.3}], "meshes": [mesh]}
    (folder / "sheet.json").write_text(json.dumps(scene))
    return "photons sheet.json --generate 100"


def nodes(folder: Path, count: int) -> str:
    rows = (f"{i % 100} {i // 100} 0.01 2" for i in range(count))
    (folder / "field.txt").write_text(lines("r z Br Bz", *rows))
    return (
        "propagate telescope --generate 1 --field field.txt --nearest-field-outside --out out.csv"
    )


def tracks(folder: Path, count: int) -> str:
    rows = (f"{i},0,0,0,0,0.3,0.1,{1 + i / count},-1" for i in range(count))
    (folder / "tracks.csv").write_text(lines("track_id,x,y,z,t,px,py,pz,q", *rows))
    return "propagate telescope --tracks tracks.csv --out out.csv"


def read_out_events(folder: Path, count: int) -> str:
    """Each has one photon, and their numbers are far apart."""
    np.save(folder / "events", np.arange(count, dtype=np.uint32) * 1000)
    return f"photons tank --generate {count} --events events.npy --channels out.csv"


def radiating_tracks(folder: Path, count: int) -> str:
    """Muons that stop in a dim scintillator, with about 70 gensteps each. No photon moves."""
    rows = (f"{i},0,0,0,0,0,0.01,0.15,-1" for i in range(count))
    (folder / "muons.csv").write_text(lines("track_id,x,y,z,t,px,py,pz,q", *rows))
    dim = lines("version: 1", "materials: {'*cint*': {SCINTILLATIONYIELD: 1}}")
    (folder / "dim.yaml").write_text(dim)
    return "photons tank --optics dim.yaml --tracks muons.csv --no-cerenkov --max-steps 0"


def splines(folder: Path, count: int) -> str:
    names = [f"p{i}" for i in range(20)]
    rows = (f"{i // 20},{i % 20},0.7 0.8 0.9 1 1.2 1.3 {2 + i / count}" for i in range(count))
    kinds = (f"{name},TSpline3,-3 -2 -1 0 1 2 3" for name in names)
    (folder / "knots.csv").write_text(lines("event,parameter,knots_y", *rows))
    (folder / "kinds.csv").write_text(lines("name,type,knots_x", *kinds))
    (folder / "values.csv").write_text(lines(",".join(names), ",".join(["0.5"] * 20)))
    return "reweight knots.csv --parameters kinds.csv --values values.csv --out out.csv"


def checked(folder: Path, solids: dict[str, str], placements: Iterable[tuple[str, str]]) -> str:
    """Checks a hall of these solids, each given as a tag with its attributes."""
    shapes = "".join(f"<{tag} name='{name}'/>\n" for name, tag in solids.items())
    logical = "".join(
        f"<volume name='{name}'><materialref ref='G4_Si'/><solidref ref='{name}'/></volume>\n"
        for name in solids
    )
    placed = "".join(
        f"<physvol><volumeref ref='{name}'/>{frame}</physvol>\n" for name, frame in placements
    )
    (folder / "checked.gdml").write_text(gdml(shapes, logical, placed))
    return "validate geometry checked.gdml"


def checked_wires(folder: Path, count: int) -> str:
    """Four planes of tilted wires, each of which crosses the next."""
    pitch, placements = 2000 / count, []
    for i in range(count):
        angle, across = 0.6 * (-1) ** i, i // 4 * pitch - 250
        at = f"x='{i % 4 * pitch}' y='{across * np.cos(angle)}' z='{across * np.sin(angle)}'"
        placements.append(("wire", f"<position {at}/><rotation x='{-angle}'/>"))
    wire = f"tube rmax='{pitch / 20}' z='700' deltaphi='twopi'"
    return checked(folder, {"wire": wire}, placements)


def checked_placements(folder: Path, count: int) -> str:
    """Cubes that touch."""
    places = (f"<position x='{i % 50}' y='{i // 50 % 50}' z='{i // 2500}'/>" for i in range(count))
    return checked(folder, {}, (("cell", place) for place in places))


def checked_shells(folder: Path, count: int) -> str:
    """Tubes that touch, each around the last."""
    radii = np.linspace(10, 400, count + 1)
    tubes = {
        f"shell{i}": f"tube rmin='{radii[i]}' rmax='{radii[i + 1]}' z='700' deltaphi='twopi'"
        for i in range(count)
    }
    return checked(folder, tubes, ((name, "") for name in tubes))


def checked_volumes(folder: Path, count: int) -> str:
    """A detray detector of cubes that touch, ten by ten in each layer."""
    geometry = json.loads(next(folder.glob("../toy/*geometry.json")).read_text())
    cells = {cell: index for index, cell in enumerate(np.ndindex(count // 100, 10, 10))}
    axes, cubes = np.eye(3), []
    for cell, index in cells.items():
        portals = []
        for face, (axis, sense) in enumerate(itertools.product(range(3), (-1, 1))):
            step = sense * axes[axis]
            link = cells.get(tuple(cell + step), 0xFFFF)
            frame = {
                "translation": list(10 * (cell + step / 2)),
                "rotation": list(np.roll(axes, -1 - axis, axis=0).flat),
            }
            masks = [{"shape": 5, "volume_link": link, "boundaries": [5, 5]}]
            names = {"identifier": 0, "source": 0, "index_in_coll": face}
            portals.append(names | {"type": 0, "transform": frame, "masks": masks})
        frame = {"translation": [10 * at for at in cell], "rotation": list(axes.flat)}
        names = {"index": index, "type": 4}
        cubes.append(names | {"name": f"cube{index}", "transform": frame, "surfaces": portals})
    geometry["header"] |= {"volume_count": count, "surface_count": 6 * count}
    geometry["data"] = {"volumes": cubes}
    (folder / "cubes_geometry.json").write_text(json.dumps(geometry))
    return "validate geometry cubes_geometry.json"


SIZES: dict[Writer, int] = {
    modules: 20_000,
    volumes: 10_000,
    triangles: 100_000,
    nodes: 100_000,
    tracks: 100_000,
    read_out_events: 100_000,
    radiating_tracks: 10_000,
    splines: 100_000,
    checked_wires: 10_000,
    checked_placements: 10_000,
    checked_shells: 1_000,
    # A detray file holds at most 4095.
    checked_volumes: 400,
}


def measure(navray: Path, command: str, folder: Path) -> str:
    # A child's peak begins at its parent's, so a fresh and small parent asks for it.
    parent = (
        "import resource, subprocess, sys; subprocess.check_output(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [sys.executable, "-Sc", parent, str(navray), *command.split(), "--device", "cpu"]
    start = time.monotonic()
    kilobytes = int(subprocess.check_output([*line, "--threads", "1"], cwd=folder))
    return f"{time.monotonic() - start:.2f} s, {kilobytes / 1000:.0f} MB"


def main(program: str) -> None:
    navray = Path(program).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_output([navray, "convert", "toy", "--out", "toy"], cwd=scratch)
        (folder := Path(scratch, "inputs")).mkdir()
        for write, count in SIZES.items():
            costs = (measure(navray, write(folder, size), folder) for size in (count, 10 * count))
            print(f"| {write.__name__} | {count:,} | {' | '.join(costs)} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
