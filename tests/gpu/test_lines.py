"""stat --lines finds the planted lines, and leaves programs as they are."""

import signal
import sys
import time
from pathlib import Path

from support import PROJECT, WARPMETER, WORKLOADS, GpuTest
from test_causes import CUDA, TRITON, planted_lines

HERE = Path(__file__).parent
STATUSES = {"threads": 0, "fork": 0, "exec": 0, "reset": 0, "spoiled_capture": 0}
STATUSES |= {"_exit": 7, "illegal_address": 5}


class Lines(GpuTest):
    def check_planted(self, source, *program):
        self.sampled("--lines", *program)
        kernels = {kernel["name"].split("(")[0]: kernel for kernel in self.last["kernels"]}
        for name, number in planted_lines(source).items():
            with self.subTest(name):
                first = kernels[name]["lines"][0]
                self.assertEqual((Path(first["file"]).name, first["line"]), (source, number))
                self.assertIn(f"planted: {name}", first["text"])

    def test_one_launch_in_cuda_shows_the_planted_line_first(self):
        self.check_planted("planted.cu", *CUDA)

    def test_one_launch_in_triton_does_too(self):
        self.check_planted("planted.py", *TRITON)

    def test_awkward_programs_do_what_they_do_alone(self):
        for name, status in STATUSES.items():
            with self.subTest(name):
                program = [PROJECT / "build/hardships", name]
                alone = self.execute(*program, status=status).stdout
                self.assertEqual(self.sampled("--lines", *program, status=status), alone)
                self.assertNotIn("cuptiPCSampling", str(self.last["findings"]))

    def test_kernels_that_wait_for_each_other_still_overlap(self):
        self.assertEqual(self.sampled("--lines", WORKLOADS, "exchange", 100), "100\n")

    def test_a_compiled_graph_has_lines_and_counters_when_it_is_interrupted(self):
        program = [sys.executable, HERE / "torch_lines.py", 60]
        process = self.start(WARPMETER, "stat", "--lines", "--", *program)
        self.assertEqual(process.stdout.readline(), "begun\n")
        time.sleep(5.5)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=15), 42)
        self.last = self.report()
        kernel = self.kernel("triton_")
        self.assertIn("tl.load", kernel["lines"][0]["text"])
        self.assertNotIn("triton/language", str([line["file"] for line in kernel["lines"]]))
        read = self.value("triton_", "dram_read_bytes", "estimated")
        self.assert_near(read / kernel["launches"], 2**28, 0.1)
