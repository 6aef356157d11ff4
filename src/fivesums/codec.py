"""The msgpack envelope around a state, as docs/format.md specifies it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any
from zlib import crc32

import msgpack

from fivesums.errors import StateError

FORMAT_VERSION = 1
MAX_BYTES = 2**32 - 1

Body = tuple[Any, ...] | list[Any]

_START = b"\x95\xa8fivesums"  # an array of five, the first being the format's name
START_SIZE = len(_START)
_HEAD: bytes = _START + msgpack.packb(FORMAT_VERSION)
_CHECKSUM_START = b"\xc4\x04"
# The CRC-32 of any bytes that end with their own CRC-32, lowest byte first.
_CRC_RESIDUE = 0x2144DF1C


def encode(packed_body: Iterable[bytes]) -> bytes:
    return b"".join(enclose(packed_body))


def pack(value: object) -> bytes:
    return packer()(value)


def packer() -> Callable[[object], bytes]:
    """As `pack`, and quicker for many values in one thread."""
    pack_one: Callable[[object], bytes] = msgpack.Packer(unicode_errors="surrogatepass").pack
    return pack_one


def array_start(length: int) -> bytes:
    start: bytes = msgpack.Packer().pack_array_header(length)
    return start


def enclose(packed_body: Iterable[bytes], packed_meta: bytes | None = None) -> Iterator[bytes]:
    """The whole document. It comes and goes in parts, since joining a large one holds the GIL."""
    size, checksum = 4, 0
    for part in chain([_HEAD], packed_body, [pack(packed_meta) + _CHECKSUM_START]):
        size += len(part)
        check_size(size)
        checksum = crc32(part, checksum)
        yield part
    yield checksum.to_bytes(4, "little")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise StateError(f"the state is oversized: {size:,} bytes, and the limit is {MAX_BYTES:,}")


def check_start(data: bytes) -> None:
    if not data.startswith(_START):
        if _START.startswith(data):
            raise StateError(f"the state is damaged: it stops after {len(data)} bytes")
        raise StateError("this is not a fivesums state, or its first bytes are damaged")


def decode(data: bytes) -> tuple[Any, Any]:
    """The body, with tuples for arrays, and the packed meta or None."""
    if len(data) > MAX_BYTES or not data.startswith(_START):
        check_size(len(data))
        check_start(data)
    if crc32(data) != _CRC_RESIDUE:
        raise StateError("the state is damaged or cut short: its checksum does not match")
    try:
        _, version, body, meta, _ = msgpack.unpackb(
            data, use_list=False, unicode_errors="surrogatepass"
        )
    except ValueError as error:
        raise StateError(f"the state is damaged: it is not valid msgpack ({error!r})") from None
    if version != FORMAT_VERSION:
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise StateError(
                f"the state has the newer format version {version}, and this fivesums reads "
                f"up to {FORMAT_VERSION}: upgrade fivesums"
            )
        raise StateError("the state is impossible: it has no known format version")
    return body, meta
