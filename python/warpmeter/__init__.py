"""An NVIDIA GPU's hardware counters, through libwarpmeter.

warpmeter.read("warpmeter.db").kernels
warpmeter.measure(lambda: a @ b, "flops_tensor")["flops_tensor"].value
"""

from ._check import Check, Metric, check
from ._native import version as _version
from ._regions import Region, Session, measure, region
from ._report import Report, read
from ._values import Alternative, Error, Problem, Value

__version__ = _version()
__all__ = [
    "Alternative",
    "Check",
    "Error",
    "Metric",
    "Problem",
    "Region",
    "Report",
    "Session",
    "Value",
    "check",
    "measure",
    "read",
    "region",
]
