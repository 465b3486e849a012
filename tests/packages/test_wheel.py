"""`pip install`, from the wheel of `make wheel` and from a git URL, into a fresh environment."""

import json
import platform
import subprocess
import sys
import zipfile
from pathlib import Path

from support import BUILD, PROJECT, RECORDING, PackageTest, main

WHEEL = next(PROJECT.glob(f"build-wheel/*_{platform.machine()}.whl"), None)
FAKE = BUILD / "tests/fake"
FAKE_GPU = {"LD_LIBRARY_PATH": FAKE / "driver", "WARPMETER_SYSROOT": "/nonexistent"}
MAPPED_CUPTI = """
import warpmeter
assert warpmeter.check("flop_count_sp", chip="h100")
print(*{line.split(maxsplit=5)[5] for line in open("/proc/self/maps") if "libcupti" in line})
"""


class PipTest(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shell(sys.executable, "-m", "venv", "an env")
        cls.bin = cls.folder / "an env/bin"

    @classmethod
    def pip_install(cls, *arguments):
        """With this shell's environment, which may say how to reach an index."""
        command = [cls.bin / "python", "-m", "pip", "install", *arguments]
        return subprocess.run(command, cwd=cls.folder, capture_output=True, text=True)

    @classmethod
    def install(cls, *arguments):
        result = cls.pip_install(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr

    def check_installed(self, command, **settings):
        stat = ["stat", "--exact", "--strict", "--cupti", FAKE / "cupti", "--"]
        self.shell(command, *stat, FAKE / "program", "launch", "copy", "64", "10", **FAKE_GPU)
        script = "import json, warpmeter; print(json.dumps(warpmeter.read('warpmeter.db').json))"
        printed = self.shell(self.bin / "python", "-c", script, **settings)
        (kernel,) = json.loads(printed)["kernels"]
        self.assertEqual(kernel["metrics"]["dram_read_bytes"]["value"], 640)


class TestWheel(PipTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install("--no-index", WHEEL)

    def test_the_command_finds_the_agent_and_the_module_the_library(self):
        self.check_installed(self.bin / "warpmeter")

    def test_the_same_with_target(self):
        target = self.folder / "target"
        self.install("--no-index", "--target", target, WHEEL)
        self.check_installed(target / "bin/warpmeter", PYTHONPATH=target)

    def test_it_serves_every_python_and_has_its_licences(self):
        self.assertTrue(WHEEL.name.endswith(f"-py3-none-manylinux_2_28_{platform.machine()}.whl"))
        with zipfile.ZipFile(WHEEL) as wheel:
            names = {Path(name).name for name in wheel.namelist()}
            self.assertFalse([name for name in wheel.namelist() if ".libs/" in name])
        self.assertLessEqual({"py.typed", "LICENSE", "libiberty-dev", "libjs-chart.js"}, names)

    def test_the_extras_bring_a_cupti_that_is_found_without_activating(self):
        self.install(f"{WHEEL}[cu12,pandas]")
        environment = str(self.bin.parent)
        self.assertIn(environment, self.shell(self.bin / "python", "-c", MAPPED_CUPTI))
        doctor = ["sh", "-c", '"$0" doctor --json; true', self.bin / "warpmeter"]
        self.assertIn(environment, self.shell(*doctor))
        script = f"import warpmeter; print(warpmeter.read('{RECORDING}').kernels.launches.sum())"
        self.assertEqual(self.shell(self.bin / "python", "-c", script), "205\n")


class TestGitUrl(PipTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.url = f"git+{cls.commit_working_tree()}"

    def test_it_builds_with_the_headers_that_pip_brings(self):
        build = self.folder / "build"
        self.install(self.url, f"--config-settings=build-dir={build}")
        self.assertRegex((build / "CMakeCache.txt").read_text(), "CUPTI_INCLUDE_DIR.*pip-build-env")
        self.assertNotIn(b"pip-build-env", (self.bin / "warpmeter").read_bytes())
        self.check_installed(self.bin / "warpmeter")

    def test_it_names_all_that_the_system_lacks(self):
        hide = ["ROOT_PATH=/nonexistent", "ROOT_PATH_MODE_LIBRARY=ONLY"]
        options = [f"--config-settings=cmake.define.CMAKE_FIND_{each}" for each in hide]
        result = self.pip_install("--force-reinstall", self.url, *options)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(
            result.stderr, "apt-get install libsqlite3-dev .*libzstd-dev .*libncurses-dev"
        )


if __name__ == "__main__":
    main("git", lacking=None if WHEEL else "`make wheel`")
