"""Small files under the names that the manual's commands use, which the fuzzer damages too."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np

REPOSITORY = Path(__file__).resolve().parents[1]
BALL = "capi/tests/data/ball.gdml"
COPIES = {
    "detector.gdml": BALL,
    "old.gdml": BALL,
    "new.gdml": BALL,
    "splines.root": "splines/tests/data/zlib.root",
}
# The branches of that ROOT file, and its number of events.
PARAMETERS, EVENTS = "ab", 40

# The overlap that geometry-checks.md shows.
BLOCKS = """<gdml>
  <solids>
    <box name="world" x="1000" y="1000" z="1000"/>
    <box name="slab" x="100" y="100" z="100"/>
  </solids>
  <structure>
    <volume name="block"><materialref ref="G4_Fe"/><solidref ref="slab"/></volume>
    <volume name="sensor"><materialref ref="G4_Si"/><solidref ref="slab"/></volume>
    <volume name="hall">
      <materialref ref="G4_AIR"/><solidref ref="world"/>
      <physvol><volumeref ref="block"/><position name="a" z="100"/></physvol>
      <physvol><volumeref ref="sensor"/><position name="b" z="198"/></physvol>
    </volume>
  </structure>
  <setup name="Default" version="1.0"><world ref="hall"/></setup>
</gdml>"""
CORNERS = [(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]
FACES = [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)]


def write_inputs(navray: Path, folder: Path) -> None:
    (folder / "docs/images").mkdir(parents=True)
    for name, source in COPIES.items():
        shutil.copy(REPOSITORY / source, folder / name)
    shutil.copytree(REPOSITORY / "examples/mach3", folder / "examples/mach3")
    for name, text in (track_texts() | photon_texts() | spline_texts()).items():
        (folder / name).write_text(text, encoding="utf-8")
    write_arrays(folder)
    for name in ["detector", "my_detector"]:
        subprocess.check_output([navray, "convert", "toy", "--out", folder / name])
    plant_wrong_link_and_grid(folder / "my_detector")


def example(page: str, language: str) -> str:
    """A page's first code block in this language."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return str(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[0])


def lines(*rows: str) -> str:
    return "".join(f"{row}\n" for row in rows)


def gdml(solids: str = "", volumes: str = "", content: str = "") -> str:
    """A hall with this content. There is a variable `i`, and a small solid and volume `cell`."""
    air = "<materialref ref='G4_AIR'/>"
    return f"""<gdml><define><variable name='i' value='0'/></define>
<solids><box name='hall' x='1e3' y='1e3' z='1e3'/><box name='cell' x='1' y='1' z='1'/>{solids}</solids>
<structure><volume name='cell'>{air}<solidref ref='cell'/></volume>{volumes}
<volume name='hall'>{air}<solidref ref='hall'/>{content}</volume></structure>
<setup name='Default' version='1'><world ref='hall'/></setup></gdml>"""


def track_texts() -> dict[str, str]:
    tracks = (f"{i},0,0,0,0,1,0.5,{i / 100},-1" for i in range(200))
    # A muon of 1 GeV in the toy detector at 2 T.
    hits = [
        "475,-3.82,-29.19",
        "828,-0.58,-22.15",
        "1435,8.30,-14.45",
        "1436,-5.75,-14.12",
        "2369,-2.39,-4.20",
    ]
    measured = (f"0,{hit},0.02,0.02" for hit in hits)
    return {
        "measured.csv": lines(
            "track_id,surface_index,measured0,measured1,sigma0,sigma1", *measured
        ),
        "tracks.csv": lines("track_id,x,y,z,t,px,py,pz,q", *tracks),
        "job.yaml": example("first-tracks.md", "yaml"),
    }


def photon_texts() -> dict[str, str]:
    torch = {"type": "disc", "numphoton": 1000, "wavelength": 420, "radius": 5}
    facets = (
        "facet normal 0 0 0\nouter loop\n"
        + lines(*("vertex {} {} {}".format(*CORNERS[corner]) for corner in face))
        + "endloop\nendfacet"
        for face in FACES
    )
    return {
        "blocks.gdml": BLOCKS,
        "torch.json": json.dumps({"torch": torch}),
        "pmts.json": example("readout.md", "json"),
        "scene.json": example("meshes.md", "json"),
        "water.gdml": example("first-photons.md", "xml"),
        "water.yaml": example("first-photons.md", "yaml"),
        "tank.stl": lines("solid tank", *facets, "endsolid tank"),
        "pmt.obj": lines(
            *(f"v {50 * x} {50 * y} {50 * z}" for x, y, z in CORNERS),
            *(f"f {a + 1} {b + 1} {c + 1}" for a, b, c in FACES),
        ),
    }


def spline_texts() -> dict[str, str]:
    systematics = (
        f"- Systematic: {{Names: {{FancyName: {name}}}, Type: Spline, Error: 1,"
        f" ParameterValues: {{PreFitValue: 0}}, SplineInformation: {{SplineName: {name}}}}}"
        for name in PARAMETERS
    )
    return {
        "model.yaml": lines("Systematics:", *systematics),
        "vectors.csv": lines(",".join(PARAMETERS), "0,0", "0.5,-1"),
        "events.csv": lines("event,bin", *(f"{event},{event % 2}" for event in range(EVENTS))),
        "data.csv": lines("bin,data", "0,18", "1,23"),
    }


def write_arrays(folder: Path) -> None:
    photons = np.zeros((100, 4, 4), np.float32)
    photons[:, 1, :3] = np.random.default_rng(0).normal(size=(100, 3))
    photons[:, 2, 3] = 420

    # Two point torches of 100 photons each, along z.
    gensteps = np.zeros((2, 6, 4), np.float32)
    gensteps[:, 2], gensteps[:, 3] = (0, 0, 1, 1), (1, 0, 0, 420)
    words = gensteps.view(np.uint32)
    words[:, 0], words[:, 5, 3] = (6, 0, 0, 100), 3

    for name in ["in", "rays"]:
        np.save(folder / name, photons)
    for name in ["event", "steps", "a", "b", "all"]:
        np.save(folder / name, gensteps)
    np.save(folder / "events", np.arange(2, dtype=np.uint32))
    np.save(folder / "pmts", [np.column_stack([np.eye(3), (x, 0, 0)]) for x in (-200, 200)])


def plant_wrong_link_and_grid(detector: Path) -> None:
    """The fault that geometry-checks.md shows, and a stored grid for pictures.md to draw."""
    path = next(detector.glob("*geometry.json"))
    geometry = json.loads(path.read_text())
    volumes = geometry["data"]["volumes"]
    volumes[9]["surfaces"][448]["masks"][0]["volume_link"] = 3
    path.write_text(json.dumps(geometry))

    modules = [i for i, surface in enumerate(volumes[7]["surfaces"]) if surface["type"] == 1]
    grid = {
        "owner_link": 7,
        "grid_link": {"type": 4, "index": 0},
        "axes": [
            {"label": 0, "bounds": 2, "binning": 0, "bins": 1, "edges": [-np.pi, np.pi]},
            {"label": 1, "bounds": 1, "binning": 0, "bins": 1, "edges": [-500, 500]},
        ],
        "bins": [{"loc_index": [0, 0], "content": modules}],
    }
    header = {"common": geometry["header"]["common"] | {"tag": "surface_grids"}}
    grids = {"header": header, "data": {"grids": [{"volume_link": 7, "grid_data": [grid]}]}}
    path.with_name(path.name.replace("geometry", "surface_grids")).write_text(json.dumps(grids))
