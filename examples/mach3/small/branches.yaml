version: 1
events:
  true_energy: energy
  mode: mode_of(code)
  neutral_current: code == 3
  weight: weight
variables:
  RecoNeutrinoEnergy: measured
shifts:
  energy_scale: {RecoNeutrinoEnergy: measured}
