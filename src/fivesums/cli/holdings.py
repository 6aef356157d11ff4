"""What a run has gathered, and how that is saved so that a later run can carry on from it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, Literal

import fivesums
from fivesums.cli.recipes import State, by_key
from fivesums.cli.terminal import tell
from fivesums.errors import InputError, MergeError, StateError
from fivesums.files import names
from fivesums.files.ledger import Entry, digest_of
from fivesums.files.source import Source
from fivesums.persistence.checkpoints import _lock

Form = Literal["joint", "columns", "means"]
"""One state for all the variables; one for each; or one for each, of its means by period."""

_META_KEY = "command_line"
# Files are remembered for good, but a pipe a minute would swell the state without end.
_PIPES_REMEMBERED = 1000


@dataclass(eq=False)
class Held:
    """One file's entry in the ledger."""

    entry: Entry
    unfinished: list[State] | None = None
    """The file's unfinished last row, kept apart since a later run may have to replace it."""


@dataclass
class Holdings:
    form: Form
    names: Sequence[str]
    """The variables; empty for a state whose accumulators have no names."""
    tracks: list[State]
    ledger: list[Held] = field(default_factory=list)
    other_meta: dict[Any, Any] = field(default_factory=dict)
    """What another program saved with the state, which is not ours to drop."""

    def totals(self) -> list[State]:
        """The tracks with the unfinished rows in them."""
        parts = [held.unfinished for held in self.ledger if held.unfinished]
        if not parts:
            return self.tracks
        return [fivesums.combine(each) for each in zip(self.tracks, *parts, strict=True)]

    def absorb(self, tracks: Sequence[State]) -> None:
        for own, other in zip(self.tracks, tracks, strict=True):
            own.merge(other)

    def merge(self, other: "Holdings", file: str, count_again: bool) -> None:
        """Add another state, unless this one has its rows already."""
        if self.form != other.form or not same_names(self.names, other.names):
            raise MergeError(
                f"{file} holds {other.summary()}, which does not merge with {self.summary()}"
            )
        known = {held.entry for held in self.ledger}
        new = [held for held in other.ledger if held.entry not in known]
        if not count_again:
            if not new:
                tell(f"{file} adds nothing: the state already holds its rows")
                return
            marks = set().union(*(entry.marks for entry in known))
            if len(new) < len(other.ledger) or any(each.entry.marks & marks for each in new):
                raise MergeError(
                    f"{file} and the states before it hold some of the same files, whose rows "
                    "would count twice. Merge the files instead, or add --count-again"
                )
        try:
            self.absorb(other.tracks)
        except MergeError as error:
            raise MergeError(f"{file}: {error}") from None
        self.ledger += other.ledger
        self.names = self.names or other.names

    def summary(self) -> str:
        kind = {"joint": "sums", "columns": "separate sums", "means": "means by period"}[self.form]
        return f"{kind} of {names.listed(self.names) or 'unnamed columns'}"

    def save(self, published: State, path: Path) -> None:
        """Write the state that `fivesums.load` gives, with all else in its meta."""
        is_whole = published is self.tracks[0]
        piped = [held for held in self.ledger if held.entry.rows and not held.entry.place]
        forgotten = {held for held in piped[:-_PIPES_REMEMBERED] if not held.unfinished}
        ledger = [held for held in self.ledger if held not in forgotten]
        record = {
            "form": self.form,
            "names": list(self.names),
            "tracks": None if is_whole else _packed(self.tracks),
            "files": [[astuple(held.entry), _packed(held.unfinished)] for held in ledger],
            "state": digest_of(published.to_bytes()),
        }
        fivesums.save(published, path, meta=self.other_meta | {_META_KEY: record})


def same_names(some: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two lists name the same columns. No names fit any."""
    spellings = [list(map(names.folded, each)) for each in (some, others)]
    return not (some and others) or spellings[0] == spellings[1]


def load(source: Source) -> Holdings:
    """A saved state, whether the command line or a program wrote it."""
    assert source.path is not None
    state, meta = fivesums.load(source.path, with_meta=True)
    other = dict(meta) if isinstance(meta, dict) else {} if meta is None else {"meta": meta}
    record, digest = other.pop(_META_KEY, None), digest_of(state.to_bytes())
    # Rows that no entry accounts for are known by the state's own bytes.
    itself = Held(Entry(0, digest, b""))
    if record is None:
        return Holdings("joint", state.names or (), [state], [itself], other)
    try:
        ledger = [Held(_entry(*entry), _unpacked(part)) for entry, part in record["files"]]
        if record["state"] == digest:
            tracks = _unpacked(record["tracks"]) or [state]
            return Holdings(record["form"], record["names"], tracks, ledger, other)
        # A program has added to the state since, so what was kept apart is out of date.
        ledger = [itself, *(Held(held.entry) for held in ledger)]
        return Holdings("joint", record["names"], [state], ledger, other)
    except (TypeError, ValueError, LookupError) as error:
        raise StateError(f"{source.name}: its record of files cannot be read ({error})") from None


def side_by_side(titles: Sequence[str], tracks: Sequence[State], empty: State) -> State:
    """One state for several columns: keyed by column, or by (column, key)."""
    together = fivesums.Keyed(empty)
    for title, track in zip(titles, tracks, strict=True):
        for labels, state in by_key(track):
            together[(title, labels["key"]) if labels else title] = state
    return together


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keep other runs from the state between our reading it and writing it."""
    real = path.resolve()
    if not real.parent.is_dir():
        raise InputError(f"cannot save to {path}: there is no folder {path.parent}")
    lock = os.fspath(real.with_name(f".{real.name[:200]}.lock"))
    if os.path.exists(lock):
        tell(f"waiting for any other run that is saving to {path}")
    descriptor = _lock(lock)
    try:
        is_there = real.exists() and (not real.is_file() or real.stat().st_size > 0)
        if is_there and not (real.is_file() and Source(str(path), real).format() == "state"):
            raise InputError(f"{path} exists and is not a saved state; --save will not replace it")
        yield
    finally:
        with suppress(FileNotFoundError):
            os.unlink(lock)
        os.close(descriptor)


def _entry(rows: int, digest: bytes, opening: bytes, place: bytes, marks: Any, last: Any) -> Entry:
    return Entry(rows, digest, opening, place, tuple(map(tuple, marks)), last and tuple(last))


def _packed(states: Sequence[State] | None) -> list[bytes] | None:
    return None if states is None else [state.to_bytes() for state in states]


def _unpacked(packed: Sequence[bytes] | None) -> list[State] | None:
    return None if packed is None else [fivesums.from_bytes(each) for each in packed]
