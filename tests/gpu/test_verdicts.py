"""Kernels whose limits are known."""

import os
import shutil

from support import PROJECT, WARPMETER, GpuTest

PROGRAM = PROJECT / "build/verdicts"
OWN = {
    "plain_copy": "dram",
    "fma_loop": "fp32",
    "double_loop": "fp64",
    "half_loop": "fp16",
    "one_block": "too_small",
    "pointer_chase": "latency",
}
RIGHT = OWN | {"product": "tensor"}


class Verdicts(GpuTest):
    def verdicts(self, title, options):
        """Gives each kernel's code. cuBLAS's kernel goes by the name `product`."""
        self.sampled(f"-x link_up {options}", PROGRAM)
        print(f"\n{self.execute(WARPMETER, 'report').stdout}", flush=True)
        if "OUT" in os.environ:
            shutil.copy(self.folder / "warpmeter.db", f"{os.environ['OUT']}/verdicts-{title}.db")
        found = {name: self.kernel(name) for name in OWN}
        found["product"] = next(k for k in self.last["kernels"] if k not in found.values())
        return {name: kernel["verdict"]["code"] for name, kernel in found.items()}

    def test_plain_stat_decides_every_kernel(self):
        self.assertEqual(self.verdicts("sampled", ""), RIGHT)

    def test_the_verdict_set_decides_every_kernel(self):
        self.assertEqual(self.verdicts("set", "--exact -m @verdict"), RIGHT)

    def test_the_default_set_decides_some_and_names_the_set_for_the_rest(self):
        undecided = ["fma_loop", "double_loop", "half_loop", "pointer_chase"]
        self.assertEqual(
            self.verdicts("default", "--exact"), RIGHT | dict.fromkeys(undecided, "unknown")
        )
        self.assertIn("@verdict", self.kernel("fma_loop")["verdict"]["evidence"])

    def test_counts_of_operations_are_judged_against_the_roofs(self):
        # On an H100 the half-precision loop reaches only half of its roof.
        undecided = dict.fromkeys(["half_loop", "pointer_chase"], "unknown")
        self.assertEqual(self.verdicts("roofline", "--exact -m @roofline"), RIGHT | undecided)
