"""Binned likelihoods."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays
from ..arrays import AnyArray
from ..devices import OnDevice
from ..files import StrPath
from ..lazy import cached_property
from .sets import Splines
from .values import Extrapolation, Values, vectors

Statistic = Literal["poisson", "barlow-beeston", "icecube", "pearson", "dembinski-abdelmotteleb"]
_PREDICTION = np.dtype([("sum", "f8"), ("squares", "f8")])


@dataclass(frozen=True, eq=False)
class Sample:
    """Simulated events, and the data that their histogram is compared with."""

    splines: Splines
    bins: ArrayLike
    """Each event's bin, or -1 for none."""
    data: ArrayLike
    """The count in each bin."""
    weights: ArrayLike | None = None
    """Each event's weight before its splines."""
    statistic: Statistic = "poisson"

    @property
    def _arrays(self) -> tuple[Any, ...]:
        real = arrays.real(self.splines.precision)
        weights = None if self.weights is None else arrays.as_host(self.weights, real)
        bins, data = arrays.as_host(self.bins, np.int32), arrays.as_host(self.data, np.float64)
        return self.splines._native, bins, data, weights, self.statistic


class Prior:
    """A correlated Gaussian on some parameters."""

    def __init__(self, names: Sequence[str], means: ArrayLike, covariance: ArrayLike) -> None:
        matrix = arrays.as_host(covariance, np.float64).ravel()
        self._native = _native.Prior(names, arrays.as_host(means, np.float64).tolist(), matrix)

    @classmethod
    def read(cls, parameters: StrPath, names: Sequence[str]) -> Self:
        """The prior that MaCh3's YAML puts on those of `names` that it constrains."""
        prior = cls.__new__(cls)
        prior._native = _native.Prior.read(parameters, names)
        return prior

    def __repr__(self) -> str:
        return f"<Prior on {', '.join(self._native.parameters) or 'nothing'}>"


@dataclass(frozen=True, eq=False)
class Likelihood(OnDevice):
    """Samples on a device, ready to give -ln L. It is a cost function for iminuit as it is.

    Values are a vector, an array of vectors, or a mapping from the parameters' names. Parameters of
    one name are the same in all samples. The `set_` methods leave `samples` as they were given.
    """

    samples: Sequence[Sample]
    _: KW_ONLY
    prior: Prior | None = None
    extrapolation: Extrapolation = "cubic"
    """Beyond the knots: the end cubic as in MaCh3, its tangent, or the end's weight."""

    errordef: ClassVar[float] = 0.5
    """Tells iminuit that this is -ln L."""

    def __post_init__(self) -> None:
        _ = self._native

    @cached_property
    def _native(self) -> _native.Likelihood:
        samples = [sample._arrays for sample in self.samples]
        prior = None if self.prior is None else self.prior._native
        return _native.Likelihood(self._device, samples, prior, self.extrapolation)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Their names, in the order of a vector's values. Any that only the prior has come last."""
        return tuple(self._native.parameters)

    def __call__(self, values: Values) -> float:
        """-ln L at one vector."""
        return self._native.nll(vectors(values, self.parameters))

    def batch(self, values: Values) -> NDArray[np.float64]:
        """-ln L at each vector, with the same bits. A GPU is quickest with multiples of 64."""
        array = vectors(values, self.parameters)
        nll = arrays.on_host(self._native.batch(array.ravel()), np.float64)
        return nll.reshape(array.shape[:-1])

    def gradient(self, values: Values) -> NDArray[np.float64]:
        """The exact gradient at one vector. At a kink, it is the one toward larger values."""
        return self.value_and_gradient(values)[1]

    def value_and_gradient(self, values: Values) -> tuple[float, NDArray[np.float64]]:
        """Both in one pass, as `scipy.optimize.minimize(..., jac=True)` takes them."""
        nll, gradient = self._native.gradient(vectors(values, self.parameters))
        return nll, np.array(gradient)

    def histograms(self, values: Values) -> list[NDArray[np.void]]:
        """Each sample's prediction at one vector: the `sum` of weights in a bin, and of `squares`."""
        histograms = self._native.histograms(vectors(values, self.parameters))
        return [arrays.on_host(histogram, _PREDICTION) for histogram in histograms]

    def freeze_squares(self, values: Values | None) -> None:
        """From now on uses the summed squares at these values, as MaCh3 does. `None` undoes it."""
        self._native.freeze_squares(None if values is None else vectors(values, self.parameters))

    def set_data(self, data: ArrayLike, sample: int = 0) -> None:
        """Replaces a sample's counts."""
        self._native.set_data(sample, arrays.as_host(data, np.float64))

    def set_weights(self, weights: AnyArray, sample: int = 0) -> None:
        """Replaces its events' weights, such as oscillation probabilities. They may be on the GPU."""
        real = arrays.real(self.samples[0].splines.precision)
        self._native.set_weights(sample, arrays.as_input(weights, real))

    def set_bins(self, bins: AnyArray, sample: int = 0) -> None:
        """Replaces its events' bins. They may be on the GPU, as `int32`."""
        self._native.set_bins(sample, arrays.as_input(bins, np.int32))
