"""Each kernel is named after the forward line that causes it."""

import sys

import fake_ops
import torch


def here():
    return f"line_{sys._getframe(1).f_lineno}"


class Inner(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(4, 4)

    def forward(self, x):
        x = fake_ops.run(self.linear(x), here())
        return fake_ops.run(x.relu(), here())


torch.manual_seed(0)
model = torch.nn.Sequential(Inner(), Inner())
for batch in torch.utils.data.DataLoader(torch.ones(6, 4), 2, num_workers=1):
    fake_ops.run(model(batch), here()).sum().backward()
print(model[0].linear.weight.grad.sum().item())
