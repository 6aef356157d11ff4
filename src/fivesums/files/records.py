"""Lines of delimited text to records of cells."""

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fivesums.files.limits import MAX_LINE_BYTES, MAX_QUOTED_LINES

SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_BYTES))


class Record(NamedTuple):
    start: int
    """The index of its first line."""
    stop: int
    cells: list[str]
    unclosed: bool = False
    """A quote opens on this line, and nothing closes it."""


def records(lines: Sequence[str], delimiter: str) -> Iterator[Record]:
    """Split lines into cells. An unclosed quote spoils its own line and no other."""
    if delimiter == SPACES and lines:
        lines = single_spaced("\n".join([*lines, ""]).encode()).decode().split("\n")[:-1]
    start = 0
    while start < len(lines):
        line = lines[start]
        if '"' in line:
            record = _with_quotes(lines, start, delimiter)
        else:
            record = Record(start, start + 1, line.split(delimiter))
        yield record
        start = record.stop


def _with_quotes(lines: Sequence[str], start: int, delimiter: str) -> Record:
    cells = next(csv.reader([lines[start] + "\n"], delimiter=delimiter, skipinitialspace=True))
    if not cells[-1].endswith("\n"):
        return Record(start, start + 1, cells)
    stop = min(len(lines), start + MAX_QUOTED_LINES)
    onwards = (lines[index] + "\n" for index in range(start, stop))
    reader = csv.reader(onwards, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        whole = next(reader)
    except csv.Error:
        return Record(start, start + 1, cells, unclosed=True)
    return Record(start, start + reader.line_num, whole)


def single_spaced(data: bytes) -> bytes:
    """Whole lines with one space between cells and none at either end."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    space, line_end = ord(" "), (codes == ord("\n")) | (codes == ord("\r"))
    is_space = codes == space
    spare = is_space.copy()
    spare[:-1] &= is_space[1:] | line_end[1:]
    codes = codes[~spare]
    leading = codes == space
    leading[1:] &= codes[:-1] == ord("\n")
    return bytes(codes[~leading] if leading.any() else codes)
