"""Writing text that came from files without letting it steer the terminal."""

import codecs
import io
import re
import sys
import unicodedata

# Control codes, and the marks that reverse the direction of what follows.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_IN_ASCII = str.maketrans({"−": "-", "±": "+/-", "…": "..."})


def tolerate_any_encoding() -> None:
    """Spell out what the terminal's encoding lacks, instead of failing."""

    def spelled_out(error: UnicodeError) -> tuple[bytes, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = error.object[error.start : error.end].translate(_IN_ASCII)
        return text.encode("ascii", "backslashreplace"), error.end

    codecs.register_error("spelled-out", spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled-out")


def printable(text: str) -> str:
    """One line, with each control code spelled out."""
    return _STEERING.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


def width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)


def tell(message: str) -> None:
    """Write a note or an error, apart from the results."""
    print(f"fivesums: {printable(message)}", file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
