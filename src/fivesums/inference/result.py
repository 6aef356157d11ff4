"""What all results share: `to_dict`, equality, and showing as a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from fivesums._kernels.snapshot import Snapshot

Bound = TypeVar("Bound")

_INTERVAL_LABELS = {
    "confidence_interval": "95% interval",
    "limits": "95% limits",
    "limit_intervals": "their 95% intervals",
}


class Interval(NamedTuple, Generic[Bound]):
    low: Bound
    high: Bound


class Result(Snapshot):
    """An immutable snapshot whose fields are computed when read."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]
    _intervals: ClassVar[tuple[str, ...]] = ()

    def _title(self) -> str:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Every field, and each interval that needs no argument as [low, high]."""
        values = {name: getattr(self, name) for name in self._fields}
        values |= {name: getattr(self, name)() for name in self._intervals}
        return {name: _plain(value) for name, value in values.items()}

    def _rows(self) -> Iterator[tuple[str, str]]:
        for name in self._fields:
            yield name, shown(getattr(self, name))
        for name in self._intervals:
            yield _INTERVAL_LABELS[name], shown(getattr(self, name)())

    def __repr__(self) -> str:
        rows = [(_printable(label), text) for label, text in self._rows()]
        width = max(len(label) for label, _ in rows)
        lines = (f"  {label:<{width}}  {_printable(text)}" for label, text in rows)
        return "\n".join([_printable(self._title()), *lines])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{_html(label)}</th><td>{_html(text)}</td></tr>"
            for label, text in self._rows()
        )
        # The classes keep a notebook from reading $...$ in a name as mathematics.
        opening = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}<caption>{_html(self._title())}</caption>{rows}</table>"

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, str]:
        return self._title(), repr(self.to_dict())  # as text, NaN equals NaN

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._moments, self._details)


def shown(value: Any) -> str:
    if isinstance(value, Interval):
        return (" and " if isinstance(value.low, Interval) else " to ").join(map(shown, value))
    if isinstance(value, Result):
        return ", ".join(
            f"{name} {shown(getattr(value, name))}" for name in ("slope", "intercept", "pvalue")
        )
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


def _printable(text: str) -> str:
    """A name cannot move the cursor or start a new row."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _html(text: str) -> str:
    from html import escape

    return escape(_printable(text))
