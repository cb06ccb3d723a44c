"""The flags, envelope and output file of `weir docs odcs`."""

import json

import pytest
import yaml

from support import contract
from support.odcs import ODCS, VERSION, export, write_project

SOURCES = [{"name": "tills", "topic": "tills.v1", "columns": [{"name": "id", "type": "INT"}]}]


@pytest.fixture(autouse=True)
def project(tmp_path):
    write_project(tmp_path, sources=SOURCES)


@pytest.mark.parametrize("serialization", ["yaml", "json"])
def test_the_envelope_holds_the_document_as_an_object(weir, serialization):
    data = {
        "standard": "odcs",
        "standard_version": "3.1.0",
        "document": export(weir),
        "serialization": serialization,
        "output_file": None,
    }
    envelope = {"status": "ok", "command": "docs odcs", "data": data, "errors": [], "warnings": []}
    assert weir.json(*ODCS, "--format", serialization).envelope == envelope


def test_identity_is_copied_exactly_and_the_flag_beats_the_project(weir):
    document = export(weir, "--contract-id", " a b ", "--status", "In Review", *VERSION)
    assert [document[key] for key in ("id", "status", "version")] == [" a b ", "In Review", "1.10"]


@pytest.mark.parametrize(
    ("flags", "version", "location"),
    [
        (["--status", "active"], "1", "contract_id"),
        (["--contract-id", "", "--status", "active"], "1", "contract_id"),
        (["--contract-id", "\udcff", "--status", "active"], "1", "contract_id"),
        (["--contract-id", "a"], "1", "status"),
        (["--contract-id", "a", "--status", " \t\u3000"], "1", "status"),
        (ODCS[2:], None, "project.version"),
        (ODCS[2:], " ", "project.version"),
        ([*ODCS[2:], "--contract-version", ""], "1", "contract_version"),
    ],
)
def test_identity_has_no_default(weir, tmp_path, flags, version, location):
    write_project(tmp_path, version=version, sources=SOURCES)
    outcome = weir.json("docs", "odcs", *flags, expect=1)
    [error] = outcome.errors
    assert error == {"code": "E505_ODCS_INVALID", "message": error["message"], "location": location}
    assert (outcome.envelope["status"], outcome.data) == ("error", {})
    text = weir("docs", "odcs", *flags, expect=1)
    assert text.stdout == "" and "E505_ODCS_INVALID" in text.stderr


def test_warnings_stay_off_standard_output(weir, tmp_path):
    models = [{"name": "all", "sql": "SELECT 1", "contract": {"columns": []}}]
    write_project(tmp_path, sources=[{"name": "bare", "topic": "t"}], models=models)
    text, envelope = weir(*ODCS), weir.json(*ODCS)
    assert ["properties" in each for each in yaml.safe_load(text.stdout)["schema"]] == [False] * 2
    assert [(each["code"], each["location"]) for each in envelope.warnings] == [
        ("W109_ODCS_SCHEMA_INCOMPLETE", "source.bare"),
        ("W109_ODCS_SCHEMA_INCOMPLETE", "model.all"),
    ]
    assert text.stderr == envelope.stderr and text.stderr.count("W109_ODCS_SCHEMA_INCOMPLETE") == 2


def test_the_output_file_holds_what_would_be_printed(weir, tmp_path):
    file = tmp_path / "new/folder/shop.odcs"
    outcome = weir(*ODCS, "--output-file", "new/folder/shop.odcs")
    assert outcome.stdout == "ODCS document written to new/folder/shop.odcs\n"
    first = weir(*ODCS).stdout
    assert file.read_text() == first

    with file.open() as reader:
        data = weir.json(*ODCS, "--format", "json", "--output-file", file).data
        assert reader.read() == first, "the file was changed in place"
    assert (data["output_file"], data["document"]) == (str(file), json.loads(file.read_text()))
    assert list(file.parent.iterdir()) == [file]


def test_a_failure_leaves_the_old_file_and_no_other(weir, tmp_path):
    columns = [{"name": f"column_{number}"} for number in range(100)]
    write_project(tmp_path, sources=[{"name": "wide", "topic": "t", "columns": columns}])
    file = tmp_path / "out/shop.yaml"
    file.parent.mkdir()
    file.write_text("old")
    full = weir.json(*ODCS, "--output-file", file, wrapper=["prlimit", "--fsize=4096"], expect=1)
    assert [(each["code"], each["location"]) for each in full.errors] == [
        ("E505_ODCS_INVALID", "output_file")
    ]
    write_project(tmp_path, sources=SOURCES * 2)
    assert weir(*ODCS, "--output-file", file, expect=1).stdout == ""
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], "old")


@pytest.mark.parametrize("target", ["", ".", "absent/", "contract.yaml/below", "./contract.yaml"])
def test_an_output_file_that_cannot_be_one_is_refused(weir, tmp_path, target):
    text = yaml.safe_dump(contract({"id": "long"}))
    (tmp_path / "contract.yaml").write_text(text)
    before = set(tmp_path.iterdir())
    outcome = weir.json(*ODCS, *VERSION, "contract.yaml", "--output-file", target, expect=1)
    assert (outcome.errors[0]["location"], outcome.data) == ("output_file", {})
    assert (set(tmp_path.iterdir()), (tmp_path / "contract.yaml").read_text()) == (before, text)


@pytest.mark.parametrize(
    "flags",
    [
        ["--env", "prod", "contract.yaml"],
        ["--project-dir", ".", "contract.yaml"],
        ["--set", "project.name=x"],
        ["--build", "land"],
        ["-i", "a=b"],
        ["--format", "xml"],
    ],
)
def test_a_flag_that_does_not_apply_is_refused_by_name(weir, flags):
    assert flags[0] in weir.json(*ODCS, *flags, expect=2).errors[0]["message"]
