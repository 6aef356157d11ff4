"""Every accumulator behind one interface, so that each law is written once.

A row is three values, of which a kind takes those it needs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pytest
from hypothesis import strategies as st

import fivesums as fs


@dataclass(frozen=True)
class Kind:
    name: str
    new: Callable
    width: int
    read: Callable
    is_exact: bool = True
    is_ordered: bool = False
    takes_table: bool = False

    @property
    def reverts(self):
        return self.is_exact and not self.is_ordered

    def arguments(self, row):
        return (row[: self.width],) if self.takes_table else row[: self.width]

    def columns(self, rows):
        columns = [[row[i] for row in rows] for i in range(self.width)]
        return (dict(zip("abc", columns, strict=True)),) if self.takes_table else columns

    def by_row(self, rows):
        acc = self.new()
        for row in rows:
            acc.update(*self.arguments(row))
        return acc

    def of(self, rows, **multipliers):
        acc = self.new()
        acc.update_many(*self.columns(rows), **multipliers)
        return acc

    def assert_same(self, a, b):
        if self.is_exact:
            assert a.to_bytes() == b.to_bytes()
        else:
            assert (a.n, a.skipped) == (b.n, b.skipped)
            assert self.read(a) == pytest.approx(self.read(b), rel=1e-12, abs=1e-12, nan_ok=True)


def spread(described):
    return described.mean, described.std


def pair(acc):
    return (*spread(acc.x), *spread(acc.y), acc.correlation().rvalue)


KINDS = [
    Kind("Summary", fs.Summary, 1, lambda acc: spread(acc.describe())),
    Kind("FiveSums", fs.FiveSums, 2, pair),
    Kind(
        "WelfordSummary", fs.WelfordSummary, 1, lambda acc: spread(acc.describe()), is_exact=False
    ),
    Kind("Welford", fs.Welford, 2, pair, is_exact=False),
    Kind("Serial", fs.Serial, 2, pair, is_ordered=True),
    Kind("percent", partial(fs.Differences, "percent"), 2, fs.Differences.agreement),
    Kind("ratio", partial(fs.Differences, "ratio"), 2, fs.Differences.agreement),
    Kind("Polynomial", partial(fs.Polynomial, 3), 2, fs.Polynomial.fit),
    Kind("CrossSums", partial(fs.CrossSums, ["a", "b", "c"]), 3, str, takes_table=True),
]


def each(condition=lambda kind: True):
    return pytest.mark.parametrize(
        "kind", list(filter(condition, KINDS)), ids=lambda kind: kind.name
    )


gaps = st.sampled_from([None, float("nan"), float("inf"), -float("inf")])
ordinary = st.integers(-8000, 8000).map(lambda k: k / 10)
finite = st.one_of(
    ordinary,
    st.floats(allow_nan=False, allow_infinity=False),
    st.integers(-(2**64), 2**64),
    st.integers(-(2**200), 2**200),
)


def rows_for(kind, max_size=40):
    """Any rows for an exact kind, and well-conditioned ones for Welford."""
    choices = [ordinary, st.one_of(ordinary, ordinary, gaps)]
    if kind.is_exact:
        choices += [finite, st.one_of(finite, gaps), st.integers(0, 2**63 - 1)]
    return st.sampled_from(choices).flatmap(
        lambda values: st.lists(st.tuples(values, values, values), max_size=max_size)
    )
