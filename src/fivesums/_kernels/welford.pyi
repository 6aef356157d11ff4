from typing_extensions import disjoint_base

from fivesums._kernels.moments import AnyMoments
from fivesums._kernels.state import State

@disjoint_base
class FloatState(State):
    def _moments(self) -> AnyMoments[float]: ...
