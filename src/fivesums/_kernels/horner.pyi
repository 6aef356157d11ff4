from typing import Any

from fivesums._kernels.column import Column

def add_polynomial(column: Column, parts: Any, high: Any, low: Any) -> None: ...
