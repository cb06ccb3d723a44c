"""What a user writes: values, settings, command lines and files."""

from collections.abc import Iterator
from pathlib import Path

from tools.fuzz.parts import FIXTURES, SAMPLES, encode, join

EXAMPLES = Path("examples")


def _files(pattern: str, holding: str = "") -> list[Path]:
    found = (path for folder in (EXAMPLES, FIXTURES, SAMPLES) for path in folder.rglob(pattern))
    return sorted(path for path in found if holding in path.read_text())


def values() -> Iterator[bytes]:
    times = ["2026-03-01", "12:00:00.123456789+05:45", "2026-03-01T12:00:00.5-01:00"]
    numbers = ["-12.345e+2", "9" * 38, "0.000000001", "NaN", "true"]
    yield from map(
        encode, [*times, *numbers, "w6k=", "é\x1b", "0b6f3c1e-52a4-4d0c-9a57-3e1f7c2d8b90"]
    )


def settings() -> Iterator[bytes]:
    yield from map(encode, ["1.5m", "30 s", "512MiB", "64 k", "bucket[16]", "db.schema.table"])
    yield from map(
        encode, ["a:9092,[::1]:1", "file:///a", "https://u@a.b:1/c", "a/chk-7/_metadata"]
    )
    yield from map(encode, ["2026-03-01T12:00:00Z", "0:120,1:98", "eu/0:1", "a.b['c''d']"])
    yield from map(
        encode, ["truncate(4, a.b) as c", "Decimal(18, 2)", "timestamp(3) with time zone"]
    )
    yield b'map<string, array<{id = int, price = "decimal(9,2)"}>>'
    yield from map(encode, ["{{ env.SET }}${UNSET}${a:b}", 'a=[1,"2,3"],b={c}', "[a,b]"])
    yield b"export A='b' # c\nD=\"${A:-e}\\n\"\n"
    yield from map(encode, ["a.b[1]['c.d']={e: [1]}", "source.Fluss.bootstrap.servers=a:1"])


def arguments() -> Iterator[bytes]:
    for line in (
        "--output json run a.yaml --set a.password=b --start=0:1 --threads 2 --commit-interval 1s",
        "run a.conf -i a=b --memory-limit 1g --bad-data drop --metrics :0 --until-end",
        "init a.jsonl --topic a --brokers a:1 --explode a --limit 5",
        "docs odcs --contract-id a --status b --format json",
        "maintain a.yaml --help",
    ):
        yield join(*line.split())


def documents() -> Iterator[bytes]:
    yaml = """%YAML 1.2
---
a: &a {b: [1, 0x1F, -.5e3, .inf, ~, 'c''d', "\\u00e9\\t"], password: e}
f: {<<: *a, "g h": !!str 1}
i: |+
  j
pointer: /a/b/0
"""
    yield from (
        yaml.encode(),
        yaml.encode("utf-16"),
        yaml.replace("\n", "\r\n").encode("utf-8-sig"),
    )
    yield encode({"a": [1, -2.5e-30, None, True, {"\U0001f600": ""}], "pointer": "/a/4/%7E~1"})


def hocon() -> Iterator[bytes]:
    yield from map(encode, _files("*.conf"))
    yield b'a { b = [1] }, a->b += ${v}, c = ${a} { d = """${w:x}""" ${?e} "\\u00e9" }, a = ${a}'


def sql() -> Iterator[bytes]:
    """For the stream and the output of tests/fuzz/document_targets.cc."""
    yield b"INSERT INTO db.out (a, b) SELECT CAST(o.id AS DECIMAL(9, 2)), m['k'] AS `b` FROM t o;"
    yield b"SELECT t.*, u.* FROM t CROSS JOIN UNNEST(t.items) AS u (x, y) -- all"
    yield b"WITH w (a) AS (TABLE t) SELECT a, EXTRACT(DAY FROM /* x */ b) FROM w, (t) WHERE 'a''b'"


def contracts() -> Iterator[bytes]:
    for contract in _files("*.yaml", holding="fluidVersion"):
        yield join(contract, "", "name=${SET}")
    including = '{ fluidVersion: "0.7.7", exposes: [{ $ref: "part.yaml#/a" }] }'
    yield join(including, '{ a: { contract: { $ref: "part.yaml#/b/0" } }, b: [{ schema: [] }] }')


def pipeline_files() -> Iterator[bytes]:
    part = "{ format: { type: json }, fields: [{ name: id, type: int64, required: true }] }"
    for pipeline in _files("*.yaml", holding="weir: 1"):
        yield join(pipeline, part, "threads=2")


def seatunnel_jobs() -> Iterator[bytes]:
    for job in _files("*.conf"):
        yield join(job, "", "env.job.name=a")


def streamt_projects() -> Iterator[bytes]:
    folder = EXAMPLES / "streamt"
    rest = [folder / "environments/dev.yml", *folder.glob("sources/*"), *folder.glob("models/*")]
    for project in (folder / "stream_project.yml", FIXTURES / "streamt/unexported.yml"):
        yield join(project, *rest, "BIKES_BROKERS='a:1'")
