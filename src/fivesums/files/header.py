"""Telling a section's header from the title above it and the units below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fivesums.files import names
from fivesums.files.cells import EMPTY, MISSING, PADDING, TIME, WORDS, has_values
from fivesums.files.records import SPACES
from fivesums.files.sections import Row, Section

_UNIT = re.compile(
    r"""[(\[].*[)\]] | \S{0,5}[/%°µμ²³^]\S{0,5} | deg\w* | pp[mbt] | [hkm]?pa | m?bar | psi
      | [ckm]?m | [mk]?[vawg] | m?s(?:ec)? | k?hz | [cfk] | ft | m?l | volts? | units? | smp | avg
      | [ymdhs]+(?:[-/:. ][ymdhs]+)+ | \d+[a-z] | string | double | float\d* | u?int\d* | long""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMES_A_TIME = re.compile("date|time", re.IGNORECASE)
# Units, types and serial numbers can put a few rows between the names and the readings.
_MOST_ROWS_ABOVE_DATA = 50


@dataclass(frozen=True)
class Header:
    row: Row
    names: list[str]
    """A name, perhaps empty, for each column from the first."""
    fits: bool
    wanted_found: int


def find_header(
    section: Section, lines: Sequence[str], delimiter: str, wanted: Sequence[str]
) -> Header | None:
    """The row that best names the section's columns."""
    # A small number is a position, so only a larger one can be a name, such as a year.
    targets = {
        names.folded(each)
        for each in wanted
        if not (names.is_position(each) and int(each) <= section.width)
    }
    clean = _first_clean_row(section)
    rows = section.above + [row for row in section.body if row.start <= clean.start]
    ranked = []
    for row in rows[-_MOST_ROWS_ABOVE_DATA:]:
        aligned = _aligned(row, section, lines[row.start], delimiter)
        if aligned is None:
            continue
        titles, fits = aligned
        spellings = {names.folded(title) for title in titles} - {""}
        found = len(targets & spellings)
        # A row with too many names is a header only if it stands just above the readings.
        is_placed = fits or row in section.above[-3:]
        if not (found or (is_placed and _reads_as_names(row, section, len(spellings)))):
            continue
        telling = sum(not _UNIT.fullmatch(each) for each in spellings)
        merit = (found, fits, not has_values(row.kinds), telling, row.start)
        ranked.append((merit, Header(row, titles, fits, found)))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else None


def first_data_row(section: Section, header: Header | None) -> int:
    """The index of the line at which the readings begin, past any rows of units."""
    clean = _first_clean_row(section)
    if header is not None:
        rows = [row for row in section.above + section.body if row.start > header.row.start]
        return next((row.start for row in rows if _is_reading(row, section)), header.row.stop)
    # With no header, a row of another width above the table is a preamble.
    rows = [row for row in section.above + section.body if len(row.cells) == section.width]
    return next(
        row.start
        for row in rows
        if row is clean or (row.kinds[0] != WORDS and _is_reading(row, section))
    )


def _first_clean_row(section: Section) -> Row:
    return next((row for row in section.typical if not section.misfits(row)), section.typical[0])


def _reads_as_names(row: Row, section: Section, distinct: int) -> bool:
    if not section.misfits(row) or 2 * distinct <= section.used - (section.used > 2):
        return False
    # Names may be numbers, as wavelengths are, but then the first is still a word.
    return not has_values(row.kinds) or (row.kinds[0] == WORDS and TIME not in row.kinds)


def _is_reading(row: Row, section: Section) -> bool:
    if row.cells[0].startswith("#") and row.kinds[0] == WORDS and section.kinds[0] != WORDS:
        return False
    cells = [cell.strip(PADDING) for cell in row.cells]
    if section.misfits(row):
        if section.kinds[0] == TIME and row.kinds[0] == WORDS:
            return False
        # The unit of a pure number is written 1.
        return any(
            has_values(kind) and has_values(column) and cell != "1"
            for cell, kind, column in zip(cells, row.kinds, section.kinds, strict=False)
        )
    if has_values(row.kinds):
        return True
    if len(cells) != section.width:
        return False
    says_missing = any(k == MISSING and c.strip("-") for c, k in zip(cells, row.kinds, strict=True))
    return says_missing or any(row.cells[0] == other.cells[0] != "" for other in section.typical)


def _aligned(
    row: Row, section: Section, line: str, delimiter: str
) -> tuple[list[str], bool] | None:
    """A row's cells set over the section's columns, and whether their number is right."""
    cells = _spaced_names(row.cells, line, section.width) if delimiter == SPACES else row.cells
    titles = [names.tidy(cell) for cell in cells]
    while titles and not titles[-1]:
        titles.pop()
    if titles and len(titles[0]) > 1:
        titles[0] = titles[0].removeprefix("#").lstrip() if titles[0][1] == " " else titles[0]
    if len(cells) == section.width or section.used <= len(titles) <= section.width:
        return titles, True
    if len(titles) > section.width:
        return None if delimiter == SPACES else (titles, False)
    if 0 < len(titles) == section.used - 1 and not (line.startswith("#") and len(titles) == 1):
        # A time's name belongs over the time, so the spare field is elsewhere: a torn number.
        if section.kinds[0] == TIME != section.kinds[1] and _NAMES_A_TIME.match(titles[0]):
            return None
        return ["", *titles], not _is_one_column(section, delimiter)
    return None


def _spaced_names(cells: list[str], line: str, width: int) -> list[str]:
    """Names in a space-aligned header, where a name may itself hold a space."""
    line = line.strip().lstrip("#%").strip()
    cells = cells[1:] if cells[0] in ("#", "%") else cells
    for spelling in (cells, re.split(r"\s{2,}|\t", line), re.split(r"\s+(?![(\[\s])", line)):
        if len(spelling) == width:
            return spelling
    return cells


def _is_one_column(section: Section, delimiter: str) -> bool:
    """Whether rows like 17,5 under one name are decimals, and not an index and a value."""
    if delimiter != "," or section.width != 2 or EMPTY in section.kinds:
        return False
    firsts = [row.cells[0] for row in section.typical]
    if not all(map(names.is_position, firsts)):
        return True
    return len(firsts) < 3 or any(
        int(cell) != int(firsts[0]) + at for at, cell in enumerate(firsts)
    )
