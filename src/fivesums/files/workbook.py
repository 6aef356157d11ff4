"""Reading a sheet of an xlsx workbook, by way of delimited text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from fivesums.errors import InputError
from fivesums.files import names
from fivesums.files.cells import NUMBER, quoted
from fivesums.files.delimited import Delimited
from fivesums.files.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, MEGABYTE
from fivesums.files.source import Source
from fivesums.files.table import NoRows, Settings
from fivesums.files.text import Text, chunks

_CELL_COLUMN = re.compile(rb"""\sr=["']([A-Z]+)\d+["'][^<>]*(?<!/)>""")
_CELL_ROW = re.compile(rb"""\sr=["'][A-Z]+(\d{1,12})["'][^<>]*(?<!/)>""")


def open_sheet(source: Source, settings: Settings) -> Delimited:
    """The sheet that was named, or else the first that has the columns wanted."""
    assert source.path is not None
    try:
        with source.path.open("rb") as file:
            _check_size(file, source.name)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            return _choose(workbook, source.name, settings)
    # zipfile raises a RuntimeError for a member that is encrypted, or packed in an unknown way.
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{source.name} is a damaged workbook: {error}") from error


def _choose(workbook: CalamineWorkbook, file: str, settings: Settings) -> Delimited:
    titles = [each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if settings.sheet is not None:
        index = names.find(settings.sheet, titles, file)
        if index is None:
            raise InputError(
                f"{file} has no sheet {quoted(settings.sheet)}. "
                f"Its sheets are {names.listed(titles)}"
            )
        titles = [titles[index]]
    tables, failure = [], NoRows(f"{file} has no sheets")
    for title in titles:
        name = f"{file}, sheet {quoted(title)}"
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        text = Text(chunks(_as_text(sheet), "utf-8", name), live=False)
        try:
            table = Delimited(name, text, replace(settings, delimiter="\t"))
        except NoRows as error:
            failure = error
            continue
        table.unit = "row"
        tables.append((_merit(table, settings), title, table))
    if not tables:
        raise failure
    merit, _, table = max(tables, key=lambda entry: entry[0])
    if others := [title for its, title, other in tables if its == merit and other is not table]:
        table.note = f"read {table.file}; --sheet chooses another: {names.listed(others)}"
    return table


def _merit(table: Delimited, settings: Settings) -> tuple[int, bool]:
    known = set(map(names.folded, table.names))
    has_readings = any(each.kind == NUMBER and len(each.sample) > 1 for each in table.columns)
    return sum(names.folded(each) in known for each in settings.wanted), has_readings


def _as_text(sheet: CalamineSheet) -> Iterator[bytes]:
    """A line for each row from the first, so that line numbers are the sheet's own."""
    if sheet.start is None:
        return
    rows = sheet.iter_rows()
    while some := list(islice(rows, 10_000)):
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
            map(_cell, row) for row in some
        )
        yield text.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if not isinstance(value, float):
        return re.sub("[\r\n]+", " ", value) if isinstance(value, str) else str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being taken for a thousand among decimal commas.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _check_size(file: io.BufferedReader, name: str) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{name} unpacks to more than the limit of {MAX_WORKBOOK_BYTES // MEGABYTE} MB; "
                "save it as CSV"
            )
        for member in archive.namelist():
            if "worksheets/" in member and _area(archive, member) > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet that spans more than the limit of {MAX_SHEET_CELLS:,} "
                    "cells; delete any stray cell far from the table, or save it as CSV"
                )


def _area(archive: zipfile.ZipFile, member: str) -> int:
    """The cells from A1 to the furthest filled ones, all of which the parser would allocate."""
    rows, letters, overlap = 0, set(), b""
    with archive.open(member) as sheet:
        while piece := sheet.read(4 * MEGABYTE):
            letters.update(_CELL_COLUMN.findall(overlap + piece))
            rows = max([rows, *map(int, set(_CELL_ROW.findall(overlap + piece)))])
            overlap = piece[-200:]
    # Columns count in base 26, from A for 1.
    return rows * max(
        (sum((code - 64) * 26**at for at, code in enumerate(each[::-1][:8])) for each in letters),
        default=0,
    )
