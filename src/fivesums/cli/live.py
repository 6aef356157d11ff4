"""Following: reading on threads while reporting at intervals, until the end or a signal."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from fivesums.cli.session import Session
from fivesums.cli.terminal import tell
from fivesums.files.following import Stop, Stopped, follow
from fivesums.files.table import EmptyFile

_TICK_SECONDS = 0.02


@contextmanager
def stopped_by_signals() -> Iterator[Stop]:
    """Turn Ctrl-C and SIGTERM into a request to stop, so that no report or save is cut in two."""
    stop = Stop()
    numbers = (signal.SIGINT, signal.SIGTERM)
    earlier = [signal.signal(number, lambda *_: stop.request()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, earlier, strict=True):
            signal.signal(number, handler)


def follow_all(
    session: Session, growing: Sequence[tuple[int, str]], stop: Stop, report: Callable[[], None]
) -> Exception | None:
    """Read these (index, FILE) until they end, reporting on new rows. Gives the first failure."""
    failures: list[Exception] = []

    def read(index: int, argument: str) -> None:
        titles: Sequence[str] = ()
        try:
            with suppress(Stopped):
                for source in follow(argument, stop):
                    try:
                        titles = session.read(source, index, titles)
                    except EmptyFile as error:
                        if stop.requested:
                            return
                        tell(str(error))
        except Exception as error:
            failures.append(error)
            stop.request()

    threads = [threading.Thread(target=read, args=each, daemon=True) for each in growing]
    for thread in threads:
        thread.start()
    interval = session.options.interval.total_seconds() if session.options.interval else 1.0
    reported, due = 0, time.monotonic() + interval
    while alive := [thread for thread in threads if thread.is_alive()]:
        alive[0].join(_TICK_SECONDS)
        if session.batches == reported or time.monotonic() < due or stop.requested:
            continue
        try:
            with session.lock:
                reported = session.batches
                report()
        except Exception as error:
            failures.append(error)
            stop.request()
        due = time.monotonic() + interval
    return failures[0] if failures else None
