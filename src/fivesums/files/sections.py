"""Cutting a file's first lines into sections: rows of values, each under its lines of words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from fivesums.files import names
from fivesums.files.cells import EMPTY, NUMBER, TIME, WORDS, commonest_kind, has_values, kinds_of
from fivesums.files.records import records

# Up to this many rows directly above another header are a preamble's own small table.
_SMALL_TABLE_ROWS = 3


class Row(NamedTuple):
    start: int
    stop: int
    cells: list[str]
    kinds: str


@dataclass(frozen=True)
class Section:
    above: list[Row]
    body: list[Row]

    @cached_property
    def width(self) -> int:
        """The commonest number of fields. A tie goes to the header's, then to the largest."""
        counts = Counter(len(row.cells) for row in self.body)
        headed = {len(row.cells) for row in self.above}
        return max(counts, key=lambda width: (counts[width], width in headed, width))

    @cached_property
    def typical(self) -> list[Row]:
        return [row for row in self.body if len(row.cells) == self.width]

    @cached_property
    def used(self) -> int:
        """The width without the columns at the end that are always empty."""
        return max(len(row.kinds.rstrip(EMPTY)) for row in self.typical)

    @cached_property
    def kinds(self) -> str:
        """The commonest kind in each column."""
        every = "".join(row.kinds for row in self.typical)
        return "".join(commonest_kind(every[at :: self.width]) for at in range(self.width))

    def misfits(self, row: Row) -> int:
        """How many of a row's cells are words where the column has values."""
        pairs = zip(row.kinds, self.kinds, strict=False)
        return sum(cell == WORDS and column in (NUMBER, TIME) for cell, column in pairs)


def rows_of(lines: Sequence[str], delimiter: str) -> list[Row]:
    """The rows that are not blank. Whatever a comment holds counts as words."""
    rows = []
    for start, stop, cells, _ in records(lines, delimiter):
        kinds = kinds_of(cells)
        if lines[start].startswith(("# ", "##", "#\t", "//")):
            kinds = kinds.replace(NUMBER, WORDS).replace(TIME, WORDS)
        if kinds.strip(EMPTY):
            rows.append(Row(start, stop, cells, kinds))
    return rows


def sections_of(rows: Sequence[Row], wanted: Sequence[str]) -> list[Section]:
    """The sections in order. A table goes on past a note, a bad row or its header repeated."""
    groups: list[list[Section]] = []
    above: list[Row] = []
    for with_values, run in groupby(rows, key=lambda row: has_values(row.kinds)):
        if not with_values:
            above = list(run)
            continue
        section = Section(above, list(run))
        if groups and _continues(groups[-1], section, wanted):
            groups[-1].append(section)
        else:
            groups.append([section])
    return [Section(group[0].above, [row for s in group for row in s.body]) for group in groups]


def _continues(earlier: list[Section], later: Section, wanted: Sequence[str]) -> bool:
    first, last = earlier[0], earlier[-1]
    clash = any(
        WORDS in pair and has_values("".join(pair))
        for pair in zip(last.kinds, later.kinds, strict=False)
    )
    headers = [row for row in later.above if _could_head(row, later)]
    if not headers:
        return later.width == last.width and not clash
    if all(any(row.cells == seen.cells for seen in first.above[-50:]) for row in headers):
        return True
    targets = {names.folded(each) for each in wanted}
    if any(names.folded(cell) in targets for row in headers for cell in row.cells):
        return False
    # Words in the middle of a long table are more likely a fault, which reading will report.
    unbroken = later.above[0].start == last.body[-1].stop and len(later.above) == 1
    is_long = len(earlier) > 1 or len(last.body) > _SMALL_TABLE_ROWS
    return later.width == last.width and not clash and unbroken and is_long


def _could_head(row: Row, section: Section) -> bool:
    distinct = len({cell for cell in row.cells if cell.strip()})
    is_wordy = 2 * section.misfits(row) > section.kinds.count(NUMBER)
    return is_wordy and distinct >= max(section.used - 1, min(section.used, 2))
