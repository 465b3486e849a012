"""Measures what --overhead costs each workload of steps.py, and how near its totals are.

Each workload runs once fully traced, and then in turns alone and under --overhead, always for the
same time, as a GPU slows when it warms. A shared host's speed drifts, so host-bound steps are also
given against a yardstick, a short loop that is timed before each round. They differ between
processes too, so the windows' cost also comes from one process: all rounds ÷ those between windows.
"""

import argparse
import importlib
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

WARPMETER = os.environ.get("WARPMETER", "build/warpmeter")
# A round ends with a wait for the GPU, and fits into a window.
STEPS_A_ROUND = {"small": 2, "large": 1, "eager": 5, "graph": 20}
# A process is traced whole at first, and its clocks are still rising.
WARM_UP_NS = 5 * 10**8
WAYS = {"whole": [], "windows": ["--overhead", "1%"]}
HOST_BOUND = {"small", "eager"}
# On each side of a round, so many yardsticks tell the host's speed.
NEIGHBOURS = 10
Durations = dict[str, dict[str, float]]


class Round(NamedTuple):
    # By the clock of the day.
    start: int
    end: int
    steps: int
    yardstick: float

    @property
    def step_ms(self) -> float:
        return (self.end - self.start) / self.steps / 1e6


Rounds = list[Round]


def yardstick_ms() -> float:
    start = time.perf_counter()
    dict.fromkeys(str(number) for number in range(5000))
    return 1e3 * (time.perf_counter() - start)


def work(name: str, seconds: float) -> None:
    steps, torch = importlib.import_module("steps"), importlib.import_module("torch")
    torch.manual_seed(0)
    step = steps.WORKLOADS[name]()
    # Moving between cores makes host-bound steps vary. CUDA's threads and the agent's exist by now,
    # and stay free; autograd's do not.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    steps.seconds_a_step(step, 5)
    rounds: Rounds = []
    with torch.cuda.nvtx.range(name):
        while not rounds or rounds[-1].end - rounds[0].start < seconds * 1e9:
            yardstick = yardstick_ms() if name in HOST_BOUND else 1
            start = time.time_ns()
            steps.seconds_a_step(step, STEPS_A_ROUND[name])
            rounds.append(Round(start, time.time_ns(), STEPS_A_ROUND[name], yardstick))
    print(json.dumps(rounds))


def run(way: str, name: str, seconds: float, path: Path) -> Rounds:
    prefix = [] if way == "alone" else [WARPMETER, "stat", "-o", str(path), *WAYS[way], "--"]
    command = [*prefix, sys.executable, __file__, "--work", "--seconds", str(seconds), name]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    path.with_suffix(".json").write_text(done.stdout)
    rounds = [Round(*each) for each in json.loads(done.stdout)]
    nearby = [rounds[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS] for at in range(len(rounds))]
    return [
        each._replace(yardstick=statistics.median(other.yardstick for other in others))
        for each, others in zip(rounds, nearby, strict=True)
    ]


def warm(rounds: Rounds) -> Rounds:
    return [each for each in rounds if each.start > rounds[0].start + WARM_UP_NS]


def in_yardsticks(rounds: Rounds) -> float:
    return statistics.mean([each.step_ms / each.yardstick for each in rounds] or [float("nan")])


def split(rounds: Rounds, path: Path) -> tuple[Rounds, Rounds]:
    """Windows begin at whole tenths of a second. The range tells how far off the GPU's clock is."""
    tenth = 10**8
    recording = sqlite3.connect(path)
    lead = recording.execute("SELECT max(end_ns) FROM spans").fetchone()[0] - rounds[-1].end
    traced = {
        slot
        for start, end in recording.execute("SELECT start_ns, end_ns FROM windows")
        for slot in range(round((start - lead) / tenth), round((end - lead) / tenth))
    }
    inside = [each for each in rounds if {each.start // tenth, each.end // tenth} <= traced]
    # Calls may be followed for a tenth before a window.
    near = traced | {slot - 1 for slot in traced}
    return inside, [each for each in rounds if not {each.start // tenth, each.end // tenth} & near]


def durations(path: Path, name: str, rounds: Rounds) -> Durations:
    """Of each kernel in a step."""
    command = [WARPMETER, "report", "--json", "-r", f"^{name}$", str(path)]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    steps = sum(each.steps for each in rounds)
    values = {kernel["symbol"]: kernel["metrics"]["duration"] for kernel in report["kernels"]}
    return {
        symbol: {
            key: value["value" if value[key] is None else key] / steps
            for key in ("value", "low", "high")
        }
        for symbol, value in values.items()
    }


def compare(name: str, path: Path, rounds: Rounds, whole: Durations) -> dict[str, float]:
    scaled = durations(path, name, rounds)
    longest = list(whole.items())[:10]
    steady = warm(rounds)
    inside, between = split(steady, path)
    usual = in_yardsticks(between)
    return {
        "inside_to_between": in_yardsticks(inside) / usual,
        "all_to_between": in_yardsticks(steady) / usual,
        "share_inside": len(inside) / len(steady),
        "worst_of_ten": max(abs(scaled[key]["value"] / each["value"] - 1) for key, each in longest),
        "intervals_that_hold": sum(
            scaled[key]["low"] <= each["value"] <= scaled[key]["high"] for key, each in longest
        ),
    }


def measure(name: str, options: argparse.Namespace) -> None:
    path = options.folder / f"{name}-whole.db"
    whole = durations(path, name, run("whole", name, options.seconds, path))
    ratios: dict[str, list[float]] = {"ms": [], "yardsticks": []}
    for turn in range(options.turns):
        figures = {}
        for way in ["alone", "windows"][:: -1 if turn % 2 else 1]:
            path = options.folder / f"{name}-{way}-{turn}.db"
            rounds = run(way, name, options.seconds, path)
            steady = warm(rounds)
            figures[f"{way}_ms"] = statistics.mean(each.step_ms for each in steady)
            figures[f"{way}_yardsticks"] = in_yardsticks(steady)
            if way == "windows":
                figures |= compare(name, path, rounds, whole)
        for unit, found in ratios.items():
            found.append(figures[f"windows_{unit}"] / figures[f"alone_{unit}"])
        print(name, json.dumps({key: round(each, 4) for key, each in figures.items()}), flush=True)
    for unit, found in ratios.items():
        error = statistics.stdev(found) / len(found) ** 0.5 if len(found) > 1 else float("nan")
        print(f"{name} in {unit}: {statistics.mean(found):.4f} ± {error:.4f} times alone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(STEPS_A_ROUND))
    parser.add_argument("--seconds", type=float, default=20, help="of each run")
    parser.add_argument("--turns", type=int, default=4)
    parser.add_argument("--folder", type=Path, default=Path("."), help="for the recordings")
    parser.add_argument("--work", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for name in options.names:
        if options.work:
            work(name, options.seconds)
        else:
            measure(name, options)


if __name__ == "__main__":
    main()
