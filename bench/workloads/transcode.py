"""The `orders` records again, as fastavro and Google's protobuf write them."""

import hashlib
import importlib
import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro

from bench.workloads.orders import AVRO_SCHEMA
from bench.workloads.workload import made_file

PROTO = Path(__file__).with_name("orders.proto")
PIPELINE = Path(__file__).with_name("orders_binary.yaml")


def _orders(source: Path, price: type[Decimal | str]) -> Iterator[dict[str, Any]]:
    with source.open() as lines:
        for line in lines:
            order = json.loads(line, parse_float=price)
            yield order | {"event_time": datetime.fromisoformat(order["event_time"])}


def _container(source: Path) -> Iterator[bytes]:
    out = io.BytesIO()
    fastavro.writer(out, AVRO_SCHEMA, _orders(source, Decimal))
    yield out.getvalue()


def _datum_lines(source: Path) -> Iterator[bytes]:
    schema = fastavro.parse_schema(AVRO_SCHEMA)
    for order in _orders(source, Decimal):
        out = io.BytesIO()
        fastavro.schemaless_writer(out, schema, order)
        yield f"{out.getvalue().hex()}\n".encode()


def _delimited_messages(source: Path) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--python_out={folder}"]
        subprocess.run([*protoc, f"-I{PROTO.parent}", PROTO.name], check=True)
        sys.path.append(folder)
        message = importlib.import_module("orders_pb2").Order
    proto = importlib.import_module("google.protobuf.proto")
    out = io.BytesIO()
    for order in _orders(source, str):
        proto.serialize_length_prefixed(message(**order), out)
    yield out.getvalue()


def _transcoded(source: Path, suffix: str, make: Callable[[Path], Iterator[bytes]]) -> Path:
    recipe = hashlib.sha256(Path(__file__).read_bytes() + PROTO.read_bytes()).hexdigest()[:12]
    return made_file(source.with_suffix(f".{recipe}.{suffix}"), make(source))


def avro_file(source: Path) -> Path:
    return _transcoded(source, "avro", _container)


def protobuf_file(source: Path) -> Path:
    return _transcoded(source, "protobuf", _delimited_messages)


def avro_datums(source: Path) -> list[bytes]:
    with _transcoded(source, "hex", _datum_lines).open() as lines:
        return [bytes.fromhex(line) for line in lines]
