"""weir writes no message that is nested too deeply to be read."""

import json

import pytest
from google.protobuf import json_format

from support import Map
from support.protobuf import parse_delimited

LIMIT = 100
WHOLE = {"value": "json"}
# Each way to put a message in another, with the levels that it adds on the wire.
STEPS = {
    "next": (1, lambda inner: inner),
    "list": (1, lambda inner: [inner]),
    "by": (2, lambda inner: {"k": inner}),
    "any": (2, lambda inner: {"@type": "example/shop.Deep", **inner}),
}


def nested(levels, outer, inner):
    """The JSON of a shop.Deep that takes the steps `outer`, and then `inner` as often as fits."""
    left = levels - 1 - sum(STEPS[step][0] for step in outer)
    count, rest = divmod(left, STEPS[inner][0])
    message = {}
    for step in reversed([*outer, *[inner] * count, *["next"] * rest]):
        message = {step: STEPS[step][1](message)}
    return message


@pytest.mark.parametrize(
    ("fields", "outer", "inner"),
    [
        *((WHOLE, [], step) for step in STEPS),
        ({"next": {"next": "json"}}, ["next", "next"], "next"),
        ({"list": "json"}, ["list"], "next"),
        ({"list": [{"next": "json"}]}, ["list", "next"], "next"),
        ({"by": Map("json")}, ["by"], "next"),
    ],
)
def test_the_deepest_message_is_read_again_and_a_deeper_refused(
    files, protos, fields, outer, inner
):
    deep = protos["shop.Deep"]
    format = files.format("shop.Deep", intoUnstructuredJson=fields is WHOLE)

    def source(message):
        return files.lines([{"value": message} if fields is WHOLE else message])

    def by_google(message):
        pool = deep.DESCRIPTOR.file.pool
        return json_format.ParseDict(message, deep(), False, pool, max_recursion_depth=2 * LIMIT)

    deepest = nested(LIMIT, outer, inner)
    [written] = parse_delimited(deep, files.write(fields, source(deepest), format))
    assert written == by_google(deepest)
    [row] = files.read(WHOLE, [written], files.format("shop.Deep", intoUnstructuredJson=True))
    assert by_google(json.loads(row["value"])) == written

    said = files.refusal(fields, source(nested(LIMIT + 1, outer, inner)), sink_format=format)
    assert "protobuf-unwritable" in said
    assert "nested more than 100 deep" in said
