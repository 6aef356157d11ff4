"""A dict of live accumulators or windows. As with a State, each change here is atomic.

Keys come in their plain form, whose hashing and comparing run no Python code.
"""

from __future__ import annotations

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.object import PyObject
from cython.cimports.fivesums._kernels.batch import Refusal
from cython.cimports.fivesums._kernels.feed import Feed
from cython.cimports.fivesums._kernels.gate import Gate
from cython.cimports.fivesums._kernels.native import (
    FE_DFL_ENV,
    MAX_ROWS,
    f64,
    fegetenv,
    fenv_t,
    fesetenv,
    i64,
    references,
)
from cython.cimports.fivesums._kernels.row import Row, new_row
from cython.cimports.fivesums._kernels.state import (
    MAX_COLUMNS,
    State,
    new_like,
    pause_collector,
    resume_collector,
)
from cython.cimports.fivesums._kernels.window_handle import WindowHandle
from cython.cimports.posix.unistd import usleep

FREED_AT_A_TIME = declare(cython.int, 2048)


@cython.no_gc
@cclass
class KeyedHandle:
    """`_window` is the empty window around `_accumulator`, or None. Windows share the one gate."""

    _members = declare(dict, visibility="readonly")
    _accumulator = declare(State, visibility="readonly")
    _window = declare(WindowHandle, visibility="readonly")
    _gate = declare(Gate, visibility="readonly")

    def __dealloc__(self) -> None:
        """Freeing a checkpoint's windows takes tens of milliseconds, so others get turns."""
        if self._window is None or references(cast(cython.pointer[PyObject], self._members)) > 1:
            return
        while len(self._members) > FREED_AT_A_TIME:
            for _ in range(FREED_AT_A_TIME):
                self._members.popitem()
            with cython.nogil:
                usleep(50)  # long enough for a waiting thread to wake

    def _start(self, accumulator: State, window: WindowHandle | None) -> None:
        self._members = {}
        self._accumulator = accumulator
        self._window = window
        self._gate = Gate()

    def update(self, *arguments: object, **keywords: object) -> None:
        """Add one row: its key, then the arguments of the window or accumulator inside."""
        if not arguments:
            raise TypeError("a row of Keyed starts with its key")
        key = arguments[0]
        if not is_plain_key(key):
            key = self._key(key)
        values = declare(f64[MAX_COLUMNS])
        row: Row = new_row(self._accumulator._form.width, values)
        if self._window is None:
            row.read(self._accumulator, arguments, 1, keywords)
        else:
            self._window.read_row(row, arguments, 1, keywords)
        if self._gate.is_shut:
            self._gate.wait()
        member = self._members.get(key)
        if row.count > MAX_ROWS - rows_in(member):
            self._refuse_more_rows()
        if row.count == 0:
            return
        was_running: cython.bint = pause_collector()
        try:
            if member is None:
                member = self._members[key] = self.new_member()
            if self._window is None:
                row.add_to(cast(State, member), 1)
            else:
                window: WindowHandle = cast(WindowHandle, member)
                window._contents = window._contents.push(row, 0)
        finally:
            resume_collector(was_running)

    @cfunc
    def new_member(self) -> object:
        if self._window is None:
            return self._accumulator._blank()
        return self._window.holding(self._window._contents.blank(), self._gate)

    @cfunc
    def copy_of(self, member: object) -> object:
        if self._window is None:
            state: State = self._accumulator._blank()
            state.absorb(member, 1)
            return state
        return self._window.holding(cast(WindowHandle, member)._shared_contents(), self._gate)

    def _blank(self) -> KeyedHandle:
        blank: KeyedHandle = new_like(self)
        blank._start(self._accumulator, self._window)
        return blank

    def _clone(self) -> KeyedHandle:
        clone: KeyedHandle = KeyedHandle._blank(self)
        was_running: cython.bint = pause_collector()
        try:
            clone._members = self._members.copy()
            for key, member in self._members.items():
                clone._members[key] = clone.copy_of(member)
        finally:
            resume_collector(was_running)
        return clone

    def _bare_members(self) -> tuple:
        """One moment's empty copy, keys and members: for windows, the contents with no handles.

        For packing, this takes less than half as long as `_clone`.
        """
        was_running: cython.bint = pause_collector()
        try:
            members: list = list(self._members.values())
            for i in range(len(members)):
                if self._window is None:
                    members[i] = self.copy_of(members[i])
                else:
                    members[i] = cast(WindowHandle, members[i])._shared_contents()
            return KeyedHandle._blank(self), list(self._members), members
        finally:
            resume_collector(was_running)

    def _members_for(self, keys: list, originals: KeyedHandle | None = None) -> list:
        """Of a private draft: each key's member, made empty or as a copy of the original's."""
        members: list = []
        was_running: cython.bint = pause_collector()
        try:
            for key in keys:
                member = self._members.get(key)
                if member is None:
                    original = None if originals is None else originals._members.get(key)
                    member = self.new_member() if original is None else self.copy_of(original)
                    self._members[key] = member
                members.append(member)
        finally:
            resume_collector(was_running)
        return members

    def _add_parts(self, keys: list, parts: list) -> None:
        """Of a private draft: merge in a private state for each key. Too many rows show in `n`."""
        for i in range(len(keys)):
            member: State = self._members.setdefault(keys[i], parts[i])
            if member is not parts[i]:
                member.absorb(parts[i], 1)

    def _push(self, keys: list, feed: Feed) -> bool:
        """Each group to its key's window. False, with nothing added, if there would be too many."""
        self._gate.wait()
        for key in keys:
            if feed.total_count > MAX_ROWS - rows_in(self._members.get(key)):
                return False
        callers: fenv_t
        fegetenv(address(callers))
        fesetenv(FE_DFL_ENV)
        was_running: cython.bint = pause_collector()
        try:
            starts = feed.groups.starts
            for group in range(len(keys)):
                member = self._members.get(keys[group])
                window: WindowHandle = self.new_member() if member is None else member
                window._contents = window._contents.push_rows(
                    feed, starts[group], starts[group + 1]
                )
                if member is None and window._contents.seen:
                    self._members[keys[group]] = window
        finally:
            resume_collector(was_running)
            fesetenv(address(callers))
        return True

    def _adopt(self, draft: KeyedHandle) -> None:
        """From behind the gate, take the windows that a long batch has made."""
        window: WindowHandle
        for key, window in draft._members.items():
            member: WindowHandle = self._members.get(key)
            if member is not None:
                member._contents = window._contents
            elif window._contents.seen:
                window._gate = self._gate
                self._members[key] = window

    def _merge(
        self, other: KeyedHandle, replace: cython.bint = False, is_draft: cython.bint = False
    ) -> int:
        """With a private Keyed of the same settings, whose members this one may keep.

        A draft's members that have no rows are left out. Returns a Refusal.
        """
        self._gate.wait()
        refusal: Refusal = self._accumulator.check_merge(other._accumulator)
        if refusal != Refusal.ACCEPTED:
            return cast(cython.int, refusal)
        was_running: cython.bint = pause_collector()
        try:
            for key, member in other._members.items():
                held: i64 = 0 if replace or not self._members else rows_in(self._members.get(key))
                if rows_in(member) > MAX_ROWS - held:
                    return cast(cython.int, Refusal.TOO_MANY_ROWS)
            if self._accumulator.names is None and other._accumulator.names is not None:
                self._accumulator = other._accumulator
                self._window = other._window
                for member in self._members.values():
                    self.claim(member)
            for key, member in other._members.items():
                if is_draft and rows_in(member) == 0:
                    continue
                own = None if replace else self._members.get(key)
                if own is None:
                    self._members[key] = self.claim(member)
                elif self._window is None:
                    cast(State, own).absorb(member, 1)
                else:
                    window: WindowHandle = own
                    window._contents = window._contents.merged(
                        cast(WindowHandle, member)._contents, 0
                    )
        finally:
            resume_collector(was_running)
        return 0

    @cfunc
    def claim(self, member: object) -> object:
        if self._window is None:
            cast(State, member).names = self._accumulator.names
        else:
            cast(WindowHandle, member)._shape = self._window._shape
            cast(WindowHandle, member)._gate = self._gate
        return member

    def _remove(self, key: object) -> object:
        self._gate.wait()
        return self._members.pop(key, None)

    def _remove_silent(self, before: i64) -> dict:
        self._gate.wait()
        was_running: cython.bint = pause_collector()
        try:
            silent: dict = {}
            for key, member in self._members.items():
                if cast(WindowHandle, member)._contents.latest < before:
                    silent[key] = member
            for key in silent:
                del self._members[key]
        finally:
            resume_collector(was_running)
        return silent


@cfunc
@exceptval(check=False)
def rows_in(member: object) -> i64:
    if member is None:
        return 0
    if isinstance(member, State):
        return max(cast(State, member).n, cast(State, member).skipped)
    return cast(WindowHandle, member)._contents.seen


@cfunc
@exceptval(-1, check=False)
def is_plain_key(key: object) -> cython.bint:
    """The usual keys, which need no conversion."""
    if type(key) is int:
        overflow: cython.int = 0
        PyLong_AsLongLongAndOverflow(key, address(overflow))
        return not overflow
    if type(key) is tuple and len(key) < 8:
        for part in key:
            if type(part) is tuple or not is_plain_key(part):
                return False
        return True
    return type(key) is str or type(key) is bytes or key is None


def number_values(values: list, plain_key: object, codes: i64[::1]) -> list:
    """Number the distinct keys in order of appearance, and return them."""
    numbers: dict = {}
    for i in range(len(values)):
        key = values[i]
        if not is_plain_key(key):
            key = plain_key(key)
        number = numbers.get(key)
        if number is None:
            number = numbers[key] = len(numbers)
        codes[i] = number
    return list(numbers)
