"""`python -m tools.package install PREFIX`, or `archives FOLDER`, in the build's environment."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tools.package.archives import write_conda_package, write_tarball
from tools.package.tree import stage

# Folders that hold only weir's files, so that those of an earlier version can go.
OWN_FOLDERS = ("lib/weir", "share/weir", "share/doc/weir")


def install(tree: Path, prefix: Path) -> None:
    for folder in OWN_FOLDERS:
        if (prefix / folder).exists():
            shutil.rmtree(prefix / folder)
    for file in filter(Path.is_file, sorted(tree.rglob("*"))):
        target = prefix / file.relative_to(tree)
        target.parent.mkdir(parents=True, exist_ok=True)
        # A program that is running cannot be written to, but it can be replaced.
        target.unlink(missing_ok=True)
        shutil.copy(file, target)
    print(f"Installed {prefix / 'bin/weir'}")


def write_archives(tree: Path, version: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for write in (write_tarball, write_conda_package):
        print(f"Wrote {write(tree, version, folder)}")


def main(action: str, destination: str) -> None:
    os.umask(0o022)
    place = Path(destination).expanduser()
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        version = stage(tree)
        if action == "install":
            install(tree, place)
        else:
            write_archives(tree, version, place)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except PermissionError as error:
        sys.exit(f"Cannot write {error.filename}: choose another place, as docs/install.md shows")
