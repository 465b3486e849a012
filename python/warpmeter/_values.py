"""Plain types, whose fields are named as in the JSON of `warpmeter report`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Alternative:
    """What to try instead: either a metric with its mode, or a command."""

    metric: str | None = None
    mode: str | None = None
    command: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Problem:
    """`reason` is a stable code, such as "not_on_chip" or "no_permission"."""

    reason: str
    message: str
    alternatives: tuple[Alternative, ...] = ()
    metric: str | None = None

    def __str__(self) -> str:
        tries = [
            f"    try {each.command or each.metric}" + (f"  ({each.note})" if each.note else "")
            for each in self.alternatives
        ]
        return "\n".join([f"{self.message} [{self.reason}]", *tries])


class Error(Exception):
    """A call failed. A counter that cannot be had is no error, but a missing value."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.reason = problem.reason
        self.message = problem.message
        self.alternatives = problem.alternatives


@dataclass(frozen=True)
class Value:
    """`value` is NaN unless `state` is "measured" or "estimated". `low` and `high` are the 95%
    interval of a solved value, and `raw` is the number behind a "suspect" one; else they are NaN.
    """

    value: float
    unit: str
    state: str
    low: float
    high: float
    raw: float
    coverage: float
    reason: str | None
    message: str | None
    alternatives: tuple[Alternative, ...]

    def __float__(self) -> float:
        return self.value


def number_of(number: float | None) -> float:
    return math.nan if number is None else float(number)


def alternatives_of(item: Json) -> tuple[Alternative, ...]:
    return tuple(
        Alternative(*map(each.get, ("metric", "mode", "command", "note")))
        for each in item["alternatives"]
    )


def problem_of(item: Json) -> Problem:
    return Problem(item["reason"], item["message"], alternatives_of(item), item.get("metric"))


def value_of(item: Json) -> Value:
    texts = {key: item[key] for key in ("unit", "state", "reason", "message")}
    numbers = {key: number_of(item.get(key)) for key in ("value", "low", "high", "raw", "coverage")}
    return Value(**(texts | numbers), alternatives=alternatives_of(item))
