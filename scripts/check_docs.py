"""Run the commands that README.md and docs/ show, and follow their links.

Usage: python -m scripts.check_docs NAVRAY [PAGE...]

Every `navray` command, in a code block or in the text, must have a subcommand and options that
`--help` lists. Those of a page's code blocks then run in order, on the CPU, in a folder that holds
the files of samples.py. So do its `printf` lines, which write small inputs.

- A command must exit with 0. One after a `$` may exit with 1, since transcripts show faults, and
  must print the lines below it.
- `--generate` is cut to COUNT, and a benchmark is given that size.
- The commands that NOT_RUN matches are only checked against `--help`.
- In a walk-through, docs/first-*.md, every line of shell runs, whatever its program, and must exit
  with 0. A `navray` command that would not run, as one in the text would not, is a fault.
"""

import functools
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .samples import REPOSITORY, write_inputs

COUNT = 1000
PATIENCE_S = 120
NOT_RUN = {
    "synopses": r"\[| [A-Z]{2,}\b",
    # Their workloads are not in the repository, or have no size to cut.
    "full benchmarks": r"^navray bench(?! \w+( --|$))",
}
BENCHMARK_SIZES = {
    "tracks": "--tracks",
    "fits": "--tracks",
    "photons": "--photons",
    "splines": "--events",
}
JOBS = (
    "propagate",
    "fit",
    "photons",
    "map",
    "reweight-light",
    "reweight",
    "likelihood",
    "prepare",
    "analyse",
)
# The languages of a walk-through's blocks that show a file of samples.py.
FILE_LANGUAGES = ("xml", "yaml")


@dataclass(frozen=True)
class Command:
    place: str
    text: str
    # What a transcript shows below it.
    output: tuple[str, ...] = ()


def is_walk_through(page: Path) -> bool:
    return page.name.startswith("first-")


def sections(page: Path) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """A page's runs of numbered lines, each with "text" or the fence that opens its code."""
    fenced = ""

    def kind(line: tuple[int, str]) -> str:
        nonlocal fenced
        if line[1].lstrip().startswith("```"):
            fenced = "" if fenced else f"```{line[1].strip(' `')}"
            return "fence"
        return fenced or ("```" if line[1].startswith("    ") else "text")

    lines = enumerate(page.read_text(encoding="utf-8").splitlines(), 1)
    for name, run in itertools.groupby(lines, kind):
        if name != "fence":
            yield name, list(run)


def text_lines(page: Path) -> list[tuple[int, str]]:
    return [line for kind, lines in sections(page) if kind == "text" for line in lines]


def block_commands(page: Path) -> Iterator[Command]:
    runs_all = is_walk_through(page)
    for kind, block in sections(page):
        if kind == "text" or (runs_all and kind.strip("`") in FILE_LANGUAGES):
            continue
        while block:
            number, line = block.pop(0)
            while line.endswith("\\") and block:
                line = line[:-1] + block.pop(0)[1].strip()
            line = re.sub(r"\s+#.*", "", line).strip()
            line = re.sub(r"^cargo run --release -- ", "navray ", line)
            if line.startswith("$ " if runs_all else "$ navray "):
                below = (text for _, text in block)
                output = tuple(itertools.takewhile(lambda it: it.lstrip()[:1] != "$", below))
                del block[: len(output)]
                yield Command(f"{page.name}:{number}", line[2:], output)
            elif (runs_all and line) or re.match(r"(navray|printf)( [^=]|$)", line):
                yield Command(f"{page.name}:{number}", line)


def text_commands(page: Path) -> Iterator[Command]:
    for number, line in text_lines(page):
        for span in re.findall(r"`([^`]*)`", line):
            if span.startswith("navray "):
                yield Command(f"{page.name}:{number}", span)


@functools.cache
def usage(navray: Path, *subcommand: str) -> tuple[set[str], set[str]]:
    """The subcommands and the options that a command's help lists."""
    text = subprocess.check_output([navray, *subcommand, "--help"], text=True)
    below = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    options = re.findall(r"^ {2}(?:-\w, | {4})(--[\w-]+)", text, re.MULTILINE)
    return set(re.findall(r"^ {2}(\S+)", below, re.MULTILINE)), set(options)


