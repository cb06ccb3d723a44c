"""JSON Schema of draft-07, for the ways in which a pipeline file spells its keys and values."""

import re
from collections.abc import Iterable
from typing import Any

type Schema = dict[str, Any]

NULL: Schema = {"type": "null"}
STRING: Schema = {"type": "string"}
TEXT: Schema = {"type": ["string", "number", "boolean"]}


def ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def any_of(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}


def about(description: str, schema: Schema) -> Schema:
    """Draft-07 ignores what stands beside a `$ref`."""
    return {"description": description, **({"allOf": [schema]} if "$ref" in schema else schema)}


def matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": pattern}


def list_of(item: Schema, least: int = 0) -> Schema:
    return {"type": "array", "items": item} | ({"minItems": least} if least else {})


def map_of(value: Schema) -> Schema:
    return {"type": ["object", "null"], "additionalProperties": value}


def or_placeholder(*forms: Schema) -> Schema:
    return any_of(*forms, ref("placeholder"))


def whole(least: int, most: int) -> Schema:
    number = {"type": "integer", "minimum": least, "maximum": most}
    return or_placeholder(number, matching("^[0-9]+$"))


def any_case(word: str, between: str = "") -> str:
    """A pattern, since those of JSON Schema take no flags."""
    return between.join(f"[{c.upper()}{c.lower()}]" if c.isalpha() else _escaped(c) for c in word)


def any_spelling(word: str) -> str:
    """In any case, and with any underscores."""
    return "_*" + any_case(word.replace("_", ""), between="_*") + "_*"


def choice(*words: str) -> Schema:
    return or_placeholder({"enum": list(words)})


def choice_in_any_case(*words: str) -> Schema:
    return or_placeholder({"enum": list(words)}, matching(_whole(map(any_case, words))))


def choice_in_any_spelling(*words: str, placeholder: bool = True) -> Schema:
    forms = [{"enum": list(words)}, matching(_whole(map(any_spelling, words)))]
    return or_placeholder(*forms) if placeholder else any_of(*forms)


def closed(keys: dict[str, Schema], *required: str) -> Schema:
    schema = {"type": "object", "properties": keys, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def or_null(schema: Schema) -> Schema:
    if "type" not in schema:
        return about(schema["description"], any_of(*schema.get("anyOf") or schema["allOf"], NULL))
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return schema | {"type": list(dict.fromkeys([*types, "null"]))}


def has(key: str) -> Schema:
    """The first form is there for its error message."""
    lacks = {"propertyNames": {"not": {"pattern": _whole([any_spelling(key)])}}}
    return any_of({"required": [key]}, {"not": lacks})


def options(keys: dict[str, Schema], *required: str) -> Schema:
    """Within a schema object: keys in any spelling, where `null` leaves an option unset."""
    schema = closed({k: v if k in required else or_null(v) for k, v in keys.items()})
    return in_any_spelling(schema) | ({"allOf": list(map(has, required))} if required else {})


def one_key_of(kinds: dict[str, Schema]) -> Schema:
    return in_any_spelling(closed(kinds)) | {"minProperties": 1, "maxProperties": 1}


def in_any_spelling(schema: Schema) -> Schema:
    """`link_spellings` completes it. No key matches twice, which would double a level's work."""
    others = {f"^(?!{key}$){any_spelling(key)}$": key for key in schema["properties"]}
    return schema | {"patternProperties": others}


def link_spellings(schema: Any, pointer: str = "#") -> Any:
    """Makes the other spellings of each key refer to its usual one."""
    if isinstance(schema, list):
        return [link_spellings(item, f"{pointer}/{i}") for i, item in enumerate(schema)]
    if not isinstance(schema, dict):
        return schema
    linked = {key: link_spellings(value, f"{pointer}/{key}") for key, value in schema.items()}
    for pattern, key in schema.get("patternProperties", {}).items():
        linked["patternProperties"][pattern] = {"$ref": f"{pointer}/properties/{key}"}
    return linked


def _whole(patterns: Iterable[str]) -> str:
    return f"^({'|'.join(patterns)})$"


def _escaped(character: str) -> str:
    return r"\s+" if character == " " else re.escape(character)
