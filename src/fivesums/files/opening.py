"""Opening the table in a source, whatever its format."""

from collections.abc import Iterator
from contextlib import suppress

from fivesums.errors import InputError
from fivesums.files.delimited import Delimited
from fivesums.files.json_lines import JsonLines, looks_like_json
from fivesums.files.source import Source
from fivesums.files.table import Settings, Table
from fivesums.files.text import Chunk, Text, chunks


def open_table(source: Source, settings: Settings) -> Table:
    """Find the table's columns. For a live source, this waits for its first rows."""
    kind = source.format()
    if kind == "parquet":
        from fivesums.files.parquet import Parquet

        return Parquet(source, settings)
    if kind == "workbook":
        from fivesums.files.workbook import open_sheet

        return open_sheet(source, settings)
    text = Text(chunks(source.data(), settings.encoding, source.name), source.arriving is not None)

    def ahead() -> Iterator[Chunk]:
        with suppress(InputError):  # Reading will come to the same fault, and report it.
            yield from chunks(source.again().data(), settings.encoding, source.name)

    # Two lines are needed, since a live pipe may begin in the middle of one.
    for lines, final in text.openings():
        if looks_like_json(lines) and not settings.delimiter:
            return JsonLines(source.name, text, settings, ahead)
        if (
            final
            or sum(not line.startswith(("#", "//")) for line in lines if line) > 1
            or settings.names
            or settings.earlier_names
        ):
            break
    return Delimited(source.name, text, settings)
