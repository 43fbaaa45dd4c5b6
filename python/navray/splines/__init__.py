"""Event weights from splines, and the likelihoods and gradients of a binned fit, as in MaCh3.

>>> knots = Knots(x=[-1, 0, 1], y=[[0.5, 1, 2], [1, 1, 3]], events=[1, 2], interpolation="Linear")
>>> splines = Splines.build(3, {"axial_mass": knots})
>>> Reweighter(splines)([0.5]).tolist()
[1.0, 1.5, 2.0]
>>> Likelihood([Sample(splines, bins=[0, 0, 1], data=[2.5, 2.0])])({"axial_mass": 0.5})
0.0
"""

from .likelihood import Likelihood, Prior, Sample
from .reweighter import Reweighter
from .sets import Knots, Splines

__all__ = ["Knots", "Likelihood", "Prior", "Reweighter", "Sample", "Splines"]
