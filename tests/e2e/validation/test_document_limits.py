"""Files that would exhaust a parser are refused by a stated limit, quickly and in little memory."""

import json
import os

import pytest

from support import contract, pipeline
from support.plugin_jobs import fake, write_job
from support.program import SANITIZED
from support.streamt_projects import Project

HEAD = 'fluidVersion: "0.7.7"\n'
LEVELS = 10_000
# A run that uses more CPU time or memory dies, which fails the test. Sanitizers need more of both.
CAPPED = ["prlimit", "--cpu=20"] if SANITIZED else ["prlimit", "--cpu=1", f"--data={256 << 20}"]


def bomb(first, step):
    """Thirty definitions, each of which uses the one before nine times."""
    return first + "".join(step(level, level - 1) for level in range(1, 30))


CONTRACTS = {
    "aliases": (
        bomb(HEAD + "a0: &a0 [x]\n", lambda n, m: f"a{n}: &a{n} [{f'*a{m}, ' * 9}]\n"),
        "200,000",
    ),
    "merges": (
        bomb(
            HEAD + "a0: &a0 {x: 1}\n",
            lambda n, m: f"a{n}: &a{n} {{k: {{<<: [{f'*a{m}, ' * 9}]}}, j: *a{m}}}\n",
        ),
        "200,000",
    ),
    "aliases of a long text": (f"{HEAD}a: &a {'x' * 10**6}\nb: [{'*a, ' * 10**4}]", "16 MiB"),
    "flow lists": (f"{HEAD}a: {'[' * LEVELS}{']' * LEVELS}", "256 levels"),
    "flow objects": (f"{HEAD}a: {'{a: ' * LEVELS}{'}' * LEVELS}", "256 levels"),
    "open brackets": (f"{HEAD}a: {'[' * 190_000}", "256 levels"),
    "block lists": (f"{HEAD}a:\n{'- ' * LEVELS}x", "256 levels"),
    "block objects": (HEAD + "".join(f"{' ' * n}a:\n" for n in range(2000)), "256 levels"),
    "JSON lists": (f'{{"exposes": {"[" * LEVELS}{"]" * LEVELS}}}', "256 levels"),
    "JSON objects": ('{"exposes": ' * LEVELS + "1" + "}" * LEVELS, "256 levels"),
    "many values": (HEAD + "a:\n" + "- 1\n" * 10**6, "200,000"),
}
JOBS = {
    "objects": (f"source {{ {'a { ' * LEVELS}{'}' * LEVELS} }}", "256 levels"),
    "lists": (f"env {{ a = {'[' * LEVELS}{']' * LEVELS} }}", "256 levels"),
    "a path": (f"env {{ {'a->' * LEVELS}a = 1 }}", "256 levels"),
    "substitutions": (
        bomb("source {}\na0 = [x]\n", lambda n, m: f"a{n} = [{f'${{a{m}}}, ' * 9}]\n"),
        "200,000",
    ),
    "a text that multiplies": (
        bomb("source {}\na0 = x\n", lambda n, m: f"a{n} = {f'${{a{m}}}' * 9}\n"),
        "16 MiB",
    ),
    "a chain of substitutions": (
        "source {}\n" + "".join(f"a{n} = ${{a{n + 1}}}\n" for n in range(LEVELS)),
        "256 levels",
    ),
    "many values": ("env { a = [" + "1," * 10**6 + "] }", "200,000"),
}
BOTH_MODES = pytest.mark.parametrize("flags", [[], ["--schema-only"]], ids=["full", "schema"])


def assert_refused(weir, arguments, limit, wrapper=(), code="document-too-large"):
    [error] = weir.json("validate", *arguments, wrapper=[*wrapper, *CAPPED], expect=1).errors
    assert error["code"] == code and limit in error["message"]


@BOTH_MODES
@pytest.mark.parametrize("name", CONTRACTS)
def test_a_contract_beyond_a_limit(weir, tmp_path, name, flags):
    text, limit = CONTRACTS[name]
    (tmp_path / "c.yaml").write_text(text)
    assert_refused(weir, ["c.yaml", *flags], limit)


@pytest.mark.parametrize("name", JOBS)
def test_a_job_beyond_a_limit(weir, tmp_path, name):
    text, limit = JOBS[name]
    (tmp_path / "job.conf").write_text(text)
    assert_refused(weir, ["job.conf"], limit)


@BOTH_MODES
def test_a_gigabyte_in_a_file_a_folder_or_a_pipe(weir, tmp_path, flags):
    (tmp_path / "c.yaml").write_text(HEAD + "# padding\n" * 10**6)
    os.truncate(tmp_path / "c.yaml", 2**30)
    assert_refused(weir, ["c.yaml", *flags], "4 MiB")
    assert_refused(weir, [".", *flags], "4 MiB")
    from_pipe = ["sh", "-c", 'cat c.yaml | "$@"', "sh"]
    assert_refused(weir, ["/dev/stdin", *flags], "4 MiB", wrapper=from_pipe)


