import subprocess
import sys
import threading
from functools import partial

import pytest

import fivesums as fs
from service.concurrency import exit_code, fork, meanwhile, threads
from service.subjects import SUBJECTS, each_subject, joined, rows

LONG = 300_000


@each_subject("FiveSums", "Welford", "Keyed", "Tumbling", "Keyed Tumbling", "Decayed")
def test_a_child_forked_among_busy_threads_keeps_working(subject):
    state, columns = subject.new(), rows(LONG)

    def in_child():
        inherited = state.n
        assert inherited % LONG == 0
        subject.add_rows(state, rows(5))
        subject.add_batch(state, columns)
        state.merge(subject.of(rows(2)))
        assert fs.from_bytes(state.to_bytes()).n == inherited + LONG + 7

    with meanwhile(partial(subject.add_batch, state, columns)):
        assert [exit_code(fork(in_child)) for _ in range(4)] == [0] * 4
    assert state.n % LONG == 0


@each_subject("Sliding", "Keyed Sliding", "Tumbling")
def test_a_child_does_not_wait_for_a_batch_that_only_its_parent_will_finish(subject):
    state, (keys, times, x, y) = subject.of(rows(10)), rows(LONG * 2)
    inside, forked = threading.Event(), threading.Event()

    def pausing():
        yield from y[:-1].tolist()
        inside.set()
        forked.wait()
        yield y[-1]

    def in_child():
        subject.add_rows(state, rows(10))
        assert state == subject.of(joined([rows(10)] * 2))

    with threads(partial(subject.add_batch, state, (keys, times, x, pausing()))):
        assert inside.wait(120)
        child = fork(in_child)
        forked.set()
        assert exit_code(child) == 0
    assert state.n == 10 + LONG * 2


def test_a_child_forked_during_a_save_can_save_too(tmp_path):
    state = SUBJECTS["Keyed Sliding"].of(rows(20_000))
    save = partial(fs.save, state, tmp_path / "state")
    with meanwhile(save):
        assert [exit_code(fork(save)) for _ in range(10)] == [0] * 10
    assert fs.load(tmp_path / "state") == state


FORKS_DURING_AN_IMPORT = """
import os, signal, sys, threading
import fivesums

def first_use():
    {use}

thread = threading.Thread(target=first_use)
thread.start()
while {module!r} not in sys.modules and thread.is_alive():
    pass
if os.fork() == 0:
    signal.alarm(20)
    first_use()
    os._exit(0)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.parametrize(
    ("module", "use"),
    [
        ("scipy.special", "fivesums.FiveSums.of(range(6), [1, 3, 2, 5, 4, 6]).fit().pvalue"),
        ("concurrent.futures", "fivesums.Summary.of(range(600_000))"),
    ],
    ids=["p-value", "threads"],
)
def test_a_child_forked_while_a_thread_loads_a_library_can_use_it(module, use):
    script = FORKS_DURING_AN_IMPORT.format(module=module, use=use)
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
