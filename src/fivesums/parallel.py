"""Spreads the pieces of a large batch over threads.

The threads live for one call, so there is no pool for a fork to break. They are bare threads:
`threading` cleans up in weakref callbacks, where Python would drop a Ctrl-C.
"""

import os
from _thread import LockType, allocate_lock, start_new_thread
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from fivesums.errors import InputError

Piece = TypeVar("Piece")
Part = TypeVar("Part")

# Past this, memory and the hand-over of the GIL set the pace.
MOST_THREADS = 8


def thread_count() -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("FIVESUMS_THREADS", "").strip() or str(MOST_THREADS)
    if not cap.isdecimal() or int(cap) < 1:
        raise InputError(f"FIVESUMS_THREADS must be a whole number from 1, not {cap!r}")
    return min(cpus or 1, int(cap), MOST_THREADS)


def peek(pieces: Iterable[Piece]) -> tuple[list[Piece], Iterator[Piece]]:
    """The first two pieces, which tell whether there are several, and all of them."""
    remaining = iter(pieces)
    first = list(islice(remaining, 2))
    return first, chain(first, remaining)


def _held_lock() -> LockType:
    lock = allocate_lock()
    lock.acquire()
    return lock


class _Job:
    def __init__(self, piece: Any) -> None:
        self.piece = piece
        self.part: Any = None
        self.error: Exception | None = None
        self.unfinished = _held_lock()

    def run(self, work: Callable[[Any], Any]) -> None:
        try:
            self.part = work(self.piece)
        except Exception as error:
            self.error = error
        self.piece = None
        self.unfinished.release()

    def result(self, jobs: "Jobs", work: Callable[[Any], Any]) -> Any:
        """The caller takes waiting jobs rather than sit idle."""
        with suppress(Empty):
            while self.unfinished.locked() and (job := jobs.get_nowait()):
                job.run(work)
        self.unfinished.acquire()
        if self.error is not None:
            raise self.error
        return self.part


Jobs = SimpleQueue[_Job | None]


def _serve(jobs: Jobs, work: Callable[[Any], Any], alive: LockType) -> None:
    try:
        while job := jobs.get():
            job.run(work)
    finally:
        alive.release()


def fold(
    pieces: Iterable[Piece], work: Callable[[Piece], Part], collect: Callable[[Part], object]
) -> None:
    """Call `collect(work(piece))` for each piece, in order.

    Only `work` runs on other threads: a generator or a database cursor may be tied to the caller's.
    """
    first, remaining = peek(pieces)
    wanted = thread_count() - 1 if len(first) > 1 else 0
    jobs: Jobs = SimpleQueue()
    threads: list[LockType] = []
    running: deque[_Job] = deque()
    try:
        with suppress(RuntimeError):  # no more threads can be had, as at the interpreter's exit
            while len(threads) < wanted:
                alive = _held_lock()
                start_new_thread(_serve, (jobs, work, alive))
                threads.append(alive)
        for piece in remaining:
            if not threads:
                collect(work(piece))
                continue
            running.append(_Job(piece))
            jobs.put(running[-1])
            if len(running) > 2 * len(threads) + 2:
                collect(running.popleft().result(jobs, work))
        while running:
            collect(running.popleft().result(jobs, work))
    finally:
        for _ in range(wanted):
            jobs.put(None)
        for alive in threads:
            alive.acquire()
