"""`weir diff`, `weir plan` and `weir run` agree on what an Iceberg table can take."""

import pytest
from diffs import BREAKING, COMPATIBLE, NEW_TABLE, compare, iceberg, kafka, verdicts
from pyarrow import ArrowInvalid

from support import Map, Required, columns, contract, pipeline, scale, write_jsonl
from testbed.tables import LocalTable

TYPES = ["smallint", "int", "long", "float", "double", "decimal(9,2)", "decimal(20,2)", "string"]
SPECS = [None, [], ["a"], ["bucket(4, a)"], ["bucket(8, a)"], ["bucket(2, a) as p"], ["b as p"]]
FIXED = {"a": "int!", "b": "int!"}


def random_type(rng, depth):
    kind = rng.randrange(5) if depth else 4
    if kind == 0:
        return {name: random_type(rng, depth - 1) for name in "xy"}
    inner = random_type(rng, depth - 1) if kind < 3 else rng.choice(TYPES)
    made = [inner] if kind == 1 else Map(inner) if kind == 2 else inner
    return Required(made) if kind > 2 and rng.random() < 0.4 else made


def changed(rng, column):
    """A column in FLUID's form, perhaps with changes at any depth."""
    column = dict(column)
    if rng.random() < 0.1:
        column["required"] = not column.get("required") and rng.random() < 0.3
    if column["type"] in TYPES and rng.random() < 0.15:
        later = TYPES[TYPES.index(column["type"]) :][:2]
        column["type"] = rng.choice(later if rng.random() < 0.8 else TYPES)
    for part in column.keys() & {"element", "value"}:
        column[part] = changed(rng, column[part])
    if "fields" in column:
        column["fields"] = changed_fields(rng, column["fields"])
    return column


def changed_fields(rng, fields):
    fields = [changed(rng, each) for each in fields]
    names = ["new", "more"]
    if rng.random() < 0.2:
        names.append(fields.pop()["name"].upper())
    if rng.random() < 0.3:
        fields += columns({rng.choice(names): random_type(rng, 1)})
    return fields


def value(column):
    match column["type"]:
        case "struct":
            return {each["name"]: value(each) for each in column["fields"]}
        case "array":
            return [value(column["element"])]
        case "map":
            return {"k": value(column["value"])}
    return 1


def document(table, fields, key, terms, **settings):
    output = [each | {"tags": ["primary-key"]} if each["name"] == key else each for each in fields]
    settings |= {} if terms is None else {"partition_by": terms}
    return contract(fields, table, output=output, settings={"iceberg": settings})


def stops_a_run(change):
    """A run writes narrower or required values into the old column, as docs/diff.md says."""
    if change["reason"].startswith("evolution is off"):
        return True
    return change["verdict"] == NEW_TABLE and change["kind"] not in ("narrowed", "made-required")


def assert_pyiceberg_reads(table):
    try:
        assert sorted(row["a"] for row in table.rows()) == [1, 2]
    except ArrowInvalid as error:
        # Its own fault, which docs/evolution.md describes.
        if "nulls in input cannot be viewed as non-nullable" not in str(error):
            raise


