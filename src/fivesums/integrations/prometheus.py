"""Chosen fields of a live accumulator or stream, as Prometheus gauges."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

from fivesums.accumulators.base import Accumulator
from fivesums.errors import FiveSumsError, InputError
from fivesums.inference.result import Interval
from fivesums.integrations.extras import needs_extra
from fivesums.integrations.labels import EXACT_LABEL, key_labels, label_text
from fivesums.streams.keyed import Keyed
from fivesums.streams.window import Window

with needs_extra("prometheus"):
    from prometheus_client import registry
    from prometheus_client.metrics_core import Metric

__all__ = ["Collector"]

Labels = dict[str, str]

_ROW_COUNTS = ("n", "skipped", "late", "early", "expired")
_OWN_LABELS = ("term", "bound", EXACT_LABEL)
_NAME = re.compile(r"(?!__)[a-zA-Z_][a-zA-Z0-9_]*")
_UNREADABLE = object()


class Collector(registry.Collector):
    """A gauge `<name>_<field>` for each field, read from one snapshot of `source` at each scrape.

    `read` takes the accumulator or window (of a `Keyed`, each key's) and returns a result or a
    dict. By default it is the first of `fit`, `describe` and `agreement` that its total has.
    A field is one of the result's, a dotted path into it, or a count of rows such as "skipped".

    >>> from fivesums import Summary
    >>> rooms = Keyed(Summary())
    >>> rooms.update("hall", 18.5)
    >>> [gauge] = Collector(rooms, "temperature", ["mean"], labels="room").collect()
    >>> gauge.samples[0][:3]
    ('temperature_mean', {'room': 'hall'}, 18.5)
    """

    def __init__(
        self,
        source: Accumulator | Window | Keyed[Any],
        name: str,
        fields: str | Iterable[str],
        *,
        read: Callable[[Any], Any] | None = None,
        labels: str | Iterable[str] = "key",
    ) -> None:
        if not isinstance(source, Accumulator | Window | Keyed):
            raise InputError(f"Collector takes an accumulator or a stream, not {source!r:.80}")
        self._source = source
        self._read = read or _usual_result
        self._labels = _listed(labels, "labels")
        for each in (name, *self._labels):
            if not (isinstance(each, str) and _NAME.fullmatch(each)):
                raise InputError(f"{each!r} is no Prometheus name: use letters, digits and _")
        if len({*self._labels, *_OWN_LABELS}) < len(self._labels) + len(_OWN_LABELS):
            raise InputError(f"labels must differ from each other and from {_OWN_LABELS}")
        self._fields: dict[str, str] = {}
        for field in _listed(fields, "fields"):
            metric = f"{name}_{re.sub('[^a-zA-Z0-9_]', '_', field)}"
            if self._fields.setdefault(metric, field) != field:
                raise InputError(f"{self._fields[metric]!r} and {field!r} would both be {metric}")
        self._check_fields((source._inner() if isinstance(source, Keyed) else source)._blank())

    def _check_fields(self, empty: Any) -> None:
        """A misspelt field fails now, not at every scrape."""
        if set(self._fields.values()).issubset(_ROW_COUNTS):
            return
        try:
            result = self._read(empty)
        except LookupError:  # a read may look for a window that an empty one lacks
            return
        for field in self._fields.values():
            list(_samples(empty, result, field))

    def describe(self) -> list[Metric]:
        return [
            Metric(metric, f"{label_text(field)} of a {self._source._tag}", "gauge")
            for metric, field in self._fields.items()
        ]

    def collect(self) -> list[Metric]:
        snapshot = self._source.copy()
        members: Iterable[tuple[Labels, Any]] = [({}, snapshot)]
        if isinstance(snapshot, Keyed):
            members = zip(key_labels(list(snapshot), self._labels), snapshot.values(), strict=True)
        gauges = self.describe()
        for labels, member in members:
            try:
                result = self._read(member)
            except (FiveSumsError, LookupError):  # one key's collinear rows must not hide the rest
                result = _UNREADABLE
            for gauge, field in zip(gauges, self._fields.values(), strict=True):
                for more, value in _samples(member, result, field):
                    gauge.add_sample(gauge.name, labels | more, value)
        return gauges


def _listed(names: str | Iterable[str], what: str) -> tuple[str, ...]:
    listed = (
        tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
    )
    if not listed or not all(isinstance(name, str) for name in listed):
        raise InputError(f"{what} must be a name or a list of names, not {names!r:.80}")
    return listed


def _usual_result(member: Any) -> Any:
    total = member.total() if hasattr(member, "total") else member
    if not hasattr(total, "regress"):
        for name in "fit", "describe", "agreement":
            if hasattr(total, name):
                return getattr(total, name)()
    raise InputError(
        "CrossSums has many results: pass one, as in read=lambda acc: acc.regress('y')"
    )


def _samples(member: Any, result: Any, field: str) -> Iterator[tuple[Labels, float]]:
    """A dict's entries are told apart by the label "term", and an interval's ends by "bound"."""
    value = _field(member, result, field)
    label = "bound" if isinstance(value, Interval) else "term"
    parts = value._asdict() if isinstance(value, Interval) else value
    for part, number in parts.items() if isinstance(parts, Mapping) else [(None, value)]:
        if not isinstance(number, float | Real | None):
            raise InputError(f"the field {field!r} holds a {type(number).__name__}, not a number")
        labels = {} if part is None else {label: label_text(part)}
        yield labels, math.nan if number is None else float(number)


def _field(member: Any, result: Any, field: str) -> Any:
    if field in _ROW_COUNTS and hasattr(member, field):
        is_own = field in result if isinstance(result, Mapping) else hasattr(result, field)
        if not is_own:
            return getattr(member, field)
    if result is _UNREADABLE:
        return None
    value, path = result, field
    while not (isinstance(value, Mapping) and path in value):  # a term's own name may have dots
        step, _, path = path.partition(".")
        try:
            value = value[step] if isinstance(value, Mapping) else getattr(value, step)
            value = value() if callable(value) else value
        except (AttributeError, KeyError, TypeError):
            known = value.to_dict() if hasattr(value, "to_dict") else value
            hint = f", only {', '.join(map(str, known))}" if isinstance(known, Mapping) else ""
            raise InputError(f"the result has no field {field!r}{hint}") from None
        if not path:
            return value
    return value[path]
