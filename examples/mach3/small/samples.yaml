SampleHandlerName: Far
MaCh3ModeConfig: modes.yaml
NuOsc: {NuOscConfigFile: oscillator.yaml}
LikelihoodOptions: {TestStatistic: Poisson}

Samples: [Muons]
Muons:
  SampleTitle: Muons
  Binning:
    VarStr: [RecoNeutrinoEnergy]
    VarBins: [[0.2, 0.35, 0.5, 0.65, 0.8, 1.0, 1.25, 1.75]]
  InputFiles: {mtupleprefix: "", mtuplesuffix: .csv}
  OscChannels:
    - {Name: numu_x_numu, mtuplefile: [events], nutype: 14, oscnutype: 14}
