"""Rows on their way into a state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fivesums.cli.recipes import State, is_keyed
from fivesums.files.numerals import Numbers, as_doubles


@dataclass(frozen=True)
class Rows:
    values: Sequence[Numbers]
    weights: Numbers | None = None
    keys: pa.Array | None = None
    times: NDArray[np.datetime64] | None = None

    def __len__(self) -> int:
        return len(self.values[0])

    def only(self, kept: NDArray[Any]) -> "Rows":
        """The rows at these indices, or where this mask is true."""
        indices = np.flatnonzero(kept) if kept.dtype == bool else kept
        return Rows(
            [column[indices] for column in self.values],
            None if self.weights is None else self.weights[indices],
            None if self.keys is None else self.keys.take(indices),
            None if self.times is None else self.times[indices],
        )

    def complete(self) -> NDArray[np.bool_]:
        """Which rows have a finite number in every column."""
        columns = [*self.values, *([] if self.weights is None else [self.weights])]
        complete = np.isfinite(as_doubles(columns[0]))
        for column in columns[1:]:
            complete &= np.isfinite(as_doubles(column))
        return complete

    def feed(self, state: State, titles: Sequence[str] | None = None) -> None:
        """Add the rows to a state; with `titles`, as one table."""
        columns: Sequence[Any] = self.values
        if titles:
            columns = [dict(zip(titles, columns, strict=True))]
        leading = [self.keys] * is_keyed(state) + [self.times] * (self.times is not None)
        weights = {} if self.weights is None else {"weights": self.weights}
        state.update_many(*leading, *columns, **weights)
