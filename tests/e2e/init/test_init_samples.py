"""The contract from `weir init` lands its own sample, with no bad record and no changed value."""

import re
from datetime import date, datetime
from decimal import Decimal

import pyarrow.parquet
import pytest
import yaml

from support import scale
from support.wild_json import KEYS, SCALARS, Number, dumps, loads, wild_lines
from testbed.packages import VEGA_DATASETS
from testbed.tables import LocalTable


class Landing:
    """A sample that has been through `init` and `run`, and what the contract says of it."""

    def __init__(self, weir, folder, lines):
        folder.mkdir(exist_ok=True)
        sample, contract = folder / "sample.jsonl", folder / "contract.yaml"
        sample.write_text("".join(line + "\n" for line in lines))
        weir("init", sample, "--out", contract)
        # One data file keeps the rows in the sample's order.
        run = weir.json("run", contract, "--input", sample, "--threads=1", "--commit-interval=1h")
        assert run.warnings == []
        [summary] = run.data["pipelines"]
        assert [summary[count] for count in ("bad_records", "rounded_values", "cut_times")] == [
            0,
            0,
            0,
        ]

        document = yaml.load(contract.read_text(), yaml.CSafeLoader)
        [expose] = document["exposes"]
        location = expose["binding"]["location"]
        self.table = LocalTable(folder / "warehouse", location["database"], location["table"])
        self.columns = expose["contract"]["schema"]
        self.types = {column["name"]: column["type"] for column in self.columns}
        settings = document["build"]["properties"]["parameters"].get("weir", {})
        names = settings.get("source_names", {})
        self._keys = {
            path.replace("[]", ""): key["literal"] if isinstance(key, dict) else key
            for path, key in names.items()
        }
        self._records = [loads(line) for line in lines]

    def parquet_rows(self):
        """PyIceberg's own scan reads a null array of structs as an empty one."""
        [task] = self.table.load().scan().plan_files()
        table = pyarrow.parquet.ParquetFile(task.file.file_path.removeprefix("file://")).read()
        return table.to_pylist(maps_as_pydicts="strict")

    def assert_unchanged(self, rows):
        for row, record in zip(rows, self._records, strict=True):
            self._assert_members(row, record, self.columns, "")

    def _assert_members(self, landed, sent, fields, prefix):
        keys = [self._keys.get(prefix + field["name"], field["name"]) for field in fields]
        assert sent.keys() <= set(keys), prefix
        for field, key in zip(fields, keys, strict=True):
            self._assert_value(landed[field["name"]], sent.get(key), field, prefix + field["name"])

    def _assert_value(self, landed, sent, field, path):
        kind = field["type"]
        if sent is None or landed is None:
            assert landed is sent, path
        elif kind == "struct":
            self._assert_members(landed, sent, field["fields"], path + ".")
        elif kind == "array":
            for item, sent_item in zip(landed, sent, strict=True):
                self._assert_value(item, sent_item, field["element"], path)
        elif kind == "map":
            assert landed.keys() == sent.keys(), path
            for key in sent:
                self._assert_value(landed[key], sent[key], field["value"], path)
        else:
            assert same_scalar(landed, sent, kind), (path, kind, landed, sent)


def same_scalar(landed, sent, kind):
    if kind == "json":
        return dumps(loads(landed)) == dumps(sent)
    if kind == "string":
        return landed == (dumps(sent) if isinstance(sent, bool) else sent)
    if kind == "boolean":
        return landed is sent
    if kind == "date":
        return landed == date.fromisoformat(sent)
    if kind.startswith("timestamp"):
        # Python would drop a seventh digit in silence.
        return landed == datetime.fromisoformat(sent) and not re.search(r"\.\d{6}0*[1-9]", sent)
    return isinstance(sent, Number) and Decimal(str(landed)) == Decimal(sent)


def land_unchanged(weir, folder, lines):
    landing = Landing(weir, folder, lines)
    landing.assert_unchanged(landing.parquet_rows())
    return landing


def vega_lines(name):
    records = loads((VEGA_DATASETS.folder() / f"data/{name}.json").read_text())
    return [dumps(record) for record in (records["features"] if name == "earthquakes" else records)]


def test_random_samples(weir, tmp_path, rng):
    for n in range(scale(20, 400)):
        lines = wild_lines(rng, rng.choice([1, 3, 20, 150]))
        landing = land_unchanged(weir, tmp_path / str(n), lines)
        for index, (_, types) in enumerate(SCALARS):
            assert re.fullmatch(types, landing.types[f"pure_{index}"]), index


def test_java_reads_random_samples(weir, tmp_path, rng, java):
    for n in range(scale(2, 40)):
        landing = Landing(weir, tmp_path / str(n), wild_lines(rng, 30))
        landing.assert_unchanged(java.rows(landing.table))


def test_flights(weir, tmp_path):
    landing = land_unchanged(weir, tmp_path, vega_lines("flights-200k"))
    assert landing.types == {"delay": "int", "distance": "int", "time": "double"}
    assert all(column["required"] for column in landing.columns)


def test_movies(weir, tmp_path):
    types = land_unchanged(weir, tmp_path, vega_lines("movies")).types
    assert (types["Title"], types["Release_Date"]) == ("string", "string")
    assert (types["US_Gross"], types["Running_Time_min"]) == ("long", "int")
    assert types["IMDB_Rating"] == "decimal(18,2)"


def test_earthquakes(weir, tmp_path):
    landing = land_unchanged(weir, tmp_path, vega_lines("earthquakes"))
    _, properties, geometry, _ = landing.columns
    types = {field["name"]: field["type"] for field in properties["fields"]}
    assert (types["time"], types["mag"], types["place"]) == ("long", "decimal(18,2)", "string")
    assert geometry["fields"][1]["element"]["type"].startswith("decimal")


def test_the_last_record_of_a_long_sample_counts(weir, tmp_path):
    lines = ['{"n": 1, "at": "2026-03-01"}'] * 30_000 + ['{"n": 0.5, "at": "soon", "new": true}']
    landing = land_unchanged(weir, tmp_path, lines)
    assert landing.types == {"n": "decimal(18,2)", "at": "string", "new": "boolean"}


def nested(wrap, depth):
    return 1 if depth == 0 else wrap(nested(wrap, depth - 1))


def wide(width, value):
    return {
        f"field-{n:x}".translate(str.maketrans("0123456789", "ghijklmnop")): value
        for n in range(width)
    }


EXTREMES = {
    "every odd key": {key: dict.fromkeys(KEYS, 1) for key in KEYS},
    "deep objects": {"v": nested(lambda inner: {"a long key " * 8: inner}, 40)},
    "deep arrays": {"v": nested(lambda inner: [inner], 40)},
    "deep maps": {"v": nested(lambda inner: {"17": inner}, 40)},
    "deep and wide": {"v": nested(lambda inner: {"next": inner, **wide(300, 0.5)}, 31)},
    "wide": wide(6000, 1772366400),
    "wide twice": wide(100, wide(100, None)),
    "many nested columns": wide(3000, {"a-b": [{"c-d": 1}]}),
    "long keys": {"k" * 5000: {"a-b": 1}, "k " * 5000: {"k" * 5000: 1}},
}


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_records(weir, tmp_path, name):
    land_unchanged(weir, tmp_path, [dumps(EXTREMES[name])])


def test_a_sample_always_gives_the_same_contract(weir, tmp_path, rng):
    (tmp_path / "sample.jsonl").write_text("\n".join(wild_lines(rng, 100)))
    assert weir("init", "sample.jsonl").stdout == weir("init", "sample.jsonl").stdout
