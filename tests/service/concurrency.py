"""Threads and children whose failures, and hangs, fail the test."""

import os
import signal
import threading
import traceback
import warnings
from contextlib import contextmanager

PATIENCE = 60


@contextmanager
def threads(*calls):
    errors = []

    def guarded(call):
        try:
            call()
        except BaseException as error:
            errors.append(error)

    started = [threading.Thread(target=guarded, args=[call], daemon=True) for call in calls]
    for thread in started:
        thread.start()
    yield
    for thread in started:
        thread.join(PATIENCE)
        assert not thread.is_alive(), "a thread is stuck"
    if errors:
        raise errors[0]


def together(*calls):
    barrier = threading.Barrier(len(calls))
    with threads(*(lambda call=call: (barrier.wait(), call()) for call in calls)):
        pass


@contextmanager
def meanwhile(*calls):
    """Repeats each call on a thread of its own, at least once, until the block ends."""
    done = threading.Event()

    def repeat(call):
        call()
        while not done.is_set():
            call()

    with threads(*(lambda call=call: repeat(call) for call in calls)):
        try:
            yield
        finally:
            done.set()


def fork(call):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # for our threads
        child = os.fork()
    if child:
        return child
    status = 1
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PATIENCE)
        call()
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
