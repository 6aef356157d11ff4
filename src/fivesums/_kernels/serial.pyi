from fivesums._kernels.exact import ExactState

MONOMIALS: tuple[tuple[int, ...], ...]
SPARE_ENTRIES: int

class SerialState(ExactState): ...
