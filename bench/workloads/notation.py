"""A workload's types, and how each engine spells them.

A scalar is its name in a contract, a struct is a dict, and an array is a list of its element.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Map:
    """Its keys are strings."""

    value: "Type"


type Type = str | Map | list[Type] | dict[str, Type]
type Fields = dict[str, Type]

_KEY = {"type": "string", "required": True}
_DUCKDB = {"string": "VARCHAR", "long": "BIGINT"}
_FLINK = {"long": "BIGINT", "timestamptz": "TIMESTAMP_LTZ(6)"}


def in_contract(kind: Type) -> dict[str, Any]:
    match kind:
        case dict():
            return {"type": "struct", "fields": contract_columns(kind)}
        case list():
            return {"type": "array", "element": in_contract(kind[0])}
        case Map():
            return {"type": "map", "key": _KEY, "value": in_contract(kind.value)}
    return {"type": kind}


def contract_columns(fields: Fields) -> list[dict[str, Any]]:
    return [{"name": name, **in_contract(kind)} for name, kind in fields.items()]


def in_duckdb(kind: Type) -> str:
    match kind:
        case dict():
            members = ", ".join(f'"{name}" {in_duckdb(each)}' for name, each in kind.items())
            return f"STRUCT({members})"
        case list():
            return f"{in_duckdb(kind[0])}[]"
        case Map():
            return f"MAP(VARCHAR, {in_duckdb(kind.value)})"
    return _DUCKDB.get(kind, kind.upper())


def in_flink(kind: Type) -> str:
    match kind:
        case dict():
            return f"ROW<{flink_columns(kind)}>"
        case list():
            return f"ARRAY<{in_flink(kind[0])}>"
        case Map():
            return f"MAP<STRING, {in_flink(kind.value)}>"
    return _FLINK.get(kind, kind.upper())


def flink_columns(fields: Fields) -> str:
    return ", ".join(f"`{name}` {in_flink(kind)}" for name, kind in fields.items())
