"""The licences of the code that an installed weir carries."""

import json
import shutil
import sys
from pathlib import Path

from tools.package.libraries import ENVIRONMENT

# These have no library of their own, but are compiled into the program.
COMPILED_IN = ("cli11", "cpp-httplib", "nlohmann_json", "xxhash")
SCHEMAS = "It also holds the JSON Schemas of FLUID and ODCS, from data-product-forge: Apache-2.0"


def write_licences(libraries: list[Path], folder: Path) -> None:
    """Writes a list of the conda packages that hold `libraries`, and a folder of texts for each."""
    root = ENVIRONMENT.resolve()
    files = {str(library.resolve().relative_to(root)) for library in libraries}
    folder.mkdir(parents=True)
    lines = ["weir carries code of these packages, as conda-forge builds them from source.", ""]
    for record in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        name = package["name"]
        if name not in COMPILED_IN and files.isdisjoint(package["files"]):
            continue
        lines.append(f"{name} {package['version']} {package['build']}: {package['license']}")
        unpacked = Path(package["extracted_package_dir"])
        if (unpacked / "info/licenses").is_dir():
            shutil.copytree(unpacked / "info/licenses", folder / name)
        elif not unpacked.is_dir():
            print(f"warning: conda's cache has lost the licence text of {name}", file=sys.stderr)
    lines += ["", SCHEMAS]
    (folder / "PACKAGES.txt").write_text("\n".join(lines) + "\n")
