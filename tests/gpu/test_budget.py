"""--overhead, and coming back after other profilers."""

import importlib.util
import json
import os
import signal
import sqlite3
import sys
import time
import unittest

from hardship_support import HardshipTest, reasons, show
from support import PROJECT, WARPMETER

WINDOWS = PROJECT / "build/windows"
HAS_TORCH = importlib.util.find_spec("torch")
TRAINING = """
import signal, torch
caught = []
signal.signal(signal.SIGINT, lambda *_: caught.append(True))
weights = torch.ones(256, 256, device="cuda", requires_grad=True)
steps = 0
while not caught:
    (weights @ weights).sum().backward()
    steps += 1
    if steps == 100:
        print(flush=True)
print(steps, flush=True)
signal.signal(signal.SIGINT, signal.SIG_IGN)
"""
WAITING_THREAD = """
import threading, time, torch
done = threading.Event()
def wait():
    with torch.cuda.stream(torch.cuda.Stream()):
        while not done.is_set():
            torch.cuda._sleep(200_000_000)
            torch.cuda.current_stream().synchronize()
        for name, count in ("first", 3), ("second", 5):
            with torch.cuda.nvtx.range(name):
                for _ in range(count):
                    torch.cuda._sleep(1000)
        torch.cuda.synchronize()
torch.cuda.init()
thread = threading.Thread(target=wait)
thread.start()
for _ in range(3):
    with torch.profiler.profile():
        time.sleep(0.05)
    time.sleep(0.5)
done.set()
thread.join()
"""


class Windows(HardshipTest):
    def assert_scaled(self, name, truth):
        launches = self.kernel(name)["scaled_launches"]
        show(name, truth, {key: launches[key] for key in ("value", "low", "high", "coverage")})
        self.assertLess(launches["coverage"], 0.9)
        self.assertTrue(launches["low"] <= truth <= launches["high"], (truth, launches))

    def row_of(self, query):
        return sqlite3.connect(self.folder / "warpmeter.db").execute(query).fetchone()

    def test_threads_and_a_graph_that_runs_behind_its_calls(self):
        # With less, a phase may fall in no window.
        counted, nodes = map(int, self.sampled("--overhead 20%", WINDOWS, 3).split())
        self.assert_scaled("count", counted)
        self.assert_scaled("node", nodes)
        shortest, longest = self.row_of(
            "SELECT min(end_ns - start_ns), max(end_ns - start_ns) FROM per_launch "
            "WHERE kernel_name LIKE 'node%'"
        )
        # The end of a later launch of the graph would make it 50 times as long.
        self.assertLess(longest, 25 * shortest)

    def test_a_graph_that_is_launched_as_windows_close(self):
        _, nodes = map(int, self.sampled("--overhead 12%", WINDOWS, 8, "brief").split())
        self.assert_scaled("node", nodes)
        holes, longest_ns = self.row_of(
            "SELECT (SELECT count(*) FROM windows WHERE hole_ns > 0), max(end_ns - start_ns) "
            "FROM launches"
        )
        show("holes, and the longest node", holes, longest_ns)
        self.assertGreater(holes, 8)
        # An overwritten end is a whole hole late.
        self.assertLess(longest_ns, 20e6)

    def test_graphs_that_are_rare_or_change_while_cupti_is_muted(self):
        counted, nodes = map(int, self.sampled("--overhead 6%", WINDOWS, 6, "many").split())
        self.assert_scaled("count", counted)
        self.assert_scaled("node", nodes)
        # Times that a muted graph wrote would lie outside the windows, or in others' records.
        strays, longest_ns = self.row_of(
            "SELECT total(start_ns < called_ns - 20e6 OR start_ns > called_ns + 20e6), "
            "max(end_ns - start_ns) FROM launches"
        )
        show("strays, and the longest launch", strays, longest_ns, reasons(self.last))
        self.assertEqual(strays, 0)
        self.assertLess(longest_ns, 20e6)

    @unittest.skipUnless(HAS_TORCH, "needs PyTorch")
    def test_training_that_is_interrupted(self):
        process = self.start(
            *("env", "--default-signal=INT", WARPMETER, "stat", "--overhead", "2%"),
            *("--", sys.executable, "-c", TRAINING),
        )
        self.assertEqual(process.stdout.readline(), "\n")
        time.sleep(2.5)
        os.killpg(process.pid, signal.SIGINT)
        steps = int(process.stdout.readline())
        self.assertEqual(process.wait(20), 0)
        self.last = self.report()
        self.assert_scaled("native::reduce_kernel", steps)
        self.assertEqual(reasons(self.last), ["not_collected"])


class ComingBack(HardshipTest):
    @unittest.skipUnless(HAS_TORCH, "needs PyTorch")
    def test_between_the_profiles_of_a_schedule(self):
        output = self.sampled("", sys.executable, PROJECT / "tests/gpu/own_profiler.py")
        own = json.loads(output.splitlines()[-1])
        show("its profiles", own, self.last["trace"], reasons(self.last))
        self.assertEqual(own["replays"], 26)
        self.assertGreater(own["profiles"][0][0], 0)
        self.assertEqual(own["profiles"], [[own["profiles"][0][0], True]] * 3)
        self.assertEqual(self.last["trace"]["pauses"], 3)
        self.assertEqual(reasons(self.last), ["counters_busy"])
        ranges = {each["name"]: each["launches"] for each in self.last["ranges"]}
        self.assertGreaterEqual(ranges["afterwards"], 50)

    @unittest.skipUnless(HAS_TORCH, "needs PyTorch")
    def test_a_thread_that_waits_as_each_profile_begins(self):
        self.sampled("", sys.executable, "-c", WAITING_THREAD)
        ranges = {each["name"]: each["launches"] for each in self.last["ranges"]}
        self.assertEqual(ranges, {"first": 3, "second": 5})
        self.assertEqual(self.last["trace"]["pauses"], 3)

    def test_counters_that_were_busy_at_the_start(self):
        with self.counters_held():
            process = self.start(
                *(WARPMETER, "stat", "-m", "sm_active", "--"),
                *("sh", "-c", f"echo; sleep 1; exec {WINDOWS} 0.2"),
            )
            process.stdout.readline()
        self.assertEqual(process.wait(30), 0)
        self.last = self.report()
        self.assertIn("counters_busy", reasons(self.last))
        active = self.kernel("node")["metrics"]["sm_active"]
        show("one busy SM", active)
        self.assertTrue(0.1 < active["value"] < 3, active)
