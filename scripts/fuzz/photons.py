"""The readers of the photons job."""

import io
import json
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import numpy.typing as npt

from ..samples import REPOSITORY, lines
from .target import Target, named_in

RUN = "--max-steps 100 --hits hits.csv"
CHANCES = {"detect": [0.1, 0.3, 0.2], "absorb": 0.1, "reflect_diffuse": 0.3}
FILTER = {"angles": [0, 1], "dichroic_reflect": [[1, 0, 0], 0.5], "dichroic_transmit": [0, 0.5]}
SHIFTING_LIQUID = {
    "refractive_index": [1.4, 1.3, 1.2],
    "absorption_length": 500,
    "scattering_length": 300,
    "comp_absorption_length": [500],
    "comp_reemission_prob": [[1, 0.5, 0]],
    "comp_reemission_wvl_cdf": [[0, 0.2, 1]],
    "comp_reemission_time_cdf": [[[0, 0], [5, 1]]],
}


def npy(values: npt.ArrayLike) -> bytes:
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def scene_with_every_surface() -> bytes:
    surfaces = [
        CHANCES,
        {"model": 1, "eta": 2.7, "k": 1.5, "thickness": 20, "transmissive": True},
        {"model": 2, "absorb": 0.5, "reemit": 0.9, "reemission_cdf": [0, 0.5, 1]},
        {"model": 3, "dichroic_props": FILTER},
    ]
    walls = [
        {
            "vertices": [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]],
            "triangles": "triangles.npy",
            "codes": [0, 0, 3 - layer],
            "scale": 100 * (layer + 1),
            "sensor": True,
        }
        for layer in range(4)
    ]
    grid = {"wavelength_start_nm": 300, "wavelength_step_nm": 100}
    scene = grid | {"materials": [SHIFTING_LIQUID], "surfaces": surfaces, "meshes": walls}
    return json.dumps(scene, indent=0).encode()


def gensteps() -> bytes:
    """A torch, a Cerenkov step and a scintillation step."""
    steps = np.zeros((3, 6, 4), np.float32)
    steps[:, 2], steps[:, 3] = (0, 0, 1, 1), (13, -1, 1, 299)
    steps[0, 3], steps[1, 4:] = (1, 0, 0, 420), [(1.01, 300, 600, 0.7), (0.5, 20, 20, 299)]
    words = steps.view(np.uint32)
    words[:, 0, 0], words[0, 5, 3] = (6, 15, 16), 3
    words[:, 0, 3] = 30
    return npy(steps)


def with_few_photons(steps: bytes) -> bytes:
    """Clears the high bytes of each step's count, which may be any."""
    kept = bytearray(steps)
    for count in range(len(kept) - 84, 128, -96):
        kept[count + 1 : count + 4] = bytes(3)
    return bytes(kept)


def stored_run() -> bytes:
    """Three photons, each with a length's score and a reflectivity's."""
    parameters = [
        {"name": "oil:RAYLEIGH", "greatest": None, "is_survived": True},
        {"name": "wall:REFLECTIVITY", "greatest": 1.5, "is_survived": False},
    ]
    header = {"version": 1, "sensors": 3, "has_fixed_count": True, "parameters": parameters}
    rows = (struct.pack("<dfIdQdQ", 5.0 + k, 1.0, k, 0.3, k, 0.1, 1) for k in range(3))
    last = struct.pack("<dfI", 10.0, 0.0, 2**32 - 1)
    return lines("navray scores", json.dumps(header)).encode() + b"".join(rows) + last


