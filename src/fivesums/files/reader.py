"""Reading chosen columns of a source as batches of numbers, keys and times."""

import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fivesums.errors import InputError
from fivesums.files import times
from fivesums.files.batches import Batch
from fivesums.files.cells import (
    EMPTY,
    NUMBER,
    PADDING,
    TIME,
    commonest_kind,
    kind_of,
    kinds_of,
    quoted,
)
from fivesums.files.codes import Codes, Extremes
from fivesums.files.numerals import Notation, NumberReader, Numbers, as_doubles, blanked
from fivesums.files.opening import open_table
from fivesums.files.source import Source
from fivesums.files.table import (
    CUT_SHORT,
    UNREADABLE,
    BadCells,
    Block,
    Mask,
    Omission,
    Part,
    Settings,
)
from fivesums.parallel import fold

T = TypeVar("T")


@dataclass(frozen=True)
class Selection:
    """The columns to read, by index."""

    values: Sequence[int]
    key: int | None = None
    times: Sequence[int] = ()

    @property
    def chosen(self) -> list[int]:
        return [*self.values, *self.times, *([] if self.key is None else [self.key])]


class Reader:
    """The table in one source, ready to be read."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.table = open_table(source, settings)

    def kinds(self) -> list[str]:
        """Each column's kind. One that is empty at first is followed down to its first values."""
        kinds = [column.kind for column in self.table.columns]
        empty = [at for at, kind in enumerate(kinds) if kind == EMPTY]
        for block in self._ahead(empty) if empty else ():
            for at, cells in zip(empty, block.cells, strict=True):
                if kinds[at] == EMPTY:
                    texts = pc.unique(cells.drop_null())[:200].cast(pa.string()).to_pylist()
                    kinds[at] = commonest_kind(kinds_of(texts))
            if EMPTY not in kinds:
                break
        return kinds

    def read(self, selection: Selection, collect: Callable[[Batch], object]) -> None:
        """Hand over the rows in order. Those before a bad one come before its error is raised."""
        convert = _Converter(self, selection).convert

        def hand_over(outcome: tuple[Batch, InputError | None]) -> None:
            batch, error = outcome
            collect(batch)
            if error:
                raise error

        self.table.doubles = frozenset(
            at
            for at in set(selection.values) - {selection.key, *selection.times}
            if self.table.columns[at].kind == NUMBER and not self.numbers(at).expects_commas
        )
        parts = self.table.parts(selection.chosen)
        # Threads would keep live rows waiting for later ones, and cost a small file more time.
        if self.source.arriving is None and (self.source.size or len(self.source.start)) > 200_000:
            fold(parts, convert, hand_over)
        else:
            for part in parts:
                hand_over(convert(part))

    def clock(self, columns: Sequence[int]) -> times.Clock:
        """How to read these columns as one time."""
        samples = [self.table.columns[at].sample for at in columns]
        looks: Iterator[tuple[pa.Array, Sequence[int]]] = (
            (times.joined(block.cells), block.lines) for block in self._ahead(columns)
        )
        if self.source.arriving is not None and self.source.path is None:
            # A live pipe cannot be looked into, so its first rows must do.
            rows = min(map(len, samples))
            cells = times.joined([pa.array(each[:rows], pa.string()) for each in samples])
            looks = iter([(cells, [self.table.first_line] * rows)])
        return times.choose_clock(looks, self.settings, f"{self.table.file}, {self.table.unit}")

    def numbers(self, column: int) -> NumberReader:
        """How to read this column's numbers."""
        if decimal := self.settings.decimal:
            return NumberReader(Notation.stated(decimal), Notation(), stated=True)
        sample = self.table.columns[column].sample
        own = Notation.of(sample)
        if own.decimals and not own.thousands and "doubt" not in map(own.role, _marks(sample)):
            return NumberReader(own, Notation())
        file = self._notation
        if self.table.delimiter == ";" and not file.decimals:
            # Semicolons are used where the comma is the decimal mark. But 987 beside 1,234 or
            # 1.234 suggests thousands, so either of those is left in doubt.
            marks = {"".join(_marks([cell])) for cell in sample if kind_of(cell) == NUMBER}
            if marks in ({","}, {".", ""}):
                file = Notation(frozenset(","))
        return NumberReader(own, file)

    @cached_property
    def _notation(self) -> Notation:
        numeric = [each.sample[:100] for each in self.table.columns if each.kind == NUMBER]
        return Notation.of(set(chain(*numeric[:100])))

    def _ahead(self, columns: Sequence[int]) -> Iterator[Block]:
        """Some columns from the start, read beside the main pass and without disturbing it."""
        with suppress(InputError):  # The main pass will come to the same fault, and report it.
            table = open_table(self.source.again(), self.settings)
            if table.names == self.table.names:
                for part in table.parts(columns):
                    yield part.quick() or part.careful()


