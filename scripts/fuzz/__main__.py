"""Runs navray on damaged copies of sound files, with 1 GB of memory.

Each run must end soon, with a result or with an error that names an input: no panic, no abort and
no output left behind. A round depends only on the seed, the target and its number.

    python -m scripts.fuzz target/release/navray --rounds 10000 --seed 2
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from ..samples import write_inputs
from . import jobs, photons, splines, tables, tracks
from .mutations import damage
from .target import Target, attempt, run


def fuzz(navray: Path, target: Target, rounds: int, seed: int, keep: Path) -> int:
    """Returns the number of faults, and copies the files of each into `keep`."""
    with tempfile.TemporaryDirectory() as folder:
        if not attempt(navray, target, target.files, Path(folder))[0]:
            said = run(navray, target.command, Path(folder)).stderr
            sys.exit(f"{target.name}: `navray {target.command}` refuses the sound files: {said}")
    start, taken, faults = time.monotonic(), 0, 0
    for number in range(rounds):
        random = Random(f"{seed} {target.name} {number}")
        name = random.choice(target.damaged or sorted(target.files))
        files = target.files | {name: target.seal(damage(target.files[name], random))}
        with tempfile.TemporaryDirectory() as folder:
            was_taken, fault = attempt(navray, target, files, Path(folder))
            taken += was_taken
            if fault:
                faults += 1
                kept = keep / f"{target.name}-{seed}-{number}"
                shutil.copytree(folder, kept, dirs_exist_ok=True)
                print(
                    f"{kept}: `navray {target.command}`, with {name} damaged: {fault}", flush=True
                )
    seconds = time.monotonic() - start
    print(f"{target.name}: {rounds} rounds, {taken} taken, {faults} faults, {seconds:.0f} s")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("navray", type=Path)
    parser.add_argument("--rounds", type=int, default=100, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the targets whose names hold this")
    parser.add_argument("--keep", type=Path, default=Path("target/fuzz"), help="where faults go")
    arguments = parser.parse_args()
    navray = arguments.navray.resolve()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(navray, folder)
        splines.prepare(navray, folder)
        files = (path for path in folder.rglob("*") if path.is_file())
        samples = {str(path.relative_to(folder)): path.read_bytes() for path in files}
    targets = [
        *tracks.targets(samples),
        *photons.targets(samples),
        *splines.targets(samples),
        *tables.targets(samples),
        *jobs.targets(),
    ]
    chosen = [target for target in targets if arguments.only in target.name]
    if not chosen:
        parser.error(f"no such target; there are: {' '.join(target.name for target in targets)}")
    faults = sum(
        fuzz(navray, target, arguments.rounds, arguments.seed, arguments.keep) for target in chosen
    )
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
