"""The JSON Schema of pipeline files, under an independent validator."""

import json
import re

import yaml
from jsonschema import Draft7Validator

from support.program import REPOSITORY

SCHEMA_FILE = REPOSITORY / "schema/pipeline.schema.json"
SCHEMA = json.loads(SCHEMA_FILE.read_text())
VALIDATOR = Draft7Validator(SCHEMA)


class _Yaml12(yaml.SafeLoader):
    """As editors and weir read it: `no`, `0:12` and `2026-01-01` are strings."""


_Yaml12.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9]\d*)",
    "float": r"-?\d+\.\d+",
    "merge": r"<<",
}.items():
    _Yaml12.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def load_yaml(text):
    return yaml.load(text, _Yaml12)
