# An invented disappearance experiment in MaCh3's format, small enough to read whole.
General:
  SmallSamples: [samples.yaml]
  Systematics:
    XsecCovFile: [parameters.yaml]
    XsecFix: [sin2th_12, sin2th_13, delm2_12, delta_cp, baseline, density, Ye]
    XsecStepScale: 1
  MCMC:
    NSteps: 20000
