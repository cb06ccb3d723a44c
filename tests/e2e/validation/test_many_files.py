"""`weir validate` on folders, and its annotations for GitHub."""

import json
import os
import re
from urllib.parse import unquote

import pytest
import yaml

from support import contract, pipeline

GOOD = yaml.safe_dump(contract({"id": "long"}), sort_keys=False)
WRONG = GOOD.replace("kind: DataProduct", "kind: DataProdcut")
JOB = "source { FakeSource { schema { fields { id = int } } } }\nsink { Console {} }\n"
UNRELATED = {
    "compose.yaml": "services:\n  weir:\n    image: weir\n",
    "chart.yaml": "{{- if .Values.on }}\na: 1\n",
    "big.json": json.dumps(list(range(10**6))),
    "latin.yaml": b"name: caf\xe9\n",
    "nginx.conf": "server { listen 80; }\n",
    "overlay.yaml": "exposes: [{binding: {platform: aws}}]\n",
    "tool.json": '{"source": {"url": "x"}}',
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def verdicts(outcome):
    return [(each["file"], each["valid"]) for each in outcome.data["files"]]


def test_a_folder_is_searched_in_order_for_what_weir_reads(weir, tmp_path):
    own = {
        "a/deep/c.YML": GOOD,
        "a/job.conf": JOB,
        "b.json": json.dumps(yaml.safe_load(GOOD)),
        "c.yaml": WRONG,
        "d/pipeline.yaml": yaml.safe_dump(pipeline({"id": "long"}, "in.jsonl")),
    }
    passed_over = {".git/c.yaml": WRONG, ".c.yaml": WRONG, "notes.md": WRONG}
    write(tmp_path / "all", dict(reversed(own.items())) | UNRELATED | passed_over)
    outcome = weir.json("validate", "all", expect=1)
    assert verdicts(outcome) == [(f"all/{name}", name != "c.yaml") for name in own]
    assert outcome.data["skipped"] == [f"all/{name}" for name in sorted(UNRELATED)]
    stderr = weir("validate", "all/", expect=1).stderr
    assert stderr.endswith("5 files checked, 1 invalid; 7 other files skipped\n")

    contracts = verdicts(weir.json("validate", "--schema-only", "all", expect=1))
    assert contracts == [("all/a/deep/c.YML", True), ("all/b.json", True), ("all/c.yaml", False)]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (GOOD + "a: [\n", "syntax-error"),
        (GOOD + "id: again\n", "duplicate-key"),
        (GOOD + "# padding\n" * 500_000, "document-too-large"),
        (GOOD.encode() + b"# caf\xe9\n", "unreadable-file"),
        (GOOD.replace("fluidVersion", "fluidversion"), "schema-violation"),
        ("weir: 1\nsource: [\n", "syntax-error"),
        (JOB + "env {", "syntax-error"),
    ],
    ids=["syntax", "duplicate", "large", "latin", "no-version", "pipeline", "job"],
)
def test_a_broken_file_in_a_folder_is_not_skipped(weir, tmp_path, content, code):
    write(tmp_path / "all", {"broken.yaml": content, "good.yaml": GOOD})
    assert set(weir.json("validate", "all", expect=1).error_codes) == {code}


def test_links_are_followed_once_and_pipes_never(weir, tmp_path):
    write(tmp_path, {"all/a.yaml": GOOD, "elsewhere/b.yaml": GOOD})
    for name, target in [("loop", "."), ("more", "../elsewhere"), ("same.yaml", "a.yaml")]:
        (tmp_path / "all" / name).symlink_to(target)
    os.mkfifo(tmp_path / "all/pipe.yaml")
    outcome = weir.json("validate", "all", "./all/a.yaml")
    assert verdicts(outcome) == [("all/a.yaml", True), ("all/more/b.yaml", True)]
    (tmp_path / "all/gone.yaml").symlink_to("nowhere")
    assert weir.json("validate", "all", expect=1).error_codes == ["unreadable-file"]


def test_an_operand_with_nothing_to_check_fails_but_stops_no_other(weir, tmp_path):
    write(tmp_path, {"empty/compose.yaml": UNRELATED["compose.yaml"], "good.yaml": GOOD})
    outcome = weir.json("validate", "empty", "none", "empty/compose.yaml", "good.yaml", expect=1)
    assert outcome.error_codes == ["not-a-contract", "unreadable-file", "not-a-contract"]
    assert verdicts(outcome)[-1] == ("good.yaml", True)


def annotations(stdout):
    """As GitHub's runner reads them: (level, properties, message)."""
    found = []
    for level, listed, message in re.findall(r"^::(\w+) (.*?)::(.*)$", stdout, re.MULTILINE):
        pairs = (each.split("=", 1) for each in listed.split(","))
        found.append((level, {key: unquote(value) for key, value in pairs}, unquote(message)))
    return found


@pytest.mark.parametrize("flags", [[], ["--schema-only"]])
def test_an_annotation_survives_odd_names_and_values(weir, tmp_path, flags):
    name = "a,b::c=%2C\n.yaml"
    write(tmp_path, {name: GOOD.replace("kind: DataProduct", 'kind: "5%0A\\n::error::x"')})
    [error] = weir.json("validate", name, *flags, expect=1).errors
    outcome = weir("validate", "--format", "github", ".", *flags, expect=1)
    place = {"file": name, "line": "2", "col": "7", "title": "schema-violation"}
    message = f"{error['message']}\nhint: {error['hint']}"
    assert "5%0A" in message
    assert annotations(outcome.stdout) == [("error", place, message)]


def test_warnings_and_findings_with_no_line_are_annotated(weir, tmp_path):
    write(tmp_path, {"c.yaml": yaml.safe_dump(contract({"price": "decimal"}))})
    found = annotations(weir("validate", "--format", "github", "c.yaml").stdout)
    assert {level for level, _, _ in found} == {"warning"}

    flags = ["--format", "github", "--schema-only", "--set", "kind=x"]
    first, second = annotations(weir("validate", *flags, "c.yaml", "none.yaml", expect=1).stdout)
    assert first[1] == {"file": "c.yaml", "title": "schema-violation"}
    assert first[2].startswith("--set kind: ")
    assert second[1] == {"file": "none.yaml", "title": "unreadable-file"}
    assert weir.json("validate", "--format", "github", "c.yaml", expect=2).error_codes == ["usage"]


def test_an_annotation_holds_no_secret(weir, tmp_path):
    write(tmp_path, {"c.yaml": GOOD.replace("kind: DataProduct", "kind: https://me:a%b,c:d@x")})
    outcome = weir("validate", "--format", "github", "c.yaml", expect=1)
    assert "https://me:***@x" in annotations(outcome.stdout)[0][2]
