"""What the text of one cell looks like: nothing, a missing mark, a number, a time or words."""

import re
from collections.abc import Iterable
from functools import lru_cache

# One letter each, so that a row's kinds make a string that can be counted and searched.
EMPTY, MISSING, NUMBER, TIME, WORDS = "_", "?", "n", "t", "w"

# Besides spaces: what fixed-width writers, old end-of-file marks and joined files leave behind.
PADDING = " \t\r\n\x00\x1a\xa0\ufeff"

_NO_VALUE = ("", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "nat", "<na>", "\\n")
_DASHES = ("-", "--", "---", "----", "–", "—", "?", ".", "missing")
_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
MISSING_WORDS = frozenset(_NO_VALUE + _DASHES + _SPREADSHEET_ERRORS)

_NUMBER = re.compile(
    r"""(?:[-+−]\ *)?
        (?: (?: \d{1,3}(?:[,.'’\ \xa0\u202f]\d{3})+ | \d+ ) (?:[.,]\d+|\.)? | [.,]\d+ )
        (?:[ed][-+]?\d+)? \ ?%?
      | [-+]?inf(?:inity)?""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = re.compile(
    rf"""(?: \d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}} | \d{{4}}[-/]\d\d | \d\d?:\d\d | \d{{8}}T\d\d
           | (?:[a-z]{{3,9}},?\ )?
             (?: \d\d?[-/.\ ]*{_MONTH}[-/.,\ ]*\d\d | {_MONTH}\.?\ +\d\d?,?\ \d\d ) )
         (?: [-+\d:.\ TZ_] | ,(?=\ ) | [ap]\.?m | utc | gmt )* (?:\ [a-z]{{3,4}})?""",
    re.VERBOSE | re.IGNORECASE,
)


@lru_cache(maxsize=1 << 14)
def kind_of(cell: str) -> str:
    """The kind of one cell, whatever its padding."""
    text = cell.strip(PADDING)
    if not text:
        return EMPTY
    if text.lower() in MISSING_WORDS:
        return MISSING
    if _NUMBER.fullmatch(text):
        return NUMBER
    return TIME if _TIME.fullmatch(text) else WORDS


def kinds_of(cells: Iterable[str]) -> str:
    """The kinds of several cells, a letter for each."""
    return "".join(map(kind_of, cells))


def has_values(kinds: str) -> bool:
    """Whether any of these cells is a number or a time."""
    return NUMBER in kinds or TIME in kinds


def commonest_kind(kinds: str) -> str:
    """The kind of a column with these cells. Missing marks have no vote; values win a tie."""
    winner = max((NUMBER, TIME, WORDS), key=kinds.count)
    return winner if winner in kinds else EMPTY


def quoted(text: str, most: int = 60) -> str:
    """Text from a file, made short and printable for a message."""
    return repr(text if len(text) <= most else text[:most] + "…")
