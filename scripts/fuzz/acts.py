"""ACTS's geometry and its two kinds of material map."""

import json
import math
from typing import Any

from .target import Target

SLAB = {"material": [93.7, 465.2, 28.09, 14, 8.3e-5], "thickness": 0.2}
MODULES: list[tuple[str, str, list[float]]] = [
    ("Plane", "Diamond", [20, 80, 40, 30, 80]),
    ("Plane", "ConvexPolygon", [0, 0, 90, 0, 0, 45]),
    ("Disc", "Radial", [30, 90, 0.6, 3]),
    ("Disc", "DiscTrapezoid", [20, 60, 40, 100, 1, 0]),
]


def geometry() -> dict[str, Any]:
    """Two tubes along z that share their outer portal; the first has the modules."""
    parts = [("Disc", "Radial", [0, 100, math.pi, 0], z) for z in (-100, 100, 300)]
    walls = [(200, 100), (100, 0), (100, 200)]
    parts += [("Cylinder", "Cylinder", [100, half, math.pi, 0], z) for half, z in walls]
    parts += [(*module, 10 * place + 10) for place, module in enumerate(MODULES)]
    surfaces = [
        {
            "surface_id": number,
            "type": f"{form}Surface",
            "sensitive": number >= 6,
            "geo_id": {"volume": 1, "sensitive" if number >= 6 else "boundary": number + 1},
            "bounds": {"type": f"{bounds}Bounds", "values": values},
            "transform": {"translation": [0, 0, z], "rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1]},
            "material": {"type": "homogeneous", "data": [[SLAB]]},
        }
        for number, (form, bounds, values, z) in enumerate(parts)
    ]

    def link(surface: int, volume: int) -> dict[str, int]:
        return {"surface_id": surface, "target_volume_id": volume}

    both = {"surface_id": 3, "children": [link(4, 0), link(5, 1)]}
    sides = [(link(0, 0), None), (link(1, 1), link(1, 0)), (None, link(2, 1)), (None, both)]
    portals = [
        {"portal_id": number, "surface_id": number, "along_normal": a, "opposite_normal": b}
        for number, (a, b) in enumerate(sides)
    ]
    volumes = [
        {"volume_id": number, "transform": {}, "portal_ids": faces, "surface_id": modules}
        for number, (faces, modules) in enumerate([([0, 1, 3], [6, 7, 8, 9]), ([1, 2, 3], [])])
    ]
    header = {"acts-geometry-volumes": {"format-version": 1}}
    return header | {"surfaces": surfaces, "portals": portals, "volumes": volumes}


def hierarchy_map() -> dict[str, Any]:
    axis = {"value": "AxisPhi", "option": "closed", "min": -math.pi, "max": math.pi, "bins": 2}
    material = {"type": "binned", "binUtility": {"binningdata": [axis]}, "data": [[SLAB, SLAB]]}
    entry = {"volume": 1, "boundary": 4, "value": {"material": material}}
    return {"Surfaces": {"acts-geometry-hierarchy-map": {}, "entries": [entry]}}


def versioned_map() -> dict[str, Any]:
    names = "radiation_length interaction_length relative_atomic_mass atomic_number molar_density"
    material = dict(zip(names.split(), [93.7, 465.2, 28.09, 14, 8.3e-5], strict=True))
    material |= {"molar_electron_density": 1.16e-3, "mean_excitation_energy": 1.73e-7}
    slab = {"material": {"kind": "material", **material}, "thickness": 0.2}
    axis = {"kind": "variable", "edges": [0, 30, 100], "boundary": "bound", "direction": "r"}
    units = {"length": "mm", "angle": "rad", "energy": "GeV", "material_amount": "mol"}
    entry = {
        "target": {"kind": "geometry-id", "geometry_id": {"volume": 1, "boundary": 2}},
        "material": {"kind": "binned", "binning": {"axes": [axis]}, "values": [slab, slab]},
    }
    header = {"format": "acts-material-map", "version": 1, "units": units}
    return {"header": header, "surfaces": [entry]}


def targets() -> list[Target]:
    def files(**documents: dict[str, Any]) -> dict[str, bytes]:
        return {f"{name}.json": json.dumps(it, indent=0).encode() for name, it in documents.items()}

    run = "propagate acts.json --generate 30 --p 0.3:3 --field 0,0,2 --out hits.csv"
    mapped = f"{run} --material-map map.json"
    return [
        Target("acts", run, files(acts=geometry())),
        Target("acts-hierarchy-map", mapped, files(acts=geometry(), map=hierarchy_map())),
        Target("acts-material-map", mapped, files(acts=geometry(), map=versioned_map())),
    ]
