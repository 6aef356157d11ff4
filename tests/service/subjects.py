"""Accumulators and streams behind one interface: a row is a key, a time, x and y."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

import fivesums as fs


@dataclass(frozen=True)
class Subject:
    prototype: Any
    takes: str
    is_order_free: bool = True

    def new(self):
        return self.prototype.copy()

    def arguments(self, row):
        named = dict(zip("ktxy", row, strict=True))
        return [{"x": named["x"], "y": named["y"]} if c == "*" else named[c] for c in self.takes]

    def add_rows(self, state, columns):
        for row in zip(*(column.tolist() for column in columns), strict=True):
            state.update(*self.arguments(row))

    def add_batch(self, state, columns):
        state.update_many(*self.arguments(columns))

    def of(self, columns):
        state = self.new()
        self.add_batch(state, columns)
        return state


# No row leaves these windows, so that any order of arrival gives the same bytes.
SUBJECTS = {
    "Summary": Subject(fs.Summary(), "x"),
    "FiveSums": Subject(fs.FiveSums(), "xy"),
    "Differences": Subject(fs.Differences(), "xy"),
    "Polynomial": Subject(fs.Polynomial(2), "xy"),
    "CrossSums": Subject(fs.CrossSums(["x", "y"]), "*"),
    "Keyed": Subject(fs.Keyed(fs.FiveSums()), "kxy"),
    "Tumbling": Subject(fs.Tumbling(fs.FiveSums(), 10), "txy"),
    "Tumbling keep": Subject(fs.Tumbling(fs.FiveSums(), 10, keep=50), "txy"),
    "Sliding": Subject(fs.Sliding(fs.FiveSums(), 1000), "txy"),
    "Keyed Sliding": Subject(fs.Keyed(fs.Sliding(fs.FiveSums(), 1000)), "ktxy"),
    "Keyed Tumbling": Subject(fs.Keyed(fs.Tumbling(fs.FiveSums(), 10)), "ktxy"),
    "Welford": Subject(fs.Welford(), "xy", is_order_free=False),
    "Serial": Subject(fs.Serial(), "xy", is_order_free=False),
    "Decayed": Subject(fs.Decayed(fs.Welford(), 100), "txy", is_order_free=False),
    "LastRows": Subject(fs.LastRows(fs.FiveSums(), 10**6), "xy", is_order_free=False),
}


def each_subject(*names, but=()):
    chosen = [name for name in names or SUBJECTS if name not in but]
    return pytest.mark.parametrize("subject", [SUBJECTS[name] for name in chosen], ids=chosen)


def rows(count, seed=0):
    """Columns in which y is exactly 2x, so that half a row would show in r."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 1e6, count)
    return rng.integers(0, 9, count), rng.uniform(0, 100, count), x, 2 * x


def joined(parts):
    return [np.concatenate(column) for column in zip(*parts, strict=True)]
