"""Spreads the pieces of a large batch over threads.

The threads live for one call, so there is no pool for a fork to break.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from fivesums.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Future

Piece = TypeVar("Piece")
Part = TypeVar("Part")

# Past this, memory and the hand-over of the GIL set the pace.
MOST_THREADS = 8


def thread_count() -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("FIVESUMS_THREADS", "").strip() or str(MOST_THREADS)
    if not cap.isdecimal() or int(cap) < 1:
        raise InputError(f"FIVESUMS_THREADS must be a whole number from 1, not {cap!r}")
    return min(cpus or 1, int(cap))


def peek(pieces: Iterable[Piece]) -> tuple[list[Piece], "chain[Piece]"]:
    """The first two pieces, which tell whether there are several, and all of them."""
    remaining = iter(pieces)
    first = list(islice(remaining, 2))
    return first, chain(first, remaining)


def fold(
    pieces: Iterable[Piece], work: Callable[[Piece], Part], collect: Callable[[Part], object]
) -> None:
    """Call `collect(work(piece))` for each piece, in order.

    Only `work` runs on other threads: a generator or a database cursor may be tied to the caller's.
    """
    first, remaining = peek(pieces)
    threads = thread_count() if len(first) > 1 else 1
    if threads > 1:
        remaining = _fold_on_threads(remaining, work, collect, threads)
    for piece in remaining:
        collect(work(piece))


def _fold_on_threads(
    pieces: "chain[Piece]",
    work: Callable[[Piece], Part],
    collect: Callable[[Part], object],
    threads: int,
) -> "chain[Piece]":
    """Returns what is left if no thread can be had, as while the interpreter shuts down."""
    try:
        from concurrent.futures import ThreadPoolExecutor
    except RuntimeError:
        return pieces
    running: deque[Future[Part]] = deque()
    pool = ThreadPoolExecutor(threads, "fivesums")
    try:
        for piece in pieces:
            try:
                running.append(pool.submit(work, piece))
            except RuntimeError:
                pieces = chain([piece], pieces)
                break
            if len(running) > 2 * threads:
                collect(running.popleft().result())
        while running:
            collect(running.popleft().result())
    finally:
        pool.shutdown(cancel_futures=True)
    return pieces