def targets(samples: dict[str, bytes]) -> list[Target]:
    own = Path(__file__).parent
    gdml = [*REPOSITORY.glob("solids/tests/gdml/*.gdml"), own / "optics.gdml", own / "bar.xml"]
    axes = lines("wv_low:300", "wv_high:600", "aoi_low:-1", "aoi_high:1")
    samples = samples | {path.name: path.read_bytes() for path in [*gdml, own / "side.yaml"]}
    samples |= {
        "surfaces.json": scene_with_every_surface(),
        "triangles.npy": npy([[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]),
        "steps.npy": gensteps(),
        "numbered.npy": gensteps() + npy(np.array([7, 0, 4_000_000_000], np.uint32)),
        "few.npy": npy(np.asfortranarray(np.load(io.BytesIO(samples["in.npy"]))[:4], ">f8")),
        "torch.json": samples["torch.json"].replace(b"1000", b"300000"),
        "film.npy": npy(np.full((1, 2, 2, 4, 4), 0.25, np.float32)),
        "film_meta.txt": (axes + lines("aoi_sublow:0.7", "aoi_subhigh:0.8")).encode(),
        "muon.csv": lines("track_id,x,y,z,t,px,py,pz,q", "1,0,0,0,0,0,0.001,0.03,-1").encode(),
        "deposits.csv": lines(
            "event,track_id,pdg,x [cm],y,z,t,edep_keV,x_end,y_end,z_end,weight",
            "0,1,2212,0,0,0,5,90,1,0,0,1",
            "3,-2,22,1,2,3,1e9,20,10,2,3,0.5",
        ).encode(),
        "spectrum.csv": lines("wavelength,intensity", "350,0", "420,2", "500,0.5").encode(),
        "run.scores": stored_run(),
    }

    def target(name: str, command: str, beside: str = "", damaged: str = "") -> Target:
        files = named_in(f"{command} {beside}", samples)
        return Target(name, command, files, tuple(damaged.split()))

    shapes = ["solids", "placements", "divisions", "parameterised", "twisted"]
    optics = f"photons optics.gdml {RUN}"
    film = "--rules opticks --multifilm cathode=film.npy"
    # A damaged count or yield would make a sound run of billions.
    few = "--shard 0/10000"
    voxel = "--box 0:1,0:1,0:1 --voxels 1,1,1 --photons-per-voxel 50"
    return [
        *(
            target(
                f"gdml-{name}",
                f"scan rays {name}.gdml --photons in.npy --out rays.csv",
                "",
                f"{name}.gdml",
            )
            for name in shapes
        ),
        target("gdml-optics", f"{optics} --generate 200 --wavelength 300:500", "bar.xml"),
        target("gdml-weights", f"{optics} --generate 200 --rules opticks --weighted", "bar.xml"),
        target("gdml-check", "validate geometry optics.gdml", "bar.xml"),
        target("gdml-tracks", f"{optics} --tracks muon.csv --field 0,0,1 {few}", "bar.xml"),
        target("deposits", f"photons tank --deposits deposits.csv {few} {RUN}"),
        target("spectrum", f"map tank {voxel} --spectrum spectrum.csv --out map.csv"),
        target("scores", "reweight-light run.scores --splines a.set --events events.txt"),
        target("optics-file", f"photons tank --optics side.yaml --generate 100 {RUN}"),
        target("scene", f"photons scene.json --generate 100 {RUN}", "tank.stl pmt.obj pmts.npy"),
        target("surfaces", f"photons surfaces.json --generate 200 {RUN}", "triangles.npy"),
        target("photons", f"{optics} --photons few.npy", "bar.xml", "few.npy"),
        replace(
            target("gensteps", f"{optics} --gensteps steps.npy", "bar.xml", "steps.npy"),
            seal=with_few_photons,
        ),
        replace(
            target(
                "genstep-events",
                f"{optics} --gensteps numbered.npy --channels channels.csv",
                "bar.xml",
                "numbered.npy",
            ),
            seal=lambda damaged: gensteps() + damaged[len(gensteps()) :],
        ),
        target("torch", f"{optics} --torch torch.json {few}", "bar.xml", "torch.json"),
        target(
            "multifilm",
            f"{optics} --generate 100 {film}",
            "bar.xml film.npy film_meta.txt",
            "film.npy film_meta.txt",
        ),
        target(
            "electronics",
            f"{optics} --generate 200 --electronics pmts.json --channels channels.csv",
            "bar.xml",
            "pmts.json",
        ),
    ]
