"""Optical photons in GDML worlds and mesh scenes. Units: mm, ns and nm.

>>> simulation = Simulation(Geometry.load("tank"), seed=1)
>>> results = simulation.run(Beam(1000, position=(0, 0, 300)))
>>> len(results.hits) == results.fates[Flag.SD]
True
>>> simulation.sensors.positions[sensor(results.hits)].shape[1:]
(3,)
"""

from .charged import Tracker
from .geometry import Geometry
from .records import Flag, Results, sensor
from .scenes import Material, Mesh, Scene, Surface
from .simulation import Batch, Sensors, Simulation
from .sources import Beam, Gensteps, Photons, Source

__all__ = [
    "Batch",
    "Beam",
    "Flag",
    "Gensteps",
    "Geometry",
    "Material",
    "Mesh",
    "Photons",
    "Results",
    "Scene",
    "Sensors",
    "Simulation",
    "Source",
    "Surface",
    "Tracker",
    "sensor",
]
