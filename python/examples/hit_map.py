"""Flashes light off centre in the built-in tank, and maps the hits of its PMTs.

pip install matplotlib && python hit_map.py     # writes hit_map.png
"""

import numpy as np
from matplotlib.figure import Figure

from navray.photons import Beam, Flag, Geometry, Simulation, sensor

FLASH = (400, 0, 400)

simulation = Simulation(Geometry.load("tank"))
results = simulation.run(Beam(200_000, position=FLASH))
hits, positions = results.hits, simulation.sensors.positions
counts = np.bincount(sensor(hits), minlength=len(positions))
print(results, "on", simulation.device_name)
assert positions[counts.argmax()] @ FLASH > 0 > positions[counts.argmin()] @ FLASH

figure = Figure(figsize=(11, 4), layout="constrained")
sky = figure.add_subplot(1, 2, 1, projection="mollweide", xticks=[], yticks=[])
x, y, z = positions.T
dots = sky.scatter(np.arctan2(y, x), np.arctan2(z, np.hypot(x, y)), c=counts, s=90)
sky.set_title(f"A flash at {FLASH} mm")
figure.colorbar(dots, label="hits on a PMT", location="bottom", shrink=0.6)

times = figure.add_subplot(1, 2, 2, xlabel="time (ns)", ylabel="hits", yscale="log")
is_direct = hits["flags"] & (Flag.SC | Flag.RE) == 0
for label, chosen in [("direct", is_direct), ("scattered or re-emitted", ~is_direct)]:
    times.hist(hits["time"][chosen], bins=80, range=(0, 40), histtype="step", label=label)
times.legend()
figure.savefig("hit_map.png", dpi=120)
