"""What goes before a command to run it in other surroundings."""

import subprocess
from functools import cache
from pathlib import Path

# A network of its own, which leads nowhere.
OFFLINE = ("unshare", "--user", "--map-root-user", "--net")


def in_environment(file: Path) -> tuple[Path, Path]:
    """The conda environment that `file` describes, which is made on first use."""
    return Path(__file__).parents[2] / "tools/in_environment.sh", file


@cache
def folder_of_environment(file: Path) -> Path:
    command = (*in_environment(file), "printenv", "CONDA_PREFIX")
    return Path(subprocess.check_output(command, text=True).strip())
