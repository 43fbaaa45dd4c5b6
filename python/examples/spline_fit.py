"""Makes data at known values of three parameters, and recovers them with iminuit.

pip install iminuit && python spline_fit.py
"""

import numpy as np
from iminuit import Minuit

from navray.splines import Knots, Likelihood, Prior, Sample, Splines

EVENTS, BINS = 50_000, 40
TRUTH = {"axial_mass": 0.8, "pion_absorption": -0.5, "flux": 1.05}

random = np.random.default_rng(1)
energy, has_pion = random.gamma(4, 0.25, EVENTS), random.random(EVENTS) < 0.3

# An experiment has these in a file: Splines.load("splines.root", "model.yaml").
sigmas = np.linspace(-3, 3, 7)
knots = {
    "axial_mass": Knots(sigmas, np.exp(0.1 * np.outer(energy - 1, sigmas))),
    "pion_absorption": Knots(
        sigmas, 1 + 0.2 * np.outer(np.sin(5 * energy[has_pion]), sigmas), has_pion
    ),
}
splines = Splines.build(EVENTS, knots).with_normalisations({"flux": np.arange(EVENTS)})
bins = np.minimum(energy / 2.5 * BINS, BINS - 1).astype(int)

prior = Prior(["flux"], means=[1], covariance=[[0.1**2]])
likelihood = Likelihood([Sample(splines, bins, data=np.zeros(BINS))], prior=prior)
likelihood.set_data(random.poisson(likelihood.histograms(TRUTH)[0]["sum"]))

minuit = Minuit(likelihood, [0, 0, 1], grad=likelihood.gradient, name=likelihood.parameters)
minuit.migrad()
minuit.hesse()

print(f"{minuit.nfcn} calls and {minuit.ngrad} gradients on {likelihood.device_name}")
for name, truth in TRUTH.items():
    value, error = minuit.values[name], minuit.errors[name]
    print(f"{name:>16}: {value:6.3f} ± {error:.3f}, made with {truth}")
    assert minuit.valid and abs(value - truth) < 4 * error < 0.6
