"""Check that hot kernels need no more registers, stack or spills than their budgets.

It assembles each kernel of budgets.toml from its crate's stored PTX, and reads ptxas's report.

Usage: check_budgets.py PTXAS [BUDGETS]
"""

import gzip
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
# What each figure is called in a budget, and where ptxas reports it.
FIGURES = {
    "registers": r"Used (\d+) registers",
    "stack": r"(\d+) bytes stack frame",
    "spills": r"(\d+) bytes spill stores",
}


def measure(ptxas: str, ptx: Path, kernel: str) -> dict[str, int]:
    command = [ptxas, "-v", "-arch=sm_90", "--entry", kernel, str(ptx), "-o", f"{ptx}.cubin"]
    report = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    # The kernel's own figures come before those of the functions that it calls.
    own = report.partition(f"Function properties for {kernel}\n")[2]
    figures = {}
    for name, pattern in FIGURES.items():
        if not (match := re.search(pattern, own)):
            sys.exit(f"ptxas did not report the {name} of {kernel}:\n{report}")
        figures[name] = int(match[1])
    return figures


def main(ptxas: str, budgets: str = str(HERE / "budgets.toml")) -> None:
    crates: dict[str, dict[str, dict[str, int]]] = tomllib.loads(Path(budgets).read_text())
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for crate, kernels in crates.items():
            ptx = Path(folder, f"{crate}.ptx")
            ptx.write_bytes(
                gzip.decompress((HERE.parent / crate / "ptx/kernels.ptx.gz").read_bytes())
            )
            for kernel, budget in kernels.items():
                if budget.keys() != FIGURES.keys():
                    sys.exit(f"{budgets}: {kernel} must have exactly: {', '.join(FIGURES)}")
                figures = measure(ptxas, ptx, kernel)
                print(f"{crate} {kernel}: {figures}")
                faults += [
                    f"{kernel}: {name} {figure}, over the budget of {budget[name]}"
                    for name, figure in figures.items()
                    if figure > budget[name]
                ]
    if faults:
        sys.exit("\n".join([*faults, f"slim the kernel, or measure its speed and edit {budgets}"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
