"""Reading a pipe or a growing file as it is written."""

import os
import select
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from fivesums.errors import InputError
from fivesums.files.source import Source, is_packed, standard_input

_READ_BYTES = 2 << 20
_POLL_SECONDS = 0.05
# After a stop, what has already been written is still read, but not for longer than this.
_DRAIN_SECONDS = 1.0
_WITNESS_BYTES = 256


class Stopped(Exception):
    """Following was stopped, so an unfinished line may yet be finished."""


class Stop:
    """A request to stop following, which any thread or signal handler may make."""

    def __init__(self) -> None:
        self._deadline: float | None = None

    def request(self) -> None:
        self._deadline = self._deadline or time.monotonic() + _DRAIN_SECONDS

    @property
    def requested(self) -> bool:
        return self._deadline is not None

    @property
    def overdue(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline


def can_grow(argument: str) -> bool:
    """Whether this is a pipe or a plain text file; anything else is read once."""
    if argument == "-":
        return True
    mode = os.stat(argument).st_mode
    if not stat.S_ISREG(mode):
        return not stat.S_ISDIR(mode)
    with open(argument, "rb") as file:
        return not is_packed(file.read(64))


def follow(argument: str, stop: Stop) -> Iterator[Source]:
    """A source for the pipe, or one for each file that comes to stand under this name."""
    if argument == "-":
        yield Source("standard input", arriving=_from_pipe(standard_input(), stop))
        return
    path = Path(argument)
    if not path.is_file():
        # Without O_NONBLOCK, opening a named pipe would wait for a writer and miss a stop.
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            yield Source(argument, arriving=_from_pipe(pipe, stop))
        return
    while True:
        with path.open("rb") as file:
            yield Source(argument, path, arriving=_from_file(file.fileno(), path, stop))


def _from_pipe(pipe: IO[bytes], stop: Stop) -> Iterator[bytes]:
    first = True
    while not stop.overdue:
        stopping = stop.requested
        if select.select([pipe], [], [], 0 if stopping else _POLL_SECONDS)[0]:
            if not (piece := os.read(pipe.fileno(), _READ_BYTES)):
                return
            if first and is_packed(piece):
                raise InputError("--follow reads plain text from a pipe; unpack it on the way in")
            first = False
            yield piece
        elif stopping:
            break
    raise Stopped


def _from_file(descriptor: int, path: Path, stop: Stop) -> Iterator[bytes]:
    """The bytes of an open file, until it is emptied or another takes its name."""
    position, witness = 0, b""
    while not stop.overdue:
        # Asked before the read, so that rows written just before a change are not missed.
        stopping, replaced = stop.requested, _is_replaced(descriptor, path)
        piece = os.pread(descriptor, len(witness) + _READ_BYTES, position - len(witness))
        # A file emptied and refilled between two looks can be as long as before, or longer.
        if not piece.startswith(witness):
            return
        if fresh := piece[len(witness) :]:
            position, witness = position + len(fresh), piece[-_WITNESS_BYTES:]
            yield fresh
        elif replaced:
            return
        elif stopping:
            break
        else:
            time.sleep(_POLL_SECONDS)
    raise Stopped


def _is_replaced(descriptor: int, path: Path) -> bool:
    try:
        named = path.stat()
    except FileNotFoundError:
        return False
    # A logger goes on writing to the old file until it has begun the new one.
    return named.st_size > 0 and not os.path.samestat(named, os.fstat(descriptor))
