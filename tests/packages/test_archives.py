"""The tarball and the .deb of `make dist`, used as on another machine."""

import json
import os
import platform
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from support import BUILD, IN_CI, PROJECT, PackageTest, main

TARBALL = next(PROJECT.glob("build-dist/*.tar.gz"), None)
DEB = next(PROJECT.glob("build-dist/*.deb"), None)
FAKE = BUILD / "tests/fake"
BINARIES = ["bin/warpmeter", "lib/libwarpmeter.so.0", "lib/warpmeter/libwarpmeter_inject.so"]
LINKED = """libcsv-dev libiberty-dev libjansson-dev libjs-chart.js libncurses-dev libprotobuf-c-dev
    libsqlite3-dev libsuitesparse-dev
    libutf8proc-dev libyajl-dev libzstd-dev uthash-dev zlib1g-dev""".split()
AS_ROOT = [] if os.geteuid() == 0 else ["sudo", "-n"]


def version(text):
    return tuple(map(int, text.split(".")))


class Installed:
    """What must hold for either package, once it is in self.prefix."""

    def readelf(self, option):
        return self.shell("readelf", option, *(self.prefix / name for name in BINARIES))

    def needed_glibc(self):
        return max(re.findall(r"Name: GLIBC_(\S+)", self.readelf("-V")), key=version)

    def check_stat(self, *command):
        recording = self.folder / f"{self.id()}.db"
        *launcher, warpmeter = command
        settings = [f"LD_LIBRARY_PATH={FAKE}/driver", "WARPMETER_SYSROOT=/nonexistent"]
        stat = ["stat", "--strict", "--cupti", FAKE / "cupti", "-o", recording]
        program = [FAKE / "program", "launch", "copy", "64", "1000"]
        self.shell(*launcher, "env", *settings, warpmeter, *stat, "--", *program)
        report = self.shell(*launcher, warpmeter, "report", "--json", recording)
        (kernel,) = json.loads(report)["kernels"]
        self.assertEqual(kernel["name"], "copy")
        self.assertEqual(kernel["metrics"]["dram_read_bytes"]["state"], "measured")

    def test_stat_finds_the_injected_library(self):
        self.check_stat(self.prefix / "bin/warpmeter")

    def test_stat_through_a_link_and_with_the_bare_environment_of_sudo(self):
        link = self.folder / "link"
        link.symlink_to(self.prefix / "bin/warpmeter")
        self.check_stat("env", "-i", link)

    def test_stat_under_sudo(self):
        if subprocess.run("sudo -n true", shell=True, capture_output=True).returncode:
            self.skipTest("there is no sudo, or it wants a password")
        self.check_stat("sudo", "-n", self.prefix / "bin/warpmeter")

    def test_a_project_through_pkg_config(self):
        def ask(*options):
            found = self.shell("pkg-config", *options, "warpmeter", **self.pkg_config_settings)
            return shlex.split(found)

        source = shutil.copy(PROJECT / "examples/read_file.c", self.folder)
        rpath = [f"-Wl,-rpath,{self.prefix}/lib"] if self.pkg_config_settings else []
        self.shell("cc", source, *ask("--cflags", "--libs"), *rpath, "-o", "reader")
        self.check_reader(self.folder / "reader")
        told = self.shell(self.prefix / "bin/warpmeter", "--version").split()[1:]
        self.assertEqual(ask("--modversion"), told)

    def test_a_project_through_find_package(self):
        self.build_with_cmake(f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_it_needs_only_libc(self):
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", self.readelf("-d"))
        others = {name for name in needed if not name.startswith("ld-linux")}
        self.assertEqual(others - {"libm.so.6"}, {"libc.so.6"})
        self.assertNotRegex(self.readelf("-d"), "RPATH|RUNPATH")

    def test_it_runs_with_glibc_2_35(self):
        if version(platform.libc_ver()[1]) > (2, 36):
            self.skipTest("packages for older systems are built on Debian 12")
        self.assertLessEqual(version(self.needed_glibc()), (2, 35))

    def test_the_injected_library_exports_only_its_entries(self):
        symbols = self.shell("nm", "-D", "--defined-only", "-j", self.prefix / BINARIES[2])
        self.assertEqual(symbols.split(), ["InitializeInjection", "InitializeInjectionNvtx2"])


class TestTarball(Installed, PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shell("tar", "-xzf", TARBALL)
        (unpacked,) = cls.folder.iterdir()
        cls.prefix = unpacked.rename(cls.folder / "moved here")
        cls.pkg_config_settings = {"PKG_CONFIG_PATH": cls.prefix / "lib/pkgconfig"}

    def test_it_has_the_licence_of_all_that_is_linked_in(self):
        licences = self.prefix / "share/doc/warpmeter/licences"
        for name in [*LINKED, "common-licenses/LGPL-2.1"]:
            self.assertIn("opyright", (licences / name).read_text(), name)

    def test_it_looks_for_nothing_in_the_checkout(self):
        for path in [*(self.prefix / "lib").rglob("*"), self.prefix / "bin/warpmeter"]:
            self.assertFalse(path.is_file() and bytes(PROJECT / ".deps") in path.read_bytes(), path)


class TestDeb(Installed, PackageTest):
    """Only CI's machine has the package really installed."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shell("dpkg-deb", "-x", DEB, "root")
        cls.unpacked = cls.folder / "root/usr"
        if IN_CI:
            cls.addClassCleanup(cls.remove)
            cls.shell(*AS_ROOT, "dpkg", "--install", DEB)
            cls.prefix, cls.pkg_config_settings = Path("/usr"), {}
        else:
            cls.prefix = cls.unpacked
            cls.pkg_config_settings = {"PKG_CONFIG_PATH": cls.prefix / "lib/pkgconfig"}

    @classmethod
    def remove(cls):
        cls.shell(*AS_ROOT, "dpkg", "--purge", "warpmeter")
        assert not list(Path("/usr/lib").glob("*warpmeter*"))

    def test_its_control_fields(self):
        def field(name):
            return self.shell("dpkg-deb", "-f", DEB, name)

        self.assertEqual(field("Depends"), f"libc6 (>= {self.needed_glibc()})\n")
        self.assertEqual(field("Architecture"), self.shell("dpkg", "--print-architecture"))

    def test_its_files_are_where_debian_looks(self):
        for name in (
            "bash-completion/completions/warpmeter",
            "zsh/vendor-completions/_warpmeter",
            "man/man1/warpmeter.1.gz",
            "doc/warpmeter/copyright",
            *(f"doc/warpmeter/licences/{package}" for package in LINKED),
        ):
            self.assertTrue((self.unpacked / "share" / name).is_file(), name)

    def test_only_root_can_write_its_files(self):
        for line in self.shell("dpkg-deb", "-c", DEB).splitlines():
            self.assertRegex(line, r"^(l.{9}|.rw.r-.r-.) root/root ")


if __name__ == "__main__":
    main("dpkg-deb", "pkg-config", lacking=None if TARBALL and DEB else "`make dist`")
