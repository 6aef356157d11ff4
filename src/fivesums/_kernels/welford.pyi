from fivesums._kernels.moments import AnyMoments
from fivesums._kernels.state import State

class FloatState(State):
    def _moments(self) -> AnyMoments[float]: ...
