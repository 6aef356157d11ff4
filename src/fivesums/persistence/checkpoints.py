"""States in files that are always whole: the old state or the new one."""

import fcntl
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgpack

from fivesums import codec
from fivesums.accumulators.mergeable import Mergeable
from fivesums.errors import InputError, StateError
from fivesums.persistence.states import from_body

Path = str | os.PathLike[str]


def save(acc: Any, path: Path, meta: Any = None) -> None:
    """Write a state and its `meta` atomically, and sync them to the disk.

    `meta` is None, a bool, a number, text, bytes, or lists and dicts of those: a service keeps its
    stream offset there, so that the two can never disagree.
    """
    if not isinstance(acc, Mergeable):
        raise InputError(f"save takes an accumulator or a stream first, not {type(acc).__name__}")
    packed_meta = None if meta is None else _pack_meta(meta)
    _replace(os.path.realpath(path), lambda: codec.enclose(acc._packed_body(), packed_meta))


def load(path: Path, with_meta: bool = False) -> Any:
    """The saved accumulator or stream; with `with_meta`, the pair (state, meta)."""
    try:
        with open(path, "rb") as file:
            codec.check_start(file.peek(codec.START_SIZE)[: codec.START_SIZE])
            codec.check_size(os.fstat(file.fileno()).st_size)
            body, packed_meta = codec.decode(file.read())
        state = from_body(body)
        if not with_meta:
            return state
        return state, None if packed_meta is None else _unpack_meta(packed_meta)
    except StateError as error:
        raise StateError(f"{os.fspath(path)}: {error}") from None


def _pack_meta(meta: Any) -> bytes:
    try:
        packed: bytes = msgpack.packb(meta, default=_numpy_scalar, unicode_errors="surrogatepass")
        _unpack_meta(packed)  # a tuple as a key packs, but could never be loaded
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            "meta must be made of None, bools, floats, 64-bit integers, text, bytes, lists, and "
            f"dicts with simple keys ({error.__cause__ or error})"
        ) from None
    return packed


def _numpy_scalar(value: Any) -> Any:
    if getattr(value, "ndim", None) == 0 and value.dtype.kind in "fiub":
        return value.item()
    raise TypeError(f"it holds a {type(value).__name__} that cannot be saved")


def _unpack_meta(packed: bytes) -> Any:
    try:
        return msgpack.unpackb(packed, strict_map_key=False, unicode_errors="surrogatepass")
    except (TypeError, ValueError) as error:
        raise StateError("the state is impossible: its meta cannot be read") from error


def _replace(path: str, make_parts: Callable[[], Iterable[bytes]]) -> None:
    """Write beside the file, then rename over it.

    The draft has a fixed name and a lock, so a killed writer leaves one stray file at most, which
    the next writer takes over. The parts are made under that lock, so a writer that had to wait
    cannot put an older snapshot over a newer one.
    """
    folder, name = os.path.split(path)
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError(f"cannot save to {path}: it is not a regular file")
    draft = os.path.join(folder, f".{name[:200]}.draft")
    with open(_lock(draft), "wb") as file:
        try:
            file.truncate()
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(path).st_mode))
            file.writelines(make_parts())
            file.flush()
            os.fsync(file.fileno())
            os.replace(draft, path)
        except BaseException:
            if _is_open_as(draft, file.fileno()):
                os.unlink(draft)
            raise
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a forked child may share the descriptor
    directory = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


def _lock(draft: str) -> int:
    while True:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            if _is_open_as(draft, descriptor):  # else the writer before us has renamed it
                return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)


def _is_open_as(path: str, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.lstat(path), os.fstat(descriptor))
    except FileNotFoundError:
        return False
