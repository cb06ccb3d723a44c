"""Measures weir beside other engines, and fails if it misses a target."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench import files, fluss, upkeep, validate
from testbed.cache import cache_folder

PARTS = ["files", "fluss", "upkeep", "validate"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="by default, all")
    parser.add_argument("--records", type=int)
    parser.add_argument("--repeats", type=int)
    options = vars(parser.parse_args())
    part = options.pop("part")
    sizes = {name: value for name, value in options.items() if value is not None}
    if part == "validate" and "records" in sizes:
        parser.error("validate reads no records")
    if part == "upkeep" and sizes:
        parser.error("upkeep has one size")

    cache = cache_folder() / "bench"
    cache.mkdir(parents=True, exist_ok=True)
    verdicts = []
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        if part in (None, "files"):
            verdicts += files.run(cache, Path(scratch), **sizes)
        if part in (None, "fluss"):
            verdicts += fluss.run(Path(scratch), **sizes)
        if part in (None, "upkeep"):
            verdicts += upkeep.run(Path(scratch))
        if part in (None, "validate"):
            verdicts += validate.run(Path(scratch), sizes.get("repeats", validate.REPEATS))
    sys.exit(0 if all(verdicts) else "A target was missed.")


if __name__ == "__main__":
    main()
