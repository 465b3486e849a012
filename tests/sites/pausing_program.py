"""Most windows of --overhead open between a forward pass and its backward pass."""

import time

import fake_ops
import torch

weight = torch.ones(1, requires_grad=True)
end = time.monotonic() + 6
while time.monotonic() < end:
    x = weight
    for _ in range(12):
        x = fake_ops.run(x, "layer")
    time.sleep(0.03)
    x.backward()
