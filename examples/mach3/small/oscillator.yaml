General: {CosineZIgnored: true, CalculationType: Unbinned}
OscProbCalcerSetup: {ImplementationName: NuFASTLinear}
