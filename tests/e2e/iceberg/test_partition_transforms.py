"""Every transform on every type, against PyIceberg's transforms and both libraries' planning."""

import math
import struct
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from partitioned import folder_of, land, partition_of, partitioned_contract, rows_by_file
from pyiceberg import expressions
from pyiceberg.partitioning import partition_record_value

from support import assert_rows, scale

EPOCH = datetime.fromisoformat("1970-01-01T00:00:00")
MICROSECOND = timedelta(microseconds=1)
MOMENTS = [
    datetime.fromisoformat(text)
    for text in (
        "0001-01-01T00:00:00",
        "1900-02-28T23:59:59.999999",
        "1968-12-31T23:59:59.999999",
        "1969-01-01T00:00:00",
        "1969-12-01T00:00:00.000001",
        "1969-12-31T23:00:00",
        "1969-12-31T23:59:59.999999",
        "1970-01-01T00:00:00",
        "2000-02-29T12:30:00.12",
        "9999-12-31T23:59:59.999999",
    )
]
FLOATS = [0.0, -0.0, math.nan, math.inf, -math.inf, 1.5, 1e10, -(2.0**-10)]


def whole(bits):
    return lambda rng: rng.choice((-1, 1)) * rng.getrandbits(rng.randint(1, bits - 2))


def decimal(unscaled, places):
    return Decimal(f"{unscaled}E-{places}")


def decimals(digits, places):
    edges = [0, 1, -1, 127, 128, -128, -129, 10**digits - 1, 7 - 10**digits]
    draw = whole(int(digits * math.log2(10)))
    return [decimal(edge, places) for edge in edges], lambda rng: decimal(draw(rng), places)


def moment(rng):
    return EPOCH + MICROSECOND * rng.randint(-(10**16), 10**16)


def text(rng):
    return "".join(rng.choices("ab /%+é語😀", k=rng.randint(0, 9)))


def single(rng):
    return struct.unpack("f", struct.pack("f", rng.uniform(-100, 100)))[0]


HASHED = ["bucket(1000003, v)"]
CUT = [*HASHED, "truncate(3, v)"]
DATED = [*HASHED, "year(v)", "month(m)", "day(d)"]
# By type: its terms besides identity, its edge values, and how to draw others.
TYPES = {
    "boolean": ([], [True, False], lambda rng: rng.random() < 0.5),
    "int": (CUT, [0, -1, -3, 2, 2**31 - 1, 2 - 2**31], whole(32)),
    "long": (CUT, [0, -1, -3, 2**31, 2**63 - 1, 2 - 2**63], whole(64)),
    "float": ([], FLOATS, single),
    # PyIceberg reads a double in a manifest with the precision of a float.
    "double": ([], FLOATS, single),
    "decimal(9,2)": (CUT, *decimals(9, 2)),
    "decimal(18,0)": (CUT, *decimals(18, 0)),
    "decimal(38,10)": (CUT, *decimals(38, 10)),
    "string": (CUT, ["", "null", "a", "abc", "abcd", "é語😀x", "a~*'(\t"], text),
    "binary": (CUT, [b"", b"\0", b"\xff" * 5], lambda rng: rng.randbytes(rng.randint(1, 9))),
    "uuid": (
        ["bucket(1000003, m)"],
        [UUID(int=0), UUID(int=2**128 - 1)],
        lambda rng: UUID(bytes=rng.randbytes(16)),
    ),
    "date": (DATED, [each.date() for each in MOMENTS], lambda rng: moment(rng).date()),
    "time": (HASHED, [time(0), time(1, 2, 3), time.max], lambda rng: moment(rng).time()),
    "timestamp": ([*DATED, "hour(h)"], MOMENTS, moment),
    "timestamptz": (
        [*DATED, "hour(h)"],
        [each.replace(tzinfo=UTC) for each in MOMENTS],
        lambda rng: moment(rng).replace(tzinfo=UTC),
    ),
}


def comparable(value):
    """NaN equals itself, and the zeros differ."""
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, date):
        return (value - EPOCH.date()).days
    return value.bytes if isinstance(value, UUID) else value


def expected_partition(table, row):
    values = []
    for field in table.spec().fields:
        source = table.schema().find_type(field.source_id)
        value = row
        for name in table.schema().find_column_name(field.source_id).split("."):
            value = None if value is None else value[name]
        stored = value.bytes if isinstance(value, UUID) else value
        if isinstance(value, date | time):
            stored = partition_record_value(field, value, table.schema())
        values.append(field.transform.transform(source)(stored))
    return [comparable(value) for value in values]


def assert_partitions_agree(table):
    """Returns the files with their rows."""
    loaded, files = table.load(), list(rows_by_file(table))
    for file, rows in files:
        for row in rows:
            stored = [comparable(value) for value in partition_of(file)]
            assert stored == expected_partition(loaded, row), row
    assert len({repr(partition_of(file)) for file, _ in files}) == len(files)
    return files


