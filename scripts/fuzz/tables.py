"""The readers of Parquet files and flat ROOT trees, on what pyarrow and uproot write."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import uproot

from .target import Target, named_in

ENCODINGS = {"track_id": "DELTA_BINARY_PACKED", "px": "BYTE_STREAM_SPLIT"}


def parquet(columns: Mapping[str, Any], **options: object) -> bytes:
    """Without Arrow's schema and statistics, which navray skips and which would draw the damage."""
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, store_schema=False, write_statistics=False, **options)
    return bytes(sink.getvalue())


def tree(columns: Mapping[str, Any], compression: object = None) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.root"
        with uproot.recreate(path, compression=compression) as file:
            file.mktree("table", {name: it.dtype for name, it in columns.items()}).extend(columns)
        return path.read_bytes()


def from_csv(text: bytes, dtype: str) -> dict[str, Any]:
    header, *rows = (line.split(",") for line in text.decode().splitlines())
    return dict(zip(header, np.array(rows, dtype).T.copy(), strict=True))


def tracks(count: int) -> dict[str, Any]:
    """Along the telescope, in columns of many types."""
    zeros = np.zeros(count, "f4")
    return {
        "track_id": np.arange(count, dtype="u8"),
        **dict.fromkeys(["x", "y", "z", "t", "py"], zeros),
        "px": np.linspace(0, 0.01, count),
        "pz": np.full(count, 2, "i4"),
        "q": np.full(count, -1, "i1"),
    }


def targets(samples: dict[str, bytes]) -> list[Target]:
    r, z = (axis.ravel() for axis in np.meshgrid([0.0, 5, 20], [-90.0, 0, 90]))
    field = {"r_cm": r, "z_cm": z, "Br_kG": 0 * r, "Bz_kG": 20 - r / 10}
    events, beam = from_csv(samples["events.csv"], "i8"), tracks(40)
    propagate = "propagate telescope --out hits.csv"
    groups = {
        f"{propagate} --field 0,0,2 --tracks": {
            "tracks-snappy.parquet": parquet(beam, row_group_size=30),
            "tracks-zstd.parquet": parquet(beam, compression="zstd", data_page_version="2.0"),
            "tracks-plain.parquet": parquet(
                beam, compression="none", use_dictionary=False, column_encoding=ENCODINGS
            ),
            "tracks-plain.root": tree(beam),
            "tracks-zlib.root": tree(beam, uproot.ZLIB(1)),
        },
        f"{propagate} --generate 5 --theta 0:0.01 --no-field-outside --field": {
            "field.parquet": parquet(field, compression="none", data_page_version="2.0"),
            "field.root": tree(field),
        },
        "likelihood splines.root --parameters model.yaml --values vectors.csv --data data.csv"
        " --out out.csv --events": {
            "events.parquet": parquet(events, compression="none"),
            "events.root": tree(events),
        },
    }
    return [
        Target(name, f"{start} {name}", named_in(start, samples) | {name: content}, (name,))
        for start, files in groups.items()
        for name, content in files.items()
    ]
