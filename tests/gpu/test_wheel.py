"""The wheel that WARPMETER_WHEEL names, installed offline and used under PyTorch."""

import importlib.util
import json
import os
import sys
import unittest
from pathlib import Path

from support import GIB, GpuTest

WHEEL = os.environ.get("WARPMETER_WHEEL")
START = """
import torch
gib = torch.ones(2**28, device="cuda")
out = torch.empty_like(gib)
"""
PLAIN = START + "torch.neg(gib, out=out); torch.cuda.synchronize()"
COUNTING = (
    START
    + """
import json, warpmeter
a = torch.ones(4096, 4096, dtype=torch.bfloat16, device="cuda")
a @ a
with warpmeter.region("both", "dram_read_bytes") as both:
    out.copy_(gib)
    with warpmeter.region("inner") as inner:
        out.copy_(gib)
matmul = warpmeter.measure(lambda: a @ a, "flops_tensor")
passes = warpmeter.measure(lambda: torch.add(gib, 1, out=out), "dram_read_bytes,flops_fp32")
print(json.dumps({
    "module": warpmeter.__file__,
    "both": both["dram_read_bytes"].value,
    "inner": inner["dram_read_bytes"].value,
    "matmul": matmul["flops_tensor"].value,
    "passes": [passes["dram_read_bytes"].value, passes["flops_fp32"].value],
    "check": bool(warpmeter.check("dram_read_bytes")),
    "kernels": warpmeter.read("warpmeter.db").json["kernels"],
}))
"""
)


@unittest.skipUnless(WHEEL, "needs WARPMETER_WHEEL")
@unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
class Wheel(GpuTest):
    def test_the_command_and_the_module(self):
        site, wheel = self.folder / "site", Path(WHEEL).resolve()
        self.execute(sys.executable, "-m", "pip", "install", "--no-index", "--target", site, wheel)
        stat = [site / "bin/warpmeter", "stat", "--exact", "-m", "dram_read_bytes"]
        self.execute(*stat, "--", sys.executable, "-c", PLAIN)
        printed = self.execute("env", f"PYTHONPATH={site}", sys.executable, "-c", COUNTING).stdout
        self.last = json.loads(printed)

        self.assertEqual(self.last["module"], str(site / "warpmeter/__init__.py"))
        self.assert_near(self.value("neg", "dram_read_bytes"), GIB, 0.05)
        self.assert_near(self.last["both"], 2 * GIB, 0.05)
        self.assert_near(self.last["inner"], GIB, 0.05)
        self.assertEqual(self.last["matmul"], 2 * 4096**3)
        self.assert_near(self.last["passes"][0], GIB, 0.05)
        # PyTorch may add by a fused multiply and add.
        self.assertIn(self.last["passes"][1], (2**28, 2**29))
        self.assertTrue(self.last["check"])
