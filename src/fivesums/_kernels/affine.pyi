from typing import Any

from fivesums._kernels.column import Column

_Parts = tuple[float, float]

def evaluate(column: Column, centre: _Parts, slope: _Parts, level: _Parts, out: Any) -> None: ...
