"""Which of an engine's columns go where in a prototype's `update_many`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from fivesums.accumulators.base import Accumulator
from fivesums.accumulators.cross_sums import CrossSums
from fivesums.errors import InputError
from fivesums.streams.base import Stream
from fivesums.streams.keyed import Keyed
from fivesums.streams.window import Window

Mergeable = TypeVar("Mergeable", bound=Accumulator | Stream)


@dataclass(frozen=True)
class Plan:
    """Columns come in one flat list: any keys and times, the values, then the `multipliers`."""

    prototype: Any
    multipliers: tuple[str, ...] = ()

    @classmethod
    def of(cls, prototype: Any, counts: Any, weights: Any) -> tuple[Plan, list[Any]]:
        """The plan, and the columns of its multipliers. Refuses what could not be merged later."""
        if not isinstance(prototype, Accumulator | Window | Keyed):
            raise InputError(
                "accumulate starts with an empty accumulator or stream, as in "
                f"accumulate(FiveSums(), ...), not {prototype!r:.80}"
            )
        given = {"counts": counts, "weights": weights}
        given = {name: column for name, column in given.items() if column is not None}
        plan = cls(prototype._blank(), tuple(given))
        if plan.window is not None:
            plan.window._check_merges()
        if prototype != plan.prototype:
            raise InputError(
                f"accumulate needs an empty prototype, not {prototype!r}: "
                "merge the result into that one afterwards"
            )
        return plan, list(given.values())

    @property
    def is_keyed(self) -> bool:
        return isinstance(self.prototype, Keyed)

    @property
    def window(self) -> Window | None:
        inner = self.prototype._inner() if self.is_keyed else self.prototype
        return inner if isinstance(inner, Window) else None

    @property
    def accumulator(self) -> Accumulator:
        inner = self.prototype
        while not isinstance(inner, Accumulator):
            inner = inner._inner()
        return inner

    @property
    def leading(self) -> tuple[str, ...]:
        return ("keys",) * self.is_keyed + ("times",) * (self.window is not None)

    @property
    def table_names(self) -> tuple[str, ...] | None:
        """The names, if the accumulator takes its values as one table."""
        return self.accumulator.names if isinstance(self.accumulator, CrossSums) else None

    @property
    def roles(self) -> tuple[str, ...]:
        return (*self.leading, *self.accumulator._column_names())

    def arrange(self, columns: Sequence[Any], labels: Sequence[object]) -> list[Any]:
        """Check the number of columns. A table's own, in any order, go by their labels."""
        if len(columns) != len(self.roles):
            raise InputError(
                f"{self.prototype._describe_kind()} takes {len(self.roles)} columns "
                f"({', '.join(self.roles)}), not {len(columns)}"
            )
        first = len(self.leading)
        by_label = dict(zip(map(str, labels[first:]), columns[first:], strict=True))
        if self.table_names is None or by_label.keys() != set(self.table_names):
            return list(columns)
        return [*columns[:first], *(by_label[name] for name in self.table_names)]

    def filled(self, columns: Sequence[Any]) -> Any:
        """A new state of these rows."""
        first, stop = len(self.leading), len(self.roles)
        values = columns[first:stop]
        if self.table_names is not None:
            values = [dict(zip(self.table_names, values, strict=True))]
        state = self.prototype._blank()
        multipliers = dict(zip(self.multipliers, columns[stop:], strict=True))
        state.update_many(*columns[:first], *values, **multipliers)
        return state
