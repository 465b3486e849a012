"""Runs each example in the README and docs/ that needs no GPU, on the files of samples.tsv.

Those are the lines of a code block that call warpmeter or sqlite3, and the blocks of Python. Where
a command needs a GPU, its options must at least exist.
"""

import contextlib
import functools
import importlib
import io
import os
import re
import shlex
import sqlite3
import tempfile
import unittest
from fnmatch import fnmatch
from pathlib import Path

from support import DEMO, PROJECT, shell

PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *sorted(PROJECT.glob("docs/*.md"))]
COMMAND = re.compile(r"(?:^|[ /])warpmeter +([a-z]+)(.*)")
COMMAND_NEEDS_GPU = re.compile(
    r"warpmeter +(stat|record|top|doctor(?!.*--chip))\b|^(dcgmi|nvidia-smi) "
)
PYTHON_NEEDS_GPU = re.compile(r"\b(torch|jax|warpmeter\.(region|measure|Session))\b")
# 3 is an answer too: a metric is not available, or a gate has failed.
ANSWERS = (0, 3)


def blocks(*languages):
    for page in PAGES:
        for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
            if language in languages:
                yield page.name, text


def commands():
    for page, text in blocks("", "sh", "console"):
        lines = text.replace("\\\n", " ").splitlines()
        typed = [line[2:] for line in lines if line.startswith("$ ")] or lines
        for line in typed:
            # A line that begins with a space is output, such as an alternative.
            if re.match(r"sqlite3 |(\S.*[ /])?warpmeter +[a-z]", line.split(" #")[0]):
                yield page, line.split(" #")[0].strip()


def make_samples(text, folder):
    table = Path(__file__).with_name("samples.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in table if not line.startswith("#")][1:]
    read = re.sub(r"(>|-o|--output|--html|--perfetto|--pprof) *\S+", "", text)
    for name in {"warpmeter.db", *re.findall(r"(?<![\w./*-])[\w*-]+\.[\w.*-]+", read)}:
        makers = [command for pattern, command in rows if fnmatch(name, pattern)]
        for file in {name.replace("*", rank) for rank in "01" if makers}:
            names = {"FILE": file, "DEMO": DEMO, "TESTS": PROJECT / "tests"}
            settings = "".join(f"{key}={shlex.quote(str(value))}; " for key, value in names.items())
            made = shell(settings + makers[0], folder)
            assert made.returncode == 0, made.stderr
    Path(folder, "examples").symlink_to(PROJECT / "examples")


def names_for_fragments():
    """A page may leave out its imports, and docs/recording.md begins with a block of samples."""
    shell(f"warpmeter report '{PROJECT}/tests/import/data/pm_alone.ncu-rep' -o sampled.db")
    with contextlib.closing(sqlite3.connect("sampled.db")) as recording:
        recording.row_factory = sqlite3.Row
        block = dict(recording.execute("SELECT * FROM sample_blocks").fetchone())
    modules = ("numpy", "pandas", "sqlite3", "warpmeter", "zstandard")
    return block | {name: importlib.import_module(name) for name in modules}


@functools.cache
def options_of(command):
    result = shell(f"warpmeter {command} --help")
    assert result.returncode == 0, result.stderr
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", result.stdout))


class Examples(unittest.TestCase):
    def test_commands_without_a_gpu(self):
        found = {line: page for page, line in commands() if not COMMAND_NEEDS_GPU.search(line)}
        self.assertGreater(len(found), 10)
        for line, page in found.items():
            with self.subTest(page=page, line=line), tempfile.TemporaryDirectory() as folder:
                make_samples(line, folder)
                result = shell(re.sub(r"^sudo |\bbuild/(?=warpmeter)", "", line), folder)
                self.assertIn(result.returncode, ANSWERS, f"{result.stderr}See samples.tsv.")
                self.assertNotRegex(result.stderr, "Sanitizer|runtime error:")

    def test_the_options_of_commands_with_a_gpu(self):
        found = {line: page for page, line in commands() if COMMAND_NEEDS_GPU.search(line)}
        self.assertGreater(len(found), 10)
        for line, page in found.items():
            with self.subTest(page=page, line=line):
                command, rest = COMMAND.search(line).groups()
                used = re.findall(r" (--[a-z][a-z-]*|-[a-z])", re.split(r" (--|\||&&) ", rest)[0])
                self.assertLessEqual(set(used), options_of(command))

    def test_python_without_a_gpu(self):
        found = [
            (page, text) for page, text in blocks("python") if not PYTHON_NEEDS_GPU.search(text)
        ]
        self.assertTrue(found)
        self.addCleanup(os.chdir, os.getcwd())
        for page, text in found:
            with self.subTest(page=page, text=text), tempfile.TemporaryDirectory() as folder:
                make_samples(text, folder)
                os.chdir(folder)
                with contextlib.redirect_stdout(io.StringIO()):
                    exec(text, names_for_fragments())


if __name__ == "__main__":
    unittest.main(verbosity=2)
