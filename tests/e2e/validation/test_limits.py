"""Files that would exhaust a parser are refused by a stated limit, within a second of CPU time."""

import os

import pytest

from support.program import BINARY

HEAD = 'fluidVersion: "0.7.7"\n'
LEVELS = 10_000
# The kernel ends a run that uses more, which fails the test. Sanitizers slow weir down.
CPU_LIMIT = ["prlimit", f"--cpu={20 if 'sanitize' in BINARY.parts else 1}"]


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
}
BOTH_MODES = pytest.mark.parametrize("flags", [[], ["--schema-only"]], ids=["full", "schema"])


def assert_refused(weir, arguments, limit, wrapper=()):
    [error] = weir.json("validate", *arguments, wrapper=[*wrapper, *CPU_LIMIT], expect=1).errors
    assert error["code"] == "document-too-large" and limit in error["message"]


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
