"""The `sales` workload: `python -m bench.sales write ROWS FOLDER`, or `check FOLDER LANDED`."""

import sys
from pathlib import Path

import pyarrow.parquet

from bench.rows import connect

_ROWS = """
SELECT id, (hash(id, 1) % 200000)::INTEGER AS customer, (hash(id, 2) % 20000)::INTEGER AS item,
       (hash(id, 3) % 100000) / 100 AS amount,
       1700000000000 + id * 10 + (hash(id, 4) % 1000)::BIGINT AS millis
FROM range($rows) AS numbers(id)
"""
_SALES = """
SELECT id, customer, printf('SKU-%08d', item) AS sku, amount, epoch_ms(millis) AS sold_at
FROM numbers
"""
_DIFFERENCES = """
WITH written AS (FROM read_parquet($written)), landed AS (FROM read_parquet($landed))
SELECT (SELECT count(*) FROM (FROM written EXCEPT ALL FROM landed))
     + (SELECT count(*) FROM (FROM landed EXCEPT ALL FROM written))
"""


def write(rows: int, folder: Path) -> None:
    """As Parquet for weir, and for FlussPeer.java as a bare array for each column of numbers."""
    connection = connect()
    numbers = connection.sql(_ROWS, params={"rows": rows}).to_arrow_table().combine_chunks()
    for name in numbers.column_names:
        column = numbers[name].chunk(0)
        (folder / name).write_bytes(column.buffers()[1][: rows * column.type.byte_width])
    connection.register("numbers", numbers)
    sales = connection.sql(_SALES).to_arrow_table()
    sales = sales.cast(pyarrow.schema([field.with_nullable(False) for field in sales.schema]))
    pyarrow.parquet.write_table(
        sales, folder / "sales.parquet", compression="none", use_dictionary=False
    )


def check(folder: Path, landed: Path) -> None:
    files = {"written": str(folder / "sales.parquet"), "landed": f"{landed}/**/*.parquet"}
    [(differences,)] = connect().execute(_DIFFERENCES, files).fetchall()
    if differences:
        sys.exit(f"weir's scan and the input disagree on {differences:,} rows")


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(int(sys.argv[2]), Path(sys.argv[3]))
    else:
        check(Path(sys.argv[2]), Path(sys.argv[3]))
