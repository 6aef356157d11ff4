from collections.abc import Sequence
from typing import Any, Self

from typing_extensions import disjoint_base

ROW_LIMIT: int
COLUMN_LIMIT: int
INTEGER_BITS_LIMIT: int

@disjoint_base
class Form:
    width: int
    is_logarithmic: bool
    def __init__(self, width: int) -> None: ...

@disjoint_base
class State:
    n: int
    skipped: int
    names: tuple[str, ...] | None
    _form: Form
    def _start(self, form: Form, names: tuple[str, ...] | None) -> None: ...
    def _add_row(
        self, values: tuple[Any, ...], count: object, weight: object, sign: int
    ) -> int: ...
    def _add_plain(
        self, values: tuple[Any, ...], counts: object, weights: object, most_rows: int
    ) -> bool: ...
    def _merge(self, other: State, sign: int) -> int: ...
    def _merge_body(self, kind: tuple[Any, ...], body: tuple[Any, ...]) -> bool: ...
    def _blank(self) -> Self: ...
    def _clone(self) -> Self: ...
    def _encode(self) -> list[Any]: ...
    def _decode(self, fields: Sequence[Any]) -> bool: ...
