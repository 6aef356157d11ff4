"""Bytes to chunks of whole, numbered lines of UTF-8."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from fivesums.errors import InputError
from fivesums.files.following import Stopped
from fivesums.files.limits import MAX_LINE_BYTES, MAX_PREAMBLE_LINES, MEGABYTE

_LINE_FEED, _RETURN = 10, 13


@dataclass(frozen=True)
class Chunk:
    """Lines that each end in LF or CRLF."""

    data: bytes
    first_line: int
    line_count: int
    unfinished: bool = False
    """This is the last line, and the file had no line end after it."""
    abandoned: bool = False
    """This line was still being written when following stopped."""

    def lines(self) -> list[str]:
        """The lines as text, without their ends."""
        return self.data.decode().replace("\r", "").split("\n")[:-1]

    def last_line(self) -> str:
        return self.data[self.data.rfind(b"\n", 0, -1) + 1 : -1].decode().rstrip("\r")

    def split(self, count: int) -> tuple["Chunk", "Chunk"]:
        """The first `count` lines, and the rest."""
        count = max(0, min(count, self.line_count))
        rest = self.data.split(b"\n", count)[-1]
        return (
            Chunk(self.data[: len(self.data) - len(rest)], self.first_line, count),
            replace(
                self,
                data=rest,
                first_line=self.first_line + count,
                line_count=self.line_count - count,
            ),
        )

    def __add__(self, later: "Chunk") -> "Chunk":
        if not self.line_count:
            return later
        return replace(
            later,
            data=self.data + later.data,
            first_line=self.first_line,
            line_count=self.line_count + later.line_count,
        )


NO_LINES = Chunk(b"", 1, 0)


def chunks(pieces: Iterable[bytes], encoding: str, file: str) -> Iterator[Chunk]:
    """Cut bytes at line ends of any kind. A last line without one comes as a chunk of its own."""
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    line, rest, after_return = 1, b"", False
    try:
        for piece in pieces:
            if not (is_utf8 and piece.isascii() and not decoder.getstate()[0]):
                try:
                    piece = decoder.decode(piece).encode()
                except UnicodeError as error:
                    raise _not_text(error, file, encoding, line) from None
            if not piece:
                continue
            if line == 1:
                piece = piece.removeprefix(codecs.BOM_UTF8)
            # A CRLF may be cut in two; its CR has already ended the line.
            if after_return:
                piece = piece.removeprefix(b"\n")
            after_return = piece.endswith(b"\r")
            piece = _without_bare_returns(piece)
            end = piece.rfind(b"\n") + 1
            if len(rest) + (piece.find(b"\n") if end else len(piece)) > MAX_LINE_BYTES:
                raise InputError(
                    f"{file}, line {line}: longer than the limit of "
                    f"{MAX_LINE_BYTES // MEGABYTE} MB; this is not a table of text"
                )
            if not end:
                rest += piece
                continue
            is_whole = not rest and end == len(piece)
            data, rest = piece if is_whole else rest + memoryview(piece)[:end], piece[end:]
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == _LINE_FEED))
            yield Chunk(data, line, count)
            line += count
    except Stopped:
        yield Chunk(rest + b"\n", line, 1, abandoned=True)
        raise
    if rest:
        yield Chunk(rest + b"\n", line, 1, unfinished=True)


class Text:
    """Chunks whose beginning can be looked at, more and more of it, before they are read."""

    def __init__(self, source: Iterator[Chunk], live: bool) -> None:
        self._source = source
        self._seen: list[Chunk] = []
        self.live = live

    def openings(self) -> Iterator[tuple[list[str], bool]]:
        """Ever more of the first lines, each time with whether there will be no more."""
        lines: list[str] = []
        unread = NO_LINES
        wanted, size = 200, 0
        coming = chain(list(self._seen), self._remembering())
        while True:
            if not unread.line_count:
                chunk = next(coming, None)
                if chunk is None or chunk.abandoned:
                    yield lines, True
                    return
                unread, size = chunk, size + len(chunk.data)
            taken, unread = unread.split(wanted - len(lines))
            lines += taken.lines()
            if len(lines) > MAX_PREAMBLE_LINES + 200 or size > 4 * MAX_LINE_BYTES:
                yield lines, True
                return
            # A live source may now fall silent, and a wide one is slow to look at.
            if len(lines) == wanted or self.live or len(taken.data) > MEGABYTE:
                yield lines, False
            if len(lines) == wanted:
                wanted = min(wanted * 8, MAX_PREAMBLE_LINES + 201)

    def _remembering(self) -> Iterator[Chunk]:
        for chunk in self._source:
            self._seen.append(chunk)
            yield chunk

    def from_line(self, line: int) -> Iterator[Chunk]:
        """The chunks from this line on. Can be called once."""
        while self._seen:
            chunk = self._seen.pop(0)
            chunk = chunk.split(line - chunk.first_line)[1]
            if chunk.line_count:
                yield chunk
        yield from self._source


def _without_bare_returns(piece: bytes) -> bytes:
    if b"\r" not in piece:
        return piece
    if piece.endswith(b"\r"):
        piece += b"\n"
    codes = np.frombuffer(piece, np.uint8)
    # CRLF is left alone, since replacing it costs about as much as parsing.
    if ((codes[:-1] == _RETURN) & (codes[1:] != _LINE_FEED)).any():
        return piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return piece


def _not_text(error: UnicodeError, file: str, encoding: str, line: int) -> InputError:
    if isinstance(error, UnicodeDecodeError):
        line += len((error.object[: error.start] + b".").splitlines()) - 1
    return InputError(
        f"{file}, line {line}: not {encoding} text. Name the file's encoding with --encoding, "
        "such as latin-1, cp1252 or utf-16"
    )
