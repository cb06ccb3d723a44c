"""A user's or a server's text acts on no terminal, spreadsheet, CI runner, shell, URL or path."""

import csv
import io
import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import unquote

import pytest
import yaml

from support import contract, pipeline, write_jsonl
from support.flink import for_flink
from support.monitoring import Monitored
from testbed.process import HOST, free_port
from testbed.proxy import Listener, json_reply

ODD = "a\x1b[2J\r\x07\x7f\x9b\u202e\u2066\u2028\nforged"
ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
FIELDS = {"id": "long!", "note": "string"}
FORMULAS = ["=1+1", "+44 20", "-x", "@SUM(A1)", " =1", '\t=A1,"b"']
ON_A_TERMINAL = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
RECORD = {"type": "record", "name": "R", "fields": [{"name": "id", "type": "long"}]}


@pytest.fixture
def printed(weir, tmp_path):
    """Runs weir, and gives both streams as they were written: an Outcome has lost each CR."""

    def run(*arguments, terminal=False, expect=0):
        redirect = ["sh", "-c", '"$@" >.stdout 2>.stderr', "sh"]
        wrapper = redirect + (ON_A_TERMINAL if terminal else [])
        weir(*arguments, wrapper=wrapper, expect=expect, env={"TERM": "dumb"})
        out, err = ((tmp_path / name).read_bytes().decode() for name in (".stdout", ".stderr"))
        assert not re.search("Sanitizer|runtime error: ", out + err), err
        return (re.sub("\r+\n", "\n", out) if terminal else out), err

    return run


def assert_inert(*texts):
    text = "\n".join(texts)
    assert "forged" in text
    assert not ACTIVE.search(text), ascii(text)
    assert not re.search(r"^\s*forged", text, re.MULTILINE), ascii(text)


def landed(weir, tmp_path, notes):
    rows = [{"id": -number, "note": note} for number, note in enumerate(notes, 1)]
    document = contract(FIELDS)
    weir("run", document, "--input", write_jsonl(tmp_path / "in.jsonl", rows))
    return document


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def on_flink(**options):
    document = for_flink(contract(FIELDS, id=options.pop("id", "test.events")), **options)
    address = {"catalog": "rest", "uri": f"http://{HOST}:{free_port()}", "warehouse": "s3://lake/"}
    document["exposes"][0]["binding"]["location"] |= address
    return document


@contextmanager
def serving(answer):
    """Gives the URL, and the paths that were asked for."""
    paths = []

    def record(request):
        paths.append(request.path)
        return answer(request)

    port = free_port()
    with Listener(port, record) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://{HOST}:{port}", paths
        finally:
            listener.shutdown()


