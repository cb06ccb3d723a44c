"""`weir validate` beside `fluid validate`, each as one whole process."""

import statistics
import sys
from pathlib import Path

from bench.measure import WEIR, Measurement, measure
from bench.report import judge
from testbed.environments import OFFLINE, folder_of_environment

TARGET = 20
REPEATS = 21
FOLDER = Path(__file__).parent
# data-product-forge 0.23.0 knows no 0.7.7.
CONTRACTS = {"weir": FOLDER / "validate_0.7.7.yaml", "fluid": FOLDER / "validate_0.7.6.yaml"}
SUCCESS = {"weir": "valid, 1 pipeline", "fluid": "Valid FLUID contract"}


def run(scratch: Path, repeats: int) -> list[bool]:
    fluid = str(folder_of_environment(FOLDER / "fluid-environment.yml") / "bin/fluid")
    commands = {
        "weir": [WEIR, "validate"],
        # It keeps a cache in the home folder.
        "fluid": [*OFFLINE, "env", f"HOME={scratch}", fluid, "validate", "--offline"],
    }
    print(f"\nvalidate: medians of {repeats} runs", flush=True)
    runs: dict[str, list[Measurement]] = {name: [] for name in commands}
    # They take turns, so that a change in the machine's load falls on both. The first warms up.
    for _ in range(repeats + 1):
        for name, command in commands.items():
            runs[name].append(measure([*command, CONTRACTS[name]], cores=1))
            if SUCCESS[name] not in runs[name][-1].stdout:
                sys.exit(f"{name} printed:\n{runs[name][-1].stdout}")
    wall = {name: statistics.median(each.seconds for each in runs[name][1:]) for name in runs}
    cpu = {name: statistics.median(each.cpu_seconds for each in runs[name][1:]) for name in runs}
    for name, contract in CONTRACTS.items():
        print(
            f"{name:6}{contract.stat().st_size:6,} bytes {wall[name] * 1000:8,.1f} ms "
            f"{cpu[name] * 1000:8,.1f} ms of CPU"
        )
    ratio = wall["fluid"] / wall["weir"]
    claim = (
        f"weir takes 1/{ratio:.1f} of fluid's time, and 1/{cpu['fluid'] / cpu['weir']:.1f} of its "
        f"CPU time; target 1/{TARGET}"
    )
    return [judge(claim, ratio >= TARGET)]
