"""Makes streamers.bin: ROOT's descriptions of TTree, TBranch and the leaves, as one compressed block.

With them, a ROOT whose classes have changed can still read the trees that navray writes.
"""

import struct
import tempfile
import zlib
from pathlib import Path

import uproot

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "tree.root")
    with uproot.recreate(path, compression=None) as file:
        file.mktree("tree", {"i": "i4", "l": "i8", "f": "f4", "d": "f8", "c": "string"})
    with uproot.open(path) as file:
        key = path.read_bytes()[file.file.fSeekInfo :]
(key_length,) = struct.unpack(">h", key[14:16])
(length,) = struct.unpack(">I", key[key_length : key_length + 4])
record = key[key_length:][: 4 + (length & ~0x4000_0000)]
packed = zlib.compress(record, 9)
sizes = len(packed).to_bytes(3, "little") + len(record).to_bytes(3, "little")
Path(__file__).with_suffix(".bin").write_bytes(b"ZL\x08" + sizes + packed)
