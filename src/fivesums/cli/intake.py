"""Taking one file's rows into a tally, once each."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fivesums.cli.choice import Choice
from fivesums.cli.holdings import Held
from fivesums.cli.recipes import State, is_keyed
from fivesums.cli.rows import Rows
from fivesums.cli.tally import Tally, empty_track
from fivesums.cli.terminal import counted, tell
from fivesums.errors import InputError
from fivesums.files.batches import Batch
from fivesums.files.codes import Watch
from fivesums.files.ledger import Resumption
from fivesums.files.numerals import as_doubles
from fivesums.files.reader import Reader


class Intake:
    def __init__(
        self, tally: Tally, reader: Reader, choice: Choice, watches: Sequence[Watch]
    ) -> None:
        self._tally, self._table, self._slots = tally, reader.table, choice.slots
        self._watches = watches
        self._resumption: Resumption | None = None
        self._own: Held | None = None
        self._added = 0
        if reader.settings.identify_rows:
            # Whatever a live pipe brings is new, even if it repeats what came before.
            is_new = tally.options.count_again or (
                reader.source.arriving and not reader.source.path
            )
            known = [] if is_new else [held.entry for held in tally.holdings.ledger]
            self._resumption = Resumption(known, reader.source)

    def take(self, batch: Batch) -> None:
        """Add what is new in a batch."""
        for each in self._resumption.new_rows(batch) if self._resumption else [batch]:
            self._add(each)

    def watch(self, batch: Batch) -> None:
        """Show a batch's extremes to the watches for missing-value codes."""
        for watch, extremes in zip(self._watches, batch.extremes, strict=True):
            watch.see(extremes, f"{self._table.file}, {self._table.unit}", batch.lines)

    def finish(self) -> None:
        """Add the rows still waiting, and say what the state already had."""
        if not self._resumption:
            return
        for batch in self._resumption.finish():
            self._add(batch)
        if self._resumption.continues:
            held = self._resumption.held + self._resumption.rereads_unfinished
            new = self._added - self._resumption.rereads_unfinished
            adds = counted(new, "new row") if new > 0 else "nothing"
            tell(
                f"{self._table.file} adds {adds}: "
                f"the state already holds {counted(held, 'row')} of it"
            )

    def _add(self, batch: Batch) -> None:
        options, slots = self._tally.options, self._slots
        for left_out in self._counters():
            left_out.update(omission.reason for omission in batch.omissions)
        if not len(batch):
            return
        if options.weight and (negative := as_doubles(batch.values[-1]) < 0).any():
            place = self._table.place(batch.lines[int(np.argmax(negative))])
            raise InputError(f"{place}: a weight must not be negative")
        self._added += len(batch)
        into = None
        if self._resumption:
            batch, into = self._record(batch, self._resumption)
        weights = batch.values[-1] if options.weight else None
        rows = Rows(batch.values[: len(slots)], weights, batch.keys, batch.times)
        self._tally.add(rows, slots, batch.coded, into)

    def _record(self, batch: Batch, resumption: Resumption) -> tuple[Batch, list[State] | None]:
        """Enter a batch in the ledger. Gives the rows to add, and where if not in the tracks."""
        holdings, options = self._tally.holdings, self._tally.options
        if self._own is None:
            self._own = next((h for h in holdings.ledger if h.entry is resumption.continues), None)
            if self._own is None:
                self._own = Held(resumption.entry())
                holdings.ledger.append(self._own)
            elif not resumption.rereads_unfinished:
                if self._own.unfinished:
                    holdings.absorb(self._own.unfinished)
            elif not self._own.unfinished:
                batch = batch.after(1)  # It went into a window of rows, and cannot be replaced.
        self._own.entry, self._own.unfinished = resumption.entry(), None
        if batch.unfinished and not isinstance(options.window, int):
            self._own.unfinished = [
                empty_track(options, holdings.names, is_keyed(track)) for track in holdings.tracks
            ]
        return batch, self._own.unfinished

    def _counters(self) -> list[Counter[str]]:
        counters = self._tally.left_out
        return counters if len(counters) == 1 else [counters[slot] for slot in self._slots]
