"""A schema registry, written from Confluent's API reference, that runs within the tests."""

import base64
import json
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

import fastavro
from confluent_kafka.schema_registry import SchemaRegistryClient
from google.protobuf import descriptor_pb2
from google.protobuf.message import DecodeError

from testbed.certificates import make_certificates
from testbed.process import HOST, free_port
from testbed.proto_text import compile_proto, print_proto
from testbed.proxy import Listener, Reply, Request

USER = "weir"
PASSWORD = "testbed-registry-password"
TOKEN = "testbed-registry-token"

type Json = dict[str, Any]

_AUTHORIZATION = {
    "basic": "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode(),
    "bearer": f"Bearer {TOKEN}",
}


class _ApiError(Exception):
    def __init__(self, code: int, message: str) -> None:
        body = json.dumps({"error_code": code, "message": message}).encode()
        self.reply = Reply(int(str(code)[:3]), body)


@dataclass
class Schema:
    """Two are equal if a registry gives them one id."""

    kind: str
    canonical: str
    references: list[Json]
    text: str = field(compare=False)
    # Protobuf's other form: a FileDescriptorProto in base64.
    serialized: str = field(default="", compare=False)


class Registry:
    """Runs within a `with` block. It checks no compatibility, but for the subjects in `frozen`."""

    def __init__(self, auth: str | None = None, tls_folder: Path | None = None) -> None:
        self.port = free_port()
        self.url = f"{'https' if tls_folder else 'http'}://{HOST}:{self.port}"
        self.ca_file = make_certificates(tls_folder) if tls_folder else None
        self.requests: list[Request] = []
        self.frozen: set[str] = set()
        self.schemas: dict[int, Schema] = {}
        # The ids of each subject's versions, oldest first.
        self.subjects: dict[str, list[int]] = {}
        self._auth = auth
        self._is_up = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self._stop()
        try:
            yield
        finally:
            self._start()

    def settings(self) -> dict[str, str]:
        """The `registry` of a pipeline file."""
        credentials = {
            "basic": {"username": USER, "password": PASSWORD},
            "bearer": {"token": TOKEN},
        }
        trust = {"ca_file": str(self.ca_file)} if self.ca_file else {}
        return {"url": self.url, **credentials.get(self._auth or "", {}), **trust}

    def client(self) -> SchemaRegistryClient:
        """Confluent's own, for its serializers and deserializers."""
        properties: Json = {"url": self.url}
        if self._auth == "basic":
            properties["basic.auth.user.info"] = f"{USER}:{PASSWORD}"
        if self._auth == "bearer":
            properties["bearer.auth.credentials.source"] = "STATIC_TOKEN"
            properties["bearer.auth.token"] = TOKEN
            properties["bearer.auth.logical.cluster"] = "testbed"
            properties["bearer.auth.identity.pool.id"] = "testbed"
        if self.ca_file:
            properties["ssl.ca.location"] = str(self.ca_file)
        return SchemaRegistryClient(properties)

    def register(
        self, subject: str, schema: Any, kind: str = "AVRO", references: Sequence[str] = ()
    ) -> int:
        """Gives the id. Each reference is a subject, whose latest version goes by that name."""
        body = {
            "schemaType": kind,
            "schema": schema if isinstance(schema, str) else json.dumps(schema),
            "references": [
                {"name": name, "subject": name, "version": len(self.subjects[name])}
                for name in references
            ],
        }
        with self._lock:
            return int(self._register(body, subject)["id"])

    def latest(self, subject: str) -> Schema:
        return self.schemas[self.subjects[subject][-1]]

    def _start(self) -> None:
        identity = self.ca_file.with_name("server.pem") if self.ca_file else None
        self._listener = Listener(self.port, self._answer, identity)
        self._is_up = True
        threading.Thread(target=self._listener.serve_forever, args=[0.02], daemon=True).start()

    def _stop(self) -> None:
        self._is_up = False
        self._listener.shutdown()
        self._listener.server_close()

    def _answer(self, request: Request) -> Reply | None:
        # Connections that were open when it stopped are hung up on.
        if not self._is_up:
            return None
        with self._lock:
            self.requests.append(request)
            try:
                reply = Reply(200, json.dumps(self._route(request)).encode())
            except _ApiError as error:
                reply = error.reply
        reply.headers["Content-Type"] = "application/vnd.schemaregistry.v1+json"
        return reply

    def _route(self, request: Request) -> Any:
        if self._auth and request.headers.get("Authorization") != _AUTHORIZATION[self._auth]:
            raise _ApiError(401, "Unauthorized")
        url = urlsplit(request.path)
        options = {**dict(parse_qsl(url.query)), **json.loads(request.body or "{}")}
        routes: dict[str, Callable[..., Any]] = {
            r"GET /schemas/ids/(-?\d+)": self._by_id,
            "GET /subjects": lambda _: sorted(self.subjects),
            "GET /subjects/([^/]+)/versions": self._versions,
            "GET /subjects/([^/]+)/versions/([^/]+)": self._version,
            "POST /subjects/([^/]+)/versions": self._register,
            "POST /subjects/([^/]+)": self._look_up,
        }
        for pattern, handler in routes.items():
            if match := re.fullmatch(pattern, f"{request.method} {url.path}"):
                return handler(options, *map(unquote, match.groups()))
        raise _ApiError(404, "HTTP 404 Not Found")

    def _by_id(self, options: Json, number: str | int) -> Json:
        schema = self.schemas.get(int(number))
        if schema is None:
            raise _ApiError(40403, f"Schema {number} not found")
        wants_serialized = schema.serialized and options.get("format") == "serialized"
        answer: Json = {"schema": schema.serialized if wants_serialized else schema.text}
        if schema.kind != "AVRO":
            answer["schemaType"] = schema.kind
        if schema.references:
            answer["references"] = schema.references
        return answer

    def _ids(self, subject: str) -> list[int]:
        if subject not in self.subjects:
            raise _ApiError(40401, f"Subject '{subject}' not found.")
        return self.subjects[subject]

    def _versions(self, _options: Json, subject: str) -> list[int]:
        return list(range(1, len(self._ids(subject)) + 1))

    def _version(self, options: Json, subject: str, version: str | int) -> Json:
        ids = self._ids(subject)
        if not re.fullmatch(r"latest|-1|[1-9]\d*", str(version)):
            raise _ApiError(42202, f"The specified version '{version}' is not a valid version id.")
        number = len(ids) if str(version) in ("latest", "-1") else int(version)
        if number > len(ids):
            raise _ApiError(40402, f"Version {number} not found.")
        found = ids[number - 1]
        return {"subject": subject, "version": number, "id": found, **self._by_id(options, found)}

    def _look_up(self, options: Json, subject: str) -> Json:
        ids = self._ids(subject)
        schema = self._parse(options)
        for version, number in enumerate(ids, 1):
            if self.schemas[number] == schema:
                return self._version(options, subject, version)
        raise _ApiError(40403, "Schema not found")

    def _register(self, options: Json, subject: str) -> Json:
        schema = self._parse(options)
        known = (number for number, other in self.schemas.items() if other == schema)
        number = next(known, len(self.schemas) + 1)
        if number not in self.subjects.get(subject, []):
            if subject in self.frozen:
                raise _ApiError(
                    409,
                    "Schema being registered is incompatible with an earlier schema "
                    f'for subject "{subject}"',
                )
            self.schemas.setdefault(number, schema)
            self.subjects.setdefault(subject, []).append(number)
        return {"id": number}

    def _parse(self, body: Json) -> Schema:
        kind, text = body.get("schemaType") or "AVRO", body.get("schema", "")
        references = body.get("references") or []
        try:
            imports = self._imports(references)
            if kind == "PROTOBUF":
                return _protobuf_schema(text, references, imports)
            if kind == "AVRO":
                named: Json = {}
                for each in [*imports.values(), text]:
                    fastavro.parse_schema(json.loads(each), named)
            return Schema(kind, json.dumps(json.loads(text)), references, text)
        except Exception as error:
            raise _ApiError(42201, f"Invalid schema: {error!r}") from error

    def _imports(self, references: list[Json]) -> dict[str, str]:
        """Each text by its name, after those that it imports."""
        texts: dict[str, str] = {}
        for reference in references:
            found = self._version({}, reference["subject"], reference["version"])
            texts |= self._imports(found.get("references", []))
            texts[reference["name"]] = found["schema"]
        return texts


def _protobuf_schema(given: str, references: list[Json], imports: Mapping[str, str]) -> Schema:
    try:
        file = descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(given, validate=True))
        text = print_proto(file)
    except (ValueError, DecodeError):
        file, text = compile_proto(given, imports), given
    serialized = base64.b64encode(file.SerializeToString()).decode()
    return Schema("PROTOBUF", print_proto(file), references, text, serialized)
