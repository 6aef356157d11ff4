"""Finding the table among a file's first lines: its delimiter, its body and its header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fivesums.errors import InputError
from fivesums.files import names
from fivesums.files.cells import EMPTY, NUMBER, PADDING, WORDS, quoted
from fivesums.files.header import Header, find_header, first_data_row
from fivesums.files.layout import Layout
from fivesums.files.limits import MAX_PREAMBLE_LINES
from fivesums.files.records import SPACES
from fivesums.files.sections import Row, Section, rows_of, sections_of
from fivesums.files.table import Column, EmptyFile, NoRows, Settings, check_width

# Where two delimiters do equally well, the one that is rarer inside text wins.
_DELIMITERS = ("\t", ";", "|", ",", SPACES)
# A cell that another delimiter would have split.
_GLUED = re.compile(r"[\t;,|]|^[-+.\d]+ +[-+.\d]+$")


@dataclass(frozen=True)
class _Candidate:
    delimiter: str
    section: Section
    header: Header | None
    reaches_end: bool

    @property
    def wanted_found(self) -> int:
        return self.header.wanted_found if self.header else 0

    @property
    def header_fit(self) -> int:
        """2 for a name over every column, 1 for a name too few or some too many, else 0."""
        if self.header is None:
            return 0
        if not self.header.fits:
            return int(len(self.header.names) > self.section.width > 1)
        if self.section.width == 1 and _GLUED.search(self.header.names[0]):
            return 0
        # One name over two fields has already been weighed against one column of decimals.
        is_short = len(self.header.row.cells) < self.section.used > 2
        return 1 if is_short else 2

    @property
    def is_prose(self) -> bool:
        """Whether this may be only lines of a preamble that each happen to hold a number."""
        return not self.header_fit and 2 * self.section.kinds.count(WORDS) >= self.section.used


def find_layout(
    lines: Sequence[str], settings: Settings, file: str, *, final: bool, live: bool = False
) -> Layout | None:
    """The layout of the table in these lines, or None if more lines could change it."""
    if lines and 3 * lines[0].strip("\x00").count("\x00") >= max(len(lines[0]), 1):
        raise InputError(
            f"{file} is not {settings.encoding} text. If it is text, name its encoding with "
            "--encoding, such as utf-16-le"
        )
    if settings.names:
        settings = replace(settings, wanted=())
    delimiters = _delimiters(lines, settings)
    for line in lines[-1:]:
        counts = (len(line.split(None if each == SPACES else each)) for each in delimiters)
        check_width(max(counts), file)
    candidates = [found for each in delimiters for found in _candidates(lines, each, settings)]
    if not candidates:
        return _without_readings(lines, delimiters, settings, file) if final else None
    best = _best(candidates)
    if not (final or _is_settled(best, settings, live)):
        return None
    layout = _layout(best, lines, settings, file)
    if layout.start > MAX_PREAMBLE_LINES:
        raise _no_table(file)
    return layout


def _delimiters(lines: Sequence[str], settings: Settings) -> list[str]:
    if settings.delimiter:
        return [settings.delimiter]
    if lines and (declared := re.fullmatch(r'"?sep=([^\w"])"?', lines[0])):
        return [declared[1]] if declared[1].isascii() else list(_DELIMITERS)
    text = "\n".join(lines)
    # Tab is always tried, since it is also how a file of one column is read.
    return [each for each in _DELIMITERS if each in text or each == "\t"] + (
        [SPACES] if "\t" in text and SPACES not in text else []
    )


def _candidates(lines: Sequence[str], delimiter: str, settings: Settings) -> Iterator[_Candidate]:
    sections = sections_of(rows_of(lines, delimiter), settings.wanted)
    for section in sections:
        header = find_header(section, lines, delimiter, settings.wanted)
        yield _Candidate(delimiter, section, header, section.body[-1].stop >= len(lines) - 20)


def _best(candidates: list[_Candidate]) -> _Candidate:
    most_found = max(candidate.wanted_found for candidate in candidates)
    candidates = [each for each in candidates if each.wanted_found == most_found]
    last_header = max(
        (each.section.body[0].start for each in candidates if each.header_fit), default=0
    )
    candidates = [
        each
        for each in candidates
        if not (each.is_prose and each.section.body[-1].start < last_header)
    ]
    most_rows = max(len(each.section.typical) for each in candidates)
    candidates = [each for each in candidates if 2 * len(each.section.typical) >= most_rows]

    def merit(candidate: _Candidate) -> tuple[object, ...]:
        section = candidate.section
        first = section.typical[:20]
        glued = sum(
            kind == WORDS and bool(_GLUED.search(cell.strip(PADDING)))
            for row in first
            for cell, kind in zip(row.cells, row.kinds, strict=True)
        )
        return (
            candidate.header_fit,
            -round(glued / len(first)),
            len(section.typical),
            section.width > 1,
            -[*_DELIMITERS, candidate.delimiter].index(candidate.delimiter),
            section.body[0].start,
        )

    return max(candidates, key=merit)


def _is_settled(best: _Candidate, settings: Settings, live: bool) -> bool:
    rows = len(best.section.typical)
    named = {names.folded(each) for each in settings.wanted if not names.is_position(each)}
    if settings.names:
        promising = len(settings.names) == len(best.section.kinds.rstrip(EMPTY))
    elif _inherits_names(best, settings):
        promising = True
    elif named:
        # With --average, a file has only some of the columns asked for.
        promising = best.wanted_found >= min(len(named), 2)
    else:
        promising = best.header is not None or (rows >= 3 and (live or not best.is_prose))
    if live:
        return promising or rows >= 10
    if named and best.wanted_found:
        return rows >= (20 if promising else 1000)
    return best.reaches_end and (rows >= 20 if promising else rows >= 1000 and not best.is_prose)


def _inherits_names(best: _Candidate, settings: Settings) -> bool:
    section = best.section
    if best.header or not settings.earlier_names or section.misfits(section.body[0]):
        return False
    return section.used <= len(settings.earlier_names) <= section.width


def _layout(best: _Candidate, lines: Sequence[str], settings: Settings, file: str) -> Layout:
    section, header = best.section, best.header
    check_width(section.width, file)
    if header is None and not settings.names:
        _refuse_misfit_header(best, lines, settings, file)
    first = first_data_row(section, header)
    titles = header.names if header else []
    if _inherits_names(best, settings):
        titles = list(settings.earlier_names)
    count = max(len(titles), section.used, 1)
    if settings.names:
        if not section.used <= len(settings.names) <= max(count, section.width):
            raise InputError(
                f"{file} has {section.used} columns, but --names gives {len(settings.names)}"
            )
        titles, count = [names.tidy(name) for name in settings.names], len(settings.names)
    rows = [row for row in section.typical if row.start >= first]
    columns = [
        Column(
            (titles[at] if at < len(titles) else "") or names.unnamed(at),
            section.kinds[at : at + 1] or EMPTY,
            [row.cells[at].strip(PADDING) for row in rows] if at < section.width else [],
        )
        for at in range(count)
    ]
    strays = [] if header else [row.start for row in section.body if row.start < first]
    return Layout(best.delimiter, columns, section.width, first, _set(lines[:first]), strays)


def _refuse_misfit_header(
    best: _Candidate, lines: Sequence[str], settings: Settings, file: str
) -> None:
    """Stop where the line above the rows is their header but has the wrong number of names."""
    section = best.section
    if not section.above or len(section.above[-1].cells) == section.width:
        return
    above = section.above[-1]
    titles = {names.folded(cell) for cell in above.cells}
    is_wanted = any(names.folded(each) in titles for each in settings.wanted)
    # Decimal commas in a comma-separated file cut each number into two whole ones.
    torn = best.delimiter == "," and len(above.cells) > 1 and NUMBER not in above.kinds
    torn &= not any("." in cell for row in section.typical for cell in row.cells[1:])
    if is_wanted or torn:
        cause = "commas inside numbers need quotes or another delimiter. Otherwise " * torn
        raise InputError(
            f"{file}, line {above.start + 1}: {quoted(lines[above.start])} has "
            f"{len(above.cells)} names, but the rows below have {section.used} fields; "
            f"{cause}name every column with --names A,B"
        )


def _without_readings(
    lines: Sequence[str], delimiters: Sequence[str], settings: Settings, file: str
) -> Layout:
    """The layout of a file that has its header but no readings yet."""
    if not "".join(lines).strip(PADDING):
        raise EmptyFile(f"{file} is empty")
    wanted = {names.folded(each) for each in settings.wanted}

    def found(row: Row) -> int:
        return len(wanted & {names.folded(cell) for cell in row.cells})

    tables = [(each, rows_of(lines, each)) for each in delimiters]
    delimiter, rows = max(tables, key=lambda table: max(map(found, table[1]), default=0))
    header = max(rows, key=found, default=None)
    if header is None or not found(header):
        if len(lines) > MAX_PREAMBLE_LINES:
            raise _no_table(file)
        raise NoRows(f"{file} has no rows of numbers; it begins {quoted(lines[0])}")
    below = [row for row in rows if row.start > header.start]
    if wordy := [row for row in below if any(map(str.isdigit, lines[row.start]))][2:]:
        raise InputError(
            f"{file}, line {wordy[0].start + 1}: no field of {quoted(lines[wordy[0].start])} "
            "is a plain number, nor is any other in the file"
        )
    columns = [
        Column(names.tidy(cell) or names.unnamed(at), NUMBER)
        for at, cell in enumerate(header.cells)
    ]
    width = Counter(len(row.cells) for row in below or [header]).most_common(1)[0][0]
    return Layout(delimiter, columns, width, header.stop, _set(lines[: header.stop]))


def _set(lines: Sequence[str]) -> frozenset[str]:
    return frozenset(line.strip(PADDING) for line in lines)


def _no_table(file: str) -> InputError:
    return InputError(
        f"{file} has no table of numbers within its first {MAX_PREAMBLE_LINES:,} lines, "
        "the limit for a preamble"
    )
