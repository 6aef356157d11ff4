"""Cells to numbers, whichever marks they use for decimals and thousands."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fivesums.files.cells import MISSING_WORDS, PADDING, quoted
from fivesums.files.table import BadCells

Numbers = NDArray[Any]
"""Doubles with NaN where a value is missing, or masked integers too large for a double."""

_EXACT_BELOW = 2.0**53
_TYPOGRAPHY = str.maketrans("−–－＋．，\xa0\u202f\u2009'’dD", "---+.,     ee")
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_WORDS = {"true": "1", "false": "0", "inf": "inf", "+inf": "inf", "-inf": "-inf"}
_WORDS |= {word + "inity": value for word, value in _WORDS.items() if "inf" in word}

# One mark before three digits is a decimal mark in some countries and a thousands mark in others.
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_PLAIN = re.compile(r"[-+]?(?:\d+(?:([.,])\d*)?|([.,])\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}([ .,])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Notation:
    """What cells have shown about their marks."""

    decimals: frozenset[str] = frozenset()
    thousands: frozenset[str] = frozenset()

    def __or__(self, other: "Notation") -> "Notation":
        return Notation(self.decimals | other.decimals, self.thousands | other.thousands)

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Notation":
        """What these cells leave no doubt about."""
        decimals, thousands = set(), set()
        for text in map(_typed_plainly, cells):
            if _EITHER.fullmatch(text):
                continue
            if plain := _PLAIN.fullmatch(text):
                decimals.add(plain[1] or plain[2])
            elif grouped := _GROUPED.fullmatch(text):
                decimals.add(grouped[2] or _OTHER_MARK.get(grouped[1]))
                thousands.add(grouped[1])
        return cls(frozenset(filter(None, decimals)), frozenset(thousands))

    @classmethod
    def stated(cls, decimal: str) -> "Notation":
        return cls(frozenset(decimal), frozenset(_OTHER_MARK[decimal]))

    def role(self, mark: str) -> str | None:
        """What a mark is for: "decimals", "thousands", "doubt", or None with nothing to go by."""
        if (mark in self.decimals) != (mark in self.thousands):
            return "decimals" if mark in self.decimals else "thousands"
        return "doubt" if self.decimals else None


@dataclass(frozen=True)
class NumberReader:
    """Reads one column, by what its first rows and the rest of its file have shown."""

    column: Notation
    file: Notation
    stated: bool = False
    """The user named the decimal mark, so cells are not asked for their opinion."""

    @property
    def expects_commas(self) -> bool:
        return (self.column.decimals or self.file.decimals) == {","}

    def read(self, cells: pa.Array) -> Numbers:
        if not pa.types.is_string(cells.type):
            return _from_typed(cells)
        # The cheapest remedy first: most columns need none, and many have only padding.
        for remedy in (lambda same: same, pc.ascii_trim_whitespace, without_missing_words):
            cells = remedy(cells)
            if (values := self._cast(cells)) is not None:
                return values
        return _from_text(self._one_by_one(cells))

    def _cast(self, cells: pa.Array) -> Numbers | None:
        """The numbers, if all are plain and have the decimal mark that is expected."""
        # A cast is slow for every cell that it fails on, so look before trying.
        if not _has_only_figures(cells):
            return None
        if self.expects_commas:
            cells = _with_marks_swapped(cells)
        try:
            return _from_text(cells)
        except pa.ArrowInvalid:
            return None

    def _one_by_one(self, cells: pa.Array) -> pa.Array:
        """The cells rewritten as plain numbers with a decimal point."""
        encoded = cells.dictionary_encode()
        texts: list[str] = encoded.dictionary.to_pylist()
        column = self.column if self.stated else self.column | Notation.of(texts)
        roles = {mark: column.role(mark) for mark in ".,"}
        for mark in ".,":
            if roles[mark] is None or (roles[mark] == "doubt" and mark in self.file.thousands):
                roles[mark] = self.file.role(mark)
        roles["."] = roles["."] or "decimals"
        plain = [_rewritten(text, roles) for text in texts]
        for outcome, describe in ((None, _not_a_number), (_AMBIGUOUS, _two_readings)):
            faulty = [text for text, new in zip(texts, plain, strict=True) if new is outcome]
            if faulty:
                rows = pc.is_in(cells, pa.array(faulty)).to_numpy(zero_copy_only=False)
                raise BadCells(rows, describe(faulty[0]), ambiguous=outcome is _AMBIGUOUS)
        return pa.array(plain, pa.string()).take(encoded.indices)


_AMBIGUOUS = "ambiguous"


def parse_number(text: str) -> float | None:
    """A number as a user types it, with either decimal mark."""
    plain = _rewritten(text, dict.fromkeys(".,", "decimals"))
    return None if plain is None else float(plain)


def as_doubles(values: Numbers) -> NDArray[np.float64]:
    """Numbers as doubles, with NaN for each that is missing."""
    if values.dtype == np.float64:
        return values
    doubles: NDArray[np.float64] = np.ma.filled(values.astype(np.float64), math.nan)
    return doubles


def blanked(cells: pa.Array, where: pa.Array) -> pa.Array:
    """The cells, with null in some places."""
    return pc.if_else(where, pa.nulls(len(cells), cells.type), cells)


def without_missing_words(cells: pa.Array) -> pa.Array:
    """Text without its padding, and null where it says that there is no value."""
    cells = pc.utf8_trim(cells, PADDING)
    return blanked(cells, pc.is_in(pc.ascii_lower(cells), _missing_words()))


def _has_only_figures(cells: pa.Array) -> bool:
    """Whether the text has no padding, and no letter but an exponent's."""
    codes = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
    if codes.min(initial=ord("0")) < ord("+"):
        return False
    return bool(
        codes.max(initial=0) <= ord("9") or ((codes <= ord("9")) | (codes | 32 == ord("e"))).all()
    )


