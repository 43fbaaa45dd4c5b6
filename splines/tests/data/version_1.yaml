Systematics:
- Systematic:
    Names: {FancyName: mass}
    Type: Spline
    Error: 2
    ParameterValues: {PreFitValue: 1}
    SplineInformation: {SplineName: mass, InterpolationType: Linear}
- Systematic:
    Names: {FancyName: flux}
    Type: Spline
    Error: 0.5
    ParameterValues: {PreFitValue: 0}
    SplineInformation: {SplineName: flux, InterpolationType: Linear}
- Systematic:
    Names: {FancyName: rate}
    Type: Norm
    Error: 1
    ParameterValues: {PreFitValue: 1}
