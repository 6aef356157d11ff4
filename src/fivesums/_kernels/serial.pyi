from typing_extensions import disjoint_base

from fivesums._kernels.exact import ExactState

MONOMIALS: tuple[tuple[int, ...], ...]
SPARE_ENTRIES: int

@disjoint_base
class SerialState(ExactState): ...
