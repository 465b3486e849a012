"""The Perfetto trace, as Perfetto's own trace processor reads it."""

import os
from pathlib import Path

import trace_processor
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace
from support import HOSTILE, PROJECT, ExportTest, main

ENGINE = next(
    Path(os.environ.get("PERFETTO_UI", PROJECT / ".deps/perfetto")).rglob("engine_bundle.js"), None
)
SHARED = PROJECT.parent / "shared/data"
LAUNCHES = "category IN ('kernel', 'graph')"
MICROSECOND = 1000


class TestPerfetto(ExportTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.server = trace_processor.serve(ENGINE.parent)
        cls.addClassCleanup(cls.server.server_close)
        cls.addClassCleanup(cls.server.shutdown)

    def load(self, source, *options):
        """Gives a function that runs SQL, having checked that the trace loaded without a fault."""
        trace = self.export(source, "perfetto", *options)
        query = trace_processor.TraceProcessor(self.driver, self.server, trace).query
        faults = "SELECT name, value FROM stats WHERE value AND severity != 'info'"
        self.assertEqual(query(faults), [])
        self.assertEqual(query("SELECT name FROM slice WHERE dur < 0"), [])
        return query

    def slices(self, query, where):
        """Name, start, end and depth. The times are microseconds into the trace."""
        return query(
            f"SELECT name, (ts - trace_start()) / {MICROSECOND} AS first,"
            f" (ts + dur - trace_start()) / {MICROSECOND} AS last, depth"
            f" FROM slice WHERE {where} ORDER BY ts, depth, name"
        )

    def test_calls_point_to_their_launches(self):
        arrows = self.load("steps")(
            "SELECT call.name AS op, launch.name, count(*), max(launch.ts - call.ts),"
            " extract_arg(launch.arg_set_id, 'debug.line') FROM flow"
            " JOIN slice call ON call.id = slice_out JOIN slice launch ON launch.id = slice_in"
            " GROUP BY 1, 2"
        )
        line = "train.py:8 main"
        self.assertEqual(
            arrows,
            [("aten::mm", "product", 10, 5000, line), ("aten::sum", "sum", 10, 300000, line)],
        )

    def check_totals(self, source, *options):
        query, report = self.load(source, *options), self.report(source, *options)
        kernels = query(f"SELECT count(*), sum(dur) FROM slice WHERE {LAUNCHES} GROUP BY name")
        wanted = [
            (kernel["launches"], round(1e9 * (kernel["metrics"]["duration"]["value"] or 0)))
            for kernel in report["kernels"]
        ]
        self.assertEqual(sorted(kernels), sorted(wanted))

        counters = query(
            "SELECT name, count(*), sum(value), max(value) FROM counter"
            " JOIN counter_track ON track_id = counter_track.id GROUP BY track_id"
        )
        series = [one for one in report["series"] if one["state"] in ("measured", "estimated")]
        counters.sort()
        series.sort(key=lambda one: (one["name"], one["samples"], one.get("total") or 0))
        self.assertEqual([row[:2] for row in counters], [(s["name"], s["samples"]) for s in series])
        for (_, _, total, peak), one in zip(counters, series, strict=True):
            self.assertAlmostEqual(peak, one["max"], delta=1e-9 * abs(peak))
            if one.get("total") is not None:
                self.assertAlmostEqual(total, one["total"], delta=1e-9 * total)

    def test_totals_are_those_of_the_report(self):
        for source in ("sampled", "counted", "ranks", "passes", "empty", "large 300 3000"):
            with self.subTest(source):
                self.check_totals(source)

    def test_totals_with_other_contexts(self):
        self.check_totals("sampled", "--unfiltered")

    def test_totals_of_real_files(self):
        for source in (
            PROJECT / "examples/demo-h100.db",
            SHARED / "h100/pm_ctxsw.ncu-rep",
            SHARED / "h100/bursts.nsys.sqlite",
        ):
            with self.subTest(source):
                self.check_totals(source)

    def test_launches_and_ranges_keep_their_times_where_they_overlap(self):
        query = self.load("sampled")
        self.assertEqual(
            self.slices(query, "category IN ('kernel', 'copy')"),
            [
                ("memcpy HtoD", 100, 400, 0),
                ("gemm", 500, 1500, 0),
                ("gemm", 1500, 2500, 0),
                (HOSTILE, 2400, 2900, 0),
                ("gemm", 4500, 5500, 0),
                ("gemm", 7500, 9500, 0),
            ],
        )
        self.assertEqual(
            self.slices(query, "category = 'nvtx'"),
            [
                ("step", 50, 5000, 0),
                ("forward", 50, 2000, 1),
                (HOSTILE, 4000, 8000, 0),
                ("step", 5000, 9000, 0),
            ],
        )

    def test_time_without_a_value_has_a_reason_and_no_number(self):
        query = self.load("sampled")
        holes = self.slices(query, "category = 'no data'")
        self.assertEqual(
            [(name.split(":")[0], start, end) for name, start, end, _ in holes],
            [
                ("missing", 0, 10000),
                ("suspect", 0, 10000),
                ("gap", 3000, 4000),
                ("across a context switch", 5990, 6000),
                ("other contexts' time", 6000, 7000),
                ("across a context switch", 7000, 7010),
                ("no value", 8000, 9000),
            ],
        )
        zeros = (
            "SELECT DISTINCT name FROM counter JOIN track ON track_id = track.id WHERE NOT value"
        )
        self.assertEqual(query(zeros), [("tensor_active",)])

    def test_a_launch_has_its_values_or_their_reasons(self):
        rows = self.load("counted")(
            "SELECT DISTINCT name, extract_arg(arg_set_id, 'debug.flops_fp32') AS number,"
            " extract_arg(arg_set_id, 'debug.flops_fp32_state') AS state FROM slice"
            f" WHERE name IN ('copy', 'uncounted', '{HOSTILE}') ORDER BY ts"
        )
        missing = "missing: no value came back for this counter"
        wanted = [("copy", 0, None), (HOSTILE, 4e9, None), ("uncounted", None, missing)]
        self.assertEqual(rows, wanted)

    def test_the_passes_of_a_launch_lie_around_it(self):
        rows = self.load("passes")(
            "SELECT slice.name, count(*), sum(value) FROM slice JOIN counter"
            " ON counter.ts >= slice.ts AND counter.ts < slice.ts + dur"
            f" WHERE {LAUNCHES} GROUP BY 1"
        )
        self.assertEqual(rows, [("first", 20, 20), ("second", 20, 40)])

    def test_perfetto_knows_every_field(self):
        written = self.export("sampled", "perfetto").read_bytes()
        trace = Trace.FromString(written)
        trace.DiscardUnknownFields()
        self.assertEqual(trace.ByteSize(), len(written))


if __name__ == "__main__":
    main(None if ENGINE else "a build of Perfetto's UI, in .deps/perfetto or $PERFETTO_UI")
