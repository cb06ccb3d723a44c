"""With no kubectl to be found, `weir apply` either refuses a contract or misses kubectl."""

import hashlib
import re

import pytest

from support import contract
from support.flink import for_flink
from support.kubernetes import (
    CONTEXTS,
    HOSTS,
    IMAGES,
    NAMESPACES,
    SECRET_REFERENCES,
    SECRETS,
    SERVICE_ACCOUNTS,
    SQL,
    allow_lists,
)

DIGEST = "@sha256:" + "0" * 64
QUERY = "SELECT id FROM source_events WHERE id > 0"
# Nothing listens on port 1.
LOCATION = {
    "catalog": "rest",
    "uri": "https://127.0.0.1:1",
    "warehouse": "s3://warehouse/",
    "database": "db",
    "table": "events",
}


def offline(sql=None, **keys):
    document = for_flink(contract({"id": "long"}), **keys)
    document["exposes"][0]["binding"] |= {"platform": "aws", "location": LOCATION}
    if sql:
        document["build"]["properties"]["sql"] = sql
    return document


@pytest.fixture
def apply(weir, tmp_path):
    def run(document, variables, *flags):
        wrapper = ("env", f"PATH={tmp_path}")
        env = allow_lists() | {"KUBECONFIG": str(tmp_path / "none"), "TOKEN": "a:b"} | variables
        return weir.json("apply", document, *flags, env=env, wrapper=wrapper, expect=None)

    return run


def refusals(outcome):
    """The variable that each refusal names."""
    if outcome.error_codes == ["kubectl-missing"]:
        return []
    assert outcome.code == 1
    assert set(outcome.error_codes) == {"not-allowed"}, outcome.errors
    return [re.search(r"FLUID_\w+", error["message"])[0] for error in outcome.errors]


def test_a_missing_kubectl_is_named(apply):
    outcome = apply(offline(), {})
    assert (outcome.code, outcome.error_codes) == (3, ["kubectl-missing"])


@pytest.mark.parametrize("nothing", [None, "", " , "])
@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_all_is_refused_at_once_and_each_hint_allows_its_part(apply, nothing, flags):
    document = offline(
        sql=QUERY,
        deployment={"secretRefs": ["storage"]},
        catalogAuth={"type": "bearer", "tokenEnv": "TOKEN"},
    )
    outcome = apply(document, dict.fromkeys(allow_lists(), nothing), *flags)
    assert set(refusals(outcome)) == set(allow_lists())

    entries = [re.search(r"add (\S+) to", error["hint"])[1] for error in outcome.errors]
    assert refusals(apply(document, dict(zip(refusals(outcome), entries, strict=True)))) == []


@pytest.mark.parametrize(
    ("variable", "value", "allowed"),
    [
        (CONTEXTS, "production, test", True),
        (CONTEXTS, "tes,test2,TEST,*", False),
        (NAMESPACES, "data-2,dat", False),
        (SERVICE_ACCOUNTS, "data/flink", True),
        (SERVICE_ACCOUNTS, "other/flink,data/,data", False),
        (SECRETS, "storage", True),
        (SECRETS, "data/storage", True),
        (SECRETS, "other/storage,storage-2,stor", False),
        (HOSTS, "0.1,127.0.0.10,127.0.0", False),
    ],
)
def test_an_entry_is_a_whole_name(apply, variable, value, allowed):
    document = offline(deployment={"secretRefs": ["storage"]})
    outcome = apply(document, {SECRETS: "storage", variable: value})
    assert set(refusals(outcome)) == (set() if allowed else {variable})


@pytest.mark.parametrize(
    ("image", "entry", "allowed"),
    [
        ("registry.test:5000/repo:1.2", "registry.test:5000/repo", True),
        ("registry.test:5000/repo", "registry.test", False),
        ("registry.test/team/repo", "registry.test/", True),
        ("registry.test/repo-evil", "registry.test/repo", False),
        ("registry.test/repo/evil", "registry.test/repo", False),
        ("registry.test-evil/repo", "registry.test/", False),
        ("evil.test/registry.test/repo", "registry.test/", False),
        ("registry.test/team/../repo", "registry.test/team/", False),
    ],
)
def test_an_image_needs_its_repository_or_a_folder(apply, image, entry, allowed):
    outcome = apply(offline(deployment={"image": image + DIGEST}), {IMAGES: entry})
    assert refusals(outcome) == ([] if allowed else [IMAGES])


@pytest.mark.parametrize(
    ("entry", "allowed"),
    [
        ("test.events", True),
        ("test.events/land", True),
        ("test.events/land@sha256:" + hashlib.sha256(QUERY.encode()).hexdigest(), True),
        ("test.events/land" + DIGEST, False),
        ("test,test.events/,test.events/lan,test.events2,land", False),
    ],
)
def test_sql_needs_its_product_its_build_or_its_hash(apply, entry, allowed):
    assert refusals(apply(offline(sql=QUERY), {SQL: entry})) == ([] if allowed else [SQL])


@pytest.mark.parametrize(
    "keys",
    [
        {"source": {"bootstrapServers": "127.0.0.1:1,localhost:1"}},
        {"catalogProperties": {"s3.endpoint": "http://LocalHost:1"}},
    ],
)
def test_every_server_needs_its_host(apply, keys):
    assert refusals(apply(offline(**keys), {})) == [HOSTS]
    assert refusals(apply(offline(**keys), {HOSTS: "127.0.0.1,localhost"})) == []


@pytest.mark.parametrize(
    ("entries", "missing"),
    [
        ("TOKEN@127.0.0.1,TOKEN@localhost", 0),
        ("TOKEN@127.0.0.1", 1),
        ("TOKEN@localhost", 1),
        ("TOKEN,token@localhost,MY_TOKEN@localhost,TOKEN@127.0.0.10", 2),
    ],
)
def test_a_credential_is_paired_with_the_catalog_and_the_token_endpoint(apply, entries, missing):
    login = {
        "type": "oauth2",
        "credentialEnv": "TOKEN",
        "oauth2ServerUri": "https://localhost:1/token",
        "scope": "catalog",
    }
    variables = {HOSTS: "127.0.0.1,localhost", SECRET_REFERENCES: entries}
    assert refusals(apply(offline(catalogAuth=login), variables)) == [SECRET_REFERENCES] * missing
