"""Counters around a part of this program."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from . import _native
from ._native import Metrics, PathLike, encode, encode_list, library, require
from ._report import Report, read_options
from ._values import Error, Problem, Value, value_of


def _misuse(message: str) -> Error:
    return Error(Problem("bad_usage", message))


class Session:
    """Holds the counters of the thread's CUDA context, or else of `device`, until it is closed.

    Use it in a `with`, from one thread at a time.
    """

    def __init__(
        self, metrics: Metrics | None = None, *, device: int = 0, cupti: PathLike | None = None
    ) -> None:
        options = _native.options(_native.SessionOptions, device=device, cupti=encode(cupti))
        self._handle: int | None = library.warpmeter_open(encode_list(metrics), options)
        self._measuring = False
        require(self._handle)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Drops what has not been read."""
        if self._handle:
            library.warpmeter_close(self._usable())
        self._handle = None

    def _usable(self) -> int:
        if not self._handle:
            raise _misuse("the session is closed")
        if self._measuring:
            raise _misuse("the function that is measured must not use the session")
        return self._handle

    @contextmanager
    def region(self, name: str) -> Iterator[None]:
        """Counts the block in one pass. Metrics that do not fit it are missing."""
        require(library.warpmeter_begin(self._usable(), encode(name)) == 0)
        try:
            yield
        finally:
            require(library.warpmeter_end(self._usable()) == 0)

    def measure(self, function: Callable[[], object], name: str) -> None:
        """Calls the function once for each pass. It must do the same work each time."""
        raised: list[BaseException] = []

        def work(_: object) -> int:
            self._measuring = True
            try:
                function()
            except BaseException as error:  # It cannot pass through C.
                raised.append(error)
            self._measuring = False
            return len(raised)

        status = library.warpmeter_measure(self._usable(), encode(name), _native.Work(work), None)
        if raised:
            raise raised.pop()
        require(status == 0)

    def read(self, *, per_launch: bool = False, output: PathLike | None = None) -> Report:
        """The regions since the last read, as the report's kernels. `output` also saves them."""
        options = read_options(per_launch=per_launch, output=encode(output))
        return Report(library.warpmeter_read(self._usable(), options))


class Region(Mapping[str, Value]):
    """Each metric's Value, once the outermost region has ended. Regions of one name are summed."""

    def __init__(self, name: str, outer: Region | None = None) -> None:
        self.name: str = f"{outer.name}/{name}" if outer is not None else name
        self._outermost: Region = outer._outermost if outer is not None else self
        self._report: Report | None = None

    @property
    def report(self) -> Report:
        """It has the findings, and a row for each nested region."""
        if not self._outermost._report:
            raise _misuse("a region has values only once the outermost one has ended")
        return self._outermost._report

    def _values(self) -> dict[str, Value]:
        rows = {row["name"]: row["metrics"] for row in self.report.json["kernels"]}
        return {metric: value_of(item) for metric, item in rows[self.name].items()}

    def __getitem__(self, metric: str) -> Value:
        return self._values()[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values())

    def __len__(self) -> int:
        return len(self._values())

    def __repr__(self) -> str:
        values = self._values() if self._outermost._report else "open"
        return f"<warpmeter.Region {self.name!r}: {values}>"


class _Innermost(threading.local):
    open: tuple[Session, Region] | None = None


_innermost = _Innermost()


@contextmanager
def _nest(session: Session, name: str, outer: Region | None) -> Iterator[Region]:
    before, counted = _innermost.open, Region(name, outer)
    _innermost.open = session, counted
    try:
        with session.region(name):
            yield counted
    finally:
        _innermost.open = before


@contextmanager
def region(name: str, metrics: Metrics | None = None) -> Iterator[Region]:
    """Counts all that the GPU runs during the block, in one pass. Regions nest."""
    if _innermost.open:
        if metrics is not None:
            raise _misuse("a nested region has the metrics of the outermost one")
        session, outer = _innermost.open
        with _nest(session, name, outer) as counted:
            yield counted
        return
    with Session(metrics) as session:
        with _nest(session, name, None) as counted:
            yield counted
        counted._report = session.read()


def measure(function: Callable[[], object], metrics: Metrics | None = None) -> Region:
    """Counts every metric, by calling the function once for each pass that they need."""
    counted = Region("measure")
    with Session(metrics) as session:
        session.measure(function, counted.name)
        counted._report = session.read()
    return counted
