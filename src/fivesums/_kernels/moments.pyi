from typing import Any, Protocol, TypeVar, final, type_check_only

from fivesums._kernels.ratio import Ratio

_Value = TypeVar("_Value", covariant=True)

@type_check_only
class AnyMoments(Protocol[_Value]):
    n: Any
    names: Any
    decay: Any
    weight: Any
    mean_x: Any
    mean_y: Any
    sxx: Any
    sxy: Any
    syy: Any
    @property
    def exact(self) -> Moments: ...
    def fraction(self, a: Any, b: Any) -> Any: ...
    def value(self, a: Any) -> _Value: ...
    def quotient(self, a: Any, b: Any) -> _Value: ...
    def root(self, a: Any, b: Any) -> _Value: ...
    def cosine(self, ab: Any, aa: Any, bb: Any) -> _Value: ...

@final
class Moments:
    n: int
    names: tuple[str, ...] | None
    decay: Any
    weight: Ratio
    mean_x: Ratio
    mean_y: Ratio
    sxx: Ratio
    sxy: Ratio
    syy: Ratio
    def __init__(
        self,
        n: int,
        weight: Ratio,
        mean_x: Ratio,
        mean_y: Ratio,
        sxx: Ratio,
        sxy: Ratio,
        syy: Ratio,
        names: tuple[str, ...] | None = None,
        decay: Any = None,
    ) -> None: ...
    @property
    def exact(self) -> Moments: ...
    def fraction(self, a: Ratio | float, b: Ratio | float) -> Ratio: ...
    def positive(self, a: Ratio | float) -> Ratio: ...
    def value(self, a: Ratio) -> float: ...
    def quotient(self, a: Ratio | float, b: Ratio | float) -> float: ...
    def root(self, a: Ratio | float, b: Ratio | float) -> float: ...
    def cosine(self, ab: Ratio, aa: Ratio, bb: Ratio) -> float: ...
