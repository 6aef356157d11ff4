from typing import Any, final

from fivesums._kernels.column import Column

@final
class Groups:
    codes: list[int]

def sorted_groups(codes: Any, ends: Any) -> Groups: ...
def group_rows(column: Column, lowest: int, highest: int) -> Groups: ...
