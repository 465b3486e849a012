"""What a list of metrics becomes on a chip."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from . import _native
from ._native import Metrics, PathLike, decode, decode_optional, encode, library
from ._values import Problem


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    formula: str | None
    problem: Problem | None

    @property
    def available(self) -> bool:
        return self.problem is None


@dataclass(frozen=True)
class Check:
    """It is true if every metric is available."""

    chip: str
    passes: int
    metrics: dict[str, Metric]

    def __bool__(self) -> bool:
        return all(metric.available for metric in self.metrics.values())


def _metric_at(results: int, index: int) -> Metric:
    metric = library.warpmeter_metric_at(results, index).contents
    problem = _native.problem_at(metric.problem) if metric.problem else None
    return Metric(
        decode(metric.name), decode(metric.unit), decode_optional(metric.formula), problem
    )


def check(
    metrics: Metrics,
    chip: str | None = None,
    *,
    mode: Literal["kernel", "sample"] | None = None,
    cupti: PathLike | None = None,
) -> Check:
    """As `warpmeter check -m`. With a chip, product or architecture, it needs no GPU."""
    options = _native.options(
        _native.CheckOptions, cupti=encode(cupti), chip=encode(chip), mode=encode(mode)
    )
    results = library.warpmeter_check(_native.encode_list(metrics), options)
    with _native.summary_of(results) as summary:
        found = [_metric_at(results, index) for index in range(summary.metric_count)]
        return Check(decode(summary.chip), summary.passes, {each.name: each for each in found})
