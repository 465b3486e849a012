"""include/warpmeter/warpmeter.h, as far as the module uses it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Union

from ._values import Alternative, Error, Problem

PathLike = Union[str, "os.PathLike[str]"]
Metrics = Union[str, Iterable[str]]
FORM_JSON, FORM_HTML = 1, 2
Work = ctypes.CFUNCTYPE(c_int, c_void_p)


def _struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


_Alternative = _struct(metric=c_char_p, mode=c_char_p, command=c_char_p, note=c_char_p)
_Problem = _struct(
    reason=c_char_p,
    message=c_char_p,
    alternatives=POINTER(_Alternative),
    alternative_count=c_size_t,
)
_Metric = _struct(name=c_char_p, unit=c_char_p, formula=c_char_p, problem=POINTER(_Problem))
_Summary = _struct(
    format=c_char_p,
    chip=c_char_p,
    passes=c_size_t,
    metric_count=c_size_t,
    row_count=c_size_t,
    series_count=c_size_t,
    finding_count=c_size_t,
    json=c_char_p,
    html=c_char_p,
)
SessionOptions = _struct(size=c_size_t, cupti=c_char_p, batch=c_size_t, device=c_int, no_wait=c_int)
CheckOptions = _struct(size=c_size_t, cupti=c_char_p, chip=c_char_p, mode=c_char_p)
ReadOptions = _struct(
    size=c_size_t,
    metrics=c_char_p,
    chip=c_char_p,
    board=c_char_p,
    output=c_char_p,
    rows=c_int,
    per_launch=c_int,
    samples=c_int,
    unfiltered=c_int,
    origin=c_int,
    forms=c_int,
    by=c_char_p,
)

library = ctypes.CDLL(str(Path(__file__).absolute().with_name("libwarpmeter.so")))


def _declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, f"warpmeter_{name}")
    function.restype, function.argtypes = result, arguments


_declare("version", c_char_p)
_declare("error", POINTER(_Problem))
_declare("open", c_void_p, c_char_p, POINTER(SessionOptions))
_declare("close", None, c_void_p)
_declare("begin", c_int, c_void_p, c_char_p)
_declare("end", c_int, c_void_p)
_declare("measure", c_int, c_void_p, c_char_p, Work, c_void_p)
_declare("read", c_void_p, c_void_p, POINTER(ReadOptions))
_declare("read_file", c_void_p, c_char_p, POINTER(ReadOptions))
_declare("check", c_void_p, c_char_p, POINTER(CheckOptions))
_declare("free", None, c_void_p)
_declare("summary_of", POINTER(_Summary), c_void_p)
_declare("metric_at", POINTER(_Metric), c_void_p, c_size_t)


def encode(text: PathLike | None) -> bytes | None:
    encoded = None if text is None else os.fsencode(text)
    if encoded and b"\0" in encoded:
        raise ValueError(f"{text!r} has a null character")
    return encoded


def encode_list(metrics: Metrics | None) -> bytes | None:
    return encode(metrics if metrics is None or isinstance(metrics, str) else ",".join(metrics))


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def decode_optional(text: bytes | None) -> str | None:
    return None if text is None else decode(text)


def options(kind: Any, **fields: object) -> Any:
    return kind(size=ctypes.sizeof(kind), **fields)


def problem_at(pointer: Any) -> Problem:
    problem = pointer.contents
    alternatives = (
        Alternative(*map(decode_optional, (each.metric, each.mode, each.command, each.note)))
        for each in problem.alternatives[: problem.alternative_count]
    )
    return Problem(decode(problem.reason), decode(problem.message), tuple(alternatives))


def require(success: object) -> None:
    if not success:
        raise Error(problem_at(library.warpmeter_error()))


@contextmanager
def summary_of(results: int | None) -> Iterator[Any]:
    """Takes what a call gave, and frees it afterwards."""
    require(results)
    try:
        yield library.warpmeter_summary_of(results).contents
    finally:
        library.warpmeter_free(results)


def version() -> str:
    return decode(library.warpmeter_version())