def _typed_plainly(text: str) -> str:
    text = text.translate(_TYPOGRAPHY).removesuffix("%").strip()
    # Fixed-width loggers keep the sign at the left of the field.
    return text[0] + text[1:].lstrip() if text[:2] in ("+ ", "- ") else text


def _rewritten(text: str, roles: dict[str, Any]) -> str | None:
    if word := _WORDS.get(text.lower()):
        return word
    text = _typed_plainly(text)
    if either := _EITHER.fullmatch(text):
        replacement = {"decimals": ".", "thousands": ""}.get(roles[either[1]])
        if replacement is None:
            return _AMBIGUOUS
        text = text.replace(either[1], replacement)
    elif not _PLAIN.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            return None
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".").removeprefix("+")
    # Python reads the digits of every script; Arrow does not.
    return text if text.isascii() else repr(float(text))


def _not_a_number(text: str) -> str:
    import shlex

    option = (
        f"--missing {shlex.quote(text)}" if text.isprintable() and len(text) < 40 else "--missing"
    )
    return f"{quoted(text)} is not a number. If it stands for no reading, add {option}"


def _two_readings(text: str) -> str:
    whole, fraction = re.split("[.,]", _typed_plainly(text))
    first, second = ("comma", "point") if "," in text else ("point", "comma")
    return (
        f"{quoted(text)} could be {whole}.{fraction} (add --decimal {first}) "
        f"or {whole}{fraction} (add --decimal {second})"
    )


@cache
def _missing_words() -> pa.Array:
    return pa.array(sorted(MISSING_WORDS))


def _with_marks_swapped(cells: pa.Array) -> pa.Array:
    validity, offsets, data = cells.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(_SWAP_MARKS) if data else b"")
    buffers = [validity, offsets, swapped]
    return pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)


def loses_digits(values: NDArray[np.float64]) -> bool:
    """Whether any of these is so large that, if it was written as an integer, it may be rounded."""
    return bool(
        max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) >= _EXACT_BELOW
    )


def _from_text(cells: pa.Array) -> Numbers:
    values: Numbers = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if loses_digits(values) and loses_digits(values[np.isfinite(values)]):
        # Nanosecond clocks and counters must not pass through a double.
        whole = blanked(cells, pa.array(~np.isfinite(values)))
        for kind in (pa.int64(), pa.uint64()):
            try:
                return _masked(whole.cast(kind))
            except pa.ArrowInvalid:
                continue
    return values


def _from_typed(cells: pa.Array) -> Numbers:
    if pa.types.is_decimal(cells.type):
        # By way of text, since the direct cast is not correctly rounded.
        return _from_text(cells.cast(pa.string()))
    if pa.types.is_floating(cells.type):
        return np.asarray(cells.to_numpy(zero_copy_only=False), np.float64)
    if pa.types.is_duration(cells.type):
        return np.asarray(cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    values: Numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return _masked(cells) if pa.types.is_integer(cells.type) and loses_digits(values) else values


def _masked(integers: pa.Array) -> Numbers:
    absent = integers.is_null().to_numpy(zero_copy_only=False)
    return np.ma.MaskedArray(integers.fill_null(0).to_numpy(), absent)
