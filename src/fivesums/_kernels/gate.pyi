from collections.abc import Callable
from typing import final

@final
class Gate:
    def run_alone(self, work: Callable[[], object]) -> None: ...
