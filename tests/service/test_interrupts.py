import random
import signal
import time
from contextlib import contextmanager, suppress

import numpy as np
import pytest

from service.subjects import each_subject, rows


@contextmanager
def ctrl_c_after(seconds, timer=signal.ITIMER_PROF, tick=signal.SIGPROF):
    """By default the seconds are of processor time, which a busy machine does not stretch."""
    on_interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)
    on_tick = signal.signal(tick, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        signal.setitimer(timer, seconds)
        yield
    finally:
        signal.setitimer(timer, 0)
        signal.signal(tick, on_tick)
        signal.signal(signal.SIGINT, on_interrupt)


@each_subject()
def test_ctrl_c_in_a_large_batch_leaves_the_state_as_it_was(subject):
    state = subject.of(rows(100))
    before = state.to_bytes()
    endless = [np.broadcast_to(column[0], 10**10) for column in rows(1)]
    start = time.process_time()
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.08):
        subject.add_batch(state, endless)
    assert time.process_time() - start < 3
    assert state.to_bytes() == before
    subject.add_rows(state, rows(3))
    subject.add_batch(state, rows(70_000))
    assert state.n == 70_103


@each_subject("FiveSums", "Keyed", "Tumbling", "Tumbling keep", "Keyed Tumbling")
def test_ctrl_c_at_any_moment_leaves_whole_batches(subject):
    state, columns, rng = subject.new(), rows(300_000), random.Random(0)
    for _ in range(25):
        with (
            suppress(KeyboardInterrupt),
            ctrl_c_after(rng.uniform(1e-4, 0.01), signal.ITIMER_REAL, signal.SIGALRM),
        ):
            for _ in range(10):
                subject.add_batch(state, columns)
    batches, left_over = divmod(state.n, 300_000)
    assert left_over == 0
    assert state == sum([subject.of(columns)] * batches, subject.new())
