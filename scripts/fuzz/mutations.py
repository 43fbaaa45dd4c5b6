"""Ways to damage a file. Most keep it nearly valid, so that the fault lies deep in the reader."""

import re
import struct
from collections.abc import Callable
from random import Random

Mutation = Callable[[bytes, Random], bytes]

NUMBER = re.compile(rb"(?<![\w.])-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
QUOTED = re.compile(rb'"[^"\n]*"')
SPELLED_EXTREMES = (
    b"0 -0 1 -1 2 3 7 0.5 360 255 256 4095 65535 65536 1000000 2147483647 2147483648 4294967295 "
    b"4294967296 18446744073709551615 1e-320 1e-45 1e-20 1e-9 1e9 1e20 -1e20 3.5e38 1e308 1e999 nan"
).split()
WHOLE_EXTREMES = (0, 1, 2, 127, 255, 2**15, 2**16 - 1, 2**24, 2**30, 2**31 - 1, 2**31, 2**63, -1)
FLOAT_EXTREMES = (0.0, -1.0, 1e-40, 1e-9, 1e9, 3e38, -3e38, float("inf"), float("nan"))


def splice(data: bytes, start: int, end: int, new: bytes) -> bytes:
    return data[:start] + new + data[end:]


def flip_bit(data: bytes, random: Random) -> bytes:
    at = random.randrange(len(data))
    return splice(data, at, at + 1, bytes([data[at] ^ (1 << random.randrange(8))]))


def cut(data: bytes, random: Random) -> bytes:
    start = random.randrange(len(data))
    return splice(data, start, start + random.choice((1, 4, 50, len(data))), b"")


def replace_match(pattern: re.Pattern[bytes], choices: list[bytes]) -> Mutation:
    """Replaces a match with one of `choices`, or with another match."""

    def mutate(data: bytes, random: Random) -> bytes:
        found = list(pattern.finditer(data))
        if not found:
            return flip_bit(data, random)
        new = random.choice(choices) if random.random() < 0.7 else random.choice(found)[0]
        return splice(data, *random.choice(found).span(), new)

    return mutate


def move_line(data: bytes, random: Random) -> bytes:
    lines = data.splitlines(keepends=True)
    at = random.randrange(len(lines))
    line = lines.pop(at) if random.random() < 0.6 else lines[at]
    if random.random() < 0.6:
        lines.insert(random.choice((at, random.randint(0, len(lines)))), line)
    return b"".join(lines)


def overwrite_word(data: bytes, random: Random) -> bytes:
    """ROOT's words are big-endian and lie anywhere; the others' are little-endian, and aligned
    except in Parquet."""
    is_root = data.startswith(b"root")
    size = random.choice((2, 4, 4, 4, 8))
    if size > 2 and random.random() < 0.4:
        layout = (">" if is_root else "<") + ("f" if size == 4 else "d")
        word = struct.pack(layout, random.choice(FLOAT_EXTREMES))
    else:
        whole = random.choice(WHOLE_EXTREMES) % 256**size
        word = whole.to_bytes(size, "big" if is_root else "little")
    # Counts and offsets gather near the start.
    at = random.randrange(min(len(data), random.choice((256, len(data), len(data)))))
    at -= 0 if is_root or data.startswith(b"PAR1") else at % min(size, 4)
    return splice(data, at, at + size, word)


replace_number = replace_match(NUMBER, SPELLED_EXTREMES)
replace_name = replace_match(QUOTED, [b'""', '"é"'.encode()])

OF_TEXT: list[Mutation] = [*[replace_number] * 6, replace_name, move_line, move_line, flip_bit, cut]
OF_BINARY: list[Mutation] = [*[overwrite_word] * 8, flip_bit, flip_bit, replace_number, cut]


def damage(data: bytes, random: Random) -> bytes:
    """Makes one to three changes."""
    mutations = OF_BINARY if b"\0" in data else OF_TEXT
    for _ in range(random.choice((1, 1, 2, 3))):
        if data:
            data = random.choice(mutations)(data, random)
    return data
