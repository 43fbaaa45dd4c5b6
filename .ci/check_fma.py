"""Check that no kernel in an x86-64 program calls the library's fused multiply-add.

A function that is not inlined into `run_range_avx2`, or called through `out_of_line!`, is compiled
without the FMA instructions. It gives the same bits, but calls `fma` or `fmaf` and is many times
slower. In the same way, an intrinsic of vectors that is not inlined into `Wide::apart` is a call.

Usage: check_fma.py PROGRAM
"""

import re
import subprocess
import sys
from collections import deque

FMA = {"fma", "fmaf"}
VECTORS = re.compile(r"core_arch::x86::\w+::_mm(256|512)_\w+_p[sd]$")
# A function's address, or the name of one in a shared library.
Function = int | str


def objdump(program: str, *options: str) -> list[str]:
    return subprocess.check_output(["objdump", *options, program], text=True).splitlines()


def offset_table(program: str) -> dict[int, Function]:
    """What the loader writes at each address: most calls between crates go through these."""
    table: dict[int, Function] = {}
    for line in objdump(program, "--dynamic-reloc"):
        if match := re.match(r"([0-9a-f]+) R_\w+ +(?:\*ABS\*\+0x([0-9a-f]+)|(\w+))", line):
            table[int(match[1], 16)] = match[3] or int(match[2], 16)
    return table


class CallGraph:
    """Takes every mention of a function for a call, since a loop may call through a register."""

    def __init__(self, program: str) -> None:
        self.names: dict[Function, str] = {name: name for name in FMA}
        self.callees: dict[Function, set[Function]] = {}
        table = offset_table(program)
        mentioned: set[Function] = set()
        for line in objdump(program, "--disassemble", "--demangle", "--no-show-raw-insn"):
            if label := re.match(r"([0-9a-f]+) <(.*)>:$", line):
                self.names[int(label[1], 16)] = label[2]
                mentioned = self.callees[int(label[1], 16)] = set()
            elif operand := re.search(r" ([0-9a-f]+) <", line):
                address = int(operand[1], 16)
                mentioned.add(table.get(address, address))

    def ending_in(self, suffix: str) -> list[Function]:
        return [function for function, name in self.names.items() if name.endswith(suffix)]

    def path_to_fma(self, start: Function) -> str | None:
        """The shortest chain of calls from `start` to such a function, if there is one."""
        seen, queue = {start}, deque([(start, self.names[start])])
        while queue:
            function, path = queue.popleft()
            if self.names[function] in FMA or VECTORS.search(self.names[function]):
                return path
            # Only a processor without AVX2 takes that branch.
            if self.names[function].endswith("out_of_line::portable"):
                continue
            for callee in (self.callees.get(function, set()) & self.names.keys()) - seen:
                seen.add(callee)
                queue.append((callee, f"{path} -> {self.names[callee]}"))
        return None


def main(program: str) -> None:
    graph = CallGraph(program)
    kernels = graph.ending_in("cpu::run_range_avx2")
    # The builds for older processors do call it, which shows that this search can see such calls.
    if not kernels or not any(map(graph.path_to_fma, graph.ending_in("cpu::run_range"))):
        sys.exit(f"{program} has no symbols, or no kernel that uses mul_add")
    if paths := sorted({path for kernel in kernels if (path := graph.path_to_fma(kernel))}):
        sys.exit("\n".join([*paths, "mark the functions in between #[inline(always)]"]))
    print(f"none of the {len(kernels)} AVX2 kernels in {program} calls fma, fmaf or an intrinsic")


if __name__ == "__main__":
    main(sys.argv[1])
