from typing_extensions import disjoint_base

from fivesums._kernels.layout import Layout
from fivesums._kernels.moments import Moments
from fivesums._kernels.state import State

@disjoint_base
class ExactState(State):
    _form: Layout
    def _dyadics(self) -> list[tuple[int, int]]: ...
    def _moments(
        self, entries: tuple[int, ...] | None = None, names: tuple[str, ...] | None = None
    ) -> Moments: ...