def test_a_schema_file_or_a_streamt_file_beyond_a_limit(weir, tmp_path):
    (tmp_path / "schema.yaml").write_text(CONTRACTS["aliases"][0])
    document = pipeline(None, "in.jsonl", source_settings={"schema": "schema.yaml"})
    assert_refused(weir, [document], "200,000")
    project = Project(weir)
    project.write("models/a.yml", CONTRACTS["aliases"][0])
    assert "200,000" in project.refusal(wrapper=CAPPED)


def test_a_variable_that_is_mentioned_too_often(weir, tmp_path):
    (tmp_path / "job.conf").write_text(f'env {{ job.name = "{"${a}" * LEVELS}" }}')
    assert_refused(weir, ["job.conf", "-i", "a=" + "x" * 10**5], "16 MiB")


@pytest.mark.parametrize("make", [contract, lambda fields: pipeline(fields, "in.jsonl")])
def test_a_column_beyond_32_levels(weir, make):
    def nested(levels):
        return [nested(levels - 1)] if levels else "long"

    weir("validate", make({"a": nested(32)}), wrapper=CAPPED)
    errors = weir.json("validate", make({"a": nested(33)}), wrapper=CAPPED, expect=1).errors
    assert {each["code"] for each in errors} == {"nested-too-deep"}


@pytest.mark.parametrize(
    ("value", "limit"),
    [("id" + " " * 2**18, "256 KiB"), ("(" * LEVELS + "id" + ")" * LEVELS, "64 levels")],
    ids=["size", "brackets"],
)
def test_sql_beyond_a_limit(weir, tmp_path, value, limit):
    document = contract({"id": "long"})
    document["build"]["properties"]["sql"] = f"SELECT {value} FROM events"
    (tmp_path / "c.json").write_text(json.dumps(document))
    assert_refused(weir, ["c.json"], limit, code="bad-sql")


def topics(count):
    names = ",".join(f"t{number}" for number in range(count))
    return f'Kafka {{ bootstrap.servers = "127.0.0.1:9", topic = "{names}" }}'


def fluss_tables(count):
    names = ",".join(f"db.t{number}" for number in range(count))
    return f'Fluss {{ bootstrap.servers = "127.0.0.1:9", table_list = [{names}] }}'


@pytest.mark.parametrize(
    ("source", "sinks", "limit"),
    [
        (fake("id = int"), 257, "256 plugins"),
        (topics(513), 2, "1024 tables"),
        (topics(200_000), 1, "1024 tables"),
        (fluss_tables(20_000), 1, "1024 tables"),
    ],
    ids=["plugins", "fan-out", "topics", "tables"],
)
def test_a_job_with_too_many_pipelines(weir, tmp_path, source, sinks, limit):
    job = write_job(tmp_path, source, "Console {}\n" * sinks)
    assert_refused(weir, [job], limit, code="not-supported")


def test_a_repeat_among_many_fields_is_found_quickly(weir, tmp_path):
    row = ", ".join(f"k{number} = int" for number in [*range(50_000), 0])
    assert_refused(weir, [write_job(tmp_path, fake(f'a = "{{{row}}}"'))], "twice", code="bad-type")


def test_includes_that_nest(weir, tmp_path):
    (tmp_path / "c.yaml").write_text(HEAD + "exposes: {$ref: 'parts.yaml#/a0'}\n")
    parts = "".join(f"a{n}: [{{$ref: parts.yaml#/a{n + 1}}}]\n" for n in range(1000))
    (tmp_path / "parts.yaml").write_text(parts)
    assert_refused(weir, ["c.yaml", "--schema-only"], "256 levels")


def test_includes_that_multiply(weir, tmp_path):
    (tmp_path / "c.yaml").write_text(HEAD + "exposes: {$ref: 'parts.yaml#/a29'}\n")
    parts = bomb("a0: x\n", lambda n, m: f"a{n}: [{f'{{$ref: parts.yaml#/a{m}}}, ' * 9}]\n")
    (tmp_path / "parts.yaml").write_text(parts)
    assert_refused(weir, ["c.yaml", "--schema-only"], "200,000")


@BOTH_MODES
@pytest.mark.parametrize(
    "text",
    [
        HEAD + "metadata:\n  owner: a\n  layer: b\n\n  'owner': c\n",
        '{"fluidVersion": "0.7.7",\n"metadata": {\n"owner": 1,\n\n\n"\\u006fwner": 2}}',
    ],
    ids=["yaml", "json"],
)
def test_a_duplicate_key_is_an_error_with_both_lines(weir, tmp_path, text, flags):
    (tmp_path / "c.yaml").write_text(text)
    [error] = weir.json("validate", "c.yaml", *flags, expect=1).errors
    assert error["message"] == "the key 'owner' is on line 3 and again on line 6"
    assert error["code"] == "duplicate-key" and error["location"].startswith("c.yaml:6:")