def _marks(sample: Sequence[str]) -> list[str]:
    text = "".join(sample)
    return [mark for mark in ".," if mark in text]


class _Converter:
    """Turns parts into batches. It never changes, so threads can share it."""

    def __init__(self, reader: Reader, selection: Selection) -> None:
        self._table, self._settings, self._selection = reader.table, reader.settings, selection
        self._line_by_line = threading.Lock()
        self._clock = reader.clock(selection.times) if selection.times else None
        self._values = [self._value_reader(reader, at) for at in selection.values]
        titles = [reader.table.names[at] for at in selection.values]
        self._real = [Codes.for_column(self._settings.real, title) for title in titles]

    def _value_reader(
        self, reader: Reader, at: int
    ) -> Callable[[pa.Array], tuple[Numbers, Mask | None]]:
        column = reader.table.columns[at]
        codes = Codes.for_column(self._settings.missing, column.name)
        clock = reader.clock([at]) if column.kind == TIME else None
        numbers = reader.numbers(at)

        def read(cells: pa.Array) -> tuple[Numbers, Mask | None]:
            cells, in_words = codes.remove_words(cells)
            values = times.as_seconds(clock.read(cells)) if clock else numbers.read(cells)
            values, in_figures = codes.remove_numbers(values)
            if in_words is None or in_figures is None:
                return values, in_figures if in_words is None else in_words
            return values, in_words | in_figures

        return read

    def convert(self, part: Part) -> tuple[Batch, InputError | None]:
        """A part's rows up to the first that stops the work, and the error for that one."""
        if (block := part.quick()) is not None:
            with suppress(BadCells):
                return self._batch(block), None
        # Reading line by line holds the GIL, so several at once would only take more memory.
        with self._line_by_line:
            block, fault = part.careful(), None
        skipping = self._settings.skip_bad_rows
        while True:
            bad = [each for each in block.omissions if each.reason == UNREADABLE]
            if bad and block.unfinished:
                block = replace(block, omissions=[bad[0]._replace(reason=CUT_SHORT)])
            elif bad and not skipping:
                line, _, problem = min(bad)
                fault = (
                    f"{self._table.place(line)}: {problem}; --skip-bad-rows leaves out such rows"
                )
                block = _before(block, line)
            try:
                return self._batch(block), InputError(fault) if fault else None
            except BadCells as cells:
                lines = np.asarray(block.lines)[cells.rows].tolist()
                if cells.ambiguous:
                    fault = f"{self._table.place(lines[0])}: {cells}"
                    block = _before(block, lines[0])
                else:
                    omitted = [Omission(line, UNREADABLE, str(cells)) for line in lines]
                    block = replace(block.only(~cells.rows), omissions=block.omissions + omitted)

    def _batch(self, block: Block) -> Batch:
        selection, cells = self._selection, block.cells
        count = len(selection.values)
        read = [
            self._in_column(at, reader, column)
            for at, reader, column in zip(selection.values, self._values, cells, strict=False)
        ]
        stamps = None
        if self._clock:
            column = times.joined(cells[count : count + len(selection.times)])
            stamps = self._in_column(selection.times[0], self._clock.read, column)
        return Batch(
            values=[values for values, _ in read],
            coded=[coded for _, coded in read],
            extremes=[
                Extremes.of(as_doubles(values), real)
                for (values, _), real in zip(read, self._real, strict=True)
            ],
            keys=None if selection.key is None else _keys(cells[-1]),
            times=stamps,
            lines=block.lines,
            whole_rows=block.whole_rows,
            omissions=block.omissions,
            unfinished=block.unfinished,
        )

    def _in_column(self, at: int, read: Callable[[pa.Array], T], cells: pa.Array) -> T:
        try:
            return read(cells)
        except BadCells as bad:
            problem = f"in column {quoted(self._table.names[at], 200)}, {bad}"
            raise BadCells(bad.rows, problem, ambiguous=bad.ambiguous) from None


def _before(block: Block, line: int) -> Block:
    earlier = [each for each in block.omissions if each.line < line]
    return replace(block.only(np.asarray(block.lines) < line), omissions=earlier)


def _keys(cells: pa.Array) -> pa.Array:
    """Keys as text, so that 007 is not 7, without padding and with accents composed."""
    if pa.types.is_floating(cells.type):
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.int64())
    keys = pc.utf8_trim(cells.cast(pa.string()), PADDING)
    if pc.all(pc.string_is_ascii(keys)).as_py() is False:
        encoded = keys.dictionary_encode()
        composed = [unicodedata.normalize("NFC", key) for key in encoded.dictionary.to_pylist()]
        keys = pa.array(composed).take(encoded.indices)
    return blanked(keys, pc.equal(keys, ""))
