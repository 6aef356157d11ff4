"""The shape of a delimited table, and which lines belong to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fivesums.files.cells import EMPTY, NUMBER, PADDING, TIME, WORDS, has_values, kind_of, kinds_of
from fivesums.files.numerals import parse_number
from fivesums.files.records import Record
from fivesums.files.table import Column

_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|mean|average)\b.*|.*:", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(?:min(?:imum)?|max(?:imum)?|avg|median|count|n|rows|records|sd|st[dev. ]+)\.?", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    columns: Sequence[Column]
    width: int
    """The number of fields in most rows, empty ones at the end included."""
    start: int
    """The index of the first line of data."""
    heading: frozenset[str]
    """The lines above the data, which a logger writes again when it restarts."""
    strays: Sequence[int] = ()
    """Lines of values just above a table with no header, such as half of its first row."""

    @cached_property
    def least_width(self) -> int:
        """Writers leave off empty notes at the end of a row, but never a reading."""
        ends = [at + 1 for at, column in enumerate(self.columns) if column.kind in (NUMBER, TIME)]
        return min(self.width, max(ends, default=self.width))

    @cached_property
    def starts_with_value(self) -> bool:
        return self.columns[0].kind in (NUMBER, TIME)

    @cached_property
    def _labels(self) -> frozenset[str]:
        # The sample's last rows may themselves be totals.
        sample = self.columns[0].sample
        return frozenset(sample[: max(1, len(sample) * 2 // 3)])

    def fits(self, cells: Sequence[str]) -> bool:
        """Whether a row has neither too few fields nor too many."""
        extra = cells[len(self.columns) :]
        return len(cells) >= self.least_width and is_blank(extra)

    def starts_like_data(self, cells: Sequence[str]) -> bool:
        first = cells[0].strip(PADDING)
        if self.starts_with_value:
            return kind_of(first) not in (WORDS, EMPTY) or bool(
                re.fullmatch(r"\d[-\d/:. ]*", first)
            )
        return bool(first) and first in self._labels

    def is_total(self, cells: Sequence[str]) -> bool:
        """Whether a row is a sum or a statistic of the others, by its label or its size."""
        first = cells[0].strip(PADDING)
        if not first:
            return self._outgrows_rows(cells)
        labelled = _TOTAL.fullmatch(first) or _STATISTIC.fullmatch(first)
        return bool(labelled) and not self.starts_like_data(cells)

    def _outgrows_rows(self, cells: Sequence[str]) -> bool:
        """Whether a row lacks the time or name that others have, and is as large as their sum."""
        if self.columns[0].kind == NUMBER or "" in self.columns[0].sample[:-1]:
            return False
        exceeds = []
        for cell, column in zip(cells, self.columns, strict=False):
            if len(column.sample) > 2 and (number := parse_number(cell.strip())) is not None:
                others = [parse_number(other) or 0 for other in column.sample[:-1]]
                exceeds.append(abs(number) > max(0.99 * abs(sum(others)), *map(abs, others)))
        return bool(exceeds) and all(exceeds)

    def could_be_a_name(self, cells: Sequence[str]) -> bool:
        """Whether a label such as Max may as well be one of the first column's values."""
        first = cells[0].strip(PADDING)
        return bool(first) and not self.starts_with_value and not _TOTAL.fullmatch(first)

    def is_comment(self, cells: Sequence[str]) -> bool:
        first = cells[0].lstrip(PADDING)
        if not first.startswith("#") or kind_of(first) != WORDS:
            return False
        # Among words, a mark is a comment's unless the column has values like "#12".
        return not any(label.startswith("#") for label in self._labels)

    def is_data(self, record: Record) -> bool:
        """Whether a record is a whole row of the table, good or bad."""
        cells = record.cells
        if record.unclosed or not self.fits(cells) or self.is_comment(cells):
            return False
        if self.starts_like_data(cells):
            return True
        return has_values(kinds_of(cells)) and not self.is_total(cells)


def is_blank(cells: Sequence[str]) -> bool:
    """Whether a row has nothing but separators."""
    return not "".join(cells).strip(PADDING)
