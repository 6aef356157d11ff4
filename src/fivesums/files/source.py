"""Where bytes come from: files, folders of Parquet files and pipes, compressed or not."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal

from fivesums.errors import InputError
from fivesums.files.limits import MAX_LINE_BYTES, MEGABYTE
from fivesums.parallel import thread_count

_REACH_BYTES = 4096
# A pipe cannot be read twice, so looking ahead in one reaches only this far.
_REMEMBERED_BYTES = 16 * MEGABYTE

Format = Literal["text", "parquet", "workbook", "state"]


@dataclass
class Source:
    """One input, which can be read from its start more than once unless it is a long pipe."""

    name: str
    path: Path | None = None
    """A regular file. Without one, the bytes are `start` and then `rest`."""
    start: bytes = b""
    rest: IO[bytes] | None = None
    arriving: Iterator[bytes] | None = None
    """The bytes as they are written, for an input that is being followed."""
    partition: dict[str, str] = field(default_factory=dict)
    """Columns that a Parquet folder holds in its paths, as in `site=north/part-0.parquet`."""
    bytes_read: int = 0

    @cached_property
    def size(self) -> int:
        """The bytes on disk; 0 for a pipe."""
        return self.path.stat().st_size if self.path else 0

    def format(self) -> Format:
        """What the first bytes say this is, whatever the file is called."""
        if self.arriving is not None:
            return "text"
        with self.again()._open() as file:
            start = file.read(64)
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{self.name} is an old .xls or a password-protected workbook; "
                "save it as plain .xlsx or as CSV"
            )
        if start.startswith(b"PK\x03\x04"):
            with self._unpacking(), self._zip() as archive:
                return "workbook" if "xl/workbook.xml" in archive.namelist() else "text"
        if start.startswith(b"PAR1") and not start[4:5].decode("latin-1").isprintable():
            return "parquet"
        return "state" if _is_state(start) else "text"

    def again(self) -> "Source":
        """The same bytes from the start, or as many of them as a pipe has left with us."""
        return replace(self, rest=None, arriving=None)

    def data(self) -> Iterator[bytes]:
        """The unpacked bytes, in pieces of bounded size."""
        if self.arriving is not None:
            yield from self.arriving
            return
        with self._unpacking(), ExitStack() as stack:
            file = stack.enter_context(self._open())
            unpacked = self._unpack(file, stack)
            # Large pieces spare hand-overs between threads, but each thread holds a few.
            # None may pass the limit for a line, which is checked only where pieces meet.
            size = 2 * MAX_LINE_BYTES // min(max(thread_count(), 2), 8) - _REACH_BYTES
            is_plain = unpacked is file and self.path is not None
            while piece := unpacked.read(_to_line_end(file, size) if is_plain else size):
                self.bytes_read = file.tell()
                yield piece

    def _open(self) -> io.BufferedReader:
        if self.path is None:
            return io.BufferedReader(_Joined(self.start, self.rest))
        return open(self.path, "rb")

    def _zip(self) -> Any:
        import zipfile

        assert self.path is not None
        return zipfile.ZipFile(self.path)

    def _unpack(self, file: io.BufferedReader, stack: ExitStack) -> Any:
        start = file.peek(16)
        if start.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(self._zip())
            members = [name for name in archive.namelist() if not _is_clutter(name)]
            if len(members) != 1:
                raise InputError(
                    f"{self.name} is a zip of {len(members)} files, and no xlsx workbook; "
                    "unpack it and name the files to read"
                )
            return stack.enter_context(archive.open(members[0]))
        unpacker = _unpacker(start)
        return stack.enter_context(unpacker(file)) if unpacker else file

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        # Each decompressor has exceptions of its own, with no common base.
        except Exception as error:
            raise InputError(f"{self.name} is damaged or cut short: {error}") from error


def sources(argument: str, cleanup: ExitStack) -> list[Source]:
    """The inputs that one FILE argument stands for."""
    if argument == "-":
        return [_from_pipe("standard input", standard_input(), cleanup)]
    path = Path(argument)
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        return _parquet_parts(path)
    if stat.S_ISREG(mode):
        return [Source(argument, path)]
    return [_from_pipe(argument, cleanup.enter_context(path.open("rb")), cleanup)]


def standard_input() -> IO[bytes]:
    """This process's input, as bytes."""
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return sys.stdin.buffer


def _from_pipe(name: str, pipe: IO[bytes], cleanup: ExitStack) -> Source:
    start = pipe.read(_REMEMBERED_BYTES)
    if not (start.startswith((b"PAR1", b"PK\x03\x04")) or _is_state(start)):
        return Source(name, start=start, rest=pipe if len(start) == _REMEMBERED_BYTES else None)
    import shutil
    import tempfile

    # These formats are read from their end, which takes a real file.
    copy = cleanup.enter_context(tempfile.NamedTemporaryFile())  # noqa: SIM115
    copy.write(start)
    shutil.copyfileobj(pipe, copy)
    copy.flush()
    return Source(name, Path(copy.name))


def _parquet_parts(folder: Path) -> list[Source]:
    from urllib.parse import unquote

    parts = []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder).parts
        if not path.is_file() or any(step[0] in "._" for step in inside):
            continue
        steps = (unquote(step).partition("=") for step in inside[:-1])
        part = Source(os.fspath(path), path, partition={k: v for k, found, v in steps if found})
        if path.suffix.lower() == ".parquet" or part.format() == "parquet":
            parts.append(part)
    if not parts:
        raise InputError(
            f"{folder} is a folder with no Parquet files; name other files one by one, "
            f"as in {folder / '*.csv'}"
        )
    return parts


def _to_line_end(file: IO[bytes], size: int) -> int:
    """A little over `size`, to stop at a line's end: that spares a copy of the whole piece."""
    return size + os.pread(file.fileno(), _REACH_BYTES, file.tell() + size).find(b"\n") + 1


def _is_state(start: bytes) -> bool:
    # Either half is enough, so that a state with a damaged start is still reported as one.
    return start.startswith(b"\x95\xa8f") or start[1:10] == b"\xa8fivesums"


def _is_clutter(member: str) -> bool:
    return member.endswith("/") or member.startswith("__MACOSX/")


def _unpacker(start: bytes) -> Callable[[IO[bytes]], Any] | None:
    if start.startswith(b"\x1f\x8b"):
        import gzip

        return gzip.open
    if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
        import bz2

        return bz2.open
    if start.startswith(b"\xfd7zXZ\x00"):
        import lzma

        return lzma.open
    if start.startswith(b"\x28\xb5\x2f\xfd"):
        import pyarrow as pa

        return lambda file: pa.CompressedInputStream(file, "zstd")
    return None


def is_packed(start: bytes) -> bool:
    """Whether these first bytes belong to anything but plain text."""
    return start.startswith((b"PAR1", b"PK\x03\x04")) or _is_state(start) or bool(_unpacker(start))


class _Joined(io.RawIOBase):
    """Bytes already taken from a pipe, and then the rest of the pipe."""

    def __init__(self, start: bytes, rest: IO[bytes] | None) -> None:
        self._start = io.BytesIO(start)
        self._rest: Any = rest or io.BytesIO()
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        count: int = self._start.readinto(buffer) or self._rest.readinto(buffer)
        self._position += count
        return count