def usage_faults(navray: Path, command: Command) -> Iterator[str]:
    text = re.split(r" [|&;>]", command.text)[0]
    path: list[str] = []
    for word in text.split()[1:]:
        subcommands, _ = usage(navray, *path)
        if not subcommands or not re.fullmatch(r"[a-z][a-z-]*", word):
            break
        if word not in subcommands:
            yield f"{command.place}: there is no `navray {' '.join([*path, word])}`"
            return
        path.append(word)
    known = usage(navray, *path)[1]
    if not path and "--config" in text:
        # The file names the job. Running the command tests that the options are that job's.
        known = known.union(*(usage(navray, job)[1] for job in JOBS))
    for option in re.findall(r"--[a-z][\w-]*", text):
        if option not in known:
            yield f"{command.place}: `navray {' '.join(path)}` has no option {option}"


def scaled_down(text: str) -> str:
    text = re.sub(r" --device \S+", "", text)
    text = re.sub(r"(?<=--generate )\d+", lambda count: str(min(int(count[0]), COUNT)), text)
    for suite, option in BENCHMARK_SIZES.items():
        if text.startswith(start := f"navray bench {suite}"):
            text = re.sub(rf" {option} \S+", "", text).replace(start, f"{start} {option} {COUNT}")
    return text


def run_faults(navray: Path, command: Command, folder: Path, *, may_fail: bool) -> Iterator[str]:
    define = f'navray() {{ {shlex.quote(str(navray))} "$@" --device cpu; }}'
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"{define}\n{scaled_down(command.text)}"],
        cwd=folder,
        env=os.environ | {"SLURM_ARRAY_TASK_ID": "3"},
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    printed = [line.split() for line in done.stdout.splitlines()]
    missing = [line for line in command.output if line.strip() and line.split() not in printed]
    if done.returncode not in ((0, 1) if may_fail else (0,)):
        said = done.stderr or done.stdout
        yield f"{command.place}: exit status {done.returncode} from {command.text}\n{said}"
    elif missing:
        yield f"{command.place}: `{missing[0]}` is not in the output:\n{done.stdout}"


def command_faults(navray: Path, page: Path, inputs: Path, counts: Counter[str]) -> Iterator[str]:
    must_run = is_walk_through(page)
    unrun = "a walk-through's commands must all run, but this does not"
    for command in text_commands(page):
        counts["in the text"] += 1
        yield from usage_faults(navray, command)
        if must_run:
            yield f"{command.place}: {unrun}: {command.text}"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(inputs, folder, dirs_exist_ok=True)
        for command in block_commands(page):
            if command.text.startswith("navray"):
                yield from usage_faults(navray, command)
                reasons = (why for why, rule in NOT_RUN.items() if re.search(rule, command.text))
                counts[kind := next(reasons, "run")] += 1
                if kind != "run":
                    print(f"{command.place}: not run: {command.text}")
                    if must_run:
                        yield f"{command.place}: {unrun}: {command.text}"
                    continue
            may_fail = bool(command.output) and not must_run
            yield from run_faults(navray, command, Path(folder), may_fail=may_fail)


def anchors(page: Path) -> set[str]:
    """Those that GitHub gives to a page's headings."""
    headings = (line.lstrip("#").strip() for _, line in text_lines(page) if line.startswith("#"))
    names = Counter(re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings)
    return {f"{name}-{i}" if i else name for name, count in names.items() for i in range(count)}


def link_faults(page: Path, counts: Counter[str]) -> Iterator[str]:
    for number, line in text_lines(page):
        for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`]*`", "", line)):
            counts["links"] += 1
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists():
                yield f"{page.name}:{number}: there is no file {name}"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{page.name}:{number}: {target.name} has no heading for #{anchor}"


def main(program: str, *named: str) -> None:
    navray = Path(program).resolve()
    manual = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
    counts: Counter[str] = Counter()
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as inputs:
        write_inputs(navray, Path(inputs))
        for page in [Path(name) for name in named] or manual:
            faults += command_faults(navray, page, Path(inputs), counts)
            faults += link_faults(page, counts)
    unrun = ", ".join(f"{counts[kind]} {kind}" for kind in [*NOT_RUN, "in the text"])
    print(f"{counts['run']} commands run; {counts['links']} links followed")
    print(f"only checked against --help: {unrun}")
    if not named and counts["run"] <= sum(counts[kind] for kind in NOT_RUN):
        faults.append("most commands of the code blocks must run")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
