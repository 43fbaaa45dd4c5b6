"""Saved jobs. The command line replaces the options that could ask for a long run."""

import json

from ..samples import lines
from .target import Target

PROPAGATE = {
    "version": 1,
    "job": "propagate",
    "detector": "toy",
    "generate": 5,
    "seed": 3,
    "field": "0,0,2",
    "p": "0.5:3",
    "eta": "-1:1",
    "vertex": [0, 0, 1],
    "sigmas": [0.1, 0.1, 0.01, 0.01, 0.01, 1],
    "tolerance": 0.01,
    "path_limit": 2000,
    "near_miss": 0.5,
    "smear": [0.01, 0.02],
    "no_material": False,
}


def targets() -> list[Target]:
    texts = {
        "job.yaml": lines(*(f"{key}: {json.dumps(value)}" for key, value in PROPAGATE.items())),
        "summary.json": json.dumps({"settings": PROPAGATE}, indent=0),
    }
    fixed = "--generate 5 --step-limit 1000 --out hits.csv"
    return [
        Target(name, f"--config {name} {fixed}", {name: text.encode()}, holds_options=True)
        for name, text in texts.items()
    ]
