from collections.abc import Iterable
from typing import final

from fivesums._kernels.state import Form

_Monomial = tuple[int, ...]

@final
class Layout(Form):
    entry_count: int
    degree: int
    def __init__(
        self,
        width: int,
        monomials: tuple[_Monomial, ...],
        checks: Iterable[tuple[_Monomial, _Monomial]],
        spare: int = 0,
    ) -> None: ...
    def entry(self, monomial: _Monomial) -> int: ...
    def entries(self, x: _Monomial, y: _Monomial) -> tuple[int, ...]: ...
