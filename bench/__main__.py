"""Measures weir beside other engines, and fails if it misses a target."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench import files, fluss, stages, upkeep, validate, workloads
from bench.streams import service, throughput
from bench.streams.site import PARTITIONS, running_site
from bench.workloads.orders import ORDERS
from testbed import s3
from testbed.cache import cache_folder

# The options that each part takes.
PARTS = {
    "kafka": ("workload", "records", "repeats"),
    "service": ("records",),
    "files": ("workload", "records", "repeats"),
    "stages": ("workload", "records"),
    "fluss": ("records", "repeats"),
    "upkeep": (),
    "validate": ("repeats",),
}
# It needs perf, and has no target.
ONLY_BY_NAME = {"stages"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="by default, all but stages")
    names = [workload.name for workload in workloads.ALL]
    parser.add_argument("--workload", action="append", choices=names, help="by default, all")
    parser.add_argument("--records", type=int, help="in a workload's file")
    parser.add_argument("--repeats", type=int)
    options = parser.parse_args()
    options.parts = options.parts or [part for part in PARTS if part not in ONLY_BY_NAME]
    for option in ("workload", "records", "repeats"):
        if getattr(options, option) and not any(option in PARTS[part] for part in options.parts):
            parser.error(f"--{option} means nothing to {' or '.join(options.parts)}")
    if options.records and options.records % PARTITIONS:
        parser.error(f"--records must be a multiple of {PARTITIONS}, the number of partitions")
    return options


def run(parts: Sequence[str], options: argparse.Namespace, scratch: Path) -> Iterator[bool]:
    size = {"records": options.records} if options.records else {}
    repeats = {"repeats": options.repeats} if options.repeats else {}
    chosen = [
        replace(workload, **size)
        for workload in workloads.ALL
        if not options.workload or workload.name in options.workload
    ]
    if "kafka" in parts or "service" in parts:
        with running_site(scratch) as site:
            if "kafka" in parts:
                yield from throughput.run(chosen, site, **repeats)
            if "service" in parts:
                yield from service.run(replace(ORDERS, **size), site)
    if "files" in parts:
        yield from files.run(chosen, scratch, **repeats)
    if "stages" in parts:
        stages.run(chosen, scratch)
    if "fluss" in parts:
        yield from fluss.run(scratch, **size, **repeats)
    if "upkeep" in parts:
        yield from upkeep.run(scratch)
    if "validate" in parts:
        yield from validate.run(scratch, options.repeats or validate.REPEATS)


def main() -> None:
    options = parse_arguments()
    os.environ.update(s3.ENVIRONMENT)
    cache = cache_folder() / "bench"
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        missed = list(run(options.parts, options, Path(scratch))).count(False)
    sys.exit(f"Targets missed: {missed}" if missed else 0)


if __name__ == "__main__":
    main()
