"""`weir diff` asks for a new table exactly where PyIceberg refuses to alter the old one.

They differ on purpose in three changes, which only PyIceberg allows:
- renaming a required column, which a run takes for a new one;
- string to binary and back, which is a rule of Avro's readers and no promotion of Iceberg's;
- another scale for a decimal, where PyIceberg 0.12 compares the old scale with itself.
"""

import copy
import itertools

from diffs import NEW_TABLE, compare
from pyiceberg import types
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.exceptions import ValidationError
from pyiceberg.io import load_file_io
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER

from support import columns, contract, scale

STORED = {
    "boolean": types.BooleanType(),
    "tinyint": types.IntegerType(),
    "int": types.IntegerType(),
    "long": types.LongType(),
    "float": types.FloatType(),
    "double": types.DoubleType(),
    "decimal(9,2)": types.DecimalType(9, 2),
    "decimal(20,2)": types.DecimalType(20, 2),
    "decimal(20,0)": types.DecimalType(20, 0),
    "varchar(8)": types.StringType(),
    "string": types.StringType(),
    "json": types.StringType(),
    "binary": types.BinaryType(),
    "uuid": types.UUIDType(),
    "date": types.DateType(),
    "time": types.TimeType(),
    "timestamp(3)": types.TimestampType(),
    "timestamp": types.TimestampType(),
    "timestamptz": types.TimestamptzType(),
}
_CHILD = {"array": "element", "map": "value"}


def is_known_difference(old, new):
    was, now = STORED.get(old), STORED[new]
    if isinstance(was, types.DecimalType) and isinstance(now, types.DecimalType):
        return was.scale != now.scale
    return {str(was), str(now)} == {"string", "binary"}


def stored(column, ids):
    """PyIceberg's type for a column of a contract."""
    if column["type"] == "struct":
        return types.StructType(
            *(
                types.NestedField(next(ids), f["name"], stored(f, ids), f.get("required", False))
                for f in column["fields"]
            )
        )
    if column["type"] in STORED:
        return STORED[column["type"]]
    child = column[_CHILD[column["type"]]]
    held = (next(ids), stored(child, ids), child["required"])
    if column["type"] == "array":
        return types.ListType(*held)
    return types.MapType(next(ids), types.StringType(), *held)


def can_alter(fields, alter):
    """Whether `update_schema` takes what `alter` does to a table of `fields`."""
    schema = Schema(*stored({"type": "struct", "fields": fields}, itertools.count(1)).fields)
    metadata = new_table_metadata(schema, UNPARTITIONED_PARTITION_SPEC, UNSORTED_SORT_ORDER, "t")
    table = Table(("db", "t"), metadata, "t", load_file_io(), NoopCatalog("none"))
    try:
        with table.transaction().update_schema() as update:
            alter(update)
    except (ValueError, ValidationError):
        return False
    return True


def test_every_pair_of_scalar_types(weir):
    pairs = {f"c{i}": pair for i, pair in enumerate(itertools.permutations(STORED, 2))}
    files = (contract({name: pair[side] for name, pair in pairs.items()}) for side in (0, 1))
    found = {each["path"]: each["verdict"] for each in compare(weir, *files).data["changes"]}
    for name, (old, new) in pairs.items():
        accepted = can_alter(
            columns({"c": old}), lambda update, new=new: update.update_column("c", STORED[new])
        )
        expected = not accepted or is_known_difference(old, new)
        assert (found[f"columns.{name}"] == NEW_TABLE) == expected, (old, new)


def random_column(rng, depth):
    column = {"type": rng.choice(list(STORED)), "required": rng.random() < 0.4}
    kind = rng.choice(["struct", "array", "map", None, None]) if depth else None
    if kind == "struct":
        return column | {"type": kind, "fields": random_fields(rng, depth - 1)}
    if kind == "map":
        column["key"] = {"type": "string", "required": True}
    return column | {"type": kind, _CHILD[kind]: random_column(rng, depth - 1)} if kind else column


def random_fields(rng, depth):
    return [{"name": f"f{i}", **random_column(rng, depth)} for i in range(rng.randint(2, 3))]


def places(column, path=()):
    """(path, column, its struct's fields or None) for all that is within `column`."""
    children = [(each["name"], each) for each in column.get("fields", [])]
    children += [(name, column[name]) for name in _CHILD.values() if name in column]
    for name, child in children:
        yield (*path, name), child, column.get("fields")
        yield from places(child, (*path, name))


def change_at_random(rng, fields):
    """Changes `fields`. Returns the same change for PyIceberg, and the contract's settings."""
    path, column, siblings = rng.choice(list(places({"fields": fields})))
    kinds = ["retype", "require", *(["add", "remove", "rename", "move"] if siblings else [])]
    match rng.choice(kinds):
        case "retype":
            kind = rng.choice([t for t in STORED if not is_known_difference(column["type"], t)])
            for part in ("fields", "element", "key", "value"):
                column.pop(part, None)
            column["type"] = kind
            return lambda update: update.update_column(path, STORED[kind]), None
        case "require":
            column["required"] = not column["required"]
            return lambda update: update.update_column(path, required=column["required"]), None
        case "add":
            added = {"name": "added", **random_column(rng, 1)}
            siblings.insert(rng.randint(0, len(siblings)), added)
            what = ((*path[:-1], "added"), stored(added, itertools.count(1)))
            return lambda update: update.add_column(*what, required=added["required"]), None
        case "remove":
            siblings.remove(column)
            return lambda update: update.delete_column(path), None
        case "rename":
            column["name"] = "renamed"
            source = ".".join([*(step for step in path[:-1] if step[0] == "f"), "renamed"])
            settings = {"source_names": {source: path[-1]}}
            return lambda update: update.rename_column(path, "renamed"), settings
    siblings.remove(column)
    siblings.insert(0, column)
    return lambda update: update.move_first(path), None


def test_random_changes_at_any_depth(weir, rng):
    seen = set()
    for _ in range(scale(40, 500)):
        old = random_fields(rng, 3)
        new = copy.deepcopy(old)
        alter, settings = change_at_random(rng, new)
        data = compare(weir, contract(old), contract(new, settings=settings)).data
        renames_required = any(
            path[-1] == "renamed" and column["required"]
            for path, column, _ in places({"fields": new})
        )
        accepted = can_alter(old, alter) and not renames_required
        assert (data["verdict"] != NEW_TABLE) == accepted, data["changes"]
        assert (data["verdict"] == "unchanged") == (old == new)
        seen.add(accepted)
    assert seen == {True, False}
