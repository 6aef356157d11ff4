"""Reading the rows of delimited text: by pyarrow where they are plain, line by line elsewhere."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import csv

from fivesums.files.cells import PADDING, TIME, WORDS, has_values, kind_of, kinds_of, quoted
from fivesums.files.finder import find_layout
from fivesums.files.layout import Layout, is_blank
from fivesums.files.limits import MAX_LINE_BYTES, MAX_TRAILER_LINES
from fivesums.files.numerals import loses_digits
from fivesums.files.records import SPACES, Record, records, single_spaced
from fivesums.files.table import (
    CUT_SHORT,
    NOT_DATA,
    UNREADABLE,
    Block,
    Omission,
    Part,
    Settings,
    Table,
    TextRow,
    block_of_text,
    field_at,
)
from fivesums.files.text import NO_LINES, Chunk, Text

_TOTAL_LINE = re.compile(rb'\n"?(?:grand |sub-?)?total', re.IGNORECASE)


class Delimited(Table):
    """A table of delimited text."""

    def __init__(self, file: str, text: Text, settings: Settings) -> None:
        attempts = (
            find_layout(lines, settings, file, final=final, live=text.live)
            for lines, final in text.openings()
        )
        self.layout: Layout = next(layout for layout in attempts if layout is not None)
        super().__init__(file, self.layout.columns)
        self.delimiter = self.layout.delimiter
        self.first_line = self.layout.start + 1
        self._text = text

    def parts(self, chosen: Sequence[int]) -> Iterator[Part]:
        strays = [Omission(index + 1, NOT_DATA) for index in self.layout.strays]
        yield Part(lambda: block_of_text([], len(chosen), omissions=strays))
        # Lines that are not rows are held back until a row follows; if none does, they were
        # a trailer. A record of several lines is held back in the same way until it is whole.
        held = NO_LINES
        for chunk in self._text.from_line(self.layout.start + 1):
            if chunk.abandoned:
                yield Part(partial(_abandoned, chunk, chosen))
                continue
            chunk = held + chunk
            if chunk.unfinished:
                held = chunk
                continue
            rows, held = self._split_after_last_row(chunk, chosen)
            if rows.line_count:
                yield Part(partial(self._careful, rows, chosen), partial(self._quick, rows, chosen))
            if held.line_count > MAX_TRAILER_LINES:
                # A spreadsheet may save a million empty rows; only their number is kept.
                filled = _without_blank_end(held, self.layout.delimiter)
                held = replace(
                    held, data=filled.data + b"\n" * (held.line_count - filled.line_count)
                )
            if len(held.data) > MAX_LINE_BYTES or self._count_filled(held) > MAX_TRAILER_LINES:
                yield Part(partial(self._careful, held, chosen))
                held = NO_LINES
        yield from self._ending(held, chosen)

    def _ends_table(self, record: Record, chosen: Sequence[int]) -> bool:
        """Whether a record is a row, were it the last. A label in front makes it a trailer."""
        layout, first = self.layout, record.cells[0]
        is_label = layout.starts_with_value and kind_of(first) == WORDS
        is_read = 0 in chosen and layout.columns[0].kind != TIME
        return layout.is_data(record) and (is_read or not is_label)

    def _split_after_last_row(self, chunk: Chunk, chosen: Sequence[int]) -> tuple[Chunk, Chunk]:
        delimiter = self.layout.delimiter
        if self._ends_table(next(records([chunk.last_line()], delimiter)), chosen):
            return chunk, NO_LINES
        filled = _without_blank_end(chunk, delimiter)
        # Without quotes every line is a record, so the last few hundred are enough to look at.
        skip = 0 if b'"' in filled.data else max(0, filled.line_count - MAX_TRAILER_LINES - 1)
        found = deque(records(filled.split(skip)[1].lines(), delimiter), 2 * MAX_TRAILER_LINES)
        stop = next((each.stop for each in reversed(found) if self._ends_table(each, chosen)), 0)
        return chunk.split(skip + stop)

    def _ending(self, chunk: Chunk, chosen: Sequence[int]) -> Iterator[Part]:
        """The last lines: perhaps a few rows, a row cut short, and a trailer."""
        layout = self.layout
        lines = _without_blank_end(chunk, layout.delimiter).lines()
        found = [each for each in records(lines, layout.delimiter) if not is_blank(each.cells)]
        rows = max((at + 1 for at, r in enumerate(found) if self._ends_table(r, chosen)), default=0)
        while rows < len(found) and self._is_broken_row(found[rows], alone=rows + 1 == len(found)):
            rows += 1
        trailer = [Omission(chunk.first_line + each.start, NOT_DATA) for each in found[rows:]]
        if rows:
            last = found[rows - 1]
            unfinished = chunk.unfinished and last.stop == chunk.line_count
            earlier, final = chunk.split(last.stop)[0].split(last.start)
            yield Part(partial(self._careful, earlier, chosen))
            if len(last.cells) < (layout.width if unfinished else layout.least_width) or (
                unfinished and last.unclosed
            ):
                trailer.insert(0, Omission(final.first_line, CUT_SHORT))
            else:
                yield Part(partial(self._careful, final, chosen, unfinished=unfinished))
        yield Part(lambda: block_of_text([], len(chosen), omissions=trailer))

    def _is_broken_row(self, record: Record, alone: bool) -> bool:
        layout, cells = self.layout, record.cells
        if layout.starts_like_data(cells):
            return True
        if layout.starts_with_value or layout.is_comment(cells) or not alone:
            return False
        return has_values(kinds_of(cells)) and layout.could_be_a_name(cells)

    def _quick(self, chunk: Chunk, chosen: Sequence[int]) -> Block | None:
        layout, data = self.layout, chunk.data
        if max(chosen) >= layout.width or self._hides_other_lines(data):
            return None
        if layout.delimiter == SPACES:
            data = single_spaced(data)
        table = self._parse(data, chosen, self.doubles) if self.doubles else None
        if table is None:
            # Text costs only a little more, and a file that needs it once will need it again.
            self.doubles = frozenset()
            table = self._parse(data, chosen, frozenset())
        if table is None:
            return None
        lines: Sequence[int] = range(chunk.first_line, chunk.first_line + chunk.line_count)
        if table.num_rows != chunk.line_count:
            lines = _filled_lines(data, chunk.first_line)
        # Fewer rows than lines means that a quote has joined some.
        if table.num_rows != len(lines):
            return None
        cells = [field_at(table, [str(at)]) for at in chosen]
        if all(column.null_count for column in cells) and b"\n\n" in b"\n" + self._bare(data):
            return None
        return Block(cells, lines, partial(_row_lines, chunk, len(lines)))

    def _parse(
        self, data: bytes, chosen: Sequence[int], doubles: frozenset[int]
    ) -> pa.Table | None:
        """Every type is stated, so that none is chosen from a block's looks."""
        titles = [str(at) for at in range(self.layout.width)]
        types = {str(at): pa.float64() if at in doubles else pa.string() for at in chosen}
        quote = '"' if b'"' in data else False
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=titles, use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(delimiter=self.layout.delimiter, quote_char=quote),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    include_columns=list(types),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        rounded = any(loses_digits(table.column(str(at)).to_numpy()) for at in doubles)
        return None if rounded else table

    def _hides_other_lines(self, data: bytes) -> bool:
        """Whether there may be a comment or a subtotal, which can have a row's shape."""
        if b"#" in data and (data.startswith(b"#") or b"\n#" in data):
            return True
        if b'"' in data and (self.layout.delimiter + ' "').encode() in data:
            return True  # pyarrow would keep quotes that follow a space.
        # A search for one byte is many times faster than one for a word.
        has_word = (b"l" in data and b"otal" in data) or (b"L" in data and b"OTAL" in data)
        return has_word and self.layout.starts_with_value and bool(_TOTAL_LINE.search(b"\n" + data))

    def _bare(self, data: bytes) -> bytes:
        """Lines without their separators, so that a blank row is an empty line."""
        return data.translate(None, b'" \t\r' + self.layout.delimiter.encode())

    def _count_filled(self, chunk: Chunk) -> int:
        return len(self._bare(chunk.data).split())

    def _careful(self, chunk: Chunk, chosen: Sequence[int], unfinished: bool = False) -> Block:
        omissions: list[Omission] = []
        rows = self._rows(chunk, chosen, omissions)
        return block_of_text(rows, len(chosen), omissions=omissions, unfinished=unfinished)

    def _rows(
        self, chunk: Chunk, chosen: Sequence[int], omissions: list[Omission]
    ) -> Iterator[TextRow]:
        layout, lines = self.layout, chunk.lines()
        for record in records(lines, layout.delimiter):
            cells, line = record.cells, chunk.first_line + record.start
            if is_blank(cells):
                continue
            text = " ".join(lines[record.start : record.stop])
            if not cells[0][:1].isdigit() and self._is_note(record, text):
                omissions.append(Omission(line, NOT_DATA))
            elif problem := self._problem(record, text):
                omissions.append(Omission(line, UNREADABLE, problem))
            else:
                yield line, text, [cells[at] if at < len(cells) else "" for at in chosen]

    def _is_note(self, record: Record, text: str) -> bool:
        layout, cells = self.layout, record.cells
        if layout.starts_like_data(cells):
            return False
        if text.strip(PADDING) in layout.heading or layout.is_comment(cells):
            return True
        if layout.starts_with_value and cells[0].strip() and layout.is_total(cells):
            return True
        is_sentence = len(cells) < layout.least_width or (layout.width > 1 and is_blank(cells[1:]))
        return is_sentence and layout.starts_with_value and not has_values(kinds_of(cells))

    def _problem(self, record: Record, text: str) -> str | None:
        layout = self.layout
        if record.unclosed or (record.stop - record.start > 1 and self._swallows_rows(record)):
            return f"a quote opens and is never closed in {quoted(text)}"
        if layout.fits(record.cells):
            return None
        return f"{len(record.cells)} fields where {layout.width} are expected, in {quoted(text)}"

    def _swallows_rows(self, record: Record) -> bool:
        """Whether two stray quotes have made one cell of the rows between them."""
        inner = [line for cell in record.cells for line in cell.split("\n")[1:]]
        inner = [
            line for line in inner if line.count(self.layout.delimiter) >= self.layout.width - 1
        ]
        return any(
            len(each.cells) == self.layout.width and has_values(kinds_of(each.cells))
            for each in records([line.replace('"', "") for line in inner], self.layout.delimiter)
        )


def _abandoned(chunk: Chunk, chosen: Sequence[int]) -> Block:
    omissions = [Omission(chunk.first_line, CUT_SHORT)] if chunk.data.strip() else []
    return block_of_text([], len(chosen), omissions=omissions)


def _filled_lines(data: bytes, first_line: int) -> list[int]:
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1 - (codes[ends - 1] == ord("\r"))
    lines: list[int] = (np.flatnonzero(lengths > 0) + first_line).tolist()
    return lines


def _row_lines(chunk: Chunk, rows: int) -> bytes:
    if rows == chunk.line_count:
        return chunk.data.replace(b"\r", b"")
    return b"".join(line + b"\n" for line in chunk.data.splitlines() if line.strip())


def _without_blank_end(chunk: Chunk, delimiter: str) -> Chunk:
    filled = len(chunk.data.rstrip(b" \t\r\n" + delimiter.encode()))
    return chunk.split(chunk.data.count(b"\n", 0, filled) + 1 if filled else 0)[0]
