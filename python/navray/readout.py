"""Turns detected photons into signals, and many such signals into PDFs and a likelihood.

>>> from navray.photons import Beam, Geometry, Simulation
>>> readout = Readout(Simulation(Geometry.load("tank")), Electronics(time=Gaussian(0, 1.2)))
>>> event = readout.run(Beam(500, events=1000)).values[0, 0]
>>> hypothesis = readout.run_on_device(Beam(500, events=range(50)))
>>> hypothesis.nll(event["time"], window=Window(time=(0, 50))).value > 0
True
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, arrays, labels, tables
from .arrays import Vector
from .errors import InputError, warn
from .files import Copies, Files, ReadsFiles, StrPath, is_path, moved
from .lazy import cached_property
from .options import choice
from .photons import Batch, Simulation, Source

_SIGNAL = np.dtype([("time", "f8"), ("charge", "f8"), ("count", "u8"), ("flags", "u8")])


@dataclass(frozen=True)
class Gaussian:
    """It is cut at six standard deviations, and not at zero."""

    mean: float
    sigma: float


@dataclass(frozen=True, eq=False)
class Cdf:
    """A cumulative distribution that begins at 0 and is linear between its points."""

    values: Vector
    cdf: Vector

    def __post_init__(self) -> None:
        values, cdf = map(labels.plain, labels.aligned(values=self.values, cdf=self.cdf)[1])
        vars(self).update(values=values, cdf=cdf)


@dataclass(frozen=True, kw_only=True, eq=False)
class Electronics:
    """What all channels do with a photoelectron."""

    channels: Sequence[int] | NDArray[np.integer] | None = None
    """The channel that each sensor feeds, or -1; by default, each has its own."""
    time: float | Gaussian | Cdf = 0
    """What is added to a photon's time, in ns."""
    charge: float | Gaussian | Cdf = 1

    def __post_init__(self) -> None:
        channels = labels.numbered("channels", self.channels, "the sensors")
        vars(self).update(channels=labels.plain(channels))


@dataclass(frozen=True, eq=False)
class Signals(tables.Tabular):
    """What the channels saw, on the host. Its table has a row for each signal that has a hit."""

    events: range
    values: NDArray[np.void]
    """By event, readout and channel: the earliest `time`, infinite with no hit; the summed `charge`;
    the `count` of photoelectrons; and all their photons' `flags`."""
    unconnected_photons: int
    """Those that were detected by no sensor, or by one with no channel."""
    heavy_photons: int
    """Those whose weight was above 1, which makes hit probabilities too small."""

    def _columns(self, table: str | None) -> tables.Columns:
        choice("the table", table or "signals", {"signals": None})
        event, readout, channel = places = np.nonzero(self.values["count"])
        keys = {"event": np.asarray(self.events)[event], "readout": readout, "channel": channel}
        return keys | tables.flat(self.values[places])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The signals of all the parts' photons together, as from one run."""
        values = parts[0].values.copy()
        for part in parts[1:]:
            if (part.events, part.values.shape) != (parts[0].events, values.shape):
                raise InputError("only parts of one source under one readout can be joined")
            values["time"] = np.minimum(values["time"], part.values["time"])
            # Charges are whole numbers of one small unit, so their order does not matter.
            values["charge"] += part.values["charge"]
            values["count"] += part.values["count"]
            values["flags"] |= part.values["flags"]
        unconnected = sum(part.unconnected_photons for part in parts)
        return cls(parts[0].events, values, unconnected, sum(part.heavy_photons for part in parts))


@dataclass(frozen=True)
class Window:
    """The range of the time, and of the charge if that is used. A signal outside it is no hit."""

    time: tuple[float, float]
    charge: tuple[float, float] | None = None


@dataclass(frozen=True)
class Histogram:
    """A density is the content of the signal's bin, out of so many in time and in charge."""

    bins: tuple[int, int]


@dataclass(frozen=True)
class Nearest:
    """A density is that in a box about the signal, which grows until it has so many hits."""

    neighbours: int = 50
    least_widths: tuple[float, float] = (0.2, 1)


@dataclass(frozen=True)
class Kernel:
    """A density is a sum of Gaussians, with Silverman's bandwidth times `factor`."""

    factor: float = 1
    least_widths: tuple[float, float] = (0.1, 0.1)


