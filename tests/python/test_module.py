"""The Python module, against the command's JSON and on the fake GPU."""

import copy
import ctypes
import html
import json
import math
import os
import pickle
import re
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from support import BUILD, DEMO, PROJECT, shell

import warpmeter

BYTES = "dram__bytes_read.sum"
ADDS = "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum"
FAKE = ctypes.CDLL(str(BUILD / "tests/fake/cupti/libcupti.so-fake"))


class Kernel(ctypes.Structure):
    _fields_ = [("symbol", ctypes.c_char_p), ("work", ctypes.c_uint64), ("runs", ctypes.c_uint)]


def launch(work):
    FAKE.fake_launch(ctypes.byref(Kernel(b"kernel", work)), 1, None)


def setUpModule():
    FAKE.fake_start()
    FAKE.fake_context_create(0)


class ModuleTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="warpmeter-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assert_fails(self, reason, function, *arguments):
        with self.assertRaises(warpmeter.Error) as caught:
            function(*arguments)
        self.assertEqual(caught.exception.reason, reason)
        return caught.exception


class Reading(ModuleTest):
    def test_the_kernels_are_those_of_the_command(self):
        report = warpmeter.read(DEMO)
        expected = json.loads(shell(f"warpmeter report --json '{DEMO}'").stdout)
        self.assertEqual(report.json, expected)
        self.assertEqual(list(report.kernels.columns[:3]), ["name", "launches", "duration"])
        self.assertEqual(list(report.kernels["launches"]), [4, 1, 200])
        copied = report.kernels.set_index("name").loc["copy_1_gib"]
        self.assertEqual(copied["dram_read_bytes"], 1073764096)
        self.assertEqual(copied["verdict"], expected["kernels"][1]["verdict"]["code"])
        self.assertEqual(len(warpmeter.read(DEMO, per_launch=True).kernels), 205)

    def test_rows_can_be_by_shape(self):
        report = warpmeter.read(DEMO, by="shape")
        expected = json.loads(shell(f"warpmeter report --json --by shape '{DEMO}'").stdout)
        self.assertEqual(list(report.kernels["grid"]), [row["grid"] for row in expected["kernels"]])
        self.assert_fails("bad_usage", lambda: warpmeter.read(DEMO, by="colour"))

    def test_a_missing_value_is_nan_with_its_reason(self):
        report = warpmeter.read(DEMO, ["dram_read_bytes", "flops_fp64"])
        self.assertEqual(report.kernels["flops_fp64"].dtype, float)
        self.assertTrue(report.kernels["flops_fp64"].isna().all())
        cell = report.values.set_index(["name", "metric"]).loc["tiny", "flops_fp64"]
        self.assertEqual((cell["state"], cell["reason"]), ("missing", "not_collected"))
        self.assertIn("flops_fp64", cell["alternatives"][0].command)
        self.assertEqual([each.metric for each in report.findings], ["flops_fp64"])

    def test_a_suspect_series_is_nan_and_keeps_its_raw_numbers(self):
        line = "RAM 9/99MB (lfb 4x4MB) CPU [1%@729] EMC_FREQ 0% GR3D_FREQ 99%"
        log = self.folder / "tegrastats.log"
        log.write_text("".join(f"04-30-2024 17:59:{s} {line}\n" for s in range(10, 40)))
        report = warpmeter.read(log, samples=True)
        series = report.series.set_index("name")
        self.assertEqual(series.loc["gpu_load", "mean"], 99)
        stuck = series.loc["emc_utilization"]
        self.assertEqual((stuck["state"], stuck["reason"]), ("suspect", "stuck_at_zero"))
        self.assertTrue(math.isnan(stuck["mean"]))
        self.assertEqual(stuck["raw"]["mean"], 0)
        points = report.samples.groupby("name")["value"].count()
        self.assertEqual((points["gpu_load"], points["emc_utilization"]), (30, 0))
        self.assertEqual(list(report.kernels.columns), ["name", "launches"])
        with self.assertRaisesRegex(ValueError, "samples=True"):
            len(warpmeter.read(log).samples)

    def test_sites_summary_and_intervals_come_from_the_json(self):
        report = warpmeter.read(DEMO)
        self.assertEqual((len(report.sites), report.summary), (0, None))
        report = warpmeter.read(DEMO)
        solved = report.json["kernels"][0]["metrics"]["duration"] | {"low": 1, "high": 3}
        site = {"kind": "op", "name": "aten::mm", "file": None, "line": None, "launches": 2}
        report.json |= {"sites": [site | {"metrics": {"x": solved}}], "summary": {"busy": 50}}
        self.assertEqual(report.sites.to_dict("records"), [site | {"x": solved["value"]}])
        self.assertEqual(report.summary["busy"], 50)
        cell = report.values.iloc[-1]
        self.assertEqual((cell["table"], cell["low"], cell["high"]), ("sites", 1, 3))

    def test_a_label_does_not_displace_a_column(self):
        report = warpmeter.read(DEMO, "launches=2*duration/duration")
        self.assertEqual(list(report.kernels["launches"]), [4, 1, 200])
        self.assertEqual(list(report.values.query("metric == 'launches'")["value"]), [2, 2, 2])

    def test_a_notebook_gets_the_page_even_after_the_file_is_gone(self):
        path = self.folder / "é \udcff.db"
        path.write_bytes(DEMO.read_bytes())
        report = warpmeter.read(path)
        path.unlink()
        (page,) = re.findall(r'^<iframe [^<>]*srcdoc="([^"<]*)"></iframe>$', report._repr_html_())
        self.assertEqual(html.unescape(page), '<base href="about:srcdoc">' + report.html)
        self.assertIn("copy_1_gib", page)

    def test_only_tables_need_pandas(self):
        with mock.patch.dict(sys.modules, pandas=None):
            report = warpmeter.read(DEMO)
            self.assertEqual(report.findings, [])
            with self.assertRaisesRegex(ImportError, "pip install pandas"):
                len(report.kernels)

    def test_a_bad_file_is_an_error_that_can_leave_a_worker(self):
        error = self.assert_fails("bad_file", warpmeter.read, PROJECT / "LICENSE")
        for twin in (pickle.loads(pickle.dumps(error)), copy.copy(error)):
            self.assertEqual((twin.reason, str(twin)), (error.reason, str(error)))
        self.assertIn("LICENSE", str(error))
        self.assertRaises(ValueError, warpmeter.read, f"{DEMO}\0.other")


