"""`python -m bench.stopwatch REPORT CORES COMMAND...` writes what the command took to REPORT.

A child's peak memory starts at its parent's, so this small process is the parent.
"""

import json
import os
import sys
import time
from pathlib import Path


def main(report: str, cores: str, *command: str) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    figures = [seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]
    Path(report).write_text(json.dumps(figures))
    sys.exit(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    main(*sys.argv[1:])
