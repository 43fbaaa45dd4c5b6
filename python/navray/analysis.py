"""A whole oscillation fit from MaCh3's own files, as one object that iminuit and emcee can call.

`navray.jobs.run("analyse", action=..., ...)` does the same from files to files. Here `examples`
is that folder of navray's source:

>>> small = examples / "mach3" / "small"
>>> fit = Analysis(small / "fit.yaml", small / "branches.yaml", base=small)
>>> fit(fit.central) < fit(fit.central + 0.5 * fit.errors)
True
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, arrays, labels, tables
from .devices import OnDevice
from .errors import InputError, warn
from .files import StrPath
from .lazy import cached_property
from .options import as_json
from .splines.rows import by_bin
from .splines.values import Values, vectors

__all__ = ["Analysis", "Chains", "Minimum"]

Floats = NDArray[np.float64]
_SCAN = np.dtype([("value", "f8"), ("sample_nll", "f8"), ("prior_nll", "f8")])


@dataclass(frozen=True, eq=False)
class Minimum:
    """What `Analysis.minimise` found. Its arrays run over the free parameters."""

    values: Floats
    nll: float
    covariance: Floats
    """NaN for a parameter that a bound holds or nothing constrains."""
    at_bound: NDArray[np.bool_]
    distance: float | None
    """Minuit's EDM; or None, with no covariance, if the Hessian is not positive definite."""

    @property
    def errors(self) -> Floats:
        """The roots of the covariance's diagonal."""
        return np.sqrt(self.covariance.diagonal())


@dataclass(frozen=True, eq=False)
class Chains:
    """What `Analysis.chain` found."""

    values: Floats
    """By step, chain and free parameter, as emcee has them. The burn-in is still there."""
    posteriors: NDArray[np.void]
    """By step and chain, with the branches of MaCh3's tree as its fields."""
    r_hat: Floats
    """Of each free parameter, after the burn-in."""
    effective_size: Floats
    """Likewise."""


