"""The pages that weir encodes, as Arrow, DuckDB and Iceberg's Java library read them."""

import itertools
import json
import math
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import Map, assert_rows, contract, scale, write_jsonl

# For each type: its Arrow form, and the value that a number stands for.
TYPES = {
    "boolean": (pa.bool_(), lambda n: n % 3 == 0),
    "int": (pa.int32(), lambda n: n * 7919 % 2**32 - 2**31),
    "long": (pa.int64(), lambda n: n * 10**13 - 2**60),
    "float": (pa.float32(), lambda n: n / 4 - 100),
    "double": (pa.float64(), lambda n: (n - 100) / 7),
    "decimal(9,2)": (pa.decimal128(9, 2), lambda n: Decimal(n - 100).scaleb(-2)),
    "decimal(18,0)": (pa.decimal128(18, 0), lambda n: Decimal((n - 100) * 10**11)),
    "decimal(25,0)": (pa.decimal128(25, 0), lambda n: Decimal((n - 100) * 10**18)),
    "string": (pa.string(), lambda n: f"{'aé😀'[n % 3] * (n % 23)}{n or ''}"),
}
# The number in a row, or None.
SHAPES = {
    "same": lambda rng, row: 5,
    "few": lambda rng, row: rng.randrange(300),
    "all_differ": lambda rng, row: row,
    "runs": lambda rng, row: row // 37 % 11 if row % 1000 < 900 else rng.randrange(11),
    "widening": lambda rng, row: rng.randrange(1 + row // 10),
    "sparse": lambda rng, row: rng.randrange(9) if rng.random() < 0.01 else None,
    "gaps": lambda rng, row: None if row // 21_000 == 1 or rng.random() < 0.2 else row,
    "never": lambda rng, row: None,
}


def land(weir, tmp_path, target, fields, records):
    """Gives the one file that they make."""
    write_jsonl(tmp_path / "in", (json.dumps(record, default=str) for record in records))
    weir("run", contract(fields, target), "--input", "in", "--threads=1", "--commit-interval=1h")
    [file] = target.path.rglob("*.parquet")
    return file


def chunks(file):
    footer = pq.read_metadata(file)
    assert footer.num_row_groups == 1
    return [footer.row_group(0).column(index) for index in range(footer.num_columns)]


def statistics(file):
    found = (chunk.statistics for chunk in chunks(file))
    return [(each.min, each.max, each.null_count, each.num_values) for each in found]


def assert_read_as(file, expected, tmp_path):
    """With the statistics that Arrow's own writer gives those rows."""
    assert pq.read_table(file).cast(expected.schema).equals(expected)
    assert duckdb.read_parquet(str(file)).to_arrow_table().cast(expected.schema).equals(expected)
    pq.write_table(expected, tmp_path / "arrow")
    assert statistics(file) == statistics(tmp_path / "arrow")


@pytest.mark.parametrize("kind", TYPES)
def test_every_shape_of_column_reads_back(weir, tmp_path, local_table, java, rng, kind):
    arrow_type, value_of = TYPES[kind]
    numbers = (
        {name: shape(rng, row) for name, shape in SHAPES.items()}
        for row in range(scale(45_000, 200_000))
    )
    records = [{name: None if n is None else value_of(n) for name, n in r.items()} for r in numbers]

    file = land(weir, tmp_path, local_table, dict.fromkeys(SHAPES, kind), records)

    schema = pa.schema(dict.fromkeys(SHAPES, arrow_type))
    assert_read_as(file, pa.Table.from_pylist(records, schema), tmp_path)
    last = {"runs": records[-1]["runs"]}
    if kind in ("int", "string"):
        assert_rows(java.rows(local_table, last), [r for r in records if last.items() <= r.items()])


def test_nulls_and_empty_lists_at_every_depth(weir, tmp_path, local_table, rng):
    def maybe(value):
        return None if rng.random() < 0.15 else value

    def some(make):
        return maybe([maybe(make()) for _ in range(rng.choice([0, 1, 1, 2, 5]))])

    def part():
        marks = {key: maybe(rng.random() < 0.5) for key in rng.sample("abcd", rng.randrange(3))}
        return {"n": rng.randrange(50), "marks": maybe(marks), "grid": some(lambda: some(str))}

    records = [{"box": maybe({"parts": some(part)})} for _ in range(45_000)]
    fields = {"box": {"parts": [{"n": "int", "marks": Map("boolean"), "grid": [["string"]]}]}}

    file = land(weir, tmp_path, local_table, fields, records)

    assert_read_as(file, pa.Table.from_pylist(records, pq.read_schema(file)), tmp_path)


def test_the_data_decides_on_a_dictionary(weir, tmp_path, local_table, rng):
    records = [
        {"few": f"v{rng.randrange(5000)}", "many": f"v{row}", "late": f"v{max(row, 30_000)}"}
        for row in range(200_000)
    ]

    file = land(weir, tmp_path, local_table, dict.fromkeys(records[0], "string"), records)

    assert_read_as(file, pa.Table.from_pylist(records), tmp_path)
    few, many, late = chunks(file)
    assert few.has_dictionary_page
    assert not many.has_dictionary_page
    # Its dictionary fills, and the pages after that are plain.
    assert late.has_dictionary_page
    assert late.data_page_offset - late.dictionary_page_offset < 2**21


def test_bounds_leave_out_nan_and_take_in_both_zeros(weir, tmp_path, local_table):
    columns = {"zero": [0.0], "minus": [-0.0], "some": ["NaN", 2.5, "-Infinity"], "nan": ["NaN"]}
    rows = itertools.islice(zip(*map(itertools.cycle, columns.values()), strict=False), 30)
    records = [dict(zip(columns, row, strict=True)) for row in rows]

    file = land(weir, tmp_path, local_table, dict.fromkeys(columns, "double"), records)

    bounds = [repr((least, greatest)) for least, greatest, *_ in statistics(file)]
    assert bounds == ["(-0.0, 0.0)", "(-0.0, 0.0)", "(-inf, 2.5)", "(None, None)"]
    assert math.copysign(1, pq.read_table(file)["minus"][0].as_py()) == -1


def test_a_value_larger_than_a_page(weir, tmp_path, local_table):
    records = [{"text": text} for text in ["a"] * 100 + ["z" * 3_000_000] + ["b"] * 100]
    file = land(weir, tmp_path, local_table, {"text": "string"}, records)
    assert pq.read_table(file).to_pylist() == records
