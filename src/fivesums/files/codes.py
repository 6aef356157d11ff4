"""Missing-value codes: those that the user names, and those that only look like readings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fivesums.errors import InputError
from fivesums.files import names
from fivesums.files.cells import PADDING, quoted
from fivesums.files.numerals import Numbers, blanked, parse_number
from fivesums.files.table import Mask

_NINES = [float("9" * digits + end) for digits in range(2, 10) for end in ("", ".9", ".99", ".999")]
_REPEATS = [-float(digit * count) for digit in "5678" for count in (3, 4, 5)]
_LOGGER_MARKS = [-200.0, -127.0, -6999.0, 6999.0, -7999.0, 7999.0, -9998.0, 8888.0]
_FULL_SCALE = [255.0, 32767.0, -32767.0, -32768.0, 65535.0, 2.0**31 - 1, -(2.0**31), 2.0**32 - 1]
_SCALED_FULL_SCALE = [327.67, -327.68, 655.35, 3276.7, -3276.8, 6553.5]
_COMMON = [*_NINES, *(-code for code in _NINES), *_REPEATS, *_LOGGER_MARKS]
_COMMON += _FULL_SCALE + _SCALED_FULL_SCALE
# Fill values of array formats and instruments, which files print to any number of digits.
_HUGE = (1e20, 1e30, 1e35, 1e36, 9.96921e36, 9.9e37, 9.91e37, 1e38, 3.40282e38, 1.797693e308)
_AS_DOUBLE = {float(np.float32(code)): code for code in _COMMON} | {code: code for code in _COMMON}


@dataclass(frozen=True)
class Codes:
    """The codes that apply to one column."""

    numbers: frozenset[float] = frozenset()
    words: frozenset[str] = frozenset()

    @classmethod
    def for_column(cls, options: Sequence[str], column: str) -> "Codes":
        """From options of the form CODE, CODE,CODE or COLUMN=CODE."""
        numbers, words = set(), set()
        for option in options:
            owner, _, code = option.rpartition("=")
            if owner.strip("<>") and names.folded(owner) != names.folded(column):
                continue
            code = code if owner.strip("<>") else option
            for each in [code] if parse_number(code) is not None else [code, *code.split(",")]:
                if (number := parse_number(each)) is None:
                    words.add(each.strip(PADDING).lower())
                else:
                    # A single-precision file holds the nearest single.
                    with np.errstate(over="ignore"):
                        numbers |= {number, float(np.float32(number))}
        return cls(frozenset(numbers), frozenset(words))

    def remove_words(self, cells: pa.Array) -> tuple[pa.Array, Mask | None]:
        """The cells with null for each code in words, and where those were."""
        if not self.words or not pa.types.is_string(cells.type):
            return cells, None
        spelled = pc.utf8_lower(pc.utf8_trim(cells, PADDING))
        coded = pc.is_in(spelled, pa.array(sorted(self.words)))
        return blanked(cells, coded), coded.to_numpy(zero_copy_only=False)

    def remove_numbers(self, values: Numbers) -> tuple[Numbers, Mask | None]:
        """The values with each numeric code missing, and where those were."""
        if not self.numbers:
            return values, None
        coded = np.isin(values, list(self.numbers))
        if values.dtype == np.float64:
            return np.where(coded, math.nan, values), coded
        return np.ma.masked_where(coded, values), coded


@dataclass
class _Sighting:
    place: str
    count: int = 0


@dataclass(frozen=True)
class Extremes:
    """A block's range without the common codes at its ends, and those codes."""

    low: float
    high: float
    count: int
    codes: list[tuple[float, int, int]]
    """Each code, its first row and how often it stands there."""

    @classmethod
    def of(cls, values: NDArray[np.float64], real: Codes) -> "Extremes":
        rest = values
        codes: list[tuple[float, int, int]] = []
        while True:
            low, high = float(rest.min(initial=math.inf)), float(rest.max(initial=-math.inf))
            if not (low > -math.inf and high < math.inf):
                rest = rest[np.isfinite(rest)]
                continue
            code = next((end for end in (low, high) if _is_code(end, real)), None)
            if code is None:
                return cls(low, high, len(rest), codes)
            where = values == code
            codes.append((code, int(where.argmax()), int(np.count_nonzero(where))))
            rest = rest[rest != code]


@dataclass
class Watch:
    """Looks for a common code that stands far outside the rest of one column."""

    column: str
    _low: float = math.inf
    _high: float = -math.inf
    _count: int = 0
    _sightings: dict[float, _Sighting] = field(default_factory=dict)

    def see(self, extremes: Extremes, place: str, lines: Sequence[int]) -> None:
        self._low, self._high = min(self._low, extremes.low), max(self._high, extremes.high)
        self._count += extremes.count
        for code, row, count in extremes.codes:
            self._sightings.setdefault(code, _Sighting(f"{place} {lines[row]}")).count += count

    def objection(self, fewest_others: int = 0) -> InputError | None:
        """The error to stop with, if there is a suspect and enough other values to judge it by."""
        suspects = [code for code in self._sightings if self._stands_apart(code)]
        if not suspects or self._count < fewest_others:
            return None
        sighting = self._sightings[suspects[0]]
        spellings = [repr(_AS_DOUBLE.get(code, code)).removesuffix(".0") for code in suspects]
        rest = f"the other values lie between {self._low:g} and {self._high:g}"
        return InputError(
            f"{sighting.place}: {spellings[0]} in column {quoted(self.column, 200)} looks like a "
            f"missing-value code: it stands in {sighting.count:,} "
            f"{'row' if sighting.count == 1 else 'rows'}, and "
            f"{rest if self._count else 'there are no other values'}. To leave it out, add "
            f"{' '.join('--missing ' + each for each in spellings)}; if it is a real reading, add "
            f"{' '.join('--real ' + each for each in spellings)}"
        )

    def _stands_apart(self, code: float) -> bool:
        if not self._count:
            return True
        gap = max(self._low - code, code - self._high)
        # The first test spares a humidity of 99 among 97s. The second spares sparse data, where
        # neighbours lie about range / count apart anyway.
        return gap > abs(code) / 3 and gap > (self._high - self._low) * min(2, 8 / self._count)


def _is_code(value: float, real: Codes) -> bool:
    is_huge = any(math.isclose(abs(value), code, rel_tol=1e-5) for code in _HUGE)
    return (value in _AS_DOUBLE or is_huge) and value not in real.numbers
