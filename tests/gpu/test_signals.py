"""Ctrl-C and SIGTERM beside the real driver's threads, under a PyTorch loop that never ends."""

import errno
import importlib.util
import os
import pty
import select
import signal
import subprocess
import sys
import time
import unittest

from support import WARPMETER, GpuTest, end_group

LOOP = """
import signal, sys, torch

def stop(number, frame):
    print("caught", number, flush=True)
    sys.exit(7)

signal.signal(signal.SIGTERM, stop)
matrix = torch.ones(1024, 1024, device="cuda")
for step in range(10**9):
    (matrix + matrix).sum().item()
    if step == 500:
        print("looping", flush=True)
"""


class Terminal:
    """A command in the foreground of a terminal of its own."""

    def __init__(self, command, folder):
        self.master, slave = pty.openpty()
        self.text = ""
        self.process = subprocess.Popen(
            ["env", "--default-signal=INT", "setsid", "--ctty", *map(str, command)],
            cwd=folder,
            stdin=slave,
            stdout=slave,
            stderr=slave,
        )
        os.close(slave)

    def read_until(self, text, seconds):
        """Stops early when the terminal closes."""
        end = time.monotonic() + seconds
        while text not in self.text:
            if not select.select([self.master], [], [], max(0, end - time.monotonic()))[0]:
                return
            try:
                self.text += os.read(self.master, 65536).decode(errors="replace")
            except OSError as error:
                if error.errno != errno.EIO:
                    raise
                return

    def press_ctrl_c(self):
        os.write(self.master, b"\x03")

    def close(self):
        end_group(self.process)
        self.process.wait()
        os.close(self.master)


@unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
class Signals(GpuTest):
    def start_loop(self, command):
        terminal = Terminal([WARPMETER, command, "--", sys.executable, "-c", LOOP], self.folder)
        self.addCleanup(terminal.close)
        terminal.read_until("looping\r\n", 30)
        self.assertIn("looping\r\n", terminal.text)
        return terminal

    def assert_finished(self, terminal, status):
        terminal.read_until("Recorded in warpmeter.db.", 15)
        self.assertIn("Recorded in warpmeter.db.", terminal.text)
        self.assertEqual(terminal.process.wait(timeout=10), status, terminal.text)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["warpmeter.db"])
        report = self.report()
        for finding in report["findings"]:
            self.assertNotIn("unfinished", finding["message"])
        self.assertGreaterEqual(sum(kernel["launches"] for kernel in report["kernels"]), 1000)

    def interrupt(self, command):
        terminal = self.start_loop(command)
        terminal.press_ctrl_c()
        self.assert_finished(terminal, -signal.SIGINT)
        self.assertEqual(terminal.text.count("KeyboardInterrupt"), 1, terminal.text)

    def terminate(self, command):
        terminal = self.start_loop(command)
        terminal.process.terminate()
        self.assert_finished(terminal, 7)
        self.assertEqual(terminal.text.count("caught 15"), 1, terminal.text)

    def test_ctrl_c_ends_stat(self):
        self.interrupt("stat")

    def test_ctrl_c_ends_record(self):
        self.interrupt("record")

    def test_sigterm_reaches_the_program_of_stat(self):
        self.terminate("stat")

    def test_sigterm_reaches_the_program_of_record(self):
        self.terminate("record")
