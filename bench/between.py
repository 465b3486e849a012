"""Measures what host-bound steps lose between the windows of --overhead.

Several processes alone and as many with the agent take short turns on one core, so that the host's
drift and each process's luck cancel out. Medians leave out the windows. The sampler runs for all.
"""

import argparse
import importlib
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

WARPMETER = os.environ.get("WARPMETER", "build/warpmeter")
# The first finds the caches cold, and is left out.
STEPS_A_TURN = 5


def work(name: str) -> None:
    steps = importlib.import_module("steps")
    step = steps.WORKLOADS[name]()
    steps.seconds_a_step(step, 5)
    print(flush=True)
    # Only now, so that all start at once. The backward pass has a thread of its own.
    core = max(os.sched_getaffinity(0))
    for thread in os.listdir("/proc/self/task"):
        with open(f"/proc/self/task/{thread}/comm") as title:
            if int(thread) == os.getpid() or "autograd" in title.read():
                os.sched_setaffinity(int(thread), {core})
    for _ in sys.stdin:
        times = [steps.seconds_a_step(step, 1) for _ in range(STEPS_A_TURN)]
        print(statistics.median(times[1:]), flush=True)


def start(name: str, has_agent: bool) -> subprocess.Popen[str]:
    kept = {key: each for key, each in os.environ.items() if has_agent or "INJECTION64" not in key}
    command = [sys.executable, __file__, "--role", "work", name]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=kept, stdin=pipe, stdout=pipe, text=True)


def answer_of(process: subprocess.Popen[str], question: str) -> str:
    assert process.stdin and process.stdout
    print(question, end="", file=process.stdin, flush=True)
    return process.stdout.readline()


def drive(options: argparse.Namespace) -> None:
    processes = [start(options.name, bool(at % 2)) for at in range(2 * options.processes)]
    for process in processes:
        answer_of(process, "")
    shares: list[list[float]] = [[] for _ in processes]
    end = time.monotonic() + options.seconds
    while time.monotonic() < end:
        order = random.sample(range(len(processes)), len(processes))
        times = {at: float(answer_of(processes[at], "\n")) for at in order}
        for at, seconds in times.items():
            shares[at].append(seconds / statistics.median(times.values()))
    for process in processes:
        process.communicate()
    alone, under = ([statistics.median(each) for each in shares[way::2]] for way in (0, 1))
    print("alone", *(f"{each:.3f}" for each in alone))
    print("agent", *(f"{each:.3f}" for each in under))
    error = ((statistics.variance(alone) + statistics.variance(under)) / options.processes) ** 0.5
    ratio = statistics.mean(under) / statistics.mean(alone)
    print(f"{options.name}: {ratio:.4f} ± {error:.4f} times alone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a workload of steps.py")
    parser.add_argument("--processes", type=int, default=10, help="of each way")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--role", choices=["drive", "work"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.role == "work":
        work(options.name)
    elif options.role == "drive":
        drive(options)
    else:
        with tempfile.TemporaryDirectory() as folder:
            stat = [WARPMETER, "stat", "--overhead", "1%", "-o", f"{folder}/run.db", "--"]
            subprocess.run([*stat, sys.executable, *sys.argv, "--role", "drive"], check=True)


if __name__ == "__main__":
    main()
