"""Times the workloads of steps.py alone, and under `warpmeter stat`, torch.profiler and ncu.

The ways take turns, since steps that the host bounds vary from one process to the next.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NAMES = ["small", "large", "eager", "graph", "streams"]
STEPS = [sys.executable, str(Path(__file__).with_name("steps.py"))]
NCU_METRICS = "gpu__time_duration.sum,dram__bytes_read.sum,dram__bytes_write.sum"


def run(command: list[str]) -> dict[str, float]:
    """The workloads' figures, and the seconds that the command took beyond the program's own."""
    start = time.time()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    wall = time.time() - start
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    figures: dict[str, float] = json.loads(
        next(line for line in done.stdout.splitlines() if line.startswith("{"))
    )
    figures["around"] = wall - figures["seconds"]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpmeter", default="build/warpmeter")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--names", nargs="+", default=NAMES)
    parser.add_argument("--peers", nargs="*", default=["torch.profiler", "ncu"])
    parser.add_argument(
        "--also", action="append", default=[], help="stat's options, as one more way"
    )
    options = parser.parse_args()
    program = [*STEPS, *options.names, "--rounds", "5"]

    with tempfile.TemporaryDirectory() as folder:
        stat = [options.warpmeter, "stat", "-o", os.path.join(folder, "bench.db")]
        ways = {"alone": program, "stat": [*stat, "--", *program]}
        ways |= {
            f"stat {more}": [*stat, *shlex.split(more), "--", *program] for more in options.also
        }
        ncu = [
            "ncu",
            "--clock-control",
            "none",
            "--cache-control",
            "none",
            "--metrics",
            NCU_METRICS,
        ]
        once = [*STEPS, *options.names, "--steps", "1", "--ncu"]
        peers = {
            "torch.profiler": [*program, "--torch-profiler"],
            "ncu": [*ncu, "--profile-from-start", "off", *once],
        }
        runs: dict[str, list[dict[str, float]]] = {}
        for turn in range(options.turns):
            # A peer is so much slower that one run shows it.
            for way, command in (
                {**ways, **{p: peers[p] for p in options.peers if not turn}}
            ).items():
                runs.setdefault(way, []).append(run(command))
                print(way, json.dumps(runs[way][-1]), file=sys.stderr, flush=True)

    def median(way: str, key: str) -> float:
        return statistics.median(figures[key] for figures in runs[way])

    print(f"{'':24}" + "".join(f"{name:>10}" for name in options.names) + "  added MB   added s")
    print(f"{'alone, ms':24}" + "".join(f"{1e3 * median('alone', n):10.2f}" for n in options.names))
    for way in list(runs)[1:]:
        ratios = "".join(f"{median(way, n) / median('alone', n):10.3f}" for n in options.names)
        memory = (median(way, "peak_bytes") - median("alone", "peak_bytes")) / 1e6
        added = median(way, "around") - median("alone", "around")
        print(f"{way:24}{ratios}{memory:10.0f}{added:10.2f}")


if __name__ == "__main__":
    main()
