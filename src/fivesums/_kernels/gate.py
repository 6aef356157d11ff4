"""Keeps a stream's writers out while a long batch works on a copy of it.

Readers never wait: they see the state before the batch. A single row only tests a flag, and a
thread waits at one gate at a time, holding no other, so nothing can deadlock.
"""

import os
from _thread import allocate_lock

import cython
from cython import cclass, cfunc, declare
from cython.cimports.cpython.pythread import PyThread_get_thread_ident
from cython.cimports.fivesums._kernels.native import i64

generation = declare(i64, 1)


def count_fork() -> None:
    global generation
    generation += 1


os.register_at_fork(after_in_child=count_fork)


@cython.final
@cython.no_gc
@cclass
class Gate:
    @cfunc
    def own_lock(self) -> object:
        if self.generation != generation:  # a batch that was running at a fork never ends here
            self.lock = allocate_lock()
            self.generation = generation
            self.is_shut = False
        if self.is_shut and self.owner == PyThread_get_thread_ident():
            raise RuntimeError("a stream cannot be changed from inside its own update_many")
        return self.lock

    @cfunc
    def wait(self) -> cython.void:
        """On return the gate is open, and stays so until this thread next runs Python code."""
        while self.is_shut:
            with self.own_lock():
                pass

    def run_alone(self, work: object) -> None:
        with self.own_lock():
            self.is_shut = True
            self.owner = PyThread_get_thread_ident()
            try:
                work()
            finally:
                self.is_shut = False
