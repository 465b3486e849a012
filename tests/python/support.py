"""Commands that do not inherit what this Python needs in order to load a sanitized library."""

import os
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WM_BINARY_DIR"])
DEMO = PROJECT / "examples/demo-h100.db"

if os.environ.pop("LD_PRELOAD", None):
    del os.environ["ASAN_OPTIONS"]
del os.environ["LD_LIBRARY_PATH"]
os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"
os.environ["WARPMETER_SYSROOT"] = "/nonexistent"


def shell(command, folder=None):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
