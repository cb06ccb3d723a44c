"""An HTTP proxy that injects faults between weir and a real catalog or S3 server."""

import http.client
import json
import re
import ssl
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

from testbed.process import HOST, free_port

_FRAMING_HEADERS = {"connection", "content-length", "transfer-encoding"}


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    # Tells the client's connections apart.
    client_port: int = 0

    def header(self, name: str) -> str:
        """Whatever its case; empty if there is none."""
        return next((text for key, text in self.headers.items() if key.lower() == name.lower()), "")


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


type Forward = Callable[[Request], Reply]
# Makes the reply, with or without the real server's help. None hangs up instead.
type Action = Callable[[Request, Forward], Reply | None]


@dataclass
class Rule:
    method: str
    path: str
    action: Action
    # How many more requests it takes; None for no limit.
    times: int | None
    hits: int = 0

    def lift(self) -> None:
        self.times = 0

    def takes(self, request: Request) -> bool:
        matches = re.fullmatch(self.method, request.method) and re.search(self.path, request.path)
        return self.times != 0 and bool(matches)


def json_reply(status: int, body: object) -> Reply:
    return Reply(status, json.dumps(body).encode(), {"Content-Type": "application/json"})


def refuse(status: int | None = 503) -> Action:
    """Answers `status`, or hangs up if that is None. The server sees nothing."""
    return lambda _request, _forward: _failure(status)


def lose_reply(status: int | None = 504) -> Action:
    """The server applies the request, but the client gets `status`, or is hung up on."""

    def action(request: Request, forward: Forward) -> Reply | None:
        forward(request)
        return _failure(status)

    return action


class Hold:
    """An action that keeps requests from the server until `release`."""

    def __init__(self) -> None:
        self.arrived = threading.Event()
        self._released = threading.Event()

    def __call__(self, request: Request, forward: Forward) -> Reply:
        self.arrived.set()
        self._released.wait()
        return forward(request)

    def release(self) -> None:
        self._released.set()


def _failure(status: int | None) -> Reply | None:
    if status is None:
        return None
    kind = "CommitFailedException" if status == http.HTTPStatus.CONFLICT else "InjectedFault"
    error = {"message": "a fault injected by the test", "type": kind, "code": status}
    return json_reply(status, {"error": error})


class HttpProxy:
    """Passes requests to a port of this machine, within a `with` block.

    It leaves the Host header alone, so signed S3 requests stay valid. With `identity`, it puts
    TLS before the server.
    """

    def __init__(self, server_port: int, identity: Path | None = None) -> None:
        self.port = free_port()
        self.url = f"{'https' if identity else 'http'}://{HOST}:{self.port}"
        self._identity = identity
        self.requests: list[Request] = []
        self._server_port = server_port
        self._rules: list[Rule] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._listener = Listener(self.port, self._answer, self._identity)
        threading.Thread(target=self._listener.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    def on(self, method: str, path: str, action: Action, times: int | None = 1) -> Rule:
        """Adds a rule. `method` and `path` are regular expressions; the oldest match wins."""
        rule = Rule(method, path, action, times)
        self._rules.append(rule)
        return rule

    def _answer(self, request: Request) -> Reply | None:
        with self._lock:
            self.requests.append(request)
            rule = next((rule for rule in self._rules if rule.takes(request)), None)
            if rule is not None:
                rule.hits += 1
                if rule.times is not None:
                    rule.times -= 1
        return rule.action(request, self._forward) if rule else self._forward(request)

    def _forward(self, request: Request) -> Reply:
        headers = {**_without_framing(request.headers), "Content-Length": str(len(request.body))}
        with closing(http.client.HTTPConnection(HOST, self._server_port)) as connection:
            connection.request(request.method, request.path, request.body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.read(), dict(response.getheaders()))


def _without_framing(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in _FRAMING_HEADERS}


class Listener(ThreadingHTTPServer):
    """It speaks TLS if it has an `identity`: a file with its key and certificate."""

    request_queue_size = 128

    def __init__(
        self, port: int, answer: Callable[[Request], Reply | None], identity: Path | None = None
    ) -> None:
        super().__init__((HOST, port), _Handler)
        self.answer = answer
        if identity:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(identity)
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener

    def handle(self) -> None:
        # Tests kill clients and stop servers in the middle of a request.
        with suppress(OSError, ValueError, http.client.HTTPException):
            super().handle()

    def _serve(self) -> None:
        body, port = self._read_body(), self.client_address[1]
        request = Request(self.command, self.path, dict(self.headers), body, port)
        reply = self.server.answer(request)
        if reply is None:
            self.close_connection = True
            return
        is_head = self.command == "HEAD"
        length = reply.headers.get("Content-Length", "0") if is_head else str(len(reply.body))
        self.send_response_only(reply.status)
        for name, value in {**_without_framing(reply.headers), "Content-Length": length}.items():
            self.send_header(name, value)
        self.end_headers()
        if not is_head:
            self.wfile.write(reply.body)

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = _serve  # noqa: N815

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().split(b";")[0], 16):
            body += self._read(size)
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass
        return body

    def _read(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise http.client.IncompleteRead(data)
        return data
