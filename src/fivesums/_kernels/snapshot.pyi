from typing import Any, Self

from typing_extensions import disjoint_base

@disjoint_base
class Snapshot:
    _moments: Any
    _details: Any
    def __new__(cls, moments: Any, details: Any = None) -> Self: ...
