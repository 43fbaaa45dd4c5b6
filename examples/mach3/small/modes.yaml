MaCh3Modes: [CCQE, CCRES, NC]
CCQE: {GeneratorMaping: [1], SplineSuffix: ccqe}
CCRES: {GeneratorMaping: [2], SplineSuffix: ccres}
NC: {GeneratorMaping: [3], SplineSuffix: nc}
