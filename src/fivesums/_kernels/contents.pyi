from typing import Any, Self, final

from typing_extensions import disjoint_base

@final
class Shape:
    prototype: Any
    length: int
    offset: int
    keep: int
    reach: int
    max_ahead: int
    is_timed: bool
    def __init__(
        self,
        prototype: Any,
        length: int,
        max_ahead: int | None = None,
        reach: int = 0,
        offset: int = 0,
        keep: int = 0,
        is_timed: bool = True,
    ) -> None: ...

@disjoint_base
class Contents:
    seen: int
    skipped: int
    late: int
    early: int
    latest: int
    def __init__(self, shape: Shape) -> None: ...
    def judged_by(self, following: Contents, start: int) -> Self | None: ...
    def encode(self) -> list[Any]: ...
    def decoded(self, fields: Any, depth: int = 0) -> Self | None: ...
