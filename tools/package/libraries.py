"""Takes the shared libraries that weir needs out of the build's environment."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ENVIRONMENT = Path(os.environ["CONDA_PREFIX"])
# libsasl2 loads it by itself. librdkafka has the other mechanisms built in.
KERBEROS_PLUGIN = ENVIRONMENT / "lib/sasl2/libgssapiv2.so"
# What a path below the environment becomes; the first that fits. OpenSSL reads its settings and
# loads modules from such a path, so it must be one that only root could create.
NEW_PLACES = (
    (b"/ssl/cacert.pem", b"/etc/ssl/certs/ca-certificates.crt"),
    (b"/etc/", b"/etc/"),
    (b"", b"/opt/weir"),
)


def _needed_by(file: Path) -> list[Path]:
    """By the names under which they are sought. glibc is the system's, and is left out."""
    listing = subprocess.check_output(["env", "-u", "LD_LIBRARY_PATH", "ldd", file], text=True)
    if "not found" in listing:
        raise SystemExit(f"{file} needs a library that is missing:\n{listing}")
    found = (Path(os.path.normpath(path)) for path in re.findall(r"=> (/.*) \(0x", listing))
    return [path for path in found if path.is_relative_to(ENVIRONMENT)]


def _forget_environment(file: Path) -> None:
    """conda wrote the environment's path into C strings. Each keeps its size, padded with NUL."""
    old = os.fsencode(ENVIRONMENT)

    def moved(string: re.Match[bytes]) -> bytes:
        text = string[0]
        for below, new in NEW_PLACES:
            text = text.replace(old + below, new)
        if len(text) > len(string[0]):
            raise SystemExit(f"The path {ENVIRONMENT} is too short: set a longer WEIR_CACHE")
        return text.ljust(len(string[0]), b"\0")

    file.write_bytes(re.sub(re.escape(old) + rb"[^\0]*", moved, file.read_bytes()))


def bundle_libraries(built: Path, program: Path, folder: Path) -> list[Path]:
    """Copies what `built` needs to `folder`, for its copy `program`. Returns the originals."""
    libraries = {*_needed_by(built), *_needed_by(KERBEROS_PLUGIN), KERBEROS_PLUGIN}
    for library in libraries:
        # Each finds the others from its own folder, so they keep their places.
        copy = folder / library.relative_to(ENVIRONMENT / "lib")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(library, copy)
        copy.chmod(0o755)
        _forget_environment(copy)
    _forget_environment(program)
    return sorted(libraries)
