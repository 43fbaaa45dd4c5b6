"""Fits of tracks to their measurements, and the resolution that a detector gives."""

import csv
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import jobs, tables
from ..errors import FaultError, InputError, warn
from ..files import StrPath
from ..geometry import Detector

_IDS = ("track_id", "event", "geometry_id")
_COUNTS = ("ndf", "measurements", "outliers", "holes", "surface_index", "outlier")


@dataclass(frozen=True, eq=False)
class Fits(tables.Tabular):
    """The tables of `navray fit`, by column. `to_pandas("states")` converts the second."""

    tracks: tables.Columns
    states: tables.Columns | None
    """If they were asked for."""
    summary: dict[str, Any]

    def _columns(self, table: str | None) -> tables.Columns:
        found = {None: self.tracks, "tracks": self.tracks, "states": self.states}.get(table)
        if found is None:
            raise InputError(f"there is no table {table}; fits have tracks, and states on request")
        return found


def fit(
    detector: Detector | StrPath,
    measurements: tables.Table | StrPath,
    *,
    states: bool = False,
    precision: Literal["f32", "f64"] = "f32",
    **options: Any,  # noqa: ANN401
) -> Fits:
    """Fits tracks. The other keywords are the options of `navray fit`, as for `navray.jobs.run`.

    A track that cannot be fitted has a `status` that says why. Many of them raise a warning.
    """
    with tempfile.TemporaryDirectory(prefix="navray-") as folder:
        paths = {name: os.path.join(folder, f"{name}.csv") for name in ["out", "states"]}
        given = {"detector": _as_path(detector, folder), "measurements": measurements}
        given |= (
            {"out": paths["out"], "states": paths["states"]} if states else {"out": paths["out"]}
        )
        try:
            summary = jobs.run("fit", precision=precision, **given, **options)
        except FaultError as error:
            summary = error.summary
            warn([str(error)])
        types = dict.fromkeys(_IDS, "u8") | dict.fromkeys([*_COUNTS, "material_applied"], "i4")
        types["status"] = "U24"
        real = "f4" if precision == "f32" else "f8"
        smoothed = _read(paths["states"], types, real) if states else None
        return Fits(_read(paths["out"], types, real), smoothed, summary)


def scan_resolution(detector: Detector | StrPath, **options: Any) -> tables.Columns:  # noqa: ANN401
    """The columns of `navray scan resolution`, whose options the keywords are."""
    with tempfile.TemporaryDirectory(prefix="navray-") as folder:
        summary = jobs.run("scan-resolution", detector=_as_path(detector, folder), **options)
    rows = summary["resolution"]
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _as_path(detector: Detector | StrPath, folder: str) -> StrPath:
    if not isinstance(detector, Detector):
        return detector
    path = os.path.join(folder, "detector")
    detector.save(path)
    return path


def _read(path: str, types: Mapping[str, str], usual: str) -> tables.Columns:
    with open(path, encoding="utf-8") as file:
        record = np.dtype([(name, types.get(name, usual)) for name in next(csv.reader(file))])
        lines = file.readlines()
    rows = np.loadtxt(lines, record, delimiter=",", ndmin=1) if lines else np.empty(0, record)
    return tables.flat(rows)