@dataclass(frozen=True, eq=False)
class Analysis(OnDevice):
    """MaCh3's samples, parameters and data on a device. Calling it gives -ln L.

    Values are those of the free `parameters`: a vector, an array of vectors, or a mapping, series
    or table with their names. It is a cost function for iminuit as it is, and `log_probability`
    is one for emcee. A copy or a pickle reads the files again, and forgets `set_data`.
    """

    fit: StrPath
    """MaCh3's file for the whole fit."""
    branches: StrPath
    """The file that says what the trees' branches mean."""
    _: KW_ONLY
    base: StrPath | None = None
    """The folder that the paths in MaCh3's files start from."""
    data: tables.Table = None
    """A file or a table with `sample`, `bin` and `data`. Without it, the data are Asimov's."""
    set: Mapping[str, float] = field(default_factory=dict)
    """Central values in place of the files'. They do not move the prior."""
    fix: Sequence[str] = ()
    """Parameters to fix, besides those that the files do."""
    shift_step: float | None = None
    """How far a shift is moved each way for its derivative: by default, 0.25 of its error."""

    errordef: ClassVar[float] = 0.5
    """Tells iminuit that this is -ln L."""

    def __post_init__(self) -> None:
        warn(self._native.notes)

    @cached_property
    def _native(self) -> _native.Analysis:
        names = ["fit", "branches", "base", "data", "fix", "shift_step"]
        options = {name: getattr(self, name) for name in names}
        options["set"] = [f"{name}={float(value)!r}" for name, value in self.set.items()]
        with tables.as_files({"data": self.data}) as files:
            return _native.Analysis(self._device, as_json(options | files))

    @cached_property
    def _all(self) -> NDArray[np.void]:
        kinds = [("name", "O"), ("central", "f8"), ("error", "f8"), ("bounds", "f8", 2)]
        return np.array(self._native.parameters, [*kinds, ("fixed", "?")])

    @cached_property
    def _free(self) -> NDArray[np.intp]:
        return np.flatnonzero(~self._all["fixed"])

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names of the free parameters, in the order of a vector's values."""
        return tuple(self._all["name"][self._free])

    @property
    def central(self) -> Floats:
        """Their central values."""
        return np.array(self._all["central"][self._free], np.float64)

    @property
    def errors(self) -> Floats:
        """Their errors before the fit."""
        return np.array(self._all["error"][self._free], np.float64)

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest value of each. An open end is infinite."""
        ends = np.array(self._all["bounds"][self._free], np.float64)
        return np.where(abs(ends) == np.finfo(np.float64).max, np.copysign(np.inf, ends), ends)

    @property
    def _parameters(self) -> dict[str, tuple[float, float]]:
        """iminuit takes the names and the limits from here."""
        ends = self.bounds.tolist()
        return {name: (low, high) for name, (low, high) in zip(self.parameters, ends, strict=True)}

    @property
    def axes(self) -> dict[str, dict[str, Floats]]:
        """For each sample's title, the edges of each variable that it is binned in."""
        samples = self._native.samples
        return {own[0]: {name: np.array(edges) for name, edges in own[1]} for own in samples}

    def _whole(self, values: Values | None) -> Floats:
        """Vectors with the fixed parameters put in."""
        free = self.central if values is None else vectors(values, self.parameters)
        whole = np.empty((*free.shape[:-1], len(self._all)))
        whole[...] = self._all["central"]
        whole[..., self._free] = free
        return whole

    def _one(self, values: Values | None) -> Floats:
        whole = self._whole(values)
        if whole.size != len(self._all):
            raise InputError(f"one vector is needed, but there are {whole.size // len(self._all)}")
        return whole.ravel()

    def __call__(self, values: Values) -> float:
        """-ln L at one vector. Outside the bounds it is MaCh3's large number."""
        return float(arrays.on_host(self._native.nll(self._one(values)), np.float64)[0])

    def batch(self, values: Values) -> Floats:
        """-ln L at each vector, with the same bits. A GPU is quickest with multiples of 64."""
        whole = self._whole(values)
        return arrays.on_host(self._native.nll(whole.ravel()), np.float64).reshape(whole.shape[:-1])

    def prior(self, values: Values) -> Floats:
        """The prior's part of that."""
        whole = self._whole(values)
        nll = arrays.on_host(self._native.prior(whole.ravel()), np.float64)
        return nll.reshape(whole.shape[:-1])

    def log_probability(self, values: Values) -> Any:  # noqa: ANN401
        """ln L at one vector or at each, and -inf outside the bounds, as emcee takes it."""
        array, (low, high) = vectors(values, self.parameters), self.bounds.T
        nll = self.batch(array)
        is_allowed = ((low <= array) & (array <= high)).all(axis=-1) & ~np.isnan(nll)
        return np.where(is_allowed, -nll, -np.inf)[()]

    def gradient(self, values: Values) -> Floats:
        """The gradient at one vector. It is exact, but for a central difference in each shift."""
        return self.value_and_gradient(values)[1]

    def value_and_gradient(self, values: Values) -> tuple[float, Floats]:
        """Both at once, as `scipy.optimize.minimize(..., jac=True)` takes them."""
        nll, gradient = self._native.gradient(self._one(values))
        return nll, np.array(gradient)[self._free]

    def _by_sample(self, bins: Sequence[float]) -> dict[str, Floats]:
        def shaped(axes: list[tuple[str, list[float]]], own: Floats, is_grid: bool) -> Floats:
            shape = [len(edges) - 1 for _, edges in axes]
            return own.reshape(shape, order="F") if is_grid else own

        return {
            title: shaped(axes, np.array(bins[first:end]), is_grid)
            for title, axes, (first, end), is_grid in self._native.samples
        }

    def rates(self, values: Values | None = None) -> dict[str, Floats]:
        """Each sample's prediction at one vector, or the central one, with an index for each axis."""
        return self._by_sample(self._native.rates(self._one(values)))

    @property
    def observed(self) -> dict[str, Floats]:
        """The data, in the same form."""
        return self._by_sample(self._native.data())

    def set_data(self, data: Mapping[str, ArrayLike]) -> None:
        """Replaces the counts of the samples with these titles, in the form that `rates` has."""
        observed = self.observed
        for title, counts in data.items():
            if title not in observed:
                raise InputError(f"there is no sample {title}; there are: {', '.join(observed)}")
            own = np.asarray(by_bin(counts) if labels.is_series(counts) else counts, np.float64)
            if own.shape != observed[title].shape:
                raise InputError(f"{title} has the shape {observed[title].shape}, not {own.shape}")
            observed[title] = own
        self._native.set_data(np.concatenate([own.ravel("F") for own in observed.values()]))

    def scan(self, parameter: str, points: int | None = None) -> NDArray[np.void]:
        """The `value`, `sample_nll` and `prior_nll` at each of MaCh3's points for one parameter."""
        return np.array(self._native.scan(parameter, points), _SCAN)

    def minimise(self) -> Minimum:
        """The nearest minimum to the central values, with its errors."""
        values, nll, matrix, at_bound, distance, warnings = self._native.minimise()
        warn(warnings)
        covariance = arrays.on_host(matrix, np.float64).reshape(len(values), -1)
        covariance, free = covariance[np.ix_(self._free, self._free)], self._free
        return Minimum(np.array(values)[free], nll, covariance, np.array(at_bound)[free], distance)

    def chain(
        self,
        steps: int | None = None,
        *,
        chains: int = 4,
        burn_in: int | None = None,
        spread: float = 1.0,
        seed: int = 0,
    ) -> Chains:
        """Runs chains with MaCh3's proposals, in memory. They are those of `navray analyse chain`."""
        columns, memory, diagnostics = self._native.chain(steps, burn_in, (chains, seed, spread))
        rows = arrays.on_host(memory, np.float64).reshape(-1, chains, len(columns))
        posteriors = rows.view([(name, "f8") for name in columns])[..., 0]
        r_hat, effective_size = np.array(diagnostics)[self._free].T
        return Chains(rows[..., self._free], posteriors, r_hat, effective_size)
