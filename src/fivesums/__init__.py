"""Exact, mergeable streaming statistics."""

from fivesums.accumulators.cross_sums import CrossSums
from fivesums.accumulators.differences import Differences
from fivesums.accumulators.five_sums import FiveSums
from fivesums.accumulators.polynomial import Polynomial
from fivesums.accumulators.serial import Serial
from fivesums.accumulators.summary import Summary
from fivesums.accumulators.welford import Welford, WelfordSummary
from fivesums.errors import FiveSumsError, InputError, MergeError, StateError
from fivesums.inference.agreement import Agreement
from fivesums.inference.autocorrelation import Autocorrelation
from fivesums.inference.correlation import Correlation
from fivesums.inference.deming import Deming
from fivesums.inference.description import Description
from fivesums.inference.fit import Fit
from fivesums.inference.regression import Regression
from fivesums.inference.result import Interval
from fivesums.inference.ttest import TTest
from fivesums.persistence import combine, from_bytes, load, save
from fivesums.streams.decayed import Decayed
from fivesums.streams.keyed import Keyed
from fivesums.streams.last_rows import LastRows
from fivesums.streams.paired_means import paired_means
from fivesums.streams.rolling import rolling
from fivesums.streams.sliding import Sliding
from fivesums.streams.tumbling import Tumbling

__all__ = [
    "Agreement",
    "Autocorrelation",
    "Correlation",
    "CrossSums",
    "Decayed",
    "Deming",
    "Description",
    "Differences",
    "Fit",
    "FiveSums",
    "FiveSumsError",
    "InputError",
    "Interval",
    "Keyed",
    "LastRows",
    "MergeError",
    "Polynomial",
    "Regression",
    "Serial",
    "Sliding",
    "StateError",
    "Summary",
    "TTest",
    "Tumbling",
    "Welford",
    "WelfordSummary",
    "combine",
    "from_bytes",
    "load",
    "paired_means",
    "rolling",
    "save",
]
