from typing import Any

from fivesums._kernels.column import Column

def add_polynomial(
    column: Column, centre: tuple[float, float], coefficients: Any, high: Any, low: Any
) -> None: ...
