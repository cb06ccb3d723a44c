"""Packs an installed tree as a tarball, and as a conda package."""

import hashlib
import json
import subprocess
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

# That of the sysroot in environment.yml.
OLDEST_GLIBC = "2.28"


def _as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    writable_by_owner = 0o755 if member.mode & 0o100 else 0o644
    return member.replace(
        uid=0, gid=0, uname="root", gname="root", mode=writable_by_owner, deep=False
    )


def _files(tree: Path) -> list[Path]:
    return sorted(path.relative_to(tree) for path in tree.rglob("*") if path.is_file())


def write_tarball(tree: Path, version: str, folder: Path) -> Path:
    name = f"weir-{version}-linux-x86_64"
    file = folder / f"{name}.tar.gz"
    with tarfile.open(file, "w:gz", compresslevel=6) as archive:
        archive.add(tree, name, filter=_as_root)
    return file


def _write_info(tree: Path, version: str, folder: Path) -> None:
    """It brings its own libraries, so that it can share an environment with any other Arrow."""
    index = {
        "name": "weir",
        "version": version,
        "build": "0",
        "build_number": 0,
        "depends": [f"__glibc >={OLDEST_GLIBC}"],
        "license": "Apache-2.0",
        "platform": "linux",
        "arch": "x86_64",
        "subdir": "linux-64",
        "timestamp": int(time.time() * 1000),
    }
    paths = [
        {
            "_path": str(file),
            "path_type": "hardlink",
            "sha256": hashlib.sha256((tree / file).read_bytes()).hexdigest(),
            "size_in_bytes": (tree / file).stat().st_size,
        }
        for file in _files(tree)
    ]
    about = {"summary": "Lands streams in tables, as a data contract says", "license": "Apache-2.0"}
    folder.mkdir(parents=True)
    (folder / "index.json").write_text(json.dumps(index))
    (folder / "about.json").write_text(json.dumps(about))
    (folder / "paths.json").write_text(json.dumps({"paths": paths, "paths_version": 1}))
    (folder / "files").write_text("".join(f"{file}\n" for file in _files(tree)))


def _add_zstd_tar(package: zipfile.ZipFile, name: str, tree: Path) -> None:
    with tempfile.NamedTemporaryFile() as plain:
        with tarfile.open(plain.name, "w") as archive:
            for file in _files(tree):
                archive.add(tree / file, str(file), filter=_as_root)
        package.writestr(name, subprocess.check_output(["zstd", "-9", "-T0", "-cq", plain.name]))


def write_conda_package(tree: Path, version: str, folder: Path) -> Path:
    name = f"weir-{version}-0"
    file = folder / f"{name}.conda"
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(file, "w") as package:
        _write_info(tree, version, Path(scratch) / "info")
        package.writestr("metadata.json", json.dumps({"conda_pkg_format_version": 2}))
        _add_zstd_tar(package, f"pkg-{name}.tar.zst", tree)
        _add_zstd_tar(package, f"info-{name}.tar.zst", Path(scratch))
    return file
