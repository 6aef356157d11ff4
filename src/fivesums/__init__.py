"""Exact, mergeable streaming statistics."""

from importlib import import_module
from typing import TYPE_CHECKING

from fivesums import forking as forking
from fivesums.accumulators.five_sums import FiveSums
from fivesums.accumulators.summary import Summary
from fivesums.accumulators.welford import Welford, WelfordSummary
from fivesums.errors import FiveSumsError, InputError, MergeError, StateError
from fivesums.inference.agreement import Agreement
from fivesums.inference.correlation import Correlation
from fivesums.inference.deming import Deming
from fivesums.inference.description import Description
from fivesums.inference.fit import Fit
from fivesums.inference.result import Interval
from fivesums.inference.ttest import TTest

# These load when first used, which halves the time that the import takes.
_MODULES = {
    "Autocorrelation": "inference.autocorrelation",
    "CrossSums": "accumulators.cross_sums",
    "Decayed": "streams.decayed",
    "Differences": "accumulators.differences",
    "Keyed": "streams.keyed",
    "LastRows": "streams.last_rows",
    "Polynomial": "accumulators.polynomial",
    "Regression": "inference.regression",
    "Serial": "accumulators.serial",
    "Sliding": "streams.sliding",
    "Tumbling": "streams.tumbling",
    "combine": "persistence",
    "from_bytes": "persistence",
    "load": "persistence",
    "paired_means": "streams.paired_means",
    "rolling": "streams.rolling",
    "save": "persistence",
}

if TYPE_CHECKING:
    from fivesums.accumulators.cross_sums import CrossSums
    from fivesums.accumulators.differences import Differences
    from fivesums.accumulators.polynomial import Polynomial
    from fivesums.accumulators.serial import Serial
    from fivesums.inference.autocorrelation import Autocorrelation
    from fivesums.inference.regression import Regression
    from fivesums.persistence import combine, from_bytes, load, save
    from fivesums.streams.decayed import Decayed
    from fivesums.streams.keyed import Keyed
    from fivesums.streams.last_rows import LastRows
    from fivesums.streams.paired_means import paired_means
    from fivesums.streams.rolling import rolling
    from fivesums.streams.sliding import Sliding
    from fivesums.streams.tumbling import Tumbling
else:

    def __getattr__(name: str) -> object:
        if name == "plots":
            return import_module("fivesums.plots")
        if name not in _MODULES:
            raise AttributeError(f"module 'fivesums' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"fivesums.{_MODULES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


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
