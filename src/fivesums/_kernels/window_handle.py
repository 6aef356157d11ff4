"""A window as its user holds it. As with a State, each change here is atomic."""

from __future__ import annotations

import cython
from cython import address, ccall, cclass, cfunc, declare
from cython.cimports.fivesums._kernels.clock import as_time
from cython.cimports.fivesums._kernels.contents import Contents
from cython.cimports.fivesums._kernels.feed import Feed
from cython.cimports.fivesums._kernels.gate import Gate
from cython.cimports.fivesums._kernels.native import (
    FE_DFL_ENV,
    MAX_ROWS,
    NO_TIME,
    f64,
    fegetenv,
    fenv_t,
    fesetenv,
    i64,
    index,
)
from cython.cimports.fivesums._kernels.row import Row, new_row
from cython.cimports.fivesums._kernels.state import (
    MAX_COLUMNS,
    State,
    new_like,
    pause_collector,
    resume_collector,
)


@cython.no_gc
@cclass
class WindowHandle:
    def _start(self, contents: Contents) -> None:
        self._contents = contents
        self._shape = contents.shape
        self._gate = Gate()

    @cfunc
    def read_row(self, row: Row, arguments: tuple, first: index, keywords: dict) -> cython.void:
        if self._shape.is_timed:
            if len(arguments) <= first:
                raise TypeError("a row of this window starts with its time")
            if not as_time(arguments[first], address(row.time)):
                row.time = self._time(arguments[first])
        row.read(self._shape.prototype, arguments, first + self._shape.is_timed, keywords)

    def update(self, *arguments: object, **keywords: object) -> None:
        """Add one row: its time, if the window has a clock, then the accumulator's arguments."""
        values = declare(f64[MAX_COLUMNS])
        row: Row = new_row(self._shape.prototype._form.width, values)
        self.read_row(row, arguments, 0, keywords)
        if self._gate.is_shut:
            self._gate.wait()
        if row.count > MAX_ROWS - self._contents.seen:
            self._refuse_more_rows()
        if row.count:
            was_running: cython.bint = pause_collector()
            try:
                self._contents = self._contents.push(row, 0)
            finally:
                resume_collector(was_running)

    @cfunc
    def holding(self, contents: Contents, gate: Gate) -> WindowHandle:
        handle: WindowHandle = new_like(self)
        handle._shape = self._shape
        handle._contents = contents
        handle._gate = gate
        return handle

    @ccall
    def _shared_contents(self) -> Contents:
        """Contents that nothing will change: the next write works on a copy."""
        self._contents.is_shared = True
        return self._contents

    def _holding(self, contents: Contents) -> WindowHandle:
        return self.holding(contents, Gate())

    def _blank(self) -> WindowHandle:
        return self.holding(self._contents.blank(), Gate())

    def _clone(self) -> WindowHandle:
        return self.holding(self._shared_contents(), Gate())

    def _total(self, now: i64 = NO_TIME) -> State:
        total: State = self._shape.prototype._blank()
        was_running: cython.bint = pause_collector()
        try:
            self._contents.add_to_total(total, now)
        finally:
            resume_collector(was_running)
        return total

    def _read(self, method: str, *arguments: object) -> object:
        """Call a method of the contents, atomically."""
        was_running: cython.bint = pause_collector()
        try:
            return getattr(self._contents, method)(*arguments)
        finally:
            resume_collector(was_running)

    def _change(self, method: str, *arguments: object) -> object:
        self._gate.wait()
        self._contents = self._contents.owned()
        return WindowHandle._read(self, method, *arguments)

    def _push(self, feed: Feed) -> bool:
        """False, with nothing added, if there would be too many rows."""
        self._gate.wait()
        if feed.total_count > MAX_ROWS - self._contents.seen:
            return False
        callers: fenv_t
        fegetenv(address(callers))
        fesetenv(FE_DFL_ENV)
        was_running: cython.bint = pause_collector()
        try:
            self._contents = self._contents.push_rows(feed, 0, feed.size)
        finally:
            resume_collector(was_running)
            fesetenv(address(callers))
        return True

    def _adopt(self, draft: WindowHandle) -> None:
        """From behind the gate, take the contents that a long batch has made."""
        self._contents = draft._contents

    def _merge(self, other: WindowHandle, is_behind_gate: cython.bint = False) -> bool:
        """With a window of the same settings. False for other names or too many rows."""
        if not is_behind_gate:
            self._gate.wait()
        names = self._shape.prototype.names
        other_names = other._shape.prototype.names
        if names is not None and other_names is not None and names != other_names:
            return False
        if other._contents.seen > MAX_ROWS - self._contents.seen:
            return False
        was_running: cython.bint = pause_collector()
        try:
            self._contents = self._contents.merged(other._contents, 0)
        finally:
            resume_collector(was_running)
        if names is None:
            self._shape = other._shape
        return True
