"""Which rows a saved state already holds, so that none counts twice.

Files are known by their rows, not their names: a renamed, compressed or re-exported copy is the
same file, and a new file under an old name is not. It keeps digests only, never rows or paths.
"""

import hashlib
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from fivesums.errors import InputError
from fivesums.files.batches import Batch
from fivesums.files.limits import MEGABYTE
from fivesums.files.source import Source

# A file that begins with this many rows of a held one is taken to be that file.
_OPENING_ROWS = 100
# A landmark is a run of rows long and varied enough not to turn up in another file by chance.
_LANDMARK_BYTES, _LANDMARK_ROWS = 96, range(3, 25)
_SEARCHED_BYTES = 8 * MEGABYTE


@dataclass(frozen=True)
class Entry:
    """The rows that were taken from one file."""

    rows: int
    digest: bytes
    opening: bytes
    """The digest of the first rows."""
    place: bytes = b""
    """The digest of the file's path and its first two rows."""
    landmarks: tuple[tuple[int, ...], ...] = ()
    """For the first few rows and the last: one row's checksum, their number and their digest."""
    unfinished: tuple[int, bytes] | None = None
    """The length and digest of one more row, which had no line end and may yet grow."""

    @property
    def marks(self) -> set[object]:
        """What a longer or shorter version of the file would have in common with this one."""
        marks: set[object] = {self.opening, self.place, *self.landmarks}
        return marks - {b""} if self.rows > 1 else set()


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


class Resumption:
    """One reading of a file: passes on only the rows that no entry holds."""

    def __init__(self, entries: Sequence[Entry], source: Source) -> None:
        self._entries, self._file = entries, source.name
        self._path = bytes(source.path.resolve()) if source.path else None
        self._live = source.arriving is not None
        self._waiting: list[Batch] | None = []
        self._hash, self._rows = hashlib.sha256(), 0
        self._first: list[bytes] = []
        self._last: deque[bytes] = deque(maxlen=_LANDMARK_ROWS[-1])
        self._searched = 0
        self._unfinished: tuple[int, bytes] | None = None
        self.rereads_unfinished = False
        """Whether the row that was unfinished has come again, as it was or longer."""
        self.continues: Entry | None = None
        """The entry for an earlier, perhaps shorter, version of this file."""

    @property
    def held(self) -> int:
        """How many of the file's rows the state already had."""
        return self.continues.rows if self.continues else 0

    def new_rows(self, batch: Batch) -> Iterable[Batch]:
        """What is new in this batch, and in any kept waiting until the file was recognised."""
        if self._waiting is None:
            return [self._take(batch)]
        self._waiting.append(batch)
        rows = sum(map(len, self._waiting))
        return self._recognise() if rows >= (1 if self._live else _OPENING_ROWS) else []

    def finish(self) -> Iterator[Batch]:
        """The batches still waiting when the file ends."""
        if self._waiting is not None:
            yield from self._recognise()
        if self._rows < self.held:
            raise self._overlap("is a shorter version of a file that the state holds")

    def entry(self) -> Entry:
        """The record of all the file's rows so far."""
        marks = (_landmark(self._first, 1), _landmark(list(self._last)[::-1], -1))
        return Entry(
            self._rows,
            self._hash.digest()[:16],
            digest_of(b"".join(self._first)),
            self._place(self._first),
            tuple(mark for mark in marks if mark),
            self._unfinished,
        )

    def _place(self, first: list[bytes]) -> bytes:
        return digest_of(self._path + b"\0" + b"".join(first[:2])) if self._path else b""

    def _recognise(self) -> Iterator[Batch]:
        waiting, self._waiting = self._waiting or [], None
        text = b"".join(batch.whole_rows() for batch in waiting)
        first = _first_lines(text, _OPENING_ROWS)
        openings = [digest_of(start) for start in accumulate(first, initial=b"")]

        def is_earlier_version(entry: Entry) -> bool:
            count = min(entry.rows, _OPENING_ROWS)
            if count >= len(openings) or openings[count] != entry.opening:
                return False
            if (
                entry.unfinished
                and count < min(2, len(first))
                and not _begins_with(first[count], entry)
            ):
                return False
            # A single reading may well come twice, so only its file's name can tell.
            return (
                count + bool(entry.unfinished) > 1
                or entry.place == self._place(first[:count]) != b""
            )

        versions = filter(is_earlier_version, self._entries)
        self.continues = max(versions, key=lambda entry: entry.rows, default=None)
        place = self._place(first)
        if (
            not self.continues
            and len(first) > 1
            and place in {e.place for e in self._entries} - {b""}
        ):
            raise self._overlap("has been changed since the state took its rows")
        return map(self._take, waiting)

    def _take(self, batch: Batch) -> Batch:
        if not len(batch):
            return batch
        text, known = batch.whole_rows(), min(len(batch), max(0, self.held - self._rows))
        fresh = b"" if known == len(batch) else text.split(b"\n", known)[-1]
        if self.continues and fresh and self._rows + known == self.held:
            self.rereads_unfinished = _begins_with(fresh, self.continues)
        if batch.unfinished and not known:
            self._unfinished = len(text) - 1, digest_of(text[:-1])
            return batch
        self._hash.update(text[: len(text) - len(fresh)])
        is_boundary = known and self._rows + known == self.held
        if self.continues and is_boundary and self._hash.digest()[:16] != self.continues.digest:
            raise self._overlap("has been changed since the state took its rows")
        self._search(fresh)
        self._hash.update(fresh)
        self._rows += len(batch)
        self._first += _first_lines(text, _OPENING_ROWS - len(self._first))
        ends = text[-MEGABYTE:].rsplit(b"\n", _LANDMARK_ROWS[-1] + 1)[:-1]
        self._last.extend(line + b"\n" for line in ends)
        return batch.after(known)

    def _search(self, fresh: bytes) -> None:
        """Refuse new rows that include the first or last rows of another held file."""
        if self._searched > _SEARCHED_BYTES or not fresh:
            return
        self._searched += len(fresh)
        others = (entry for entry in self._entries if entry is not self.continues)
        marks = {mark for entry in others for mark in entry.landmarks}
        if not marks:
            return
        rows = fresh.splitlines(keepends=True)
        beginnings = {beginning for beginning, _, _ in marks}
        counts = {count for _, count, _ in marks}
        for at, beginning in enumerate(map(zlib.crc32, rows)):
            if beginning in beginnings and any(_mark(rows[at : at + n]) in marks for n in counts):
                raise self._overlap("overlaps a file that the state holds")

    def _overlap(self, problem: str) -> InputError:
        return InputError(
            f"{self._file} {problem}, so some rows could count twice. Build the state again from "
            "its files, or add --count-again if every row of this one is new"
        )


def _begins_with(text: bytes, entry: Entry) -> bool:
    """Whether text begins with an entry's unfinished row."""
    length, digest = entry.unfinished or (0, b"")
    return digest_of(text[:length]) == digest


def _first_lines(text: bytes, count: int) -> list[bytes]:
    return [line + b"\n" for line in text.split(b"\n", count)[:-1]]


def _mark(rows: Sequence[bytes]) -> tuple[int, int, int]:
    return zlib.crc32(rows[0]), len(rows), int.from_bytes(digest_of(b"".join(rows))[:7])


def _landmark(rows: Sequence[bytes], direction: int) -> tuple[int, int, int] | None:
    for count in _LANDMARK_ROWS:
        run = rows[:count]
        if len(run) == count and sum(map(len, set(run))) >= _LANDMARK_BYTES:
            return _mark(run[::direction])
    return None
