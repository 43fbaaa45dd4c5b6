"""Weights on request."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .. import _native, arrays
from ..arrays import DeviceArray
from ..devices import OnDevice
from ..lazy import cached_property
from .sets import Splines
from .values import Extrapolation, Values, vectors


@dataclass(frozen=True, eq=False)
class Reweighter(OnDevice):
    """Splines on a device, ready to give weights.

    Values are a vector, an array of vectors, or a mapping, series or table with the parameters' names.
    """

    splines: Splines
    _: KW_ONLY
    extrapolation: Extrapolation = "cubic"
    """Beyond the knots: the end cubic as in MaCh3, its tangent, or the end's weight."""
    per: Literal["event", "spline"] = "event"
    """A weight for each event, or for each spline as `Splines.responses` numbers them."""

    def __post_init__(self) -> None:
        _ = self._native

    @cached_property
    def _native(self) -> _native.Reweighter:
        self.splines._native.check_complete()
        return _native.Reweighter(self._device, self.splines._native, self.extrapolation, self.per)

    def __call__(self, values: Values) -> NDArray[np.floating]:
        """The weights, with a row for each vector if there are several."""
        return self.on_device(values).numpy()

    def on_device(self, values: Values) -> DeviceArray:
        """The same, left in the device's memory."""
        array = vectors(values, self.splines.parameters)
        weights, shape = (
            self._native.weights(array.ravel()),
            (*array.shape[:-1], self._native.count),
        )
        return arrays.on_device(weights, arrays.real(self.splines.precision), shape)
