"""The files of an installed weir."""

import re
import shutil
import subprocess
from pathlib import Path

from tools.package.libraries import bundle_libraries
from tools.package.licences import write_licences

BUILD = Path("build/release")
COPIED = {
    "schema/pipeline.schema.json": "share/weir/pipeline.schema.json",
    "packaging/weir@.service": "lib/systemd/system/weir@.service",
    "LICENSE": "share/doc/weir/LICENSE",
    "README.md": "share/doc/weir/README.md",
}
COMPLETIONS = {
    "bash": "share/bash-completion/completions/weir",
    "zsh": "share/zsh/site-functions/_weir",
    "fish": "share/fish/vendor_completions.d/weir.fish",
}
# What running an example or the benchmark in the checkout leaves behind.
LEFT_OUT = shutil.ignore_patterns(".weir", "warehouse", "landed", "__pycache__")


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def _copy_manual(folder: Path) -> None:
    """With what its pages link to elsewhere in the checkout, so that each link resolves."""
    pages = "".join(page.read_text() for page in Path("docs").glob("*.md"))
    linked = re.findall(r"\]\(\.\./([^)#]+)", pages)
    for path in map(Path, {"docs", "examples", *linked}):
        if path.is_dir():
            shutil.copytree(path, folder / path, ignore=LEFT_OUT, dirs_exist_ok=True)
        else:
            _write(folder / path, path.read_bytes())


def stage(tree: Path) -> str:
    """Fills the new folder `tree` from the release build, and returns the version."""
    command = ["cmake", "--install", str(BUILD), "--prefix", str(tree)]
    # DESTDIR is for the final place, and not for this one.
    subprocess.run(["env", "-u", "DESTDIR", *command], check=True, stdout=subprocess.DEVNULL)
    program = tree / "bin/weir"
    originals = bundle_libraries(BUILD / "weir", program, tree / "lib/weir")
    write_licences(originals, tree / "share/doc/weir/third-party")

    for source, target in COPIED.items():
        _write(tree / target, Path(source).read_bytes())
    _copy_manual(tree / "share/doc/weir")
    for shell, target in COMPLETIONS.items():
        _write(tree / target, subprocess.check_output([program, "completions", shell]))
    return subprocess.check_output([program, "--version"], text=True).split()[-1]
