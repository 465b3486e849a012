"""Measures what host-bound steps lose between the windows of --overhead.

Several processes alone and as many with the agent take short turns on one core, so that the host's
drift and each process's luck cancel out. Medians leave out the windows. The collector runs for all,
so its own effect comes from stopping it for every other turn of one process. That counts it twice,
as it catches up in the others.
"""

import argparse
import concurrent.futures
import importlib
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time

WARPMETER = os.environ.get("WARPMETER", "build/warpmeter")
# The first finds the caches cold, and is left out.
STEPS_A_TURN = 5
TURNS_WHILE_STOPPED = 3
Process = subprocess.Popen[str]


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
        print(*(steps.seconds_a_step(step, 1) for _ in range(STEPS_A_TURN)), flush=True)


def start(name: str, has_agent: bool) -> Process:
    kept = {key: each for key, each in os.environ.items() if has_agent or "INJECTION64" not in key}
    command = [sys.executable, __file__, "--role", "work", name]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=kept, stdin=pipe, stdout=pipe, text=True)


def answer_of(process: Process, question: str) -> list[float]:
    assert process.stdin and process.stdout
    print(question, end="", file=process.stdin, flush=True)
    return [float(each) for each in process.stdout.readline().split()]


def variance_of_mean(values: list[float]) -> float:
    return statistics.variance(values) / len(values)


def agents_ratio(processes: list[Process], seconds: float) -> tuple[float, float]:
    shares: list[list[float]] = [[] for _ in processes]
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        order = random.sample(range(len(processes)), len(processes))
        times = {at: statistics.median(answer_of(processes[at], "\n")[1:]) for at in order}
        for at, each in times.items():
            shares[at].append(each / statistics.median(times.values()))
    alone, under = ([statistics.median(each) for each in shares[way::2]] for way in (0, 1))
    print("alone", *(f"{each:.3f}" for each in alone))
    print("agent", *(f"{each:.3f}" for each in under))
    error = (variance_of_mean(alone) + variance_of_mean(under)) ** 0.5
    return statistics.mean(under) / statistics.mean(alone), error


def collectors_ratio(process: Process, seconds: float) -> tuple[float, float]:
    differences = []
    end = time.monotonic() + seconds
    try:
        while time.monotonic() < end:
            times = {}
            for sent in random.sample([signal.SIGSTOP, signal.SIGCONT], 2):
                os.kill(os.getppid(), sent)
                times[sent] = sum(sum(answer_of(process, "\n")) for _ in range(TURNS_WHILE_STOPPED))
            differences.append(math.log(times[signal.SIGCONT] / times[signal.SIGSTOP]))
    finally:
        os.kill(os.getppid(), signal.SIGCONT)
    return math.exp(statistics.mean(differences)), variance_of_mean(differences) ** 0.5


def drive(options: argparse.Namespace) -> None:
    processes = [start(options.name, bool(at % 2)) for at in range(2 * options.processes)]
    for process in processes:
        answer_of(process, "")
    ratios = {"agent": agents_ratio(processes, options.seconds)}
    with concurrent.futures.ThreadPoolExecutor(len(processes)) as pool:
        pool.map(subprocess.Popen.communicate, processes[2:])
    ratios["collector"] = collectors_ratio(processes[0], options.seconds)
    for process in processes[:2]:
        process.communicate()
    for part, (ratio, error) in ratios.items():
        print(f"{options.name} with the {part}: {ratio:.4f} ± {error:.4f} times without")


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
