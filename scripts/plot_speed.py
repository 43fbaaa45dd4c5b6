"""Measure the rate of tracks against batch size and against threads, and draw it.

Usage: plot_speed.py measure NAVRAY > rates.json     # on a machine with a GPU
       plot_speed.py draw rates.json speed.svg       # needs matplotlib
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

CASE = "toy7/navigation/unsorted"
BATCHES = (1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000)
THREADS = (1, 2, 4, 8, 16)
RATES = {"per_second": "kernel", "whole_job_per_second": "whole job"}


def bench(navray: str, *options: str) -> dict[str, Any]:
    command = [navray, "bench", "tracks", "--only", CASE, "--json", *options]
    result: dict[str, Any] = json.loads(subprocess.check_output(command))["results"][0]
    return result


def measure(navray: str) -> None:
    batches = {n: bench(navray, "--device", "cuda", "--tracks", str(n)) for n in BATCHES}
    threads = {n: bench(navray, "--device", "cpu", "--threads", str(n)) for n in THREADS}
    print(json.dumps({"tracks in the job": batches, "threads": threads}))


def draw(rates: str, picture: str) -> None:
    from matplotlib import pyplot

    # Text stays text, and the same rates give the same file.
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "navray", "font.size": 9})
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    sweeps = json.loads(Path(rates).read_text())
    for panel, (quantity, results) in zip(panels, sweeps.items(), strict=True):
        counts, rows = [int(count) for count in results], list(results.values())
        for key, label in RATES.items():
            panel.plot(counts, [row[key] / 1e6 for row in rows], "o-", label=label)
        panel.set(title=rows[0]["device"], xlabel=quantity, ylabel="million tracks a second")
        panel.set_ylim(bottom=0)
        panel.grid(alpha=0.3)
        panel.legend()
    panels[0].set_xscale("log")
    panels[1].set_xticks(THREADS)
    figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", navray]:
            measure(navray)
        case ["draw", rates, picture]:
            draw(rates, picture)
        case _:
            sys.exit(__doc__)
