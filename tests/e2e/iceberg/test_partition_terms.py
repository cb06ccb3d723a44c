"""How partitions are asked for, and what is refused before anything runs."""

import pytest
from partitioned import land, partition_of, partitioned_contract, rows_by_file

from support import Map, contract, pipeline, write_jsonl

FIELDS = {
    "id": "long!",
    "at": "timestamptz",
    "on": "date",
    "score": "double",
    "id_bucket": "int",
    "who": {"name": "string"},
    "items": [{"sku": "string"}],
    "labels": Map("string"),
}
RECORD = {"id": 34, "at": "2017-11-16T22:31:08Z", "on": "2017-11-16", "who": {"name": "iceberg"}}


def spec_of(table):
    loaded = table.load()
    return [
        (field.name, str(field.transform), loaded.schema().find_column_name(field.source_id))
        for field in loaded.spec().fields
    ]


def test_takes_the_spellings_of_other_engines(weir, local_table):
    spellings = {
        " DAYS( at ) ": ("at_day", "day", "at"),
        "Months(`on`)": ("on_month", "month", "on"),
        "bucket(id, 16) AS shard": ("shard", "bucket[16]", "id"),
        "bucket(8,id) as `small shard`": ("small shard", "bucket[8]", "id"),
        "truncate[3](`who`.name)": ("who.name_trunc", "truncate[3]", "who.name"),
        "identity(id)": ("id", "identity", "id"),
        "void(score)": ("score_null", "void", "score"),
    }
    land(weir, partitioned_contract(FIELDS, local_table, list(spellings)), [RECORD])

    assert spec_of(local_table) == list(spellings.values())


def test_a_contract_takes_fluids_partition_spec(weir, table):
    document = contract(FIELDS, table)
    document["exposes"][0]["binding"]["icebergConfig"] = {
        "partitionSpec": [
            {"sourceColumn": "at", "transform": "hour"},
            {"sourceColumn": "id", "transform": "bucket", "numBuckets": 1000, "name": "shard"},
            {"sourceColumn": "who.name", "transform": "truncate", "width": 3},
        ]
    }
    land(weir, document, [RECORD])

    assert spec_of(table) == [
        ("at_hour", "hour", "at"),
        ("shard", "bucket[1000]", "id"),
        ("who.name_trunc", "truncate[3]", "who.name"),
    ]
    ((file, _),) = rows_by_file(table)
    # Iceberg's specification gives 2017239379 as the hash of 34.
    assert partition_of(file) == (1510871468 // 3600, 379, "ice")


def test_a_pipeline_file_partitions_by_an_inferred_output(weir, local_table, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"n": 2**64 - 1, "s": "a"}, {"n": 15, "s": "a"}])
    document = pipeline({"n": "UInt64", "s": "string"}, path, local_table)
    document["sink"]["iceberg"]["partition_by"] = ["s", "truncate(10, n)"]
    weir("run", document)

    partitions = {partition_of(file) for file, _ in rows_by_file(local_table)}
    assert partitions == {("a", 2**64 - 6), ("a", 10)}


@pytest.mark.parametrize(
    ("terms", "says"),
    [
        (["dya(at)"], "did you mean 'day'?"),
        (["day(at on)"], "')' is missing"),
        (["day()"], "a name is missing"),
        (["day(at, 3)"], "takes one column"),
        (["bucket(id)"], "takes a number of buckets and a column"),
        (["bucket(0, id)"], "from 1 to"),
        (["truncate(2147483648, id)"], "from 1 to"),
        (["truncate(1.5, id)"], "whole number"),
        (["`id"], "not closed"),
        (["id desc"], "'desc' is left over"),
        (["who.nmae"], "did you mean 'who.name'?"),
        (["items.sku"], "'items' is an array"),
        (["labels.value"], "'labels' is a map"),
        (["who"], "'who' is struct"),
        (["hour(on)"], "identity, bucket, year, month, day"),
        (["bucket(4, score)"], "'score' is double"),
        (["bucket(4, id)"], "'id_bucket' is that of a column"),
        (["id as score"], "'score' is that of a column"),
        (["id", "identity(id) as again"], "repeats 'id'"),
        (["day(at)", "hour(at)"], "already divides that column by time"),
        (["truncate(4, id)", "truncate(8, id)"], "'id_trunc' is also the name"),
    ],
)
def test_a_wrong_term_is_refused_at_its_line(weir, local_table, terms, says):
    (error,) = weir.json(
        "validate", partitioned_contract(FIELDS, local_table, terms), expect=1
    ).errors

    assert error["code"] == "bad-partition"
    assert says in f"{error['message']} {error['hint']}"
    file, line, _ = error["location"].split(":")
    assert terms[-1] in (weir.folder / file).read_text().splitlines()[int(line) - 1]
