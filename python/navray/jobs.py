"""The jobs of the `navray` command, from files to files, with the command's options and results.

>>> summary = run("propagate", detector="toy", generate=100, field=(0, 0, 2))
>>> summary["tracks"]
100
>>> run(**summary["settings"])["sensitive_hits"] == summary["sensitive_hits"]
True
"""

import json
import os
from typing import Any, Literal

from . import _native, labels, tables
from .errors import FaultError, warn
from .files import StrPath
from .options import as_json

__all__ = ["read", "run"]

Name = Literal[
    "propagate",
    "fit",
    "scan-resolution",
    "photons",
    "map",
    "reweight-light",
    "reweight",
    "likelihood",
    "prepare",
    "analyse",
]


def run(job: Name, **options: Any) -> dict[str, Any]:  # noqa: ANN401
    """Runs a job, and gives the summary that `--json` prints. Its warnings are Python's.

    The keywords are the options of `navray JOB --help`, with underscores for their hyphens. A
    table in memory, such as a pandas frame, may stand for any file of a table that it reads. Where
    the command's exit status is 1, this raises a `FaultError`.
    """
    with tables.as_files(options | _labelled(options.get("values"))) as files:
        before = {name: os.stat(path).st_ino for name, path in files.items()}
        summary, notes = _native.run_job(as_json({"job": job, **options, **files}))
        for name in (name for name in files if os.stat(files[name]).st_ino != before[name]):
            raise TypeError(f"{name}: an output needs a path, and not a table")
    warn(notes)
    facts: dict[str, Any] = json.loads(summary)
    if files:
        facts["settings"] |= {name: options[name] for name in files}
    if "failure" in facts:
        error = FaultError(facts["failure"])
        error.summary = facts
        raise error
    return facts


def _labelled(values: tables.Table) -> dict[str, tables.Table]:
    """Keeps a frame's index of text as its vectors' labels, unless it has others."""
    if labels.is_frame(values) and values.index.names == [None] and values.index.dtype.kind == "O":
        has_others = any(str(name).lower() == "vector" for name in values)
        return {"values": values.rename_axis("index" if has_others else "vector")}
    return {}


def read(path: StrPath) -> dict[str, Any]:
    """A saved job, or the settings of a saved summary, as keywords for `run`."""
    options: dict[str, Any] = json.loads(_native.read_job(path))
    return options
