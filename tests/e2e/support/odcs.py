"""ODCS exports, and checks of them that share no code with weir."""

import json
import subprocess
import uuid
from functools import cache

import jsonschema
import yaml

from support.json_schemas import official_file
from support.program import REPOSITORY
from testbed.environments import OFFLINE, in_environment

CONTRACT_ID = "urn:shop:orders"
ODCS = ("docs", "odcs", "--contract-id", CONTRACT_ID, "--status", "active")
VERSION = ("--contract-version", "1.10")
_READERS = in_environment(REPOSITORY / "tests/e2e/odcs/environment.yml")


def official_schema():
    return official_file("providers/odcs/odcs-schema-v3.1.0.json")


@cache
def _validator():
    schema = json.loads(official_schema().read_bytes())
    return jsonschema.Draft201909Validator(schema, format_checker=jsonschema.FormatChecker())


def stable_id(*path, contract_id=CONTRACT_ID):
    seed = ["streamt-odcs-v1", contract_id, *path]
    name = json.dumps(seed, ensure_ascii=False, separators=(",", ":"))
    return str(uuid.uuid5(uuid.NAMESPACE_URL, name))


def export(weir, *arguments, **options):
    """The document, which the official schema accepts."""
    document = yaml.safe_load(weir(*ODCS, *arguments, **options).stdout)
    _validator().validate(document)
    return document


def named(elements):
    return {element["name"]: element for element in elements}


def write_project(folder, *, version="2.0.0", kafka=None, **lists):
    """A streamt project in one file. `lists` are `sources`, `models` and the like."""
    project = {
        "apiVersion": "streamt.dev/v1alpha1",
        "project": {"name": "shop"} | ({} if version is None else {"version": version}),
        "runtime": {"kafka": kafka or {"bootstrap_servers": "localhost:9092"}},
        **lists,
    }
    (folder / "stream_project.yml").write_text(yaml.safe_dump(project, width=1 << 20))


def run_reader(*command, **options):
    """Runs a program of tests/e2e/odcs/environment.yml, offline once that is there."""
    subprocess.run([*_READERS, "true"], check=True)
    return subprocess.run(
        [*_READERS, *OFFLINE, *command], capture_output=True, text=True, check=False, **options
    )
