"""Random JSON that no schema describes, with every number spelt as its writer chose."""

import json
import struct
from datetime import datetime, timedelta

KEYS = [
    *["a", "A", "id", "ID", "user-id", "user_id", "@timestamp", "US Gross", "", " ", "2fa", "_"],
    *["größe", "名前", "😀", "a.b", "a[]", "it's", '"', "\\", "#", "a: b", "x\ny", "\0", "\u2028"],
    *["null", "true", "no", "~", "<<", "1e3", "${HOME}", "{{ env.X }}", "api-token", "element"],
    *["key", "value", "list", "payload", "schema", "literal", "kafka_offset", "long " * 30],
]


class Number(str):
    """A number, as it is written."""


class Pairs(list):
    """An object's members, among which a key may recur."""


def loads(text):
    return json.loads(text, parse_int=Number, parse_float=Number)


def dumps(value, ascii_only=True):
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, dict | Pairs):
        pairs = value.items() if isinstance(value, dict) else value
        members = (f"{dumps(key, ascii_only)}:{dumps(item, ascii_only)}" for key, item in pairs)
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(dumps(item, ascii_only) for item in value) + "]"
    return json.dumps(value, ensure_ascii=ascii_only or value == "\ud800")


def _digits(rng, most):
    return rng.randrange(-(10 ** rng.randint(1, most)), 10 ** rng.randint(1, most))


def _any_double(rng):
    [value] = struct.unpack("d", struct.pack("Q", rng.randrange(0x7FF << 52)))
    return value


def _moment(rng, timespec="auto"):
    moment = datetime(1, 1, 2) + timedelta(microseconds=rng.randrange(315 * 10**15))
    return moment.isoformat(rng.choice("T "), timespec)


_EDGE_NUMBERS = ["-0", "-0.0", "0e0", "1E+2", "1e400", "1e-400", "5e-324", "2.50", "1e23"]
_ODD_TEXTS = ["", "007", "1.50", "true", "null", "é😀\0\n", "NaN", "0000-01-01", "12:00:00"]
_ODD_TIMES = ["2016-12-31T23:59:60Z", "9999-12-31T23:59:59-05:00", "0001-01-01T00:00:00+01:00"]

# Each makes one sort of scalar. Beside it is what a column of only those may be.
SCALARS = [
    (lambda rng: rng.random() < 0.5, "boolean"),
    (lambda rng: rng.randint(-999, 999), "int|long"),
    (lambda rng: rng.choice([-(2**63), 2**31, 2**53 + 1, 2**63 - 1]), "long"),
    (lambda rng: 2**63 + abs(_digits(rng, 37)), r"decimal\(38,0\)"),
    (lambda rng: _digits(rng, 45), "int|long|decimal.*|json"),
    (lambda rng: Number(f"{_digits(rng, 6)}.{rng.randrange(100):02}"), r"decimal\(18,2\)"),
    (lambda rng: Number(f"{_digits(rng, 20)}.{abs(_digits(rng, 20))}"), "decimal.*|double|json"),
    (lambda rng: Number(f"{rng.random():.17g}"), "decimal.*|double"),
    (lambda rng: Number(f"{_digits(rng, 17)}e{rng.randint(-12, 12)}"), "decimal.*|double|json"),
    (lambda rng: Number(f"{_any_double(rng)!r}"), "double|decimal.*"),
    (lambda rng: Number(rng.choice(_EDGE_NUMBERS)), "int|long|decimal.*|double|json"),
    (lambda rng: rng.choice(_ODD_TEXTS + _ODD_TIMES), "string"),
    (lambda rng: rng.choice(["text"] * 20 + ["\ud800"]), "string|json"),
    (lambda rng: _moment(rng)[:10], "date"),
    (lambda rng: _moment(rng, rng.choice(["seconds", "milliseconds", "auto"])), "timestamp"),
    (lambda rng: _moment(rng) + rng.choice(["Z", "+05:30", "-0800", "+00"]), "timestamptz"),
    (lambda rng: _moment(rng, "microseconds") + f"{rng.randint(1, 999):03}Z", "string"),
    (lambda rng: None, "json"),
]


def _object_maker(rng, depth):
    keys = rng.sample(KEYS, rng.randint(0, 5))
    members = [(key, rng.choice([1, 1, 0.5, 0.1]), _maker(rng, depth - 1)) for key in keys]
    members += rng.sample(members, rng.random() < 0.1) if members else []

    def make(rng):
        pairs = Pairs((key, value(rng)) for key, share, value in members if rng.random() < share)
        rng.shuffle(pairs)
        return pairs

    return make


def _maker(rng, depth):
    """A function that makes the values of one place in the records."""
    sort = rng.choice(["scalar", "scalar", "either", "nullable", "array", "object", "map"])
    if depth == 0 or sort == "scalar":
        return rng.choice(SCALARS)[0]
    if sort == "object":
        return _object_maker(rng, depth)
    inner = _maker(rng, depth - 1)
    if sort == "array":
        return lambda rng: [inner(rng) for _ in range(rng.randint(0, 3))]
    if sort == "map":
        key = rng.choice([lambda rng: rng.choice(KEYS), lambda rng: f"u{rng.randrange(10**5)}"])
        return lambda rng: Pairs((key(rng), inner(rng)) for _ in range(rng.randint(0, 3)))
    other = _maker(rng, depth - 1) if sort == "either" else lambda rng: None
    share = rng.choice([0.5, 0.03])
    return lambda rng: (other if rng.random() < share else inner)(rng)


def wild_lines(rng, count):
    """The column `pure_<n>` has only values of SCALARS[n]."""
    columns = {key: _maker(rng, 4) for key in rng.sample(KEYS, 20)}
    columns |= {f"pure_{n}": make for n, (make, _) in enumerate(SCALARS)}
    records = ({key: make(rng) for key, make in columns.items()} for _ in range(count))
    return [dumps(record, ascii_only=rng.random() < 0.5) for record in records]
