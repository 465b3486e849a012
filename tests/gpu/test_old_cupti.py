"""The known answers with other CUPTIs: the folders in WARPMETER_OTHER_CUPTIS, between colons."""

import json
import os
import unittest
from pathlib import Path

from support import GIB, WARPMETER, WORKLOADS, GpuTest
from test_known_answers import FLOPS, SEVERAL_PASSES

FOLDERS = [
    Path(each).resolve() for each in os.environ.get("WARPMETER_OTHER_CUPTIS", "").split(":") if each
]


def library_in(folder):
    return next(folder.rglob("libcupti.so.1?"))


@unittest.skipUnless(FOLDERS, "needs WARPMETER_OTHER_CUPTIS")
class OtherCuptis(GpuTest):
    def stat_with(self, folder, options, *program):
        """Gives the program's output, and prints what warpmeter found wrong."""
        stat = ["env", f"WARPMETER_CUPTI={folder}", WARPMETER, "stat", "--exact", *options.split()]
        output = self.execute(*stat, "--", *program).stdout
        self.last = self.report()
        self.assertEqual(self.last["findings"], [])
        return output

    def assert_copy_is_right(self, label):
        read = self.value("known_copy", "dram_read_bytes")
        print(f"\n  {label}: {read} bytes", end=" ", flush=True)
        self.assert_near(read, GIB, 0.001)
        self.assert_near(self.value("known_copy", "dram_write_bytes"), GIB, 0.05)
        self.assertGreater(self.value("known_copy", "sm_active"), 90)

    def test_a_copy_reads_one_gib(self):
        for folder in FOLDERS:
            with self.subTest(str(folder)):
                self.stat_with(folder, "", WORKLOADS, "known")
                self.assert_copy_is_right(folder)

    def test_flops_are_exact_with_replay_and_turns(self):
        for folder in FOLDERS:
            with self.subTest(str(folder)):
                self.stat_with(folder, SEVERAL_PASSES, WORKLOADS, "known", 20)
                flops = self.kernel("known_flops")["metrics"]["flops_fp32"]["value"]
                self.assert_near(flops, 20 * FLOPS, 1e-12)
                read = self.kernel("known_copy")["metrics"]["dram_read_bytes"]["value"]
                self.assert_near(read, 20 * GIB, 0.01)

    def test_batches_lose_no_launch(self):
        for folder in FOLDERS:
            for metrics in ["dram_read_bytes,dram_write_bytes", "@default"]:
                with self.subTest(str(folder), metrics=metrics):
                    output = self.stat_with(
                        folder, f"--strict -m {metrics}", WORKLOADS, "timed", 1500
                    )
                    cost = json.loads(output)["seconds"] * 1e3
                    print(f"\n  {folder}, {metrics}: {cost:.3f} ms a launch", end=" ", flush=True)

    def test_a_program_that_has_mapped_one(self):
        """As PyTorch has, while warpmeter finds this machine's."""
        for folder in FOLDERS:
            with self.subTest(str(folder)):
                self.stat("", "env", f"LD_PRELOAD={library_in(folder)}", WORKLOADS, "known")
                self.assertEqual(self.last["findings"], [])
                self.assert_copy_is_right(f"beside {folder}")
