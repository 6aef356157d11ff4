from typing import Any, final

from fivesums._kernels.column import Column
from fivesums._kernels.groups import Groups
from fivesums._kernels.state import State

@final
class Feed:
    size: int
    total_count: int
    def open_columns(
        self,
        prototype: State,
        values: tuple[Column, ...],
        counts: Column | None,
        weights: Column | None,
    ) -> int: ...
    def open_rows(self, rows: list[Any]) -> None: ...
    def set_times(self, times: Column) -> None: ...
    def set_groups(self, groups: Groups) -> None: ...
    def fill_all(self, state: State) -> None: ...
    def fill_groups(self, states: list[Any]) -> None: ...
