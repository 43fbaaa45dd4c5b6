# What the branches of MaCh3Tutorial's trees mean. See docs/analysis.md.
version: 1
tree: FlatTree_VARS

events:
  true_energy: Enu_true
  mode: mode_of(abs(Mode))
  neutral_current: abs(PDGLep) == 12 || abs(PDGLep) == 14 || abs(PDGLep) == 16
  target: 12

variables:
  TrueNeutrinoEnergy: Enu_true
  RecoNeutrinoEnergy: Enu_true
  TrueQ2: Q2

shifts:
  EResLep: {RecoNeutrinoEnergy: ELep}
  EResTot: {RecoNeutrinoEnergy: RecoNeutrinoEnergy}
