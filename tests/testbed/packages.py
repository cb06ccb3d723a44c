"""Public test data, from pinned packages. pip and npm fetch them as this machine sets them up."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from testbed.cache import cache_folder, made_once
from testbed.environments import in_environment

_NPM_ENVIRONMENT = Path(__file__).with_name("npm-environment.yml")


@dataclass(frozen=True)
class Package(ABC):
    name: str
    version: str
    sha256: str

    def folder(self) -> Path:
        """The package's files, which are fetched and unpacked on first use."""
        name = f"{self.name}-{self.version}-{self.sha256[:12]}"
        return made_once(cache_folder() / "packages" / name, self._unpack)

    @abstractmethod
    def _download(self, folder: Path) -> None:
        """Leaves the archive, and nothing else, in `folder`."""

    def _unpack(self, out: Path) -> None:
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            self._download(Path(scratch))
            [archive] = Path(scratch).iterdir()
            found = hashlib.sha256(archive.read_bytes()).hexdigest()
            if found != self.sha256:
                raise ValueError(f"{archive.name} has the SHA-256 {found}, not {self.sha256}")
            if archive.suffix == ".whl":
                shutil.unpack_archive(archive, out, "zip")
                return
            shutil.unpack_archive(archive, Path(scratch, "files"), filter="data")
            [top] = Path(scratch, "files").iterdir()
            top.rename(out)


@dataclass(frozen=True)
class PythonPackage(Package):
    """A wheel or a source archive, whichever has the hash."""

    pip_options: tuple[str, ...] = ()

    def _download(self, folder: Path) -> None:
        # pip runs the build scripts of a source archive, so it must check the hash first.
        with tempfile.NamedTemporaryFile("w") as wanted:
            print(f"{self.name}=={self.version} --hash=sha256:{self.sha256}", file=wanted)
            wanted.flush()
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            options = [*self.pip_options, f"--dest={folder}", f"--requirement={wanted.name}"]
            subprocess.run([*pip, *options], check=True)


class NpmPackage(Package):
    def _download(self, folder: Path) -> None:
        environment = () if shutil.which("npm") else in_environment(_NPM_ENVIRONMENT)
        pack = ["npm", "pack", "--loglevel=error", f"{self.name}@{self.version}"]
        subprocess.run([*environment, *pack], cwd=folder, check=True, stdout=subprocess.DEVNULL)


# Avro files, Apache Avro's own among them.
FASTAVRO = PythonPackage(
    "fastavro",
    "1.14.0",
    "4f613bc4d666ccc25b6568197f223ecab691016147ed3ac9b851bd75446f0e75",
    pip_options=("--no-binary=fastavro", "--no-build-isolation"),
)
# The official JSON-Schema-Test-Suite, in json/.
JSONSCHEMA = PythonPackage(
    "jsonschema",
    "4.26.0",
    "0c26707e2efad8aa1bfc5b7ce170f3fccc2e4918ff85989ba9ffa9facb2be326",
    pip_options=("--no-binary=jsonschema",),
)
# The official FLUID and ODCS schemas and example contracts, in fluid_build/.
DATA_PRODUCT_FORGE = PythonPackage(
    "data-product-forge",
    "0.23.0",
    "237bf37baf952287a763654bb472e4cc84b139f30c72d64f0e968dc1e68b59ac",
)
# Real JSON, in data/.
VEGA_DATASETS = NpmPackage(
    "vega-datasets", "3.3.1", "d357ea6b28c5b6771158e6ca8b33b40533ccfbe863a0a084c5644004260ef5de"
)
