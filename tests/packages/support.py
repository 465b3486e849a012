"""Folders outside the checkout, and commands that see none of this shell's environment."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WM_BINARY_DIR"])
RECORDING = PROJECT / "examples/demo-h100.db"
IN_CI = os.environ.get("CI") == "true"
SKIPPED = 77
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "LC_ALL": "C.UTF-8",
}


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="warpmeter-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name).resolve()

    @classmethod
    def shell(cls, *command, **environment):
        result = subprocess.run(
            command,
            cwd=cls.folder,
            env=ENVIRONMENT | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=1500,
        )
        assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
        return result.stdout

    @classmethod
    def install_this_build(cls):
        prefix = cls.folder / "prefix"
        cls.shell("cmake", "--install", BUILD, "--prefix", prefix)
        return prefix

    @classmethod
    def commit_working_tree(cls):
        """A clone of the checkout itself would lack what is not committed yet."""
        origin = cls.folder / "origin"
        files = ["git", "-c", f"safe.directory={PROJECT}", "-C", PROJECT, "ls-files", "-z"]
        for name in cls.shell(*files, "--cached", "--others", "--exclude-standard").split("\0"):
            if (PROJECT / name).is_file():
                (origin / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(PROJECT / name, origin / name)
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        cls.shell(*git, "init", "--initial-branch=main")
        cls.shell(*git, "add", ".")
        cls.shell(*git, "commit", "-m", "Copy the working tree")
        return origin.as_uri()

    def options_by_command(self):
        """As --help gives them."""
        commands = re.findall(r"^  ([a-z]+)  +[A-Z]", self.shell(BUILD / "warpmeter", "-h"), re.M)
        self.assertLessEqual({"stat", "record", "doctor"}, set(commands))
        pattern = re.compile(r"^ +(?:(-\w), )?(--[a-z-]+)", re.M)
        found = {c: pattern.findall(self.shell(BUILD / "warpmeter", c, "-h")) for c in commands}
        return {c: {name for pair in found[c] for name in pair if name} for c in commands}

    def build_with_cmake(self, *options):
        """Builds and runs the user's project, and gives its build folder."""
        source, build = self.folder / "consumer", self.folder / "consumer/build"
        shutil.copytree(Path(__file__).parent / "consumer", source)
        shutil.copy(PROJECT / "examples/read_file.c", source)
        self.shell("cmake", "-S", source, "-B", build, *options)
        self.shell("cmake", "--build", build, "--parallel", str(os.cpu_count()))
        self.check_reader(build / "demo")
        return build

    def check_reader(self, program):
        """The program is examples/read_file.c. The demo's copy reads 1 GiB."""
        lines = self.shell(program, shutil.copy(RECORDING, self.folder)).splitlines()
        (read,) = [line for line in lines if line.startswith("copy_1_gib\tdram_read_bytes\t")]
        self.assertAlmostEqual(float(read.split("\t")[2]) / 2**30, 1, delta=0.01)


def main(*programs, lacking=None):
    """Runs the file's tests. What is lacking skips them, except in CI."""
    lacking = lacking or ", ".join(name for name in programs if not shutil.which(name))
    if lacking:
        print(f"skipped: these tests need {lacking}")
        sys.exit(1 if IN_CI else SKIPPED)
    unittest.main(verbosity=2)
