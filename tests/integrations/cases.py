"""One awkward table, and the prototypes that every engine must fill as one pass would."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pytest

import fivesums as fs

ROWS = 1500
START = 1_700_000_000


def awkward_table():
    """In time order, a row a second, with nulls, NaNs and integers that no double holds."""
    rng = np.random.default_rng(5)

    def with_nulls(values, kind=None):
        return pa.array(values, kind, mask=rng.random(ROWS) < 0.03)

    x = 1e9 + rng.normal(size=ROWS)
    x[::97] = np.nan
    seconds = START + np.arange(ROWS)
    return pa.table(
        {
            "row": np.arange(ROWS),
            "key": with_nulls(rng.choice(["a", "ü", "", 'q"\n', *"bcdefghijklmnop"], ROWS)),
            "time": with_nulls(seconds * 10**6, pa.timestamp("us", "UTC")),
            "x": with_nulls(x),
            "y": 3 * np.nan_to_num(x) + rng.normal(size=ROWS),
            "ns": with_nulls(seconds * 10**9 + rng.integers(0, 1000, ROWS)),
            "count": rng.integers(0, 4, ROWS),
            "weight": rng.random(ROWS),
        }
    )


TABLE = awkward_table()


@dataclass(frozen=True)
class Case:
    prototype: Any
    names: str
    law: str = "bytes"  # or "ordered" bytes, the same "sums", or "close" reads
    counts: str | None = None
    weights: str | None = None

    def multipliers(self, column):
        named = {"counts": self.counts, "weights": self.weights}
        return {role: column(name) for role, name in named.items() if name}

    def one_pass(self, table=TABLE):
        state = self.prototype.copy()
        columns = [table[name] for name in self.names.split()]
        if "CrossSums" in repr(state):
            columns[-3:] = [table]
        state.update_many(*columns, **self.multipliers(table.column))
        return state

    def check(self, result):
        expected = self.one_pass()
        assert type(result) is type(expected)
        assert expected.n > 0
        if self.law in ("bytes", "ordered"):
            assert result.to_bytes() == expected.to_bytes()
            return
        assert result.skipped == expected.skipped or self.law == "sums"
        assert result.early == 0 if hasattr(result, "early") else result.n == expected.n
        ours, theirs = totals(result), totals(expected)
        if self.law == "close":
            ours, theirs = reads(ours), pytest.approx(reads(theirs), rel=1e-6)
        assert ours == theirs


def totals(state):
    members = state if isinstance(state, fs.Keyed) else {None: state}
    return {key: each.total() if hasattr(each, "total") else each for key, each in members.items()}


def reads(totals):
    return {
        (key, field): getattr(total.y, field)
        for key, total in totals.items()
        for field in ("n", "mean", "std")
    }


CROSS = fs.CrossSums(["x", "ns", "y"])
CASES = {
    "Summary": Case(fs.Summary(), "ns"),
    "FiveSums": Case(fs.FiveSums(("a", "b")), "x y"),
    "weighted": Case(fs.FiveSums(), "time ns", counts="count", weights="weight"),
    "Differences": Case(fs.Differences("ratio"), "x y"),
    "Polynomial": Case(fs.Polynomial(3), "ns y"),
    "CrossSums": Case(CROSS, "x ns y"),
    "Welford": Case(fs.Welford(), "x weight", "close"),
    "Serial": Case(fs.Serial(), "x y", "ordered"),
    "Keyed": Case(fs.Keyed(fs.FiveSums()), "key x ns"),
    "Keyed Serial": Case(fs.Keyed(fs.Serial()), "key x y", "ordered"),
    "Tumbling Serial": Case(fs.Tumbling(fs.Serial(), 400), "time x y", "ordered"),
    "Keyed Tumbling CrossSums": Case(fs.Keyed(fs.Tumbling(CROSS, 300)), "key time x ns y"),
    "Sliding": Case(fs.Sliding(fs.FiveSums(), 400), "time x y", "sums"),
    "Keyed Sliding": Case(fs.Keyed(fs.Sliding(fs.FiveSums(), 20)), "key time x y", "sums"),
    "Tumbling keep": Case(fs.Tumbling(fs.Summary(), 60, keep=5), "time x", "sums"),
    "Decayed": Case(fs.Decayed(fs.Welford(), 20), "time x weight", "close"),
}


def each_case(*names, but=None):
    chosen = [name for name in names or CASES if CASES[name].law != but]
    return pytest.mark.parametrize("case", [CASES[name] for name in chosen], ids=chosen)
