"""The readers of the tracks job."""

import itertools
import json
import math
import struct
from typing import Any

from ..samples import lines
from . import acts
from .target import Target

SILICON = {"params": [95.7, 465.2, 28.03, 14, 1.3e21, 8.3e-5, 0]}
# detray's codes for the shapes of portals, with those of their maps and the ranges of the axes.
MAPS = {4: (3, [-math.pi, math.pi], [-800, 800]), 6: (0, [0, 200], [-math.pi, math.pi])}
# An annulus, a cylinder, a drift cell and a straw, which the toy detector lacks.
OTHER_MASKS = [(0, [10, 30, -0.3, 0.3, 0.1, 1, 2]), (2, [2, -5, 5]), (8, [2, 20]), (9, [2, 20])]


def small_detector(toy: bytes) -> dict[str, bytes]:
    """The toy's volumes with a few modules each, and every kind of file."""
    geometry = json.loads(toy)
    slabs, maps, grids = [], [], []
    masks = itertools.cycle(OTHER_MASKS)
    for link, volume in enumerate(geometry["data"]["volumes"]):
        modules = [surface for surface in volume["surfaces"] if surface["type"] == 1][:2]
        portals = [surface for surface in volume["surfaces"] if surface["type"] == 0]
        volume["surfaces"] = modules + portals
        for place, surface in enumerate(volume["surfaces"]):
            surface["index_in_coll"] = place
        if not modules:
            continue
        shape, boundaries = next(masks)
        modules[1]["masks"][0] |= {"shape": shape, "boundaries": boundaries}
        slab = {"type": 6, "surface_idx": 0, "thickness": 0.15, "material": SILICON}
        slabs.append({"volume_link": link, "surface_material": [slab]})
        code, *ranges = MAPS[portals[0]["masks"][0]["shape"]]
        maps.append({"volume_link": link, "grid_data": [grid(2, code, ranges, [slab])]})
        grids.append({"volume_link": link, "grid_data": [grid(link, code, ranges, [0, 1])]})

    parts = {
        "geometry": geometry["data"],
        "homogeneous_material": {"volumes": slabs},
        "material_maps": {"grids": maps},
        "surface_grids": {"grids": grids},
    }
    common = geometry["header"]["common"]
    documents = {
        f"detector/small_{tag}.json": {"header": {"common": common | {"tag": tag}}, "data": data}
        for tag, data in parts.items()
    }
    return {name: json.dumps(content, indent=0).encode() for name, content in documents.items()}


def grid(owner: int, code: int, ranges: list[Any], content: list[Any]) -> dict[str, Any]:
    axes = [
        {"bounds": 2 if edges[1] == math.pi else 1, "binning": 0, "bins": bins, "edges": edges}
        for bins, edges in zip((2, 1), ranges, strict=True)
    ]
    bins = [{"loc_index": [place, 0], "content": content} for place in range(2)]
    return {"owner_link": owner, "grid_link": {"type": code}, "axes": axes, "bins": bins}


def covfie_map() -> bytes:
    """2 T along z at the corners of a cube of 4 m."""
    field, affine, strided, array = 0xAB000000, 0xAB020000, 0xAB020010, 0xAB010000
    matrix = [
        0.5 if column == 3 else (row == column) / 4000 for row in range(3) for column in range(4)
    ]
    return b"".join(
        [
            struct.pack("<4I12f", 0xC04F1EAB, field, 0xC04F1EAB, affine, *matrix),
            struct.pack("<2I3Q", 0xC04F1EAB, strided, 2, 2, 2),
            struct.pack("<3IQ24f", 0xC04F1EAB, array, 4, 8, *[0, 0, 6e-4] * 8),
            *(
                struct.pack("<2I", 0xC04F1E70, tag + 0x20000000)
                for tag in (array, strided, affine, field)
            ),
        ]
    )


def targets(samples: dict[str, bytes]) -> list[Target]:
    toy = next(samples[name] for name in samples if name.startswith("detector/") and "geom" in name)
    detector = small_detector(toy)
    nodes = (f"{r} {z} 0.1 19" for r in (0, 5, 20) for z in (-90, 0, 90))
    covariance = [(row, column) for row in range(6) for column in range(row, 6)]
    names = ",".join(f"c{row}{column}" for row, column in covariance)
    values = ",".join("0.01" if row == column else "0" for row, column in covariance)
    tables = {
        "free.csv": lines(
            "track_id,x,y,z,t,px,py,pz,q", "0,0,0,0,0,1,0.5,0.2,-1", "7,1,2,3,4,0.2,0.1,2,1"
        ),
        "bound.csv": lines(
            f"track_id,surface_index,loc0,loc1,phi,theta,qop,time,{names}",
            f"3,1,0.5,2,0.1,0.2,-0.5,0,{values}",
        ),
        "event000000003-particles.csv": lines(
            "particle_id,particle_type,vx,vy,vz,vt,px,py,pz,m,q", "9,11,0,0,0,0,0,0,2,0.000511,-1"
        ),
        "moves.csv": lines("surface_index,dx,dy,dz,rx,ry,rz", "1,0.1,0,1,0,0.01,0.2"),
        "sensors.csv": lines("volume,layer,sigma0,sigma1", "*,,0.1,0.2", "0,0,0.3,"),
        "field.txt": lines("# r[cm] z[cm] Br[kG] Bz[kG]", *nodes),
    }
    files = {name: text.encode() for name, text in tables.items()} | {"field.cvf": covfie_map()}
    files["measured.csv"] = samples["measured.csv"]
    beam = "propagate telescope --out hits.csv"
    commands = {
        "free.csv": f"{beam} --field 0,0,2 --simulate landau --tracks",
        "bound.csv": f"{beam} --field 0,1,0 --tracks",
        "moves.csv": f"{beam} --generate 5 --theta 0:0.01 --alignment",
        "event000000003-particles.csv": f"{beam} --simulate landau --tracks",
        "sensors.csv": f"{beam} --generate 5 --theta 0:0.01 --resolutions",
        "measured.csv": "fit toy --field 0,0,2 --outlier-chi2 9 --states states.csv --measurements",
        "field.txt": f"{beam} --generate 5 --theta 0:0.01 --no-field-outside --field",
        "field.cvf": f"{beam} --generate 5 --theta 0:0.01 --field",
    }
    sigmas = "--sigmas 0.1,0.1,0.01,0.01,0.01,1"
    return [
        Target(
            "detray",
            f"propagate detector --generate 30 --p 0.3:3 --field 0,0,2 {sigmas} --out hits.csv",
            detector,
        ),
        Target("detray-check", "validate geometry detector", detector),
        *acts.targets(),
        *(Target(name, f"{start} {name}", {name: files[name]}) for name, start in commands.items()),
    ]
