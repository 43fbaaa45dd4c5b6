"""Propagation of charged and neutral tracks, and their fits. Time is in mm (c = 1).

>>> from navray.geometry import Detector
>>> propagator = Propagator(Detector.load("telescope"))
>>> results = propagator.run(Tracks.free(position=(1, 2, -0.5), momentum=(0, 0, 10)))
>>> results.hits[0]["loc1"].tolist()
[2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0]
"""

from .fields import FieldMap, Solenoid
from .fitting import Fits, fit, scan_resolution
from .propagator import Perigee, Propagator, Radius
from .results import DeviceResults, Passage, Results, Status
from .sources import Gun, OneOf, Particle, Tracks

__all__ = [
    "DeviceResults",
    "FieldMap",
    "Fits",
    "Gun",
    "OneOf",
    "Particle",
    "Passage",
    "Perigee",
    "Propagator",
    "Radius",
    "Results",
    "Solenoid",
    "Status",
    "Tracks",
    "fit",
    "scan_resolution",
]
