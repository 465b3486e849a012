"""A compiled function as a CUDA graph, in a loop that another thread launches beside.

torch_lines.py SECONDS
"""

import signal
import sys
import threading
import time

import torch


@torch.compile
def normalised(table, rows):
    picked = table[rows]
    return picked / picked.square().sum(-1, keepdim=True)


def keep_launching():
    with torch.cuda.stream(torch.cuda.Stream()):
        while time.time() < end:
            torch.ones(1024, device="cuda").sum().item()


# After KeyboardInterrupt, the status of CPython 3.12 depends on what runs at exit.
signal.signal(signal.SIGINT, lambda *_: sys.exit(42))
table = torch.randn(1 << 18, 256, device="cuda")
rows = torch.randperm(len(table), device="cuda")
normalised(table, rows)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    result = normalised(table, rows)
end = time.time() + float(sys.argv[1])
threading.Thread(target=keep_launching, daemon=True).start()
print("begun", flush=True)
while time.time() < end:
    for _ in range(20):
        graph.replay()
    torch.cuda.synchronize()
