"""A command with its sound input files, and what it must do when one of them is damaged."""

import resource
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

MEMORY_CAP = 1 << 30
PATIENCE_S = 30


@dataclass(frozen=True)
class Target:
    name: str
    # What follows `navray`. It runs in a folder that holds `files`.
    command: str
    files: dict[str, bytes]
    # The files to damage; all of them if this is empty.
    damaged: tuple[str, ...] = ()
    # Mends a checksum, which would otherwise hide all damage from the code behind it.
    seal: Callable[[bytes], bytes] = bytes
    # An error may then name an option or its value, as for a command line, and not the file.
    holds_options: bool = False


def named_in(command: str, samples: Mapping[str, bytes]) -> dict[str, bytes]:
    return {word: samples[word] for word in command.split() if word in samples}


def run(navray: Path, command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [navray, *command.split(), "--device", "cpu", "--threads", "1"],
        check=False,
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE_S,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )


def attempt(
    navray: Path, target: Target, files: dict[str, bytes], folder: Path
) -> tuple[bool, str]:
    """Runs the command in an empty folder. Tells if it took the files, and any promise it broke."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    before = set(folder.rglob("*"))
    try:
        done = run(navray, target.command, folder)
    except subprocess.TimeoutExpired:
        return False, f"still running after {PATIENCE_S} s"
    said = done.stderr.strip()[-400:]
    if done.returncode not in (0, 1, 2) or "panicked" in done.stderr:
        return False, f"exit {done.returncode}: {said}"
    if done.returncode != 2:
        return True, ""
    if not target.holds_options and not any(Path(name).parts[0] in done.stderr for name in files):
        return False, f"the error names no input: {said}"
    left = set(folder.rglob("*")) - before
    return False, f"a failed run left {sorted(path.name for path in left)}" if left else ""