def files_below(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_names_and_values_are_inert_in_every_command(printed, tmp_path):
    source = write_jsonl(tmp_path / f"{ODD}.jsonl", [{"id": 1, "note": ODD}, {"id": ODD}])
    job = pipeline(FIELDS, source.name, f"out-{ODD}", sink_format={"parquet": {}}, name=ODD)
    job["dead_letter"] = f"./dead-{ODD}"
    for command in ("plan", "preview", "run", "show", "status"):
        assert_inert(*printed(command, job))
    assert_inert(*printed("reset", job, "--to", "earliest", "--dry-run"))
    assert_inert(*printed("replay", job, expect=1))
    (tmp_path / "new.yaml").write_text(yaml.safe_dump(pipeline(FIELDS, "other", name=ODD + "2")))
    assert_inert(*printed("diff", job, "new.yaml", expect=1))


def test_a_warehouse_is_inert_in_upkeep(printed, tmp_path):
    flags = [contract(FIELDS), "--warehouse", ODD]
    assert_inert(*printed("run", *flags, "--input", write_jsonl(tmp_path / "in", [{"id": 1}])))
    assert_inert(*printed("maintain", *flags))


def test_a_diagnostic_and_its_excerpt_are_inert(printed, tmp_path):
    text = yaml.safe_dump(contract(FIELDS)) + "unknown: 1 # \u202e\u2066 forged\n"
    (tmp_path / ODD).write_text(text)
    out, err = printed("validate", ODD, expect=1)
    assert_inert(out, err)
    assert r"| unknown: 1 # \u202e\u2066 forged" in err


def test_a_json_log_is_inert_and_exact(printed, tmp_path):
    job = pipeline(FIELDS, write_jsonl(tmp_path / "in", [{"id": 1}]), "out", name=ODD)
    _, err = printed("run", job, "--log-format", "json")
    assert_inert(err)
    assert json.loads(err.splitlines()[-1])["pipeline"] == ODD


def test_a_servers_complaint_is_inert(printed):
    with serving(lambda _: json_reply(400, {"message": ODD, "errors": [f"{ODD}!"]})) as (url, _):
        assert_inert(*printed("init", "--subject", "s", "--registry", url, expect=3))
        flags = ["--engine", "flink", "--gateway", url]
        assert_inert(*printed("run", on_flink(), *flags, expect=3))


def test_init_writes_an_inert_file_that_reads_the_same_keys(weir, printed, tmp_path):
    write_jsonl(tmp_path / f"{ODD}.jsonl", [{ODD: 7}])
    out, err = printed("init", f"{ODD}.jsonl")
    assert_inert(out, err)
    (tmp_path / "made.yaml").write_text(out)
    rows = weir.json("preview", "made.yaml", "--input", f"{ODD}.jsonl").data["pipelines"][0]["rows"]
    assert [list(row.values()) for row in rows] == [[7]]


def test_rows_are_exact_in_a_file_and_inert_on_a_terminal(weir, printed, tmp_path):
    show = ["show", landed(weir, tmp_path, [ODD])]
    row = {"id": -1, "note": ODD}
    out, _ = printed(*show, "--format", "jsonl")
    assert json.loads(out) == row and "\u202e" in out
    assert read_csv(printed(*show, "--format", "csv")[0]) == [["id", "note"], ["-1", ODD]]

    for form in ("table", "csv", "spreadsheet"):
        assert_inert(*printed(*show, "--format", form, terminal=True))
    out, _ = printed(*show, "--format", "jsonl", terminal=True)
    assert_inert(out)
    assert json.loads(out) == row
    out, _ = printed(*show, "--output", "json", terminal=True)
    assert_inert(out)
    assert json.loads(out)["data"]["rows"] == [row]


def test_the_console_sink_is_inert_on_a_terminal(printed, tmp_path):
    write_jsonl(tmp_path / "in", [{"id": 1, "note": ODD}])
    out, err = printed("run", pipeline(FIELDS, "in"), terminal=True)
    assert '"note"' in out
    assert_inert(out, err)


def test_an_odcs_document_is_the_same_on_a_terminal(printed):
    export = ["docs", "odcs", contract(FIELDS), "--contract-id", ODD, "--status", "active"]
    export += ["--contract-version", "1"]
    for form, load in (("yaml", yaml.safe_load), ("json", json.loads)):
        out, _ = printed(*export, "--format", form, terminal=True)
        assert_inert(out)
        assert load(out)["id"] == ODD


def test_csv_keeps_each_value_in_its_cell(weir, printed, tmp_path):
    notes = ["a,b", '"', 'a"",', "x\ry", "x\ny", "x\r\n1,2", "a=b", " padded "]
    out, err = printed("show", landed(weir, tmp_path, notes), "--format", "csv")
    assert sorted(note for _, note in read_csv(out)[1:]) == sorted(notes)
    assert err == ""


def test_csv_warns_of_formulas_and_changes_none(weir, printed, tmp_path):
    out, err = printed("show", landed(weir, tmp_path, [*FORMULAS, "", "x"]), "--format", "csv")
    assert sorted(note for _, note in read_csv(out)[1:]) == sorted([*FORMULAS, "", "x"])
    assert "warning[csv-formula]: a spreadsheet could run 6 cells as a formula" in err


def test_the_spreadsheet_format_disarms_text_and_no_number(weir, printed, tmp_path):
    show = ["show", landed(weir, tmp_path, [*FORMULAS, "x"]), "--format", "spreadsheet"]
    out, err = printed(*show)
    notes = [*(f"'{formula}" for formula in FORMULAS), "x"]
    assert sorted(read_csv(out)[1:]) == [[f"-{n}", note] for n, note in enumerate(notes, 1)]
    assert "put ' before 6 cells" in err


def test_a_heading_can_be_a_formula_too(printed, tmp_path):
    job = pipeline({"=A1": "long"}, write_jsonl(tmp_path / "in", [{"=A1": -1}]))
    assert printed("preview", job, "--format", "spreadsheet")[0] == "'=A1\r\n-1\r\n"


@pytest.mark.parametrize("name", ["::notice::x", " ::notice::x", "a\n::notice::x", "##[group]x"])
def test_only_findings_are_workflow_commands(printed, tmp_path, name):
    """GitHub's runner obeys, on either stream, a line that starts with `::` or else has `##[`."""
    text = yaml.safe_dump(contract(FIELDS)) + '"##[group]\\n::notice::y": 1\n'
    (tmp_path / name).write_text(text)
    out, err = printed("validate", name, "--format", "github", expect=1)
    annotation, *others = (out + err).splitlines()
    found = re.fullmatch(r"::error file=([^:,]*),line=\d+,col=\d+,title=[\w-]+::.*", annotation)
    assert unquote(found[1]) == name
    assert not [line for line in others if line.lstrip().startswith("::") or "##[" in line]


@pytest.mark.parametrize("name", ["it's $HOME;`x`", "-x.yaml", "\\'" + ODD, "##[x]"])
def test_a_shell_reads_the_file_of_a_hint_back(weir, tmp_path, name):
    write_jsonl(tmp_path / "in.jsonl", [{"id": 1}])
    command = weir("init", "in.jsonl", f"--out={name}").stderr.splitlines()[-1]
    script = 'weir() { printf %s "$2"; }; ' + command.removeprefix("next: ")
    word = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert word.stdout.decode() == ("./" if name.startswith("-") else "") + name
    assert (tmp_path / name).is_file()


def test_a_label_of_prometheus_keeps_its_value(weir):
    name = 'a\\n"} 1\nweir_forged{b="'
    run = Monitored(weir, pipeline(FIELDS, "-", "out", name=name), stdin=subprocess.PIPE)
    assert run.by("pipeline", "weir_commits_total").keys() == {name}
    assert "weir_forged" not in {family.name for family in run.families()}


@pytest.mark.parametrize("subject", ["a/../b", "a?b=c", "a#b", "%2e%2e", "...", "é +"])
def test_a_subject_is_one_segment_of_a_url(weir, registry, subject):
    registry.register(subject, RECORD)
    assert weir.json("init", "--subject", subject, "--registry", registry.url).data["columns"] == 1
    segments = [[unquote(part) for part in each.path.split("/")] for each in registry.requests]
    assert segments[-1] == ["", "subjects", subject, "versions", "latest"]


@pytest.mark.parametrize("subject", [".", ".."])
def test_a_subject_is_no_step_of_a_url(weir, subject):
    reference = {"name": "R", "subject": subject, "version": 1}
    schema = {"id": 1, "schema": json.dumps(RECORD), "references": [reference]}
    with serving(lambda _: json_reply(200, schema)) as (url, paths):
        init = ["init", "--registry", url, "--subject"]
        assert weir.json(*init, subject, expect=1).error_codes == ["bad-setting"]
        assert weir.json(*init, "s", expect=3).error_codes == ["registry-failed"]
    assert set(paths) - {"/schemas/ids/0"} == {"/subjects/s/versions/latest"}


@pytest.mark.parametrize(
    ("session", "operation", "last"),
    [
        ("..", "o", "/v2/sessions"),
        ("s", "..", "/v2/sessions/s/statements"),
        ("a/../b?", "#%", "/v2/sessions/a%2F..%2Fb%3F/operations/%23%25/result/0"),
    ],
)
def test_a_gateways_handle_is_one_segment_of_a_url(weir, session, operation, last):
    asked = []

    def answer(request):
        if request.method != "DELETE":
            asked.append(request.path)
        return json_reply(200, {"sessionHandle": session, "operationHandle": operation})

    with serving(answer) as (url, _):
        outcome = weir.json("run", on_flink(), "--engine", "flink", "--gateway", url, expect=3)
    assert outcome.error_codes == ["flink-no-gateway"]
    assert asked[-1] == last


@pytest.mark.parametrize("key", ["name", "namespace"])
@pytest.mark.parametrize("text", ["../up", "..", "--all", "a?b"])
def test_a_name_for_kubernetes_is_no_path_and_no_flag(weir, tmp_path, key, text):
    document = on_flink(deployment={key: text})
    outcome = weir.json("generate", "flink", document, "--out", "deep/out", expect=1)
    assert key in outcome.errors[0]["message"]
    assert not (tmp_path / "deep").exists()


@pytest.mark.parametrize("name", ["..", "../../up", "a/../../../up"])
def test_state_stays_in_its_folder(weir, tmp_path, name):
    job = pipeline(FIELDS, write_jsonl(tmp_path / "in", [{"id": 1}]), name=name)
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(job))
    (tmp_path / "a/b").mkdir(parents=True)
    before = files_below(tmp_path)
    for flags, pattern in (([], r"\.weir/[^/]+/[^/]+"), (["--state", "kept"], "kept/[^/]+")):
        weir("run", tmp_path / "job.yaml", *flags, wrapper=["env", "--chdir=a/b"])
        made = files_below(tmp_path) - before
        assert made and all(re.fullmatch(f"a/b/{pattern}", path) for path in made), made
        before |= made


def test_names_too_long_for_a_folder_keep_their_state_apart(weir, tmp_path):
    source = write_jsonl(tmp_path / "in", [{"id": 1}])
    jobs = [pipeline(FIELDS, source, name="é" * 100 + end) for end in "ab"]
    printed = [len(weir("run", job).stdout.splitlines()) for job in jobs + jobs]
    assert printed == [1, 1, 0, 0]


def test_what_init_makes_stays_beside_its_file(weir, tmp_path, registry):
    registry.register("../../up", RECORD)
    init = ["init", "--subject", "../../up", "--registry", registry.url, "--out", "a/b/c.yaml"]
    assert weir.json(*init).data["target"] == "./warehouse/default/up"
    assert files_below(tmp_path) == {"a/b/c.yaml"}
