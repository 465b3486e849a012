"""Plain stat, which samples."""

import json

from support import PROJECT, WORKLOADS, GpuTest

KNOWN_READS = PROJECT / "build/known_reads"


class Sampled(GpuTest):
    def test_short_kernels_get_the_bytes_that_they_read(self):
        for case in ["in_turn", "two_streams", "unequal"]:
            with self.subTest(case):
                truths = json.loads(self.sampled(f"-r {case}", KNOWN_READS, 3000, case))
                del truths["case"]
                values = {name: self.kernel(name)["metrics"]["dram_read_bytes"] for name in truths}
                error = sum(abs(values[name]["value"] - truths[name]) for name in truths)
                self.assertLess(error, 0.05 * sum(truths.values()))
                for name, truth in truths.items():
                    self.assertLessEqual(values[name]["low"], truth)
                    self.assertGreaterEqual(values[name]["high"], truth)

    def test_a_kernel_that_waits_for_another_ends(self):
        self.assertEqual(self.sampled("", WORKLOADS, "dependent"), "1\n")
        self.assertEqual(self.last["source"]["method"], "sampled")
        self.assertEqual(self.kernel("consumer")["launches"], 1)

    def test_the_nodes_of_a_graph_have_rows(self):
        self.assertEqual(self.sampled("", WORKLOADS, "graphs", 200), "601\n")
        self.assertEqual(sum(kernel["launches"] for kernel in self.last["kernels"]), 801)
