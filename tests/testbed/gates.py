"""Authentication in front of the real catalog and S3, which have none that expires.

Nothing here expires by the clock: a test says when, so that a slow machine changes no outcome.
"""

import dataclasses
import json
import re
import secrets
import time
from typing import Any
from urllib.parse import parse_qsl

from testbed import sigv4
from testbed.proxy import Forward, HttpProxy, Reply, Request, json_reply
from testbed.s3 import ACCESS_KEY, BUCKET, SECRET_KEY

DELEGATION = "X-Iceberg-Access-Delegation"


def catalog_error(status: int, message: str) -> Reply:
    return json_reply(status, {"error": {"message": message, "type": "Refused", "code": status}})


def yields_table(request: Request) -> bool:
    ending = "/tables/[^/]+$" if request.method == "GET" else "/tables$"
    return re.search(ending, request.path) is not None


def is_commit(request: Request) -> bool:
    return request.method == "POST" and re.search("/tables/[^/]+$", request.path) is not None


class TokenGate:
    """`issue` is an OAuth2 server's action, and `admit` lets only its tokens reach the catalog."""

    CLIENT = "weir-client"
    SECRET = "p@ss w0rd:+&=%"
    CREDENTIAL = f"{CLIENT}:{SECRET}"

    def __init__(self) -> None:
        self.expires_in = 3600
        self.refusal = 401
        self.forms: list[dict[str, str]] = []
        self.issued: list[str] = []
        self.refused: list[Request] = []
        self._valid: set[str] = set()

    def new_token(self) -> str:
        token = f"token-{secrets.token_hex(8)}"
        self.issued.append(token)
        self._valid.add(token)
        return token

    def expire(self) -> None:
        self._valid.clear()

    def issue(self, request: Request, _forward: Forward) -> Reply:
        assert request.header("Content-Type") == "application/x-www-form-urlencoded"
        form = dict(parse_qsl(request.body.decode()))
        self.forms.append(form)
        if (form.get("client_id"), form.get("client_secret")) != (self.CLIENT, self.SECRET):
            reason = f"no client has {form.get('client_secret')}, in {request.body.decode()}"
            return json_reply(401, {"error": "invalid_client", "error_description": reason})
        answer = {"access_token": self.new_token(), "token_type": "Bearer"}
        return json_reply(200, {**answer, "expires_in": self.expires_in})

    def admit(self, request: Request, forward: Forward) -> Reply:
        authorization = request.header("Authorization")
        if authorization.removeprefix("Bearer ") in self._valid:
            return forward(request)
        self.refused.append(request)
        return catalog_error(self.refusal, f"{authorization} has expired")


class KeyVendor:
    """Has the catalog vend new keys with each table, and lets only valid ones reach S3."""

    def __init__(self, s3_proxy: HttpProxy) -> None:
        self.lifetime_seconds: float | None = None
        self.config: dict[str, str] = {}
        self.issued: list[dict[str, str]] = []
        self.refused: list[Request] = []
        self._valid: dict[str, dict[str, str]] = {}
        self._endpoint = s3_proxy.url

    def expire(self) -> None:
        self._valid = {}

    def vend(self, request: Request, forward: Forward) -> Reply:
        """The catalog's action."""
        if request.path.endswith("/credentials"):
            return json_reply(200, self._credentials())
        reply = forward(request)
        is_asked = request.header(DELEGATION) == "vended-credentials"
        if reply.status != 200 or not yields_table(request) or not is_asked:
            return reply
        config = {"s3.endpoint": self._endpoint, **self.config}
        return json_reply(200, {**json.loads(reply.body), "config": config, **self._credentials()})

    def admit(self, request: Request, forward: Forward) -> Reply:
        """S3's action."""
        claim = sigv4.claim_of(request)
        keys = self._valid.get(claim.key) if claim else None
        if keys is None:
            self.refused.append(request)
            error = "<Error><Code>ExpiredToken</Code><Message>It has expired.</Message></Error>"
            return Reply(400, error.encode(), {"Content-Type": "application/xml"})
        assert sigv4.is_signed_with(request, keys["s3.secret-access-key"])
        assert request.header("x-amz-security-token") == keys["s3.session-token"]
        return forward(sigv4.signed(request, ACCESS_KEY, SECRET_KEY))

    def _credentials(self) -> dict[str, Any]:
        names = ("s3.access-key-id", "s3.secret-access-key", "s3.session-token")
        keys = {name: secrets.token_hex(12) for name in names}
        if self.lifetime_seconds is not None:
            expiry = time.time() + self.lifetime_seconds
            keys["s3.session-token-expires-at-ms"] = str(int(expiry * 1000))
        self.issued.append(keys)
        self._valid[keys["s3.access-key-id"]] = keys
        useless = dict.fromkeys(names, "for-another-place")
        by_prefix = {"s3": useless, f"s3://{BUCKET}/": keys, "s3://another-bucket/": useless}
        return {"storage-credentials": [{"prefix": p, "config": c} for p, c in by_prefix.items()]}


class GlueStandIn:
    """An action that makes the catalog answer as AWS documents Glue's endpoint."""

    ACCOUNT = "123456789012"
    REGION = "eu-west-1"

    def __init__(self, secrets_by_key: dict[str, str]) -> None:
        self._secrets = secrets_by_key

    def __call__(self, request: Request, forward: Forward) -> Reply:
        claim = sigv4.claim_of(request)
        if claim is None or (claim.service, claim.region) != ("glue", self.REGION):
            return json_reply(403, {"message": "The credential has the wrong scope."})
        if not sigv4.is_signed_with(request, self._secrets.get(claim.key, "")):
            return json_reply(403, {"message": "The signature does not match."})
        prefix = f"catalogs/{self.ACCOUNT}"
        if request.path == f"/iceberg/v1/config?warehouse={self.ACCOUNT}":
            defaults = {"header.Content-Type": "application/x-amz-json-1.1"}
            return json_reply(200, {"defaults": defaults, "overrides": {"prefix": prefix}})
        if not request.path.startswith(f"/iceberg/v1/{prefix}/") or "%1F" in request.path:
            return catalog_error(400, "There is no such catalog, or the namespace has levels.")
        if request.path.endswith("/tables") and "location" not in json.loads(request.body):
            return catalog_error(400, "A table needs a location.")
        path = request.path.replace(f"/iceberg/v1/{prefix}", "/v1")
        return forward(dataclasses.replace(request, path=path))
