"""Scores a sampled recording against a counted one, over the shapes in each NVTX range.

    warpmeter stat -m METRICS -o sampled.db -- python bench/steps.py small eager --ranges
    warpmeter stat --exact -m METRICS -o exact.db -- (the same) --steps 3
    python bench/accuracy.py sampled.db exact.db small eager

A range written as graph=eager takes its exact values from another.
"""

import argparse
import json
import statistics
import subprocess
from typing import Any

METRICS = ["dram_read_bytes", "l2_sectors", "instructions", "tensor_cycles"]
Shapes = dict[tuple[str, ...], dict[str, Any]]


def shapes_in(warpmeter: str, recording: str, name: str) -> Shapes:
    options = ["--json", "--by", "shape", "-r", f"^{name}$", "-m", ",".join(METRICS)]
    report = json.loads(subprocess.check_output([warpmeter, "report", *options, recording]))
    return {(k["symbol"], str(k["grid"]), str(k["block"])): k for k in report["kernels"]}


def score(sampled: Shapes, exact: Shapes) -> str:
    """An unresolved value is wrong by all of the truth, and has no interval."""
    errors, held, margins = [], [], []
    for metric in METRICS:
        pairs = [
            (
                row["metrics"][metric],
                other["metrics"][metric]["value"] * row["launches"] / other["launches"],
            )
            for shape, row in sampled.items()
            if (other := exact.get(shape)) and other["metrics"][metric]["value"] is not None
        ]
        total = sum(truth for _, truth in pairs)
        errors.append(sum(abs((value["value"] or 0) - truth) for value, truth in pairs) / total)
        solved = [(value, truth) for value, truth in pairs if value["value"] is not None]
        held += [value["low"] <= truth <= value["high"] for value, truth in solved]
        margins += [
            (v["high"] - v["low"]) / 2 / truth for v, truth in solved if truth > total / 100
        ]
    figures = [*errors, statistics.mean(held), statistics.median(margins)]
    return "".join(f"{figure:17.1%}" for figure in figures)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--warpmeter", default="build/warpmeter")
    parser.add_argument("sampled")
    parser.add_argument("exact")
    parser.add_argument("ranges", nargs="+")
    options = parser.parse_args()
    print(f"{'':14}" + "".join(f"{title:>17}" for title in [*METRICS, "held", "median margin"]))
    for name in options.ranges:
        sampled = shapes_in(options.warpmeter, options.sampled, name.split("=")[0])
        exact = shapes_in(options.warpmeter, options.exact, name.split("=")[-1])
        print(f"{name:14}{score(sampled, exact)}")


if __name__ == "__main__":
    main()
