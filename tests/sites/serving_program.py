"""One launch so often that its operator is known, and then another."""

import fake_ops
import torch

x = torch.ones(1)
for _ in range(2500):
    fake_ops.run(x, "old")
for _ in range(10):
    fake_ops.run(x, "new")
