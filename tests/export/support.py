"""Recordings and their reports, made once for the tests of a file, and a browser to use them."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import browser

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WM_BINARY_DIR", PROJECT / "build-test"))
HOSTILE = "</script><img src=x>"
SKIPPED = 77
SCRATCH = tempfile.TemporaryDirectory(prefix="warpmeter-test-")


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result.stdout


class ExportTest(unittest.TestCase):
    folder = Path(SCRATCH.name)

    @classmethod
    def setUpClass(cls):
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)

    def recording(self, source):
        """A file, or the arguments of make_recording."""
        if isinstance(source, Path):
            if not source.exists():
                self.skipTest(f"{source} is absent")
            return source
        path = self.folder / f"{source.replace(' ', '-')}.db"
        if not path.exists():
            run(BUILD / "tests/export/make_recording", path, *source.split())
        return path

    def export(self, source, form, *options):
        recording = self.recording(source)
        path = self.folder / f"{recording.name}{''.join(options)}.{form}"
        if not path.exists():
            run(BUILD / "warpmeter", "report", recording, *options, f"--{form}", path)
        return path

    def report(self, source, *options):
        command = [BUILD / "warpmeter", "report", self.recording(source), "--json", *options]
        return json.loads(run(*command))


def main(lacking=None):
    """Runs the file's tests. What is lacking skips them, except in CI."""
    lacking = lacking if browser.is_installed() else "chromium and chromedriver"
    if lacking:
        print(f"these tests need {lacking}")
        sys.exit(1 if os.environ.get("CI") else SKIPPED)
    with SCRATCH:
        unittest.main(verbosity=2)