@dataclass(frozen=True, eq=False)
class Nll:
    """An event's negative log-likelihood."""

    value: float
    error: float
    """Its standard deviation over repeats of the simulation."""
    floored: int
    """The channels with less than half a trial's support. If they are many, simulate more."""
    factors: NDArray[np.float64] = field(repr=False)
    """For each channel, the probability of no hit or the density of the hit that was seen."""


class Channels:
    """Every channel's signal in every readout of some events, on the device."""

    def __init__(self, native: _native.Channels, events: range, readouts: int) -> None:
        self._native, self._events, self._readouts = native, events, readouts

    def signals(self) -> Signals:
        """A copy on the host."""
        memory, unconnected, heavy = self._native.signals()
        shape = (len(self._events), self._readouts, self._native.count)
        values = arrays.on_host(memory, _SIGNAL).reshape(shape)
        return Signals(self._events, values, unconnected, heavy)

    def pdfs(self, window: Window, time_bins: int, charge_bins: int = 1) -> NDArray[np.float64]:
        """Each channel's density of a hit: by time, and by charge if the window has that."""
        densities = arrays.on_host(self._native.pdfs(window, (time_bins, charge_bins)), np.float64)
        bins = (time_bins,) if window.charge is None else (time_bins, charge_bins)
        return densities.reshape(self._native.count, *bins)

    def _by_channel(self, time: labels.Labelled, charge: labels.Labelled) -> list[ArrayLike]:
        every = range(self._native.count)
        _, columns = labels.aligned(time=time, charge=charge)
        if labels.is_series(time) and time.index.name == "channel" and time.index.is_unique:
            fills = zip(columns, (np.inf, 0), strict=True)
            whole = time.index.union(every)
            columns = [
                it.reindex(whole, fill_value=none) if labels.is_series(it) else it
                for it, none in fills
            ]
        return [labels.in_order("a series", it, every, "the channels") for it in columns]

    def nll(
        self,
        time: ArrayLike,
        charge: ArrayLike | None = None,
        *,
        window: Window,
        estimator: Histogram | Nearest | Kernel | None = None,
    ) -> Nll:
        """Of an event with these signals, if these channels are independent events like it.

        A channel that was not hit has an infinite time, or no label in a series whose index is named
        `channel`. The estimator is `Nearest()` by default.
        """
        if (charge is None) != (window.charge is None):
            raise InputError("give charges if the window has a range for them, and only then")
        time, charge = self._by_channel(time, 1 if charge is None else charge)
        columns = [arrays.as_host(own, np.float64) for own in (time, charge)]
        observed = np.stack(np.broadcast_arrays(*columns), axis=-1)
        value, error, floored, factors = self._native.nll(observed, window, estimator or Nearest())
        return Nll(value, error, floored, arrays.on_host(factors, np.float64))


@dataclass(frozen=True, eq=False)
class Readout(ReadsFiles):
    """Electronics on a simulation's sensors, with its device and its seed."""

    simulation: Simulation
    electronics: Electronics | StrPath = field(default_factory=Electronics)
    """Or their JSON file."""
    _: KW_ONLY
    readouts: int = 1
    """How often each event is read out: with the same photons, but other delays and charges."""

    def __post_init__(self) -> None:
        _ = self._native

    @cached_property
    def _made(self) -> tuple[_native.Readout, Files]:
        simulation = self.simulation._native
        return Files.of(lambda: _native.Readout(simulation, self.electronics, self.readouts))

    @property
    def _native(self) -> _native.Readout:
        return self._made[0]

    def _read_files(self) -> Files | None:
        return self._made[1] if is_path(self.electronics) else None

    def _moved(self, copies: Copies) -> dict[str, Any]:
        return {"electronics": moved(self.electronics, copies)}

    def run(self, light: Source | Batch) -> Signals:
        """Moves a source's photons and reads them out; a batch is read out as it is."""
        return self.run_on_device(light).signals()

    def run_on_device(self, light: Source | Batch) -> Channels:
        """The same, with nothing coming to the host."""
        events, given = light._event_range, light._native if isinstance(light, Batch) else light
        native = self._native.read(given, (events.start, events.stop))
        warn(native.warnings)
        return Channels(native, events, self.readouts)
