"""One run from start to finish: read, save, report and draw."""

import os
import time
from contextlib import ExitStack, nullcontext
from pathlib import Path

from fivesums.cli import holdings
from fivesums.cli.live import follow_all, stopped_by_signals
from fivesums.cli.options import Options, UsageError
from fivesums.cli.output import Output
from fivesums.cli.progress import progress
from fivesums.cli.report import Report
from fivesums.cli.session import Session
from fivesums.cli.terminal import tell
from fivesums.errors import InputError
from fivesums.files.following import can_grow
from fivesums.files.source import Source, sources
from fivesums.files.table import EmptyFile

# While following, the state is also saved this often, in case the process is killed outright.
_CHECKPOINT_SECONDS = 10


class _Inputs:
    """The FILE arguments sorted by kind. Data files are numbered, for options given for each."""

    def __init__(self) -> None:
        self.states: list[Source] = []
        self.finished: list[tuple[int, Source]] = []
        self.growing: list[tuple[int, str]] = []
        self.count = 0

    def open(self, options: Options, cleanup: ExitStack) -> None:
        for argument in _distinct(options):
            if options.follow and can_grow(argument):
                self.growing.append((self.count, argument))
            else:
                found = sources(argument, cleanup)
                if found[0].format() == "state":
                    self.states += found
                    continue
                self.finished += [(self.count, source) for source in found]
            self.count += 1


def execute(options: Options) -> None:
    _check_plot(options)
    with ExitStack() as cleanup:
        if options.save:
            cleanup.enter_context(holdings.exclusive(options.save))
        stop = cleanup.enter_context(stopped_by_signals()) if options.follow else None
        inputs = _Inputs()
        is_typed = "-" in options.files and os.isatty(0)
        with nullcontext() if is_typed else progress(inputs.finished):
            inputs.open(options, cleanup)
            session = Session(options, inputs.states, inputs.count)
            _read_finished(session, inputs)
        output, failure = Output(options), None
        if stop and inputs.growing:
            failure = follow_all(session, inputs.growing, stop, _Interim(session, output))
        if session.doubt:
            raise failure or session.doubt
        try:
            _conclude(session, output)
        finally:
            # Rows from a pipe exist nowhere else, so those before a fault are saved first.
            if failure:
                raise failure


def _read_finished(session: Session, inputs: _Inputs) -> None:
    for index, source in inputs.finished:
        try:
            session.read(source, index)
        except EmptyFile as error:
            # Among other files, one that a logger has only just begun is no fault.
            if len(inputs.finished) + len(inputs.states) + len(inputs.growing) == 1:
                raise
            tell(str(error))


def _conclude(session: Session, output: Output) -> None:
    if session.tally is None:
        raise InputError("there are no rows to read")
    session.check_supplied()
    report = Report(session.tally, session.skipped_before)
    if report.has_rows:
        _save(session, report)
    output.final(report)
    if session.options.plot:
        from fivesums.cli.pictures import draw

        draw(report, session.options.plot)


class _Interim:
    """Reports, and now and then saves, while rows are still arriving."""

    def __init__(self, session: Session, output: Output) -> None:
        self._session, self._output = session, output
        self._saved = time.monotonic()

    def __call__(self) -> None:
        session = self._session
        if session.tally is None:
            return
        report = Report(session.tally, session.skipped_before)
        if time.monotonic() - self._saved > _CHECKPOINT_SECONDS and not session.doubt:
            _save(session, report)
            self._saved = time.monotonic()
        self._output.interim(report)


def _save(session: Session, report: Report) -> None:
    if session.options.save and session.tally:
        session.tally.holdings.save(report.state(), session.options.save)


def _distinct(options: Options) -> list[str]:
    """The arguments without repeats, and without a state that this run is the first to save."""
    kept: dict[object, str] = {}
    for at, argument in enumerate(options.files):
        path = Path(argument)
        if argument == "-" or (options.count_again and path.exists()):
            kept[at] = argument
        elif options.save and path.resolve() == options.save.resolve() and _is_void(path):
            continue
        elif (identity := (path.stat().st_dev, path.stat().st_ino)) in kept:
            tell(f"{argument} is named twice; its rows count once")
        else:
            kept[identity] = argument
    return list(kept.values())


def _is_void(path: Path) -> bool:
    return not path.exists() or not path.stat().st_size


def _check_plot(options: Options) -> None:
    """Refuse now what would otherwise fail only after all the reading."""
    if options.plot is None:
        return
    if not options.plot.parent.is_dir():
        raise InputError(f"cannot draw to {options.plot}: there is no folder {options.plot.parent}")
    others = [*options.files, str(options.save)]
    if os.path.realpath(options.plot) in [os.path.realpath(each) for each in others]:
        raise UsageError(f"--plot would overwrite {options.plot}")
