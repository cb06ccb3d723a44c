"""The folder `$WEIR_CACHE`, which clones and concurrent test runs share."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from testbed.locks import locked


def cache_folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("WEIR_CACHE") or user_cache / "weir")


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """Gives `folder`. If it is missing, `make` creates it under a lock and another name."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder.with_name(f"{folder.name}.lock")):
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            make(partial)
            partial.rename(folder)
    return folder
