"""Finding a column from what the user typed."""

import unicodedata
from collections.abc import Sequence

from fivesums.errors import InputError
from fivesums.files.cells import PADDING, quoted

_MOST_LISTED = 60


def tidy(name: str) -> str:
    """A name without padding or line breaks, its accents composed."""
    return unicodedata.normalize("NFC", " ".join(name.strip(PADDING).split()))


def folded(name: str) -> str:
    """What two spellings of one name share. A header may begin with a comment mark."""
    return tidy(name).casefold().lstrip("# ") or name.strip()


def unnamed(index: int) -> str:
    """The name given to a column that has none."""
    return f"column {index + 1}"


def is_unnamed(name: str) -> bool:
    """Whether this is such a name."""
    return name.startswith("column ") and is_position(name[7:])


def is_position(wanted: str) -> bool:
    """Whether this could mean a column counted from 1."""
    return wanted.isascii() and wanted.isdigit() and len(wanted) < 10


def find(wanted: str, names: Sequence[str], file: str) -> int | None:
    """The index of a column: by exact name, then by name in any case, then by position."""
    for spelling in (tidy, folded):
        target = spelling(wanted)
        matches = [index for index, name in enumerate(names) if spelling(name) == target]
        if len(matches) > 1:
            choices = " or ".join(f"{index + 1} ({quoted(names[index])})" for index in matches)
            raise InputError(
                f"{file}: more than one column is named {quoted(wanted)}; "
                f"give its position instead: {choices}"
            )
        if matches:
            return matches[0]
    if is_position(wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    return None


def require(wanted: str, names: Sequence[str], file: str) -> int:
    """As `find`, but an unknown column is an error that lists the known ones."""
    index = find(wanted, names, file)
    if index is not None:
        return index
    message = f"{file} has no column {quoted(wanted)}."
    if all(map(is_unnamed, names)):
        raise InputError(
            f"{message} It has {len(names)} columns and no header: give positions from 1, "
            "or name the columns with --names A,B"
        )
    if nearest := _nearest(wanted, names):
        message += f" The nearest is {quoted(nearest, 200)}."
    raise InputError(f"{message} Its columns are {listed(names)}")


def listed(names: Sequence[str]) -> str:
    """Names for a message."""
    shown = ", ".join(quoted(name, 200) for name in names[:_MOST_LISTED])
    more = len(names) - _MOST_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown


def _nearest(wanted: str, names: Sequence[str]) -> str | None:
    import difflib

    target = folded(wanted)
    by_spelling = {folded(name): name for name in names}
    close = difflib.get_close_matches(target, by_spelling, n=1, cutoff=0.6)
    # Loggers add units and serial numbers to a name, so a part of one is near it too.
    close = close or [spelling for spelling in by_spelling if target in spelling]
    return by_spelling[close[0]] if close else None
