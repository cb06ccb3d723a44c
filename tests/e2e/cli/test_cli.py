"""The command line: each command, its two forms of output, exit statuses and secrets."""

import copy
import csv
import io
import json
import re
from decimal import Decimal

import pytest
import yaml

from support import assert_rows, contract, write_jsonl
from support.program import REPOSITORY
from testbed.process import free_port
from testbed.tables import LocalTable, ParquetFolder

COMMANDS = ["validate", "plan", "preview", "run", "show", "status", "reset"]
EXAMPLE = REPOSITORY / "examples/orders"
IDS = {"id": "long!"}
SECRET = "hunter2-hunter2"


def ids(count):
    return [{"id": number} for number in range(count)]


def land(weir, events, records):
    weir("run", events, "--input", write_jsonl(weir.folder / "in.jsonl", records))


def redirected(shell_suffix):
    """A wrapper that gives weir's own exit status."""
    return ["bash", "-o", "pipefail", "-c", f'"$0" "$@" {shell_suffix}']


def with_second_output(events, target):
    events["exposes"].append(contract(IDS, target)["exposes"][0] | {"exposeId": "copy"})
    events["build"]["outputs"].append("copy")
    return events


def with_rest_catalog(events):
    """Nothing listens at its address."""
    events["exposes"][0]["binding"]["location"] = {
        "catalog": "rest",
        "uri": f"http://127.0.0.1:{free_port()}",
        "database": "db",
        "table": "events",
    }
    return events


