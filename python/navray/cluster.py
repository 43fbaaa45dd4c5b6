"""Spreads tracks or photons over a Dask cluster, with the bytes of a single process.

    with distributed.Client(scheduler) as client:
        results = navray.cluster.run(client, propagator, Gun(10**7))

A shard's result depends only on the job and on its rows, so Dask may run it anywhere, and again if
a worker is lost. Nothing is scattered, since Dask cannot make scattered data again.
"""

import contextlib
import fcntl
import functools
import hashlib
import itertools
import operator
import os
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar, overload

from distributed import Client, Worker, get_worker

from . import photons, readout, tracks
from .devices import gpu_count
from .errors import InputError

__all__ = ["run"]

T = TypeVar("T")
Job: TypeAlias = tracks.Propagator | photons.Simulation | readout.Readout
Tracks: TypeAlias = tracks.Tracks | tracks.Gun

# Several shards for each thread even out the workers, and bound what a lost one costs.
_SHARDS_PER_THREAD = 4
_LARGEST_TRACK_SHARD, _LARGEST_PHOTON_SHARD = 10**6, 10**8


@overload
def run(
    client: Client,
    job: tracks.Propagator,
    source: Tracks,
    *,
    shards: int | None = ...,
    device: str = ...,
) -> tracks.Results: ...
@overload
def run(
    client: Client,
    job: photons.Simulation,
    source: photons.Source,
    *,
    shards: int | None = ...,
    device: str = ...,
) -> photons.Results: ...
@overload
def run(
    client: Client,
    job: readout.Readout,
    source: photons.Source,
    *,
    shards: int | None = ...,
    device: str = ...,
) -> readout.Signals: ...
@overload
def run(
    client: Client,
    job: Job,
    source: Tracks | photons.Source,
    *,
    reduce: Callable[[Any], T],
    shards: int | None = ...,
    device: str = ...,
) -> T: ...
def run(
    client: Client,
    job: Job,
    source: Tracks | photons.Source,
    *,
    reduce: Callable[[Any], Any] | None = None,
    shards: int | None = None,
    device: str = "auto",
) -> Any:
    """What `job.run(source)` gives, worked out in shards on the client's workers.

    With `reduce`, each worker applies that to its shard's results, and what it gives is added up
    with `+` in the shards' order. Counts and integer histograms do not depend on the sharding.

    `device` takes the place of the job's own. With `auto` or `cuda`, the workers of a machine
    share out its GPUs; with `auto`, those that have none use their CPU threads.
    """
    if isinstance(job, tracks.Propagator) == isinstance(source, photons.Source):
        raise InputError(f"a {type(job).__name__} cannot run {type(source).__name__}")
    count = len(source)
    if shards is None:
        largest = (
            _LARGEST_PHOTON_SHARD if isinstance(source, photons.Source) else _LARGEST_TRACK_SHARD
        )
        threads = sum(client.nthreads().values())
        shards = max(_SHARDS_PER_THREAD * threads, -(-count // largest), 1)
    if shards < 1:
        raise InputError(f"there must be one shard or more, not {shards}")
    shards = max(min(shards, count), 1)
    parts = [slice(count * i // shards, count * (i + 1) // shards) for i in range(shards)]

    name, futures = uuid.uuid4().hex, []
    # Given tracks travel shard by shard. A photon's random numbers depend on those before it.
    is_cut_here = isinstance(source, tracks.Tracks)
    recipe = pickle.dumps((job, None if is_cut_here else source))
    try:
        shared = client.submit(_Recipe, recipe, device, key=f"navray-job-{name}")
        for number, part in enumerate(parts):
            piece, key = source[part] if is_cut_here else part, f"navray-shard-{name}-{number}"
            futures.append(client.submit(_run_shard, shared, _Piece(piece), reduce, key=key))
        if reduce is not None:
            return functools.reduce(operator.add, _in_order(futures))
        if isinstance(job, readout.Readout):
            # Every shard has all the channels, so they are never held together.
            return functools.reduce(lambda *two: readout.Signals.join(two), _in_order(futures))
        results = list(_in_order(futures))
        return type(results[0]).join(results)
    finally:
        # After an error or a Ctrl-C, the other shards are of no use.
        with contextlib.suppress(Exception):
            client.cancel(futures)


def _in_order(futures: list[Any]) -> Iterator[Any]:
    """Each result, after which the cluster may forget it."""
    while futures:
        yield futures[0].result()
        del futures[0]


class _Piece:
    """Keeps Dask from looking inside a shard's tracks."""

    def __init__(self, content: Any) -> None:  # noqa: ANN401
        self.content = content


class _Recipe:
    """A job and its source. Each worker loads them once, and lets them go when Dask drops this."""

    def __init__(self, pickled: bytes, device: str) -> None:
        self.pickled, self.device = pickled, device
        self.lock = threading.Lock()
        self.loaded: tuple[Any, Any] | None = None

    def load(self) -> tuple[Any, Any]:
        with self.lock:
            if self.loaded is None:
                job, source = pickle.loads(self.pickled)
                self.loaded = _placed(job, _own_device(self.device)), source
            return self.loaded

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.pickled, self.device)


def _run_shard(recipe: _Recipe, piece: _Piece, reduce: Callable[[Any], Any] | None) -> object:
    job, source = recipe.load()
    results = job.run(piece.content if source is None else source[piece.content])
    return results if reduce is None else reduce(results)


def _placed(job: Job, device: str) -> Job:
    if isinstance(job, readout.Readout):
        simulation = _placed(job.simulation, device)
        assert isinstance(simulation, photons.Simulation)
        return replace(job, simulation=simulation)
    # The worker's tasks share these threads.
    return replace(job, device=device, threads=get_worker().state.nthreads)


def _own_device(choice: str) -> str:
    if choice not in ("auto", "cuda") or not (count := gpu_count()):
        return choice
    return f"cuda:{_own_slot(get_worker()) % count}"


# By worker, since several may be threads of one process.
_slots: dict[str, tuple[int, IO[bytes]]] = {}
_slots_lock = threading.Lock()


def _own_slot(worker: Worker) -> int:
    """This worker's place among those of its machine that see the same GPUs.

    It holds a lock on a file for as long as it lives, so its successor takes over its place.
    """
    visible = hashlib.sha256(os.environb.get(b"CUDA_VISIBLE_DEVICES", b"all")).hexdigest()[:16]
    with _slots_lock:
        for slot in itertools.count():
            if worker.id in _slots:
                break
            file = Path(worker.local_directory).with_name(f"navray-{visible}-{slot}").open("ab")
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _slots[worker.id] = slot, file
            except BlockingIOError:
                file.close()
        return _slots[worker.id][0]