def test_a_run_is_refused_exactly_where_diff_and_plan_say(weir, tmp_path, rng, java):
    seen = set()
    for number in range(scale(25, 500)):
        table = LocalTable(tmp_path / f"warehouse-{number}")
        fields = columns({name: random_type(rng, 2) for name in "xy"})
        versions = [columns(FIXED) + each for each in (fields, changed_fields(rng, fields))]
        key = rng.choice([None, "a"])
        new_key = rng.choice([key] * 6 + [None, "a", "b"])
        old = document(table, versions[0], key, rng.choice(SPECS), evolve=True)
        new = document(table, versions[1], new_key, rng.choice(SPECS), evolve=rng.random() < 0.8)
        records = [value({"type": "struct", "fields": each}) for each in versions]
        path = write_jsonl(tmp_path / f"{number}.jsonl", records[:1])
        weir("run", old, "--input", path)
        before = table.load().metadata

        changes = compare(weir, old, new).data["changes"]
        plan = weir.json("plan", new, expect=None)
        write_jsonl(path, [records[1] | {"a": 2, "b": 2}], append=True)
        run = weir.json("run", new, "--input", path, expect=plan.code)

        refused = any(map(stops_a_run, changes))
        assert run.error_codes == plan.error_codes == ["table-mismatch"] * refused, changes
        after = table.load().metadata
        if refused:
            assert after == before
        else:
            evolved = (after.schemas, after.spec()) != (before.schemas, before.spec())
            assert evolved == bool(plan.data["pipelines"][0]["changes"])
            assert sorted(row["a"] for row in java.rows(table)) == [1, 2]
            assert_pyiceberg_reads(table)
        seen.add(refused)
    assert seen == {True, False}


def flow(key=None, **settings):
    return pipeline(FIXED, kafka(), iceberg(**settings), primary_keys=key)


@pytest.mark.parametrize(
    ("old", "new", "change", "verdict"),
    [
        ({}, {"partition_by": ["a"]}, "target.partition_by added", COMPATIBLE),
        ({"partition_by": ["a"]}, {"partition_by": []}, "target.partition_by changed", COMPATIBLE),
        ({"partition_by": ["a"]}, {}, "target.partition_by removed", COMPATIBLE),
        (
            {"partition_by": ["a as p"]},
            {"partition_by": ["b as p"]},
            "target.partition_by changed",
            NEW_TABLE,
        ),
        ({}, {"evolve": False}, "target.evolve changed", COMPATIBLE),
        ({}, {"upkeep": False}, "target.upkeep.enabled added", COMPATIBLE),
        ({}, {"upkeep": {"min_snapshots": 5}}, "target.upkeep.min_snapshots added", COMPATIBLE),
        ({"key": ["a"]}, {"key": ["a"], "deletes": "equality"}, "target.deletes changed", BREAKING),
        (
            {"key": ["a"], "deletes": "equality"},
            {"key": ["a"]},
            "target.deletes changed",
            COMPATIBLE,
        ),
        ({}, {"key": ["a"]}, "primary_key added", BREAKING),
        ({"key": ["a"]}, {}, "primary_key removed", NEW_TABLE),
        ({"key": ["a"]}, {"key": ["a", "b"]}, "primary_key changed", NEW_TABLE),
        ({"key": ["b", "a"]}, {"key": ["a", "b"]}, "primary_key changed", COMPATIBLE),
    ],
)
def test_one_setting_of_a_table(weir, old, new, change, verdict):
    found = verdicts(weir, flow(**old), flow(**new))
    assert {name: each for name, each in found.items() if "source." not in name} == {
        change: verdict
    }


def test_other_spellings_of_the_partitions_are_no_change(weir):
    old = flow(partition_by=["identity(a)", "bucket(4,b)"])
    new = flow(partition_by=["a", "bucket(4, b) as b_bucket"], deletes="position", evolve=True)
    assert verdicts(weir, old, new) == {}


@pytest.mark.parametrize(
    ("old", "name", "verdict"),
    [("int", "m", BREAKING), ("int!", "m", NEW_TABLE), ("int", "N", NEW_TABLE)],
)
def test_a_renamed_column_is_a_new_one_to_a_run(weir, local_table, tmp_path, old, name, verdict):
    path = write_jsonl(tmp_path / "in.jsonl", [{"n": 1}])
    before = pipeline({"n": old}, path, local_table)
    after = before | {"mapping": {"columns": [{"name": name, "from": "n"}]}}
    weir("run", before)

    assert verdicts(weir, before, after) == {f"columns.{name} renamed": verdict}
    weir("run", after, expect=1 if verdict == NEW_TABLE else 0)
