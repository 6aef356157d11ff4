from typing import Any, final

from fivesums._kernels.column import Column

@final
class Scanner:
    def __init__(
        self,
        x: Column,
        x_low: Column | None,
        y: Column,
        y_low: Column | None,
        size: int,
        starts: Column | None,
    ) -> None: ...
    def scan(self, first: int, count: int, out: Any, with_means: bool) -> bool: ...

def load_doubles(column: Column, high: Any, low: Any) -> bool: ...
def window_starts(times: Any, span: int, starts: Any) -> None: ...
def cosines(ab: Any, aa: Any, bb: Any, out: Any) -> None: ...
def has_extremes(values: Any) -> bool: ...
