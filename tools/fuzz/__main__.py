"""Runs the targets of build/fuzz/fuzzer, one for each core: `python -m tools.fuzz SECONDS`."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.fuzz.seeds import SEEDS

BUILD = Path("build/fuzz")
FUZZER = str(BUILD / "fuzzer")
_PROGRESS = re.compile(r"^#(\d+)\s+\w+ +cov: (\d+).*\n", re.MULTILINE)
_REPORT_LINES = 150


def sow(name: str) -> Path:
    """The target's corpus, which keeps what earlier runs have found."""
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    choices, seeds = SEEDS[name]
    for number, seed in enumerate(seeds()):
        for choice in range(choices):
            (corpus / f"seed-{number}-{choice}").write_bytes(bytes([choice]) + seed)
    return corpus


def run(name: str, seconds: int) -> bool:
    """Prints how it went, and returns whether it found nothing."""
    log = BUILD / f"{name}.log"
    flags = [
        f"-max_total_time={seconds}",
        "-timeout=30",
        "-len_control=20",
        f"-artifact_prefix={BUILD}/{name}-",
    ]
    # A crash would leave the target's folder behind.
    with tempfile.TemporaryDirectory() as folder, log.open("wb") as output:
        code = subprocess.call(
            [FUZZER, f"--target={name}", *flags, str(sow(name))],
            stderr=output,
            env=os.environ | {"TMPDIR": folder, "UBSAN_OPTIONS": "print_stacktrace=1"},
        )
    text = log.read_text(errors="replace")
    runs, edges = (_PROGRESS.findall(text) or [(0, 0)])[-1]
    lines = [f"{name:<15}{int(runs):>12,} runs{int(edges):>8,} edges  {'FAILED' if code else 'ok'}"]
    if code:
        lines += _PROGRESS.split(text)[-1].splitlines()[-_REPORT_LINES:]
        lines.append(f"The log is {log}. To repeat it: {FUZZER} --target={name} FILE")
    print("\n  ".join(lines), flush=True)
    return code == 0


def main() -> None:
    names = subprocess.check_output([FUZZER, "--list"], text=True).split()
    parser = argparse.ArgumentParser(prog="python -m tools.fuzz")
    parser.add_argument("seconds", type=int, help="for each target")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    arguments = parser.parse_args()
    if arguments.seconds < 1:
        parser.error("give at least one second")
    if unknown := [name for name in arguments.names if name not in names]:
        parser.error(f"there is no target {unknown[0]}; they are: {', '.join(names)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda name: run(name, arguments.seconds), arguments.names or names))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
