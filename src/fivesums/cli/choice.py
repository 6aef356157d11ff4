"""Deciding which of a file's columns the command is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fivesums.cli.options import Options, UsageError
from fivesums.errors import InputError
from fivesums.files import names
from fivesums.files.cells import NUMBER, TIME, quoted
from fivesums.files.reader import Reader, Selection
from fivesums.files.table import Column, Table


@dataclass(frozen=True)
class Choice:
    selection: Selection
    """Its values are the variables that the file has, and then the weight."""
    slots: Sequence[int]
    """Which of the command's variables those are."""


def asked_for(options: Options) -> list[str | None]:
    """The command's variables as typed, y last, with None for each left for us to find."""
    if options.command in ("fit", "agree"):
        return [*options.x, options.y] if options.x else [None, options.y]
    return list(options.x)


def choose(
    reader: Reader, options: Options, asked: Sequence[str | None], index: int, count: int
) -> Choice:
    """The columns of data file number `index`, out of `count`."""
    table = reader.table
    shares = bool(options.average) and count > 1

    def require(wanted: str) -> int:
        return names.require(wanted, table.names, table.file)

    weight = [require(options.weight)] if options.weight else []
    key = None
    if options.by:
        # One reference instrument can serve every key of another file.
        key = names.find(options.by, table.names, table.file) if shares else require(options.by)
    times = _times(reader, options, index, count) if options.needs_times or options.time else []
    taken = {*weight, key, *times}
    if shares:
        found = _share(reader, asked, taken, index, count)
    else:
        found = dict(enumerate(_variables(reader, asked, taken, options.command)))
    if options.average and count > 1:
        _refuse_unstated_offset(table, times, reader.settings.utc_offset)
    selection = Selection([*found.values(), *weight], key, times if options.needs_times else ())
    return Choice(selection, list(found))


def _numeric(reader: Reader, taken: set[int | None]) -> list[int]:
    titles = reader.table.names
    numeric = [at for at, kind in enumerate(reader.kinds()) if kind == NUMBER and at not in taken]
    # Beside named columns, an unnamed first one holds row numbers.
    if len(numeric) > 1 and names.is_unnamed(titles[0]) and not names.is_unnamed(titles[1]):
        return [at for at in numeric if at]
    return numeric


def _variables(
    reader: Reader, asked: Sequence[str | None], taken: set[int | None], command: str
) -> list[int]:
    table = reader.table
    found = [
        None if each is None else names.require(each, table.names, table.file) for each in asked
    ]
    if asked and None not in asked:
        return [at for at in found if at is not None]
    free = _numeric(reader, taken | set(found))
    if not asked and len(free) >= (2 if command == "corr" else 1):
        return free
    if asked and len(free) == found.count(None):
        return [free.pop(0) if at is None else at for at in found]
    has = f"{len(free)} {'other ' * any(asked)}column{'' if len(free) == 1 else 's'} of numbers"
    shown = [table.names[at] for at in free] if len(free) > 1 else table.names
    raise InputError(
        f"{table.file} has {has}; choose with {'-x and -y' if asked else '-x'} "
        f"from {names.listed(shown)}"
    )


def _share(
    reader: Reader, asked: Sequence[str | None], taken: set[int | None], index: int, count: int
) -> dict[int, int]:
    """With --average, the variables that this file supplies."""
    table = reader.table
    # Two files that use the same name or position, or need none, hold one variable each.
    named = {names.folded(each) for each in asked if each and not names.is_position(each)}
    if len(named) < len(asked) == count:
        return {index: _variables(reader, [asked[index]], taken, "")[0]}
    if not asked or None in asked:
        raise UsageError("with --average over several files, name the columns with -x and -y")
    found = {
        slot: names.find(each or "", table.names, table.file) for slot, each in enumerate(asked)
    }
    if all(at is None for at in found.values()):
        names.require(asked[min(index, len(asked) - 1)] or "", table.names, table.file)
    return {slot: at for slot, at in found.items() if at is not None}


def _times(reader: Reader, options: Options, index: int, count: int) -> list[int]:
    table = reader.table
    if not options.time:
        return _only_times(table)
    if count == 1:
        found = [names.require(each, table.names, table.file) for each in options.time]
    else:
        # Each file has those of the time columns that are its own.
        matches = [names.find(each, table.names, table.file) for each in options.time]
        own = matches[index] if len(matches) == count else None
        if own is not None and _is_whole_time(table.columns[own]):
            return [own]
        found = [at for at in matches if at is not None]
        if not found:
            names.require(options.time[min(index, len(options.time) - 1)], table.names, table.file)
    found = list(dict.fromkeys(found))
    first = found[0]
    # Where spaces separate columns, "2024-03-01 10:00" under one name is two of them.
    if found == [1] and names.is_unnamed(table.names[0]) and table.columns[0].kind == TIME:
        return [0, 1] if _is_time_of_day(table.columns[first]) else found
    return sorted(found, key=lambda at: _is_time_of_day(table.columns[at]))


def _only_times(table: Table) -> list[int]:
    timed = [at for at, column in enumerate(table.columns) if column.kind == TIME]
    of_day = [at for at in timed if _is_time_of_day(table.columns[at])]
    dates = [at for at in timed if at not in of_day]
    if len(dates) != 1 or len(of_day) > 1 or (of_day and _is_whole_time(table.columns[dates[0]])):
        raise InputError(
            f"name the time column of {table.file} with --time; "
            f"its columns are {names.listed(table.names)}"
        )
    return dates + of_day


def _example(column: Column) -> str:
    return next((cell for cell in column.sample if cell[:1].isalnum()), "")


def _is_time_of_day(column: Column) -> bool:
    return bool(re.fullmatch(r"\d\d?(?::\d\d[^/]*|\.\d\d\.\d\d)", _example(column)))


def _is_whole_time(column: Column) -> bool:
    example = _example(column)
    return not _is_time_of_day(column) and (
        not example or ":" in example or bool(re.fullmatch(r"\d{9,}\.?\d*", example))
    )


def _refuse_unstated_offset(table: Table, times: Sequence[int], offset: int | None) -> None:
    for title in (table.names[at] for at in times):
        zone = re.search(r"(?:GMT|UTC) ?([-+]\d\d?(?::\d\d)?)", title)
        if zone and offset is None and zone[1].strip("+-0:"):
            raise InputError(
                f"{table.file}: the times in {quoted(title)} seem to be {zone[1]} from UTC. Give "
                f"--utc-offset once for each file in order, with {zone[1]} for this one"
            )
