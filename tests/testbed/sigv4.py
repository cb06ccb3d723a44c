"""AWS's Signature Version 4, for servers that check it. SeaweedFS accepts what `signed` makes."""

import dataclasses
import hashlib
import hmac
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote

from testbed.proxy import Request

_AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=([^/]+)/(\d{8})/([^/]+)/([^/]+)/aws4_request, ?"
    r"SignedHeaders=([^,]+), ?Signature=(\w+)"
)


@dataclass(frozen=True)
class Claim:
    """What the header Authorization says."""

    key: str
    day: str
    region: str
    service: str
    headers: str
    signature: str


def claim_of(request: Request) -> Claim | None:
    match = _AUTHORIZATION.fullmatch(request.header("Authorization"))
    return Claim(*match.groups()) if match else None


def is_signed_with(request: Request, secret: str) -> bool:
    claim = claim_of(request)
    return claim is not None and claim.signature == _signature(request, claim, secret)


def signed(request: Request, key: str, secret: str) -> Request:
    """A request that was signed already, with these lasting keys instead."""
    claim = claim_of(request)
    assert claim is not None
    dropped = {"authorization", "x-amz-security-token"}
    names = ";".join(name for name in claim.headers.split(";") if name not in dropped)
    claim = dataclasses.replace(claim, headers=names)
    headers = {name: text for name, text in request.headers.items() if name.lower() not in dropped}
    headers["Authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={key}/{_scope(claim)}, SignedHeaders={names}, "
        f"Signature={_signature(request, claim, secret)}"
    )
    return dataclasses.replace(request, headers=headers)


def _scope(claim: Claim) -> str:
    return f"{claim.day}/{claim.region}/{claim.service}/aws4_request"


def _signature(request: Request, claim: Claim, secret: str) -> str:
    path, _, query = request.path.partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    escaped = sorted((quote(name, safe=""), quote(value, safe="")) for name, value in pairs)
    body_hash = hashlib.sha256(request.body).hexdigest()
    is_s3 = claim.service == "s3"
    canonical = [
        request.method,
        # Every service but S3 escapes the path a second time.
        path if is_s3 else quote(path),
        "&".join(f"{name}={value}" for name, value in escaped),
        *(f"{name}:{request.header(name)}" for name in claim.headers.split(";")),
        "",
        claim.headers,
        request.header("x-amz-content-sha256") if is_s3 else body_hash,
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    text = "\n".join(["AWS4-HMAC-SHA256", request.header("x-amz-date"), _scope(claim), digest])
    key = f"AWS4{secret}".encode()
    for part in [*_scope(claim).split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()
