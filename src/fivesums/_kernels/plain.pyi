from fivesums._kernels.column import Column

TICKS_PER_SECOND: dict[str, int]

def plain_column(values: object) -> Column | None: ...
