"""What every format gives: named columns, and their cells block by block."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fivesums.errors import InputError
from fivesums.files.limits import MAX_COLUMNS
from fivesums.files.names import unnamed

Mask = NDArray[np.bool_]
TextRow = tuple[int, str, Sequence[str | None]]
"""A line number, the whole row, and its chosen cells."""

# Why a line gave no row.
CUT_SHORT, UNREADABLE, NOT_DATA = "cut_short", "unreadable", "not_data"


@dataclass(frozen=True)
class Settings:
    """What the user said about how to read a file."""

    wanted: tuple[str, ...] = ()
    """The columns asked for, which help to tell the header from the lines around it."""
    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    names: tuple[str, ...] = ()
    earlier_names: tuple[str, ...] = ()
    """The names in the file that this one was rotated from, in case it has no header."""
    sheet: str | None = None
    time_format: str | None = None
    utc_offset: int | None = None
    """Seconds east of UTC, for times that do not state their own."""
    missing: tuple[str, ...] = ()
    real: tuple[str, ...] = ()
    skip_bad_rows: bool = False
    identify_rows: bool = False
    """Whether `Block.whole_rows` will be called."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    """The commonest kind of cell in the first rows."""
    sample: Sequence[str] = ()


class Omission(NamedTuple):
    """A line that gave no row."""

    line: int
    reason: str
    problem: str = ""
    """For an unreadable line, what is wrong with it."""


@dataclass(frozen=True)
class Block:
    """The chosen columns of some consecutive rows."""

    cells: list[pa.Array]
    lines: Sequence[int]
    whole_rows: Callable[[], bytes]
    """Every row in full, a line each: what tells these rows from others with equal readings."""
    omissions: list[Omission] = field(default_factory=list)
    unfinished: bool = False
    """The one row here has no line end yet, so it may still change."""

    def only(self, kept: Mask) -> "Block":
        """The same block with some of its rows."""
        return replace(
            self,
            cells=[column.filter(pa.array(kept)) for column in self.cells],
            lines=list(compress(self.lines, kept)),
            whole_rows=lambda: b"".join(compress(self.whole_rows().splitlines(True), kept)),
        )


@dataclass(frozen=True)
class Part:
    """Rows that can be parsed on any thread, in up to two ways that agree where both work."""

    careful: Callable[[], Block]
    quick: Callable[[], Block | None] = lambda: None
    """Tried first. Gives None unless every line is a plain row."""


class BadCells(Exception):
    """Some cells of a column cannot be read; the message is about the first."""

    def __init__(self, rows: Mask, problem: str, *, ambiguous: bool = False) -> None:
        super().__init__(problem)
        self.rows = rows
        self.ambiguous = ambiguous


class NoRows(InputError):
    """A file or sheet holds no table."""


class EmptyFile(NoRows):
    """A file has nothing in it yet."""


class Table(ABC):
    """The table in one file."""

    unit = "line"
    """What a message calls a place in the file."""
    delimiter: str | None = None
    first_line = 1
    doubles: frozenset[int] = frozenset()
    """Columns whose plain numbers may be handed over as doubles, instead of as text."""
    note: str | None = None
    """Something that the user should know about how the table was chosen."""

    def __init__(self, file: str, columns: Sequence[Column]) -> None:
        check_width(len(columns), file)
        self.file = file
        self.columns = columns
        self.names = [column.name or unnamed(at) for at, column in enumerate(columns)]

    @abstractmethod
    def parts(self, chosen: Sequence[int]) -> Iterator[Part]:
        """The rows in order, with the cells of the chosen columns. Can be called once."""

    def place(self, line: int) -> str:
        return f"{self.file}, {self.unit} {line}"


def check_width(columns: int, file: str) -> None:
    """Refuse a table past the limit."""
    if columns > MAX_COLUMNS:
        raise InputError(f"{file} has {columns:,} columns, more than the limit of {MAX_COLUMNS:,}")


def block_of_text(rows: Iterable[TextRow], width: int, **others: Any) -> Block:
    """A block from rows, taken a few at a time since Python's objects dwarf their text."""
    rows, lines, texts = iter(rows), array("q"), []
    pieces: list[list[pa.Array]] = [[pa.nulls(0, pa.string())] for _ in range(width)]
    while some := list(islice(rows, 10_000)):
        lines.extend(row[0] for row in some)
        texts.append("".join(row[1] + "\n" for row in some).encode())
        for at, column in enumerate(pieces):
            column.append(pa.array([row[2][at] or None for row in some], pa.string()))
    return Block(list(map(pa.concat_arrays, pieces)), lines, lambda: b"".join(texts), **others)


def field_at(columns: pa.Table | pa.RecordBatch, path: Sequence[str | int]) -> pa.Array:
    """A field that may be nested, null wherever a level above it is."""
    cells = columns.column(path[0])
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    for step in path[1:]:
        cells = cells.flatten()[cells.type.get_field_index(step)]
    return cells
