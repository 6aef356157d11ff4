"""A progress bar, for work that turns out to be long and has a terminal to show it on."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fivesums.files.source import Source

_DELAY_SECONDS = 0.5


@contextmanager
def progress(sources: Sequence[tuple[int, Source]]) -> Iterator[None]:
    """Show how much of these numbered sources, which may still be added to, has been read."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    painter = threading.Thread(target=_paint, args=(sources, done), daemon=True)
    painter.start()
    try:
        yield
    finally:
        done.set()
        painter.join()


def _paint(sources: Sequence[tuple[int, Source]], done: threading.Event) -> None:
    if done.wait(_DELAY_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = ("Reading", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)
        while True:
            sizes = [source.size for _, source in sources]
            read = sum(source.bytes_read for _, source in sources)
            bar.update(task, completed=read, total=sum(sizes) if sizes and all(sizes) else None)
            if done.wait(0.1):
                return