def filters_that_match(column, value):
    if value is None:
        return [expressions.IsNull(column)]
    if isinstance(value, float) and math.isnan(value):
        return [expressions.IsNaN(column)]
    # PyIceberg takes an infinite literal to be beyond every float.
    if value in (math.inf, -math.inf):
        return []
    # PyIceberg compares an identity partition's UUID with the filter's bytes, and so finds none.
    if isinstance(value, UUID) and column == "v":
        return []
    kinds = [expressions.EqualTo]
    # It also overflows on a range at either end of the calendar.
    if not isinstance(value, bool | UUID) and getattr(value, "year", None) not in (1, 9999):
        kinds += [expressions.LessThanOrEqual, expressions.GreaterThanOrEqual]
    return [kind(column, value) for kind in kinds]


def planned(table, condition):
    return {task.file.file_path for task in table.scan(row_filter=condition).plan_files()}


@pytest.mark.parametrize("type_name", TYPES)
def test_transforms_agree_and_no_filter_prunes_a_match(weir, local_table, java, rng, type_name):
    terms, edges, draw = TYPES[type_name]
    names = ["v", *(name for name in "mdh" if any(f"{name})" in term for term in terms))]
    values = [None, *edges, *(draw(rng) for _ in range(scale(10, 300)))]
    rows = [dict.fromkeys(names, value) for value in values + rng.sample(values, 5)]
    fields = dict.fromkeys(names, type_name)
    land(weir, partitioned_contract(fields, local_table, ["v", *terms]), rows)

    files = assert_partitions_agree(local_table)
    assert_rows([row for _, held in files for row in held], rows)
    assert java.folders(local_table) == {file.file_path: folder_of(file) for file, _ in files}
    loaded = local_table.load()
    for file, (row, *_) in rng.sample(files, min(len(files), scale(4, 40))):
        value = row["v"]
        for name in names:
            for condition in filters_that_match(name, value):
                assert file.file_path in planned(loaded, condition), condition
    for file, (row, *_) in files:
        # Iceberg's JSON has no form for the others.
        if not isinstance(row["v"], float) or math.isfinite(row["v"]):
            assert java.files(local_table, row) == [file.file_path], row


def test_a_double_keeps_every_digit(weir, local_table, java, rng):
    rows = [{"v": rng.uniform(-1e6, 1e6)} for _ in range(5)]
    land(weir, partitioned_contract({"v": "double"}, local_table, ["v"]), rows)

    assert set(java.folders(local_table).values()) == {f"v={row['v']}" for row in rows}
    assert [java.rows(local_table, row) for row in rows] == [[row] for row in rows]


def test_nested_sources_are_null_where_a_parent_is(weir, table, java, rng):
    fields = {"id": "long!", "who": {"home": {"zip": "int!", "city": "string"}, "at": "timestamp"}}
    terms = ["who.home.city", "truncate(10, who.home.zip)", "year(who.at)", "void(id)"]

    def who():
        home = {"zip": rng.randint(-10, 9), "city": rng.choice(["Oslo", "x/y#1 ?", None])}
        return {"home": rng.choice([home, home, None]), "at": rng.choice(MOMENTS[6:8])}

    rows = [{"id": number, "who": who() if number % 5 else None} for number in range(200)]
    land(weir, partitioned_contract(fields, table, terms), rows)

    files = assert_partitions_agree(table)
    assert (None,) * 4 in [partition_of(file) for file, _ in files]
    assert_rows(table.rows(), rows)
    assert_rows(java.rows(table), rows)
    in_oslo = [row for row in rows if ((row["who"] or {}).get("home") or {}).get("city") == "Oslo"]
    assert_rows(java.rows(table, {"who.home.city": "Oslo"}), in_oslo)
    assert len(java.files(table, {"who.home.city": "Oslo"})) <= 4


@pytest.mark.parametrize(
    ("type_name", "least", "fitting"),
    [
        ("int", -(2**31), 8 - 2**31),
        ("long", -(2**63), 8 - 2**63),
        ("decimal(3,1)", Decimal("-99.1"), Decimal("-99.0")),
    ],
)
def test_a_partition_value_beyond_its_type_makes_a_bad_record(
    weir, local_table, type_name, least, fitting
):
    document = partitioned_contract({"v": type_name}, local_table, ["truncate(10, v)"])
    (error,) = land(weir, document, [{"v": fitting}, {"v": least}], expect=1).errors

    assert error["code"] == "bad-record"
    assert str(least) in error["message"]
    assert "truncate[10]" in error["message"]
    ((_, rows),) = assert_partitions_agree(local_table)
    assert rows == [{"v": fitting}]
