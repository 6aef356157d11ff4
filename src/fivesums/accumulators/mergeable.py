"""The operators, copies and equality that accumulators and streams share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from fivesums import codec


class Mergeable:
    __slots__ = ()

    if TYPE_CHECKING:

        def merge(self, other: Self) -> None: ...
        def _clone(self) -> Self: ...
        def _packed_body(self) -> Iterable[bytes]: ...

    def __iadd__(self, other: Self) -> Self:
        self.merge(other)
        return self

    def __add__(self, other: Self) -> Self:
        return self._clone().__iadd__(other) if isinstance(other, Mergeable) else NotImplemented

    def __radd__(self, other: int) -> Self:
        """Lets `sum` start from its 0."""
        return self._clone() if type(other) is int and other == 0 else NotImplemented

    def copy(self) -> Self:
        return self._clone()

    def __copy__(self) -> Self:
        return self._clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self._clone()

    def to_bytes(self) -> bytes:
        """The state, for `fivesums.from_bytes`. Two are equal exactly when their bytes are."""
        return codec.encode(self._packed_body())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mergeable):
            return NotImplemented
        return other is self or self.to_bytes() == other.to_bytes()

    __hash__ = None  # type: ignore[assignment]
