"""Writes a C++ file that holds schemas.

embed_schemas.py fluid FOLDER OVERLAY OUTPUT
embed_schemas.py odcs SCHEMA OUTPUT
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

OFFICIAL_VERSIONS = ("0.7.1", "0.7.2", "0.7.3", "0.7.4", "0.7.5", "0.7.6")
ODCS_SIZE = 86_441
ODCS_SHA256 = "2cb7dd6fe43344d2233e0406438622681dc3ebadcf8f0d606a15b40c8f6752c0"
ANNOTATIONS = {"$comment", "default", "description", "examples", "title"}
HOLD_NAMED_SCHEMAS = {"$defs", "properties"}
HOLD_DATA = {"const", "dependentRequired", "enum"}

FLUID_SOURCE = """#include "weir/dialect/fluid/embedded_schemas.h"

namespace weir::fluid {{

std::span<const EmbeddedSchema> EmbeddedSchemas() {{
  static constexpr EmbeddedSchema kSchemas[] = {{
{entries}
  }};
  return kSchemas;
}}

}}  // namespace weir::fluid
"""

ODCS_SOURCE = """#include "weir/export/odcs/official_schema.h"

std::string_view weir::odcs::OfficialSchema() {{ return {literal}; }}
"""


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7386: objects merge, null removes a member, and anything else replaces it."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            del merged[key]
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def without_annotations(schema: Any) -> Any:
    """They are most of the text, which weir parses at every start."""
    if isinstance(schema, list):
        return [without_annotations(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    lean = {}
    for keyword, value in schema.items():
        if keyword in HOLD_NAMED_SCHEMAS:
            lean[keyword] = {name: without_annotations(item) for name, item in value.items()}
        elif keyword in HOLD_DATA or (keyword == "description" and "not" in schema):
            # The description of a `not` is the hint of its error.
            lean[keyword] = value
        elif keyword not in ANNOTATIONS:
            lean[keyword] = without_annotations(value)
    return lean


def literal(schema: Any) -> str:
    text = json.dumps(without_annotations(schema), separators=(",", ":"))
    return f'R"json({text})json"'


def fluid_source(folder: Path, overlay: Path) -> str:
    schemas = {
        version: json.loads((folder / f"fluid-schema-{version}.json").read_bytes())
        for version in OFFICIAL_VERSIONS
    }
    schemas["0.7.7"] = merge_patch(schemas["0.7.6"], json.loads(overlay.read_bytes()))
    entries = (f'    {{"{version}", {literal(schema)}}},' for version, schema in schemas.items())
    return FLUID_SOURCE.format(entries="\n".join(entries))


def odcs_source(file: Path) -> str:
    official = file.read_bytes()
    if len(official) != ODCS_SIZE or hashlib.sha256(official).hexdigest() != ODCS_SHA256:
        sys.exit(f"{file} must have {ODCS_SIZE} bytes and the SHA-256 {ODCS_SHA256}")
    return ODCS_SOURCE.format(literal=literal(json.loads(official)))


def main() -> None:
    *inputs, output = map(Path, sys.argv[2:])
    output.write_text(fluid_source(*inputs) if sys.argv[1] == "fluid" else odcs_source(*inputs))


if __name__ == "__main__":
    main()
