"""Each folder of src/weir includes only the folders below it."""

from collections.abc import Iterator
from pathlib import Path

from tools.lint.includes import includes

ROOT = Path("src/weir")

# A folder may use those listed, and whatever they may use.
MAY_USE = {
    "base": [],
    "document": ["base"],
    "model": ["base"],
    "dialect": ["document", "model"],
    "plan": ["model"],
    "export": ["document", "plan"],
    "registry": ["base"],
    "storage": ["base"],
    "columnar": ["plan"],
    "format": ["columnar", "registry"],
    "iceberg": ["format", "storage"],
    "fluss": ["format", "storage"],
    "connector": ["iceberg", "fluss", "document"],
    "runtime": ["connector"],
    "infer": ["format", "document"],
    "deploy": ["export", "runtime"],
    "cli": ["deploy", "dialect", "infer"],
}
# Arrow's headers are slow to compile, and these folders handle no data.
WITHOUT_ARROW = {"base", "document", "model", "dialect", "plan", "export", "registry"}
# Holds inline adapters for the folders that use Arrow, and is not compiled into base.
ARROW_ADAPTERS = "weir/base/arrow_status.h"


def check(files: list[Path]) -> list[str]:
    layered = [file for file in files if ROOT in file.parent.parents]
    return [finding for file in layered for finding in _check_file(file)]


def _check_file(file: Path) -> Iterator[str]:
    folder = file.relative_to(ROOT).parts[0]
    if folder not in MAY_USE:
        yield f"{file}: {folder}/ is not in the table of tools/lint/layers.py"
        return
    bans_arrow = folder in WITHOUT_ARROW and not file.match(ARROW_ADAPTERS)
    for line, name in includes(file):
        library, _, rest = name.partition("/")
        if library == "weir" and rest.partition("/")[0] not in _reach(folder):
            yield f"{file}:{line}: {folder}/ may not include {name}"
        if bans_arrow and (library in {"arrow", "parquet"} or name == ARROW_ADAPTERS):
            yield f"{file}:{line}: {folder}/ may not include Arrow"


def _reach(folder: str) -> set[str]:
    return {folder}.union(*map(_reach, MAY_USE[folder]))
