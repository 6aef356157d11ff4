from typing import Any

class Snapshot:
    _moments: Any
    _details: Any
    def __init__(self, moments: Any, details: Any = None) -> None: ...
