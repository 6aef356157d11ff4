"""One run's inputs, from saved states and files to a tally."""

import threading
from collections.abc import Sequence

from fivesums.cli import holdings
from fivesums.cli.choice import Choice, asked_for, choose
from fivesums.cli.holdings import Holdings, same_names
from fivesums.cli.intake import Intake
from fivesums.cli.options import Options, for_file
from fivesums.cli.tally import Tally, empty_track, form_for
from fivesums.cli.terminal import tell
from fivesums.errors import InputError, MergeError
from fivesums.files import names
from fivesums.files.batches import Batch
from fivesums.files.cells import TIME
from fivesums.files.codes import Watch
from fivesums.files.reader import Reader
from fivesums.files.source import Source
from fivesums.files.table import Settings

# While following, a code is judged only once there are this many other values to judge it by.
_FEWEST_OTHERS = 5


class Session:
    def __init__(self, options: Options, states: Sequence[Source], file_count: int) -> None:
        self.options, self._file_count = options, file_count
        self.lock = threading.Lock()
        """Held to change or read the tally, since each followed file has a thread."""
        self.tally: Tally | None = None
        self.batches = 0
        self.doubt: InputError | None = None
        """The error to stop with if the rows added so far seem to hold a missing-value code."""
        self._watches: dict[int, Watch] = {}
        self._supplied: set[int] = set()
        self._asked = asked_for(options)
        self._saved = _merged(states, options)
        if self._saved:
            self.tally = Tally(options, self._saved)
            self._adopt(self._saved.names)
            shaped = (
                options.by or options.windowed or options.average or options.degree or options.scale
            )
            if shaped and not file_count and self._saved.form != "means":
                check_shape(self._saved, 0, options, bool(options.by))
        self.skipped_before = [each.skipped for each in self._saved.totals()] if self._saved else []

    def read(self, source: Source, index: int, earlier_names: Sequence[str] = ()) -> Sequence[str]:
        """Read data file number `index` into the tally. Gives the names of all its columns."""
        reader = Reader(source, self._settings(index, earlier_names))
        if reader.table.note:
            tell(reader.table.note)
        with self.lock:
            choice = choose(reader, self.options, self._asked, index, self._file_count)
            intake = self._intake(reader, choice)

        def collect(batch: Batch) -> None:
            with self.lock:
                intake.watch(batch)
                if self.options.follow and (objection := self._objection(_FEWEST_OTHERS)):
                    raise objection
                intake.take(batch)
                self.batches += 1
                self.doubt = self._objection()

        reader.read(choice.selection, collect)
        with self.lock:
            intake.finish()
        return reader.table.names

    def _objection(self, fewest_others: int = 0) -> InputError | None:
        """The error for a column that seems to hold a missing-value code, if any does."""
        objections = (watch.objection(fewest_others) for watch in self._watches.values())
        return next(filter(None, objections), None)

    def check_supplied(self) -> None:
        """With --average, each variable must come from some file."""
        if self.options.average and not self._saved:
            for slot, wanted in enumerate(self._asked):
                if slot not in self._supplied:
                    raise InputError(f"none of the files has a column {wanted!r}")

    def _settings(self, index: int, earlier_names: Sequence[str]) -> Settings:
        options, count = self.options, self._file_count
        columns = (*self._asked, options.by, options.weight, *options.time)
        return Settings(
            wanted=tuple(each for each in columns if each and not names.is_unnamed(each)),
            encoding=for_file(options.encoding, "--encoding", index, count) or "utf-8",
            delimiter=options.delimiter,
            decimal=options.decimal,
            names=tuple(options.names),
            earlier_names=tuple(earlier_names),
            sheet=for_file(options.sheet, "--sheet", index, count),
            time_format=for_file(options.time_format, "--time-format", index, count),
            utc_offset=for_file(options.utc_offset, "--utc-offset", index, count),
            missing=tuple(options.missing),
            real=tuple(options.real),
            skip_bad_rows=options.skip_bad_rows,
            identify_rows=bool(options.save or self._saved or options.follow),
        )

    def _adopt(self, titles: Sequence[str]) -> None:
        """Columns that were left for us to find must be the same in every file."""
        if not any(self._asked) and titles:
            self._asked = list(titles)
        elif len(titles) == len(self._asked):
            self._asked = [given or title for given, title in zip(self._asked, titles, strict=True)]

    def _intake(self, reader: Reader, choice: Choice) -> Intake:
        options, columns = self.options, choice.selection.values
        found = dict(zip(choice.slots, (reader.table.names[at] for at in columns), strict=False))
        count = max(len(self._asked), len(found))
        if self.tally is None:
            titles = [found.get(slot) or self._asked[slot] or "" for slot in range(count)]
            self.tally = Tally.empty(options, titles)
        kept, self.tally.was_read = self.tally.holdings, True
        self.tally.is_against_time = reader.table.columns[columns[0]].kind == TIME
        if self._saved:
            _check_same_columns(kept, found, count, reader.table.file)
            kept.names = kept.names or list(found.values())
        elif options.average:
            kept.names = [found.get(slot, title) for slot, title in enumerate(kept.names)]
        if len(found) == count:
            self._adopt(kept.names)
        keyed = choice.selection.key is not None
        for slot in [0] if kept.form == "joint" else choice.slots:
            if options.average and not self._saved and slot not in self._supplied:
                kept.tracks[slot] = empty_track(options, kept.names, keyed)
            check_shape(kept, slot, options, keyed)
        self._supplied.update(choice.slots)
        slots = [*choice.slots, -1][: len(columns)]
        watches = [
            self._watches.setdefault(slot, Watch(reader.table.names[at]))
            for slot, at in zip(slots, columns, strict=True)
        ]
        return Intake(self.tally, reader, choice, watches)


def _merged(states: Sequence[Source], options: Options) -> Holdings | None:
    total = None
    for source in states:
        saved = holdings.load(source)
        is_target = (
            options.save
            and source.path
            and options.save.exists()
            and options.save.samefile(source.path)
        )
        other_meta = saved.other_meta if is_target else {}
        if total is None:
            total, saved.other_meta = saved, {}
        else:
            total.merge(saved, source.name, options.count_again)
        total.other_meta |= other_meta
    return total


def _check_same_columns(kept: Holdings, found: dict[int, str], count: int, file: str) -> None:
    held = [kept.names[slot] for slot in found if slot < len(kept.names)]
    if kept.names and (len(kept.names) != count or not same_names(held, list(found.values()))):
        raise MergeError(
            f"the state holds {kept.summary()}, but the columns chosen from {file} are "
            f"{names.listed(list(found.values()))}"
        )


def check_shape(kept: Holdings, slot: int, options: Options, keyed: bool) -> None:
    """Refuse options that would build another kind of state than the one that was saved."""
    track, wanted = kept.tracks[slot], empty_track(options, kept.names, keyed)
    held, asked = track._describe_kind(), wanted._describe_kind()
    if held != asked or kept.form != form_for(options, kept.names):
        raise MergeError(
            f"the state holds {kept.summary()} in a {held}, but this command line makes a {asked}; "
            "use the command and the options that saved it"
        )
    if not isinstance(options.window, int):
        track.merge(wanted)  # Gives its names to a state that had none.
