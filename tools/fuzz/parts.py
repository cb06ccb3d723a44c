"""What the seeds of all targets are made with."""

import json
from pathlib import Path

SAMPLES = Path("tests/fuzz/samples")
FIXTURES = Path("tests/fixtures")


def encode(part: object) -> bytes:
    """Bytes and text as they are, a path as its file's bytes, and all else as JSON."""
    if isinstance(part, Path):
        return part.read_bytes()
    if isinstance(part, bytes):
        return part
    return (part if isinstance(part, str) else json.dumps(part, default=str)).encode()


def join(*parts: object) -> bytes:
    """An input of several parts."""
    return b"\0".join(map(encode, parts))


def message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """A Protobuf message, of the number and the value of each field."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += _varint(number << 3) + _varint(value)
        else:
            out += _varint(number << 3 | 2) + _varint(len(encode(value))) + encode(value)
    return out


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
