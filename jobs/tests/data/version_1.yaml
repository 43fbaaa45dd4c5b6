# A saved job as the first release with --config reads it. It must never change.
version: 1
job: propagate
detector: telescope
generate: 20
p: 1:10
theta: 0
field: [0, 0, 2]
no_material: true
path_limit: inf
device: cpu
