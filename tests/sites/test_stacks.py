"""Real Pythons on the fake GPU: this one, and those that WARPMETER_TEST_PYTHONS lists."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["WM_BINARY_DIR"])
PYTHONS = [sys.executable, *os.environ.get("WARPMETER_TEST_PYTHONS", "").split()]
os.environ.update(
    WARPMETER_SYSROOT="/nonexistent",
    LD_LIBRARY_PATH=str(BUILD / "tests/fake/driver"),
    WARPMETER_CUPTI=str(BUILD / "tests/fake/cupti"),
    PYTHONPATH=str(HERE / "site-packages"),
    PYTHONDONTWRITEBYTECODE="1",
)


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def line_with(program, words):
    lines = (HERE / program).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


class Stacks(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def record(self, python, program, *options):
        before = []
        if runtime := os.environ["WM_SANITIZER"]:
            # The runtime looks for the C++ library as it starts.
            own = Path(python).parents[1] / "lib/libstdc++.so.6"
            preload = f"{runtime}:{own if own.exists() else own.name}"
            before = ["env", f"LD_PRELOAD={preload}", "ASAN_OPTIONS=detect_leaks=0"]
        command = (BUILD / "warpmeter", "stat", *options, "-o", "run.db", "--", *before, python)
        self.assertEqual(output_of(*command, HERE / program), output_of(python, HERE / program))

    def report(self, by):
        return json.loads(output_of(BUILD / "warpmeter", "report", "run.db", "--json", "--by", by))

    def assert_kernels_are_at_their_lines(self, program):
        report = self.report("line")
        expected = {}
        for kernel in report["kernels"]:
            _, line, *suffix = kernel["name"].removesuffix("_backward").split("_")
            place = ("".join([str(HERE / program), *suffix]), int(line))
            expected[place] = expected.get(place, 0) + kernel["launches"]
        found = {(site["file"], site["line"]): site["launches"] for site in report["sites"]}
        self.assertEqual(found, expected)
        self.assertEqual(report["findings"], [])
        return report

    def test_lines_and_the_place_of_a_pause(self):
        for python in PYTHONS:
            with self.subTest(python):
                self.record(python, "plain_program.py")
                version = output_of(python, "-VV")
                if version.startswith("Python 3.8.") or "free-threading" in version:
                    report = self.report("kernel")
                    self.assertIn(" ".join(version.split()[:2]), report["findings"][0]["message"])
                    self.assertEqual(sum(each["launches"] for each in report["kernels"]), 43)
                    continue
                report = self.assert_kernels_are_at_their_lines("plain_program.py")
                self.assertTrue(any("größe_关数" in site["name"] for site in report["sites"]))
                pauses = {(idle["cause"], idle["line"]) for idle in report["summary"]["idle"]}
                self.assertIn(("host", line_with("plain_program.py", "# the wait")), pauses)

    def launches_by(self, by):
        return {site["name"]: site["launches"] for site in self.report(by)["sites"]}

    def pythons_with_torch(self):
        probe = "import importlib.util; print(importlib.util.find_spec('torch'))"
        pythons = [each for each in PYTHONS if output_of(each, "-c", probe) != "None\n"]
        if not pythons:
            self.skipTest("no Python has PyTorch")
        return pythons

    def test_a_program_that_changes(self):
        for python in self.pythons_with_torch():
            with self.subTest(python):
                self.record(python, "changing_program.py")
                operators = self.launches_by("op")
                self.assertGreater(operators["aten::sub"], 2700)
                self.assertGreater(operators["aten::add"], 2990)
                self.assertEqual(operators["aten::cos"], 20)
                self.assertIn("over to aten::sub", self.report("op")["findings"][0]["message"])
                self.assertLessEqual({"A", "B", "C", "D"}, self.launches_by("module").keys())
                line = line_with("changing_program.py", "# long ago")
                self.assertEqual(
                    self.launches_by("line")[f"changing_program.py:{line} <module>"], 2
                )

                with mock.patch.dict(os.environ, WARPMETER_SITES="all"):
                    self.record(python, "changing_program.py")
                self.assertEqual(self.launches_by("op")["aten::sub"], 3000)

    def test_operators_modules_and_backward(self):
        for python in self.pythons_with_torch():
            with self.subTest(python):
                # Only a launch that ends the callbacks' rest goes without its operator.
                self.record(python, "serving_program.py")
                self.assertEqual(self.launches_by("op"), {"fake::run": 5503, "(no op)": 2})

                self.record(python, "training_program.py")
                self.assert_kernels_are_at_their_lines("training_program.py")
                self.assertEqual(self.launches_by("op"), {"fake::run": 2639, "(no op)": 1})

                self.record(python, "torch_program.py")
                self.assert_kernels_are_at_their_lines("torch_program.py")
                for by, expected in (
                    ("op", {"fake::run": 30}),
                    ("module", {"Sequential/Inner": 24, "(no module)": 6}),
                ):
                    self.assertEqual(self.launches_by(by), expected)

    def test_a_backward_pass_has_its_lines_where_a_window_opens_after_the_forward_pass(self):
        for python in self.pythons_with_torch():
            with self.subTest(python):
                self.record(python, "pausing_program.py", "--overhead", "0.7%", "-m", "duration")
                holes = "SELECT count(*) FROM windows WHERE hole_ns > 0"
                self.assertGreater(sqlite3.connect("run.db").execute(holes).fetchone()[0], 5)
                report = self.report("line")
                total = sum(kernel["launches"] for kernel in report["kernels"])
                line = line_with("pausing_program.py", "fake_ops.run")
                found = sum(site["launches"] for site in report["sites"] if site["line"] == line)
                self.assertGreater(found, 0.99 * total)


if __name__ == "__main__":
    unittest.main()
