"""A project that builds libwarpmeter itself, from a git URL."""

import json
import os

from support import PROJECT, PackageTest, main


class TestFetchContent(PackageTest):
    def test_it_builds_only_the_library_and_leaks_nothing(self):
        build = self.build_with_cmake(
            f"-DREPOSITORY={self.commit_working_tree()}",
            f"-DCUPTI_INCLUDE_DIR={os.environ['WM_CUPTI_HEADERS']}",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        )
        entries = json.loads((build / "compile_commands.json").read_text())
        (own,) = [each["command"] for each in entries if each["file"].endswith("/read_file.c")]
        flags = [word for word in own.split() if word.startswith("-")]
        self.assertEqual(flags, [f"-I{build}/_deps/warpmeter-src/include", "-o", "-c"])
        self.assertEqual([each["file"] for each in entries if "-Werror" in each["command"]], [])

        cache = (build / "CMakeCache.txt").read_text()
        self.assertIn("\nCMAKE_BUILD_TYPE:STRING=\n", cache)
        for unneeded in ("cmocka", "ncursesw", "WARPMETER_CHART_JS", "CPACK_GENERATOR"):
            self.assertFalse(unneeded in cache, f"the build looked for {unneeded}")


if __name__ == "__main__":
    main("git", lacking=None if (PROJECT / ".git").exists() else "a git checkout")
