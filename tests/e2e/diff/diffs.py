"""Runs `weir diff`, and holds every outcome to the rules of its envelope."""

import yaml

COMPATIBLE, BREAKING, NEW_TABLE = VERDICTS = ("compatible", "breaking", "new-table")
_ERRORS = {BREAKING: ["breaking-change"], NEW_TABLE: ["needs-new-table"]}


def files(weir, old, new):
    """Two paths. A dict becomes a file, since `weir` itself takes only one in a command."""
    for name, each in (("old.yaml", old), ("new.yaml", new)):
        if isinstance(each, dict):
            (weir.folder / name).write_text(yaml.safe_dump(each, sort_keys=False))
        yield name if isinstance(each, dict) else each


def compare(weir, old, new, *flags, **options):
    """The Outcome of a comparison of two files that are both right."""
    outcome = weir.json("diff", *files(weir, old, new), *flags, expect=None, **options)
    assert "changes" in outcome.data, outcome.errors
    found = [change["verdict"] for change in outcome.data["changes"]]
    worst = max(found, key=VERDICTS.index, default="unchanged")
    assert outcome.data["verdict"] == worst
    assert outcome.data["counts"] == {verdict: found.count(verdict) for verdict in VERDICTS}
    assert outcome.error_codes == _ERRORS.get(worst, [])
    assert outcome.code == (1 if worst in _ERRORS else 0)
    return outcome


def verdicts(weir, old, new, *flags, below="", **options):
    """`{"columns.id widened": "compatible"}`, for the paths that begin with `below`."""
    changes = compare(weir, old, new, *flags, **options).data["changes"]
    return {
        f"{change['path']} {change['kind']}": change["verdict"]
        for change in changes
        if change["path"].startswith(below)
    }


def kafka(topic="events", servers="localhost:9092", **options):
    """A source or sink for `pipeline`. Nothing contacts it."""
    return {"kafka": {"bootstrap_servers": servers, "topic": topic, **options}}


def iceberg(**changes):
    names = {"database": "shop", "table": "events"}
    return {"iceberg": {"catalog": "hadoop", "warehouse": "lake", **names, **changes}}


def fluss(**changes):
    names = {"database": "shop", "table": "events"}
    return {"fluss": {"bootstrap_servers": "localhost:9123", **names, **changes}}
