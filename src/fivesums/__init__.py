"""Exact, mergeable streaming statistics."""

from fivesums.accumulators.five_sums import FiveSums
from fivesums.accumulators.summary import Summary
from fivesums.accumulators.welford import Welford, WelfordSummary
from fivesums.errors import FiveSumsError, InputError, MergeError, StateError
from fivesums.inference.agreement import Agreement
from fivesums.inference.correlation import Correlation
from fivesums.inference.description import Description
from fivesums.inference.fit import Fit
from fivesums.inference.result import Interval
from fivesums.inference.ttest import TTest
from fivesums.persistence import combine, from_bytes, load, save

__all__ = [
    "Agreement",
    "Correlation",
    "Description",
    "Fit",
    "FiveSums",
    "FiveSumsError",
    "InputError",
    "Interval",
    "MergeError",
    "StateError",
    "Summary",
    "TTest",
    "Welford",
    "WelfordSummary",
    "combine",
    "from_bytes",
    "load",
    "save",
]