class Checking(ModuleTest):
    def test_each_metric_is_available_or_explained(self):
        checked = warpmeter.check(["dram_read_bytes", "dram__bytes_read.pct"], chip="h100")
        good, bad = checked.metrics.values()
        self.assertEqual((checked.chip, checked.passes, bool(checked)), ("GH100", 1, False))
        self.assertEqual((good.available, good.formula, good.unit), (True, BYTES, "B"))
        self.assertEqual(bad.problem.reason, "bad_suffix")
        self.assertTrue(warpmeter.check(bad.problem.alternatives[0].metric, chip="h100"))
        self.assert_fails("bad_usage", warpmeter.check, [])

    def test_the_version_is_the_commands(self):
        self.assertEqual(shell("warpmeter --version").stdout.split()[1], warpmeter.__version__)


class Counting(ModuleTest):
    def test_regions_nest(self):
        with warpmeter.region("step", BYTES) as step:
            launch(100)
            with warpmeter.region("é\n") as inner:
                launch(20)
            self.assert_fails("bad_usage", inner.__getitem__, BYTES)
            self.assert_fails("bad_usage", warpmeter.region("other", ADDS).__enter__)
        self.assertEqual((step[BYTES].value, float(inner[BYTES])), (120, 20))
        self.assertEqual((step[BYTES].state, step[BYTES].unit), ("measured", "B"))
        self.assertEqual(list(step), ["duration", BYTES])

    def test_a_region_gets_one_pass_and_measure_gets_them_all(self):
        with warpmeter.region("once", [BYTES, ADDS]) as once:
            launch(7)
        self.assertTrue(math.isnan(once[ADDS].value) and once[ADDS].message)
        work = mock.Mock(side_effect=lambda: launch(7))
        measured = warpmeter.measure(work, [BYTES, ADDS])
        self.assertEqual((measured[BYTES].value, measured[ADDS].value, work.call_count), (7, 7, 2))

    def test_exceptions_pass_through_and_free_the_counters(self):
        with self.assertRaises(KeyboardInterrupt):
            warpmeter.measure(mock.Mock(side_effect=KeyboardInterrupt), BYTES)
        with self.assertRaises(ZeroDivisionError), warpmeter.region("a", BYTES):
            with warpmeter.region("b"):
                launch(1 // 0)
        with warpmeter.region("a", BYTES) as counted:
            launch(5)
        self.assertEqual(counted[BYTES].value, 5)

    def test_a_session_serves_many_candidates(self):
        with warpmeter.Session(BYTES) as session:
            for size in (1, 2, 3):
                session.measure(lambda size=size: launch(size), f"size {size}")
            self.assert_fails("counters_busy", warpmeter.Session, BYTES)
            table = session.read(output=self.folder / "saved.db").kernels
            self.assert_fails("bad_usage", session.measure, session.close, "closes")
        self.assertEqual(table.set_index("name")[BYTES].idxmin(), "size 1")
        self.assertTrue(warpmeter.read(self.folder / "saved.db").kernels.equals(table))
        self.assert_fails("bad_usage", session.read)

    def test_locked_counters_are_an_error_with_the_fix(self):
        work = mock.Mock()
        with mock.patch.dict(os.environ, FAKE_FAIL="cuptiProfilerBeginSession:35:0"):
            error = self.assert_fails("no_permission", warpmeter.measure, work, BYTES)
        self.assertIn("    try ", str(error))
        work.assert_not_called()


if __name__ == "__main__":
    unittest.main(verbosity=2)
