Systematics:
  - Systematic:
      Names: {FancyName: flux}
      Type: Norm
      ParameterValues: {PreFitValue: 1}
      Error: 0.1
      ParameterBounds: [0, 5]
      StepScale: 0.3
  - Systematic:
      Names: {FancyName: neutral}
      Type: Norm
      ParameterValues: {PreFitValue: 1}
      Error: 0.3
      ParameterBounds: [0, 5]
      Mode: [2]
      StepScale: 0.3
  - Systematic:
      Names: {FancyName: energy_scale}
      Type: Functional
      ParameterValues: {PreFitValue: 0}
      Error: 0.05
      ParameterBounds: [-1, 1]
      StepScale: 0.5
  - Systematic:
      Names: {FancyName: sin2th_12}
      Type: Oscillation
      ParameterValues: {PreFitValue: 0.307}
      Error: 0.013
      ParameterBounds: [0, 1]
      NuOscName: sin2_th12
  - Systematic:
      Names: {FancyName: sin2th_23}
      Type: Oscillation
      ParameterValues: {PreFitValue: 0.42}
      Error: 0.02
      ParameterBounds: [0, 0.5]
      NuOscName: sin2_th23
      FlatPrior: true
      StepScale: 0.5
  - Systematic:
      Names: {FancyName: sin2th_13}
      Type: Oscillation
      ParameterValues: {PreFitValue: 0.022}
      Error: 0.0007
      ParameterBounds: [0, 1]
      NuOscName: sin2_th13
  - Systematic:
      Names: {FancyName: delm2_12}
      Type: Oscillation
      ParameterValues: {PreFitValue: 7.53e-5}
      Error: 1.8e-6
      ParameterBounds: [0, 1]
      NuOscName: dm2_12
  - Systematic:
      Names: {FancyName: delm2_23}
      Type: Oscillation
      ParameterValues: {PreFitValue: 2.5e-3}
      Error: 1.0e-4
      ParameterBounds: [0.002, 0.003]
      NuOscName: dm2_23
      FlatPrior: true
      StepScale: 0.4
  - Systematic:
      Names: {FancyName: delta_cp}
      Type: Oscillation
      ParameterValues: {PreFitValue: -1.6}
      Error: 1
      ParameterBounds: [-4, 4]
      NuOscName: delta_cp
  - Systematic:
      Names: {FancyName: baseline}
      Type: Oscillation
      ParameterValues: {PreFitValue: 295}
      Error: 1
      ParameterBounds: [0, 9999]
      NuOscName: path_length
  - Systematic:
      Names: {FancyName: density}
      Type: Oscillation
      ParameterValues: {PreFitValue: 2.6}
      Error: 0.1
      ParameterBounds: [0, 99]
      NuOscName: matter_density
  - Systematic:
      Names: {FancyName: Ye}
      Type: Oscillation
      ParameterValues: {PreFitValue: 0.5}
      Error: 0.01
      ParameterBounds: [0, 1]
      NuOscName: electron_density
