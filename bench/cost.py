"""Measures what `warpmeter stat --exact` costs, beside ncu with the same counters, on this GPU."""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

SETS = {
    "dram": "dram_read_bytes,dram_write_bytes",
    "default": "@default",
    "instructions": "smsp__inst_executed.sum",
    "two passes": "dram_read_bytes,flops_fp32",
    "two passes alone": "lts__t_sector_hit_rate.pct",
}
# ncu is 20 times slower with the counters behind the H100's default set, so it gets its usual ones.
NCU_DEFAULT = [
    "gpu__time_duration.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
    "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
]
TRAIN = [sys.executable, str(Path(__file__).with_name("train.py"))]


@dataclass
class Run:
    """`seconds` is the workload's own figure, for one launch or step."""

    seconds: float
    wall: float
    program_bytes: int
    outer_bytes: int


def peak_bytes(pid: int) -> int:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) * 1024
    return 0


def run(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        outer_bytes = 0
        while process.poll() is None:
            outer_bytes = max(outer_bytes, peak_bytes(process.pid))
            time.sleep(0.005)
        wall = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{output}")
    figures = json.loads(
        next(line for line in output.splitlines() if line.startswith('{"seconds"'))
    )
    return Run(figures["seconds"], wall, figures.get("peak_bytes", 0), outer_bytes)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: str) -> None:
        self.options = options
        self.recording = os.path.join(folder, "bench.db")

    def tiny(self, launches: int) -> list[str]:
        return [self.options.workloads, "timed", str(launches)]

    def column(self, sql: str) -> list[str]:
        with closing(sqlite3.connect(self.recording)) as recording:
            return [str(row[0]) for row in recording.execute(sql)]

    def stat(self, metrics: str, program: list[str], *options: str) -> Run:
        """--strict fails the benchmark if a launch is lost or a value is missing."""
        stat = [self.options.warpmeter, "stat", "--exact", "-o", self.recording, "-m", metrics]
        return run([*stat, *([] if "-k" in options else ["--strict"]), *options, "--", *program])

    def ncu(self, name: str, program: list[str], *options: str) -> Run:
        """With the counters of the last stat, which was of the named set."""
        stored = self.column("SELECT name FROM counters")
        counters = ",".join(NCU_DEFAULT if name == "default" else stored)
        fixed = ["--clock-control", "none", "--cache-control", "none", "-f", "-o", self.recording]
        return run(["ncu", *fixed, *options, "--metrics", counters, *program])

    def compare(self, label: str, alone: Run, ours: Run, theirs: Run | None) -> None:
        line = (
            f"  {label:<26}{ours.seconds * 1e3:9.4f} ms {ours.seconds / alone.seconds:6.2f}x alone"
        )
        if theirs:
            line += (
                f"   ncu {theirs.seconds * 1e3:9.1f} ms {theirs.seconds / ours.seconds:6.0f}x ours"
            )
        print(line, flush=True)

    def launches(self) -> None:
        program = self.tiny(5000)
        alone = run(program)
        print(f"A tiny launch, mean of 5,000: {alone.seconds * 1e3:.4f} ms alone")
        for name in self.options.sets:
            ours = self.stat(SETS[name], program)
            self.compare(name, alone, ours, self.ncu(name, self.tiny(self.options.ncu_launches)))

    def tuning(self) -> None:
        program = self.tiny(50000)
        alone = run(program)
        print(f"A tiny launch, mean of 50,000: {alone.seconds * 1e3:.4f} ms alone")
        for name, options in [
            ("dram", "--batch 2048"),
            ("default", "--batch 2048"),
            ("default", "--every 20"),
            ("default", "-k none"),
        ]:
            self.compare(
                f"{name} {options}", alone, self.stat(SETS[name], program, *options.split()), None
            )

    def training(self) -> None:
        for model in self.options.models:
            program = [*TRAIN, "--model", model]
            alone = run(program)
            print(f"A training step of {model}, mean of 50: {alone.seconds * 1e3:.2f} ms alone")
            for name in [name for name in self.options.sets if name != "instructions"]:
                ours = self.stat(SETS[name], program)
                one_step = [*program, "--steps", "1"]
                theirs = (
                    None
                    if self.options.no_ncu
                    else self.ncu(name, one_step, "--profile-from-start", "off")
                )
                self.compare(name, alone, ours, theirs)
                print(f"    the whole command: {ours.wall:.1f} s", flush=True)
            for options in self.options.variants:
                self.compare(
                    f"default {options}",
                    alone,
                    self.stat("@default", program, *options.split()),
                    None,
                )
            print(f"  {int(self.column('SELECT count(*) FROM launches')[0]) // 53} launches a step")

    def start(self) -> None:
        program = self.tiny(5000)
        alone = min(run(program).wall for _ in range(2))
        print(f"Start-up and exit, 5,000 launches, median of 3: {alone:.2f} s alone")
        runs = sorted(
            (self.stat("@default", program) for _ in range(3)), key=lambda each: each.wall
        )
        added = runs[1].wall - alone
        fixed = added - 5000 * runs[1].seconds
        print(f"  {added:.2f} s added in all, {fixed:.2f} s apart from the launches")

    def scale(self) -> None:
        print("Scale, default set")
        for count in [10_000, 100_000, 1_000_000]:
            alone = run(self.tiny(min(count, 100_000)))
            ours = self.stat("@default", self.tiny(count))
            counted = int(self.column("SELECT count(*) FROM launch_counters")[0])
            print(
                f"  {counted:>9,} of {count:>9,} counted in {ours.wall:6.1f} s,"
                f" {ours.seconds * 1e6:.0f} us each; warpmeter {ours.outer_bytes / 1e6:.0f} MB,"
                f" program +{(ours.program_bytes - alone.program_bytes) / 1e6:.0f} MB,"
                f" file {os.path.getsize(self.recording) / 1e6:.1f} MB",
                flush=True,
            )


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        "launches": Bench.launches,
        "tuning": Bench.tuning,
        "training": Bench.training,
        "start": Bench.start,
        "scale": Bench.scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpmeter", required=True)
    parser.add_argument("--workloads", required=True)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--models", nargs="+", default=["small", "gpt2"])
    parser.add_argument("--variants", nargs="*", default=["--batch 2048", "--every 20"])
    parser.add_argument(
        "--ncu-launches", type=int, default=150, help="ncu's cost for each is steady"
    )
    parser.add_argument("--no-ncu", action="store_true", help="leave ncu out of the training part")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            parts[part](Bench(options, folder))


if __name__ == "__main__":
    main()
