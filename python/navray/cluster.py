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
import io
import itertools
import json
import math
import operator
import os
import pickle
import re
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar, overload

from distributed import Client, Worker, as_completed, get_worker

from . import jobs, maps, photons, readout, tables, tracks
from .devices import gpu_count
from .errors import FaultError, InputError, quietly, warn
from .files import Copies, Files, Large, NotHereError, StrPath, load_copies, moved

__all__ = ["light_map", "run"]

T = TypeVar("T")
Job: TypeAlias = tracks.Propagator | photons.Simulation | readout.Readout
Tracks: TypeAlias = tracks.Tracks | tracks.Gun

# Workers come and go, so only the source decides. Many shards even out the workers, and bound what
# a lost one costs.
_SHARDS = 256
# The least and the most in one.
_TRACK_SHARD, _PHOTON_SHARD = (10**2, 10**6), (10**4, 10**8)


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
    if isinstance(job, tracks.Propagator) and tables.is_table(source):
        source = job._tracks(source)
    count = len(source)
    if shards is None:
        least, most = _PHOTON_SHARD if isinstance(source, photons.Source) else _TRACK_SHARD
        shards = max(min(_SHARDS, count // least), -(-count // most), 1)
    if shards < 1:
        raise InputError(f"there must be one shard or more, not {shards}")
    shards = max(min(shards, count), 1)
    parts = [slice(count * i // shards, count * (i + 1) // shards) for i in range(shards)]

    # Given tracks travel shard by shard. A photon's random numbers depend on those before it.
    is_cut_here = isinstance(source, tracks.Tracks)
    if isinstance(source, tracks.Tracks):
        # Workers need no pandas.
        source = source._labelled(None)
    pieces = [_Piece(source[part] if is_cut_here else part) for part in parts]
    whole, notes = (job, None if is_cut_here else source), dict[str, list[str]]()

    def spread(recipe: bytes) -> object:
        name, futures = uuid.uuid4().hex, []
        try:
            shared = client.submit(_Recipe, recipe, device, key=f"navray-job-{name}")
            for number, piece in enumerate(pieces):
                key = f"navray-shard-{name}-{number}"
                futures.append(client.submit(_run_shard, shared, piece, reduce, key=key))
            results = _in_order(futures, notes)
            if reduce is not None:
                return functools.reduce(operator.add, results)
            if isinstance(job, readout.Readout):
                # Every shard has all the channels, so they are never held together.
                return functools.reduce(lambda *two: readout.Signals.join(two), results)
            listed = list(results)
            return type(listed[0]).join(listed)
        finally:
            # After an error or a Ctrl-C, the other shards are of no use.
            with contextlib.suppress(Exception):
                client.cancel(futures)

    _Sparing(recipe := io.BytesIO()).dump(whole)
    try:
        result = spread(recipe.getvalue())
    except NotHereError:
        notes.clear()
        result = spread(pickle.dumps(whole))
    warn(f"in {len(alike)} of {shards} shards, such as: {alike[0]}" for alike in notes.values())
    return result


def light_map(
    client: Client,
    folder: StrPath,
    *,
    shards: int | None = None,
    device: str = "auto",
    **options: Any,  # noqa: ANN401
) -> maps.LightMap:
    """What `maps.compute(folder, **options)` gives and writes, worked out on the client's workers.

    Each shard of voxels is saved in `folder` as it arrives, so a second call does only what the
    first has left. The workers need neither that folder nor the geometry's files.
    """
    if "shard" in options or (shards is not None and shards < 1):
        raise InputError("give one or more `shards`, and no `shard`")
    own = {key: value for key, value in options.items() if key not in _MAP_OUTPUTS}
    # A shard of no voxels checks the options and the folder, and shows which files are read.
    with quietly():
        empty = functools.partial(jobs.run, "map", **own, shard=f"0/{2**32 - 1}", device="cpu")
        _, files = Files.of(lambda: empty(checkpoint=folder))
    settings = json.loads(Path(folder, "map.json").read_bytes())["settings"]
    count, done = math.prod(settings["voxels"]), maps.parts_in(folder)
    if shards is None:
        light = count * settings["photons_per_voxel"]
        shards = max(min(_SHARDS, light // _PHOTON_SHARD[0]), -(-light // _PHOTON_SHARD[1]), 1)
    shards, name, futures = min(shards, count), uuid.uuid4().hex, []
    try:
        shared = client.submit(_Piece, pickle.dumps((files, own)), key=f"navray-job-{name}")
        for shard in range(shards):
            if maps.first_missing(done, count * shard // shards) < count * (shard + 1) // shards:
                key = f"navray-shard-{name}-{shard}"
                futures.append(
                    client.submit(_map_shard, shared, f"{shard}/{shards}", device, key=key)
                )
        for future in as_completed(futures):
            for part, content in future.result().items():
                with maps.whole_file(Path(folder, part)) as draft:
                    draft.write_bytes(content)
            future.release()
    finally:
        with contextlib.suppress(Exception):
            client.cancel(futures)
    return maps.compute(folder, **options, device="cpu")


_MAP_OUTPUTS = "out", "format", "times", "totals", "sensors", "report"


def _map_shard(job: "_Piece", shard: str, device: str) -> dict[str, bytes]:
    files, options = pickle.loads(job.content)
    options |= {"device": _own_device(device), "threads": get_worker().state.nthreads}

    def work(copies: Copies) -> dict[str, bytes]:
        names = (key for key in ("geometry", "optics", "spectrum") if key in options)
        paths = {key: moved(options[key], copies) for key in names}
        copied = {key: path for key, path in paths.items() if path and os.path.exists(path)}
        folder = tempfile.mkdtemp(dir=copies.root)
        # Faults are judged over the whole map.
        with contextlib.suppress(FaultError):
            jobs.run("map", **options | copied, shard=shard, checkpoint=folder)
        return {path.name: path.read_bytes() for _, path in maps.parts_in(folder)}

    return load_copies(files, work)


def _in_order(futures: list[Any], notes: dict[str, list[str]]) -> Iterator[Any]:
    """Each result, after which the cluster may forget it. Its warnings join `notes`."""
    while futures:
        result, warnings = futures[0].result()
        for note in warnings:
            # Shards' warnings of one kind differ in their counts and in the folder of their copies.
            notes.setdefault(re.sub(r"navray-\w+|(?<![\w\"])\d+", "", note), []).append(note)
        yield result
        del futures[0]


class _Sparing(pickle.Pickler):
    """Sends only the digest of a large file, which workers often share with the client."""

    def reducer_override(self, value: object) -> Any:  # noqa: ANN401
        return value.by_digest() if isinstance(value, Large) else NotImplemented


class _Piece:
    """Keeps Dask from looking inside a shard's tracks."""

    def __init__(self, content: Any) -> None:  # noqa: ANN401
        self.content = content


class _Recipe:
    """A job and its source. Each worker loads them once, and lets them go when Dask drops this."""

    def __init__(self, pickled: bytes, device: str) -> None:
        self.pickled, self.device = pickled, device
        self.lock = threading.Lock()
        self.loaded: tuple[Any, Any, list[str]] | None = None

    def load(self) -> tuple[Any, Any, list[str]]:
        """With the warnings about this worker's device. The client has raised the job's own."""
        with self.lock:
            if self.loaded is None:
                with quietly():
                    job, source = pickle.loads(self.pickled)
                    job = _placed(job, _own_device(self.device))
                notes = (
                    job.simulation if isinstance(job, readout.Readout) else job
                )._device.warnings
                self.loaded = job, source, [f"{get_worker().address}: {note}" for note in notes]
            return self.loaded

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.pickled, self.device)


def _run_shard(recipe: _Recipe, piece: _Piece, reduce: Callable[[Any], Any] | None) -> object:
    job, source, of_device = recipe.load()
    with quietly() as notes:
        results = job.run(piece.content if source is None else source[piece.content])
    return results if reduce is None else reduce(results), of_device + notes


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
