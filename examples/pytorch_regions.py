"""Counts two PyTorch calls. Needs `pip install warpmeter`."""

import torch

import warpmeter


def main() -> None:
    a = torch.ones(4096, 4096, dtype=torch.bfloat16, device="cuda")
    gib = torch.ones(2**28, device="cuda")
    copy = torch.empty_like(gib)
    torch.matmul(a, a)  # The first call loads and tunes kernels.

    flops = warpmeter.measure(lambda: a @ a, "flops_tensor")["flops_tensor"]
    with warpmeter.region("copy", "dram_read_bytes") as counted:
        copy.copy_(gib)

    for name, value in [("matmul", flops), ("copy", counted["dram_read_bytes"])]:
        print(name, f"{value.value:.0f}", value.unit, value.message or value.state)


if __name__ == "__main__":
    main()
