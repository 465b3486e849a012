#!/usr/bin/env python3
"""Compares `report --per-launch --csv` with `ncu --import --page raw --csv`. Needs no GPU.

Each report must give the same numbers in both. It is then grown, by repeating its last launch with
other values, and both are timed; warpmeter again at ten times that size. The exit status is 1 if a
number differs or a target is missed.

A trace of PyTorch's profiler is grown to ten times that size by repeating its events, and `report`
is timed on it, plain and gzipped.
"""

import argparse
import csv
import gzip
import json
import math
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LEAST_SPEEDUP = 10
MOST_TIME_AT_TENFOLD = 13
MOST_FOR_A_GIGABYTE_OF_TRACE = 30, 500
KERNELS_FIELD, STRINGS_FIELD, SIZE_FIELD = 2, 4, 5
# A metric's entry up to its value, where that is a double.
DOUBLE = re.compile(rb"(\x6a.{1,3}\x08.{1,2}\x12\x09\x19)(.{8})", re.DOTALL)
VARIANTS = 7
RUNS = 3


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def fields(header: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Gives each field's number, value or length, and bytes. A header has no other kinds."""
    at = 0
    while at < len(header):
        start = at
        tag, at = varint(header, at)
        value, at = varint(header, at)
        at += value if tag & 7 == 2 else 0
        yield tag >> 3, value, header[start:at]


def last_launch(report: bytes) -> tuple[bytes, bytes]:
    """Gives its block's header, without the names that it defines, and the payload."""
    at = 8 + struct.unpack_from("<I", report, 4)[0]
    found = None
    while at < len(report):
        end = at + 4 + struct.unpack_from("<I", report, at)[0]
        parts = list(fields(report[at + 4 : end]))
        values = {number: value for number, value, _ in parts}
        at = end + values.get(SIZE_FIELD, 0)
        if values.get(KERNELS_FIELD):
            header = b"".join(data for number, _, data in parts if number != STRINGS_FIELD)
            found = struct.pack("<I", len(header)) + header, report[end:at]
    if not found:
        sys.exit("the report has no launch")
    return found


def vary(payload: bytes, step: int) -> bytes:
    """Changes the values, since warpmeter is faster on one that stays the same."""

    def change(match: re.Match[bytes]) -> bytes:
        value = struct.unpack("<d", match[2])[0]
        value = value + step if value.is_integer() else value * (1 + step / 1000)
        return match[1] + struct.pack("<d", value)

    return DOUBLE.sub(change, payload)


def grow(report: bytes, megabytes: int, path: Path) -> int:
    header, payload = last_launch(report)
    blocks = [header + vary(payload, step) for step in range(VARIANTS)]
    launches = megabytes * 10**6 // len(blocks[0])
    with path.open("wb") as out:
        out.write(report)
        for i in range(launches):
            out.write(blocks[i % VARIANTS])
    return launches


def cost_of_one_run(command: list[str]) -> Cost:
    # A child's peak memory starts at its parent's, which GNU time keeps small.
    with tempfile.NamedTemporaryFile("r") as figures:
        subprocess.run(
            ["time", "-f", "%U %S %M", "-o", figures.name, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        user, system, kibibytes = map(float, figures.read().split())
    return Cost(user + system, kibibytes * 1024 / 1e6)


def cost(command: list[str]) -> Cost:
    """The median, since CPU time varies by half on a shared machine."""
    return sorted(cost_of_one_run(command) for _ in range(RUNS))[RUNS // 2]


def output_of(command: list[str]) -> list[dict[str, str]]:
    environment = {**os.environ, "LC_ALL": "C"}
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    return list(csv.DictReader(result.stdout.splitlines()))


def count_differences(ours: list[str], ncu: list[str]) -> tuple[int, int]:
    """Gives how many numbers ncu prints, and how many of those differ beyond its rounding."""
    rows = output_of(ours)
    # ncu lists the launches process by process.
    order = sorted({(int(row["pid"]), int(row["launch"])) for row in rows})
    places = {launch: place for place, (_, launch) in enumerate(order)}
    mine = {(places[int(row["launch"])], row["metric"]): row for row in rows}
    compared = different = 0
    for launch, row in enumerate(output_of([*ncu, "--print-units", "base", "--print-fp"])[1:]):
        for name, text in row.items():
            # The other columns describe the launch.
            if "_" not in name or not re.fullmatch(r"-?[\d.]+", text):
                continue
            cell = mine.get((launch, name), {})
            value = float(cell.get("value") or math.nan) * (1e9 if cell.get("unit") == "s" else 1)
            compared += 1
            if not math.isclose(value, float(text), rel_tol=1e-12, abs_tol=0.00501):
                different += 1
                print(f"  launch {launch}, {name}: {value}, but ncu has {text}")
    return compared, different


def measure(options: argparse.Namespace, report: Path, large: Path) -> bool:
    ours = [options.warpmeter, "report", "--per-launch", "--csv"]
    ncu = [options.ncu, "--page", "raw", "--csv", "--import"]
    compared, different = count_differences([*ours, str(report)], [*ncu, str(report)])
    print(f"{report.name}: {different} of {compared} numbers differ")
    if not options.megabytes:
        return compared > 0 and not different

    launches = grow(report.read_bytes(), options.megabytes, large)
    theirs, once = cost([*ncu, str(large)]), cost([*ours, str(large)])
    grow(report.read_bytes(), 10 * options.megabytes, large)
    tenfold = cost([*ours, str(large)])
    speedup, growth = theirs.cpu_seconds / once.cpu_seconds, tenfold.cpu_seconds / once.cpu_seconds
    for name, (seconds, megabytes), remark in [
        ("ncu", theirs, f"{launches} more launches"),
        ("warpmeter", once, f"{speedup:.1f} times faster"),
        ("tenfold", tenfold, f"{growth:.1f} times as long"),
    ]:
        print(f"  {name:10}{seconds:7.2f} s of CPU{megabytes:6.0f} MB  {remark}")
    return not different and speedup >= LEAST_SPEEDUP and growth <= MOST_TIME_AT_TENFOLD


def grow_trace(trace: Path, megabytes: int, path: Path) -> int:
    """Repeats the events, later and with new correlations. Gives the number of kernels."""
    with (gzip.open if trace.suffix == ".gz" else open)(trace, "rb") as file:
        whole = json.load(file)
    events = whole.pop("traceEvents")
    times = [event["ts"] for event in events if event.get("ph") == "X"]
    period = math.ceil(max(times) - min(times)) + 1
    pieces = re.split(r'("(?:ts|correlation)": )(\d+)', json.dumps(events)[1:-1])
    numbers = [int(number) for number in pieces[2::3]]
    copies = 0
    with path.open("w") as out:
        out.write(json.dumps({**whole, "traceEvents": []})[:-2])
        while out.tell() < megabytes * 10**6:
            pieces[2::3] = [str(number + copies * period) for number in numbers]
            out.write("," * bool(copies) + "".join(pieces))
            copies += 1
        out.write("]}")
    return copies * len([event for event in events if event.get("cat") == "kernel"])


def measure_trace(options: argparse.Namespace, trace: Path, large: Path) -> bool:
    kernels = grow_trace(trace, 10 * options.megabytes, large)
    print(f"{trace.name}: {large.stat().st_size / 1e6:.0f} MB with {kernels} kernels")
    packed = Path(f"{large}.gz")
    subprocess.run(["gzip", "-1kf", large], check=True)
    costs = [cost_of_one_run([options.warpmeter, "report", str(path)]) for path in (large, packed)]
    for name, (seconds, megabytes) in zip(("plain", "gzipped"), costs, strict=True):
        print(f"  {name:10}{seconds:7.2f} s of CPU{megabytes:6.0f} MB")
    most_seconds, most_megabytes = MOST_FOR_A_GIGABYTE_OF_TRACE
    return all(
        each.cpu_seconds < most_seconds and each.megabytes < most_megabytes for each in costs
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reports", nargs="+", type=Path, help=".ncu-rep files, and .json or .json.gz traces"
    )
    parser.add_argument("--warpmeter", default="build/warpmeter")
    parser.add_argument("--ncu", default="ncu")
    parser.add_argument(
        "--megabytes", type=int, default=100, help="of a large report; 0 only compares the numbers"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "large")
        try:
            met = [
                (measure_trace if ".json" in report.suffixes else measure)(options, report, large)
                for report in options.reports
            ]
        except (FileNotFoundError, subprocess.CalledProcessError) as error:
            sys.exit(f"{error}; it needs GNU time, and takes --ncu and --warpmeter")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
