"""Moves tracks and photons through detectors, and reweights events, on CPUs and NVIDIA GPUs.

Every device gives the same bits. Units: mm, GeV and tesla; ns and nm for photons.

>>> import navray
>>> propagator = navray.tracks.Propagator(navray.geometry.Detector.load("toy"), field=(0, 0, 2))
>>> len(propagator.run(navray.tracks.Gun(100)).hits)
100

`navray.cluster` must be imported by itself, since it needs Dask.
"""

from . import analysis, geometry, jobs, maps, photons, readout, splines, tracks, validation
from ._native import VERSION
from .arrays import DeviceArray, DeviceJagged, Jagged
from .devices import gpu_count
from .errors import DeviceError, Error, FaultError, FileError, InputError, NavrayWarning
from .pictures import Picture

__version__ = VERSION
__all__ = [
    "DeviceArray",
    "DeviceError",
    "DeviceJagged",
    "Error",
    "FaultError",
    "FileError",
    "InputError",
    "Jagged",
    "NavrayWarning",
    "Picture",
    "analysis",
    "geometry",
    "gpu_count",
    "jobs",
    "maps",
    "photons",
    "readout",
    "splines",
    "tracks",
    "validation",
]
