"""Writes this folder's Parquet files (pyarrow 27.0.0). make.C writes the same rows as trees."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

rows = np.arange(24)
numbers = {
    "id": np.uint64(2**64 - 1) - rows.astype("u8"),
    "small": -rows.astype("i1"),
    "x": rows.astype("f4") / 4,
    "odd": rows % 2 == 1,
}
names = ["ab"[: row % 3] for row in rows]
table = pa.table({"list": [[1]] * 24, **numbers, "name": [name or None for name in names]})
common: dict[str, object] = {"row_group_size": 12, "store_schema": False, "write_statistics": False}
pq.write_table(table, "snappy.parquet", **common)
pq.write_table(table, "zstd_v2.parquet", compression="zstd", data_page_version="2.0", **common)
encodings = {"id": "DELTA_BINARY_PACKED", "x": "BYTE_STREAM_SPLIT"}
common |= {"compression": None, "use_dictionary": False}
pq.write_table(table, "encodings.parquet", column_encoding=encodings, **common)
