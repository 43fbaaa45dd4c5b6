"""Binned likelihoods."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, arrays, labels
from ..arrays import AnyArray
from ..devices import OnDevice
from ..errors import warn
from ..lazy import cached_property
from .rows import by_bin, by_parameter, index_of
from .sets import Paths, Splines, listed
from .values import Extrapolation, Values, vectors

Statistic = Literal["poisson", "barlow-beeston", "icecube", "pearson", "dembinski-abdelmotteleb"]
_PREDICTION = np.dtype([("sum", "f8"), ("squares", "f8")])


@dataclass(frozen=True, eq=False)
class Sample:
    """Simulated events, and the data that their histogram is compared with.

    A pandas series goes by its labels: those of the events, or the numbers of the bins.
    """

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
        self.splines._native.check_complete()
        given = self._by_event(self.weights, "the weights")
        weights = None if given is None else arrays.as_host(given, real)
        bins = arrays.as_host(self.splines._by_event(self.bins, "the bins"), np.int32)
        data = arrays.as_host(by_bin(self.data), np.float64)
        return self.splines._native, bins, data, weights, self.statistic

    def _by_event(self, column: labels.Labelled, what: str) -> labels.Labelled:
        """If the splines have no labels, those of the sample's first series stand for them."""
        index = index_of({"bins": self.bins, "weights": self.weights})
        if self.splines._rows is None and index is not None:
            column = labels.in_order(what, column, index, "the sample's events")
        return self.splines._by_event(column, what)


class Prior:
    """A correlated Gaussian on some parameters. Series and frames go by their labels."""

    def __init__(self, names: Sequence[str], means: ArrayLike, covariance: ArrayLike) -> None:
        names = list(names)
        means, covariance = by_parameter(means, names), by_parameter(covariance, names)
        if labels.is_frame(covariance):
            covariance = by_parameter(np.transpose(covariance), names)
        matrix = arrays.as_host(covariance, np.float64).ravel()
        self._native = _native.Prior(names, arrays.as_host(means, np.float64).tolist(), matrix)

    @classmethod
    def read(cls, parameters: Paths, names: Sequence[str]) -> Self:
        """MaCh3's prior from one or several YAML files, with all but `names` at their `PreFitValue`."""
        prior = cls.__new__(cls)
        prior._native = _native.Prior.read(listed(parameters), names)
        warn(prior._native.notes)
        return prior

    def __repr__(self) -> str:
        return f"<Prior on {', '.join(self._native.parameters) or 'nothing'}>"


@dataclass(frozen=True, eq=False)
class Likelihood(OnDevice):
    """Samples on a device, ready to give -ln L. It is a cost function for iminuit as it is.

    Values are a vector, an array of vectors, or a mapping, series or table with the parameters'
    names. Parameters of one name are the same in all samples. The `set_` methods leave `samples` as
    they were given.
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
        self._native.set_data(sample, arrays.as_host(by_bin(data), np.float64))

    def set_weights(self, weights: AnyArray, sample: int = 0) -> None:
        """Replaces its events' weights, such as oscillation probabilities. They may be on the GPU."""
        real = arrays.real(self.samples[0].splines.precision)
        self._native.set_weights(sample, arrays.as_input(self._by_event(weights, sample), real))

    def set_bins(self, bins: AnyArray, sample: int = 0) -> None:
        """Replaces its events' bins. They may be on the GPU, as `int32`."""
        self._native.set_bins(sample, arrays.as_input(self._by_event(bins, sample), np.int32))

    def _by_event(self, column: AnyArray, sample: int) -> AnyArray:
        if not 0 <= sample < len(self.samples):
            return column
        ordered: AnyArray = self.samples[sample]._by_event(column, "the series")
        return ordered
