"""Recovers three optical properties of the built-in tank from simulated data, with iminuit.

pip install iminuit && python calibrate_tank.py [PHOTONS]

An ultraviolet laser ball shines off the middle. The model is simulated once, and reweighted.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from iminuit import Minuit

from navray import jobs
from navray.splines import Likelihood, Sample, Splines

PHOTONS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
TRUTH = {
    "scintillator:ABSLENGTH": 1.2,
    "scintillator:RAYLEIGH": 0.8,
    "photocathode:EFFICIENCY": 0.9,
}
LASER = {"geometry": "tank", "vertex": (0, 0, 500), "wavelength": 320}
TIME_BINS, RANGE = "2:22:10", (0.5, 2.0)
# The model has this many times the data's photons, so that its own noise is small.
EXCESS = 4

with tempfile.TemporaryDirectory() as name:
    data, run, knots, events = (Path(name, it) for it in ("d.csv", "r.scores", "k.set", "e.csv"))
    factors = [f"{table}={factor}" for table, factor in TRUTH.items()]
    jobs.run("photons", **LASER, generate=PHOTONS, factor=factors, yields=data, time_bins=TIME_BINS)
    counts = np.genfromtxt(data, delimiter=",", names=True)["yield"]

    jobs.run("photons", **LASER, generate=EXCESS * PHOTONS, seed=1, derivative=[*TRUTH], scores=run)
    jobs.run(
        "reweight-light",
        scores=run,
        time_bins=TIME_BINS,
        scale=1 / EXCESS,
        range=[f"{table}={RANGE[0]}:{RANGE[1]}" for table in TRUTH],
        splines=knots,
        events=events,
    )
    photons = np.genfromtxt(events, delimiter=",", names=True)
    bins, weights = photons["bin"].astype(int), photons["base_weight"]
    # The model is no guide where it has no photon.
    is_known = np.bincount(bins[bins >= 0], minlength=len(counts)) >= 1
    sample = Sample(Splines.load(knots), bins, counts * is_known, weights, "barlow-beeston")
    likelihood = Likelihood([sample])

    minuit = Minuit(likelihood, [1, 1, 1], grad=likelihood.gradient, name=likelihood.parameters)
    minuit.limits = RANGE
    minuit.migrad()
    minuit.hesse()

    best = [f"{table}={minuit.values[table]}" for table in TRUTH]
    summary = jobs.run("reweight-light", scores=run, factor=best)

print(f"{summary['effective_photons']:.0f} effective photons of {summary['detected']} detected")
for table, truth in TRUTH.items():
    value, error = minuit.values[table], minuit.errors[table]
    print(f"{table:>24}: {value:.3f} ± {error:.3f}, made with {truth}")
    assert minuit.valid and abs(value - truth) < 3 * error