def test_version(weir):
    version = weir.json("--version").data["version"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
    assert weir("--version").stdout == f"weir {version}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(weir, command):
    assert f"\n  {command} " in weir("--help").stdout
    assert f"Example:\n  weir {command} " in weir(command, "--help").stdout


@pytest.mark.parametrize(
    ("line", "code", "named"),
    [
        ("", "usage", "command"),
        ("rnu c.yaml", "usage", "rnu"),
        ("run", "usage", "FILE"),
        ("run c.yaml --threads many", "usage", "--threads"),
        ("show c.yaml --limit", "usage", "--limit"),
        ("reset c.yaml", "usage", "--to"),
        ("generate c.yaml", "usage", "a second word"),
        ("generate flink c.yaml", "usage", "--out"),
        ("apply c.yaml --input x", "usage", "--input"),
        ("docs", "usage", "a second word"),
        ("diff old.yaml", "usage", "NEW"),
        ("diff a b c", "usage", "'c' is a third"),
        ("run c.yaml --listen x", "usage", "--listen"),
        ("run c.yaml --unhealthy-after 1m", "usage", "--listen"),
        ("run c.yaml --log-format xml", "usage", "--log-format"),
        ("run c.yaml --engine flink", "usage", "--gateway"),
        ("run c.yaml --engine flink --gateway x --threads 2", "usage", "--threads"),
        ("run c.yaml --detach", "usage", "--engine flink"),
        ("show c.yaml --engine flink", "not-supported", "--engine flink"),
    ],
)
def test_wrong_usage(weir, line, code, named):
    text = weir(*line.split(), expect=2)
    assert text.stdout == ""
    assert re.match(rf"weir: error\[{code}\]: .*{named}", text.stderr)
    scripted = weir.json(*line.split(), expect=2)
    assert scripted.envelope["status"] == "error"
    assert scripted.error_codes == [code]


@pytest.mark.parametrize("command", COMMANDS)
def test_one_envelope_for_success_and_failure(weir, command):
    land(weir, contract(IDS), ids(2))
    flags = ["--input", "in.jsonl", *(["--to", "earliest"] if command == "reset" else [])]
    good = weir(command, contract(IDS), *flags, "--output", "json").envelope
    assert list(good) == ["status", "command", "data", "errors", "warnings"]
    assert (good["status"], good["command"], good["errors"]) == ("ok", command, [])
    bad = weir.json(command, contract(IDS, output={"other": "long"}), *flags, expect=1)
    assert (bad.envelope["status"], bad.error_codes) == ("error", ["unknown-source"])


def test_validate_points_at_every_error_in_file_order(weir, tmp_path):
    text = (EXAMPLE / "contract.yaml").read_text()
    text = text.replace("customer.country", "customer.contry").replace(
        ", cast: ", ", description: "
    )
    text = text.replace("channel, type: string }", "channel, type: string, required: true }")
    (tmp_path / "bad.yaml").write_text(text)
    outcome = weir("validate", "bad.yaml", EXAMPLE / "contract.yaml", expect=1)
    assert outcome.stdout == f"bad.yaml: 3 errors\n{EXAMPLE}/contract.yaml: valid, 1 pipeline\n"

    shape = r"bad\.yaml:(\d+):(\d+): error\[(.*?)\]: .*\n(.*)\n(.*)\^\n  hint: (.*)\n"
    found = re.findall(shape, outcome.stderr)
    assert [each[2] for each in found] == ["unknown-source", "type-mismatch", "nullable-source"]
    for line, column, _, excerpt, indent, _ in found:
        assert excerpt[len(indent) :] == text.splitlines()[int(line) - 1][int(column) - 1 :]
    assert found[0][3][len(found[0][4]) :].startswith("customer.contry")
    assert found[0][5] == "did you mean 'country'?"
    assert '{ name: price, from: line.price, cast: "decimal(10,2)" }' in found[1][5]

    errors = weir.json("validate", "bad.yaml", expect=1).errors
    assert [(error["location"], error["hint"]) for error in errors] == [
        (f"bad.yaml:{each[0]}:{each[1]}", each[5]) for each in found
    ]


def test_a_schema_error_has_its_pointer(weir):
    events = contract(IDS)
    del events["name"]
    (error,) = weir.json("validate", events, expect=1).errors
    assert (error["pointer"], error["keyword"], error["detail"]) == ("", "required", "name")


def test_plan_explains_each_column_and_changes_nothing(weir, local_table):
    events = contract(
        {"n": "int!", "text": "string", "user": {"id": "long", "name": "string"}},
        local_table,
        output={"n": "long!", "price": "decimal(9,2)", "user": {"id": "long"}},
        mapping={"columns": [{"name": "price", "from": "text", "cast": "decimal(9,2)"}]},
    )
    lines = [re.split("  +", line) for line in weir("plan", events).stdout.splitlines()]
    assert lines[-4:] == [
        ["n", "long", "required", "n", "int, widened"],
        ["price", "decimal(9,2)", "nullable", "text", "string, cast to decimal(9,2)"],
        ["user", "struct", "nullable", "(its fields)", "null with user"],
        ["user.id", "long", "nullable", "user.id"],
    ]
    (pipeline,) = weir.json("plan", events).data["pipelines"]
    assert pipeline["target_exists"] is False
    assert ["changes", pipeline["changes"][0]] in lines
    assert ["guarantee", pipeline["guarantee"]] in lines
    assert not local_table.warehouse.exists()


def test_plan_fails_on_a_target_that_does_not_fit(weir):
    land(weir, contract(IDS), ids(1))
    assert weir.json("plan", contract(IDS)).data["pipelines"][0]["target_exists"] is True
    (error,) = weir.json("plan", contract({"id": "string"}), expect=1).errors
    assert "id" in error["message"]


def test_an_unreachable_target_warns_in_plan_and_fails_a_run(weir):
    events = with_rest_catalog(contract(IDS))
    planning = weir.start("--output", "json", "plan", events)
    assert "127.0.0.1" in weir("run", events, "--input", "-", expect=3).stderr
    planned = planning.wait()
    assert "127.0.0.1" in planned.warnings[0]["message"]
    assert planned.data["pipelines"][0]["changes"] is None


def test_preview_reads_a_limited_sample_and_writes_nothing(weir, local_table, tmp_path):
    flags = [contract(IDS, local_table), "--input", write_jsonl(tmp_path / "in.jsonl", ids(30))]
    assert weir.json("preview", *flags).data["pipelines"][0]["rows"] == ids(20)
    assert weir("preview", *flags, "--limit", 2).stdout == "id\n--\n 0\n 1\n"
    assert weir("preview", *flags, "--limit", 1, "--format", "jsonl").stdout == '{"id":0}\n'
    assert not local_table.warehouse.exists()


def test_a_reject_fails_preview_only_if_it_would_fail_a_run(weir):
    flags = ["preview", contract(IDS), "--input", "-", "--format", "csv"]
    records = '{"id": 1}\n{"id": "two"}\n{"id": 3}\n'
    failed = weir(*flags, stdin=records, expect=1)
    assert failed.stdout.split() == ["id", "1", "3"]
    assert re.search(r"error\[bad-record\]: .*two", failed.stderr)
    dropped = weir.json(*flags, "--bad-data", "drop", stdin=records)
    assert [reject["field"] for reject in dropped.data["pipelines"][0]["rejects"]] == ["id"]
    assert len(dropped.warnings) == 1


def test_run_ends_with_a_summary(weir):
    events = contract({"price": "decimal(5,1)", "at": "timestamp(0)"})
    records = '{"price": 1.25}\n{"at": "2026-01-01T00:00:00.5"}\n{"price": "free"}\n{}\n'
    flags = ["run", events, "--input", "-"]
    outcome = weir(*flags, "--bad-data", "drop", stdin=records)
    assert outcome.stdout == ""
    assert "\x1b" not in outcome.stderr
    assert re.search(r"^\d{4}-\d\d-\d\dT[\d:]{8}Z warning: .*free", outcome.stderr, re.MULTILINE)
    rows, read, counts = outcome.stderr.splitlines()[-3:]
    assert re.fullmatch(r"3 rows committed to .*db\.events.* in 1 commit", rows)
    assert re.fullmatch(r"  4 records read in .*s \([\d,]+ records/s\)", read)
    assert counts == "  1 bad record, 0 tombstones, 1 rounded value, 1 cut time"

    assert "2 rows committed" in weir(*flags, stdin=records, expect=1).stderr.splitlines()[-3]
    failed = weir.json(*flags, stdin=records, expect=1)
    assert (failed.data["rows"], failed.data["commits"]) == (2, 1)
    assert failed.error_codes == ["bad-record"]


def test_show_prints_twenty_rows_as_a_table_and_all_otherwise(weir):
    land(weir, contract(IDS), ids(25))
    table = weir("show", contract(IDS))
    assert table.stdout.split()[2:] == [str(number) for number in range(20)]
    assert "first 20 rows" in table.stderr
    assert weir("show", contract(IDS), "--limit", 25).stderr == "25 rows\n"
    lines = weir("show", contract(IDS), "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == ids(25)
    assert len(weir("show", contract(IDS), "--format", "csv", "--limit", 3).stdout.split()) == 4


def test_show_keeps_every_value(weir, tmp_path):
    events = contract({"text": "string", "exact": "decimal(38,18)", "tags": ["string"]})
    exact = "123456789.123456789123456789"
    texts = ['a,"b"\r\n\x1b[2J', "", None]
    land(weir, events, [{"text": text, "exact": exact, "tags": ["x"]} for text in texts])

    rows = json.loads(weir.json("show", events).stdout, parse_float=Decimal)["data"]["rows"]
    assert rows == [{"text": text, "exact": Decimal(exact), "tags": ["x"]} for text in texts]

    weir("show", events, "--format", "csv", wrapper=redirected("> out.csv"))
    written = (tmp_path / "out.csv").read_bytes().decode()
    assert written.endswith(f'\r\n"",{exact},"[""x""]"\r\n,{exact},"[""x""]"\r\n')
    assert next(csv.DictReader(io.StringIO(written, newline="")))["text"] == texts[0]

    table = weir("show", events).stdout.splitlines()
    assert table[2].startswith(r'a,"b"\x0d\n\x1b[2J')
    assert table[4].startswith("NULL")
    assert len({line.index(exact) for line in table[2:]}) == 1


def test_a_closed_pipe_is_quiet_and_a_failed_write_is_not(weir):
    land(weir, contract(IDS), ids(100_000))
    flags = ["show", contract(IDS), "--format", "jsonl"]
    piped = weir(*flags, wrapper=redirected("| head -n 1"))
    # Either worker's file may come first.
    assert re.fullmatch(r'\{"id":\d+\}\n', piped.stdout)
    assert piped.stderr == ""
    for more in [[], ["--limit", 1], ["--output", "json"]]:
        full = weir(*flags, *more, wrapper=redirected("> /dev/full"), expect=3)
        assert "error[output-failed]" in full.stderr


def test_reset_says_what_it_does(weir, local_table):
    events = contract(IDS, local_table)
    land(weir, events, ids(3))
    reset = ["reset", events, "--input", "in.jsonl", "--to", "earliest"]
    run = ["run", events, "--input", "in.jsonl"]

    (tried,) = weir.json(*reset, "--dry-run").data["pipelines"]
    assert tried["committed"] is False
    assert weir.json(*run).data["rows"] == 0

    said = weir(*reset).stdout
    assert said.index(tried["consequences"][0]) < said.index("Committed")
    assert "already" in weir(*reset).stdout
    weir(*run)
    assert_rows(local_table.rows(), ids(3) * 2)


def test_several_builds_need_a_choice(weir, tmp_path):
    folder = ParquetFolder(tmp_path / "copy")
    events = with_second_output(contract(IDS), folder)
    first = events.pop("build") | {"outputs": ["events"]}
    events["builds"] = [first, copy.deepcopy(first) | {"id": "again", "outputs": ["copy"]}]
    assert "2 pipelines" in weir("validate", events).stdout
    assert len(weir.json("plan", events).data["pipelines"]) == 2
    for command in [["run"], ["preview"], ["show"], ["reset", "--to", "earliest"]]:
        assert "--build: land, again" in weir(*command, events, "--input", "-", expect=2).stderr
    weir("run", events, "--build", "again", "--input", "-", stdin='{"id": 0}\n')
    assert_rows(folder.rows(), ids(1))


def test_a_build_feeds_each_of_its_outputs(weir, local_table, parquet_folder):
    events = with_second_output(contract(IDS, local_table), parquet_folder)
    assert "only once" in weir("run", events, "--input", "-", expect=2).stderr
    land(weir, events, ids(3))
    assert_rows(local_table.rows(), ids(3))
    assert_rows(parquet_folder.rows(), ids(3))

    assert "--expose: events, copy" in weir("show", events, expect=2).stderr
    assert weir.json("show", events, "--expose", "copy").data["rows"] == ids(3)
    for command in [["preview"], ["reset", "--to", "earliest"]]:
        assert len(weir.json(*command, events, "--input", "in.jsonl").data["pipelines"]) == 2


def test_one_failing_output_stops_the_others(weir, topic, parquet_folder, tmp_path):
    table = LocalTable(tmp_path / "taken")
    land(weir, contract({"id": "string"}, table), [{"id": "of another type"}])
    events = with_second_output(contract(IDS, parquet_folder, topic=topic), table)
    outcome = weir.json("run", events, expect=1)
    assert (len(outcome.errors), len(outcome.data["pipelines"])) == (1, 2)


@pytest.mark.parametrize(
    "line",
    [
        f'sasl.password: "{SECRET}',
        f"sasl.password: {SECRET}: x",
        f"sasl.password: [{SECRET}]",
        f"sasl.password:\n              {SECRET}: : x",
        f"{{ sasl.password: {SECRET}, linger.ms: [] }}",
    ],
)
def test_a_secret_in_a_wrong_file_is_not_printed(weir, tmp_path, line):
    text = yaml.safe_dump(contract(IDS, settings={"kafka": {"properties": {"HERE": 1}}}))
    (tmp_path / "c.yaml").write_text(text.replace("HERE: 1", line))
    for run in [weir, weir.json]:
        outcome = run("validate", "c.yaml", expect=1)
        assert "c.yaml:" in outcome.stdout + outcome.stderr
        assert SECRET not in outcome.stdout + outcome.stderr


def test_a_secret_from_elsewhere_is_not_printed(weir):
    setting = "build.properties.parameters.weir.kafka.properties['sasl.password']"
    events = contract(IDS)
    outcomes = [
        weir("run", events, "--sett", f"{setting}={SECRET}", expect=2),
        weir.json("run", events, f"{setting}={SECRET}", expect=2),
        weir("plan", events, "--set", f"{setting}={SECRET}"),
        weir(
            *["preview", events, "--input", "-", "--set", setting + "={{ env.PASSWORD }}"],
            env={"PASSWORD": SECRET},
            stdin=json.dumps({"id": SECRET}) + "\n",
            expect=1,
        ),
    ]
    assert not any(SECRET in outcome.stdout + outcome.stderr for outcome in outcomes)
    assert "***" in outcomes[-1].stderr
