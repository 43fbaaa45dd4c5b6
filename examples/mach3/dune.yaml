# What the branches of the far detector's CAF trees mean in MaCh3_DUNE. See docs/analysis.md.
version: 1
tree: caf

events:
  true_energy: Ev
  mode: ModeIndex - (ModeIndex > 15)
  neutral_current: isCC == 0
  target: 40
  flavour: nuPDG
  unoscillated_flavour: nuPDGunosc
  weight: bin_content("norm", 1) * setting("POT") / bin_content("norm", 2) * BeRPA_A_cvwgt

variables:
  TrueNeutrinoEnergy: Ev
  RecoNeutrinoEnergy: if(IsElectronLike, Ev_reco_nue, Ev_reco_numu)
  TrueXPos: vtx_x
  TrueYPos: vtx_y
  TrueZPos: vtx_z
  CVNNumu: cvnnumu
  CVNNue: cvnnue
  IsFHC: setting("DUNESampleBools.isFHC")
  IsTrueCCnue: isCC == 1 && abs(nuPDG) == 12
  IsTrueCCnumu: isCC == 1 && abs(nuPDG) == 14

  # The neutral-current modes follow the 14 charged ones, and lack the second.
  ModeIndex: mode_of(abs(mode)) + 14 * (isCC == 0)
  IsElectronLike: setting("DUNESampleBools.iselike")
  Hadrons: max(0, if(IsElectronLike, RecoHadEnNue, RecoHadEnNumu))
  Lepton: max(0, if(IsElectronLike, RecoLepEnNue, RecoLepEnNumu))
  Charged: max(0, eRecoP + eRecoPip + eRecoPim)
  Neutrons: max(0, eRecoN)
  Pions: max(0, eRecoPi0)

shifts:
  TotalEScaleFD: {RecoNeutrinoEnergy: Hadrons}
  TotalEScaleSqrtFD: {RecoNeutrinoEnergy: Hadrons * sqrt(Hadrons)}
  TotalEScaleInvSqrtFD: {RecoNeutrinoEnergy: sqrt(Hadrons)}
  TotalEScaleNotCCNumuFD: {RecoNeutrinoEnergy: Lepton}
  TotalEScaleSqrtNotCCNumuFD: {RecoNeutrinoEnergy: Lepton * sqrt(Lepton)}
  TotalEScaleInvSqrtNotCCNumuFD: {RecoNeutrinoEnergy: sqrt(Lepton)}
  HadEScaleFD: {RecoNeutrinoEnergy: Charged}
  HadEScaleSqrtFD: {RecoNeutrinoEnergy: Charged * sqrt(Charged)}
  HadEScaleInvSqrtFD: {RecoNeutrinoEnergy: sqrt(Charged)}
  MuEScaleFD: {RecoNeutrinoEnergy: Lepton}
  MuEScaleSqrtFD: {RecoNeutrinoEnergy: Lepton * sqrt(Lepton)}
  MuEScaleInvSqrtFD: {RecoNeutrinoEnergy: sqrt(Lepton)}
  NEScaleFD: {RecoNeutrinoEnergy: Neutrons}
  NEScaleSqrtFD: {RecoNeutrinoEnergy: Neutrons * sqrt(Neutrons)}
  NEScaleInvSqrtFD: {RecoNeutrinoEnergy: sqrt(Neutrons)}
  EMEScaleFD: {RecoNeutrinoEnergy: Pions}
  EMEScaleSqrtFD: {RecoNeutrinoEnergy: Pions * sqrt(Pions)}
  EMEScaleInvSqrtFD: {RecoNeutrinoEnergy: sqrt(Pions)}
  EMEScaleCCNueFD: {RecoNeutrinoEnergy: Lepton}
  EMEScaleSqrtCCNueFD: {RecoNeutrinoEnergy: Lepton * sqrt(Lepton)}
  EMEScaleInvSqrtCCNueFD: {RecoNeutrinoEnergy: sqrt(Lepton)}
  HadResFD: {RecoNeutrinoEnergy: eP + ePip + ePim - Charged}
  MuResFD: {RecoNeutrinoEnergy: LepE - Lepton}
  NResFD: {RecoNeutrinoEnergy: eN - Neutrons}
  EMResFD: {RecoNeutrinoEnergy: ePi0 - Pions}
  EMResCCNueFD: {RecoNeutrinoEnergy: LepE - Lepton}
  RecoCVNNumuFD: {CVNNumu: 1}
  RecoCVNNueFD: {CVNNue: 1}
