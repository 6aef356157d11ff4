"""The moments of a window at every row, without ever subtracting a row.

A Welford scan runs backwards from a pivot row over one window, and another runs forwards from it.
Each window is then one suffix of the first merged with one prefix of the second. The pivot is in
every such window, so centring on it removes any offset, and a spike that has left is in neither.
"""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawFree
from cython.cimports.fivesums._kernels.batch import allocate
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.dispatch import load_loops
from cython.cimports.fivesums._kernels.native import BLOCK, Strip, f64, i64, i128, index
from cython.cimports.libc.math import INFINITY, NAN, fabs
from cython.cimports.libc.string import memcpy, memset

Scan = cython.struct(n=f64, x=f64, y=f64, xx=f64, xy=f64, yy=f64)
Pair = cython.struct(x=pointer[f64], y=pointer[f64], x_low=pointer[f64], y_low=pointer[f64])


def load_doubles(column: Column, high: f64[::1], low: f64[::1]) -> bool:
    """Copy a column out. `low`, which starts as zeros, is written only if needed: says if it was."""
    scratch = declare(f64[1024])  # two blocks
    strip: Strip
    strip.scratch = scratch
    has_low: cython.bint = False
    for start in range(0, column.size, BLOCK):
        size: index = min(BLOCK, column.size - start)
        load_loops.load_strip(address(column.source), start, size, address(strip))
        memcpy(address(high[start]), strip.high, size * 8)
        if strip.low:
            memcpy(address(low[start]), strip.low, size * 8)
            has_low = True
    return has_low


def window_starts(times: cython.const[i64][::1], span: i64, starts: i64[::1]) -> None:
    """For sorted times, the first row later than each time minus the span."""
    start: index = 0
    with cython.nogil:
        for row in range(times.shape[0]):
            while cast(i128, times[row]) - times[start] >= span:
                start += 1
            starts[row] = start


@cfunc
@inline
@nogil
@exceptval(check=False)
def is_usable(pair: pointer[Pair], row: index) -> cython.bint:
    return pair.x[row] - pair.x[row] == pair.y[row] - pair.y[row]


@cfunc
@inline
@nogil
@exceptval(check=False)
def step(scan: pointer[Scan], pair: pointer[Pair], row: index, pivot: index) -> cython.void:
    x: f64 = pair.x[row] - pair.x[pivot]
    y: f64 = pair.y[row] - pair.y[pivot]
    if pair.x_low:
        x += pair.x_low[row] - pair.x_low[pivot]
    if pair.y_low:
        y += pair.y_low[row] - pair.y_low[pivot]
    share: f64 = 1 / (scan.n + 1)
    rest: f64 = scan.n * share
    dx: f64 = x - scan.x
    dy: f64 = y - scan.y
    scan.n += 1
    scan.x += dx * share
    scan.y += dy * share
    scan.xx += dx * rest * dx
    scan.xy += dx * rest * dy
    scan.yy += dy * rest * dy


@cfunc
def first_double(column: Column | None) -> pointer[f64]:
    return cython.NULL if column is None else cast(pointer[f64], column.source.data)


@cython.final
@cclass
class Scanner:
    """Over contiguous doubles. Windows hold the last `size` rows, or begin at `starts`."""

    owners: tuple
    pair: Pair
    starts: pointer[i64]
    size: index
    suffixes: pointer[Scan]
    prefix: Scan
    pivot: index
    unseen: index

    def __init__(
        self,
        x: Column,
        x_low: Column | None,
        y: Column,
        y_low: Column | None,
        size: index,
        starts: Column | None,
    ) -> None:
        self.owners = x, x_low, y, y_low, starts
        self.pair = Pair(first_double(x), first_double(y), first_double(x_low), first_double(y_low))
        self.starts = cast(pointer[i64], first_double(starts))
        self.size = size
        self.suffixes = cast(pointer[Scan], allocate(size * cython.sizeof(Scan)))
        self.pivot = self.unseen = -1

    def __dealloc__(self) -> None:
        PyMem_RawFree(self.suffixes)

    def scan(self, first: index, count: index, out: f64[:, ::1]) -> None:
        """Fill out[:, i] with n, the means, Sxx, Sxy and Syy at row first + i, for i < count.

        Each call after the first carries on from the last.
        """
        pair: Pair = self.pair
        suffixes: pointer[Scan] = self.suffixes
        starts: pointer[i64] = self.starts
        size: index = self.size
        pivot: index = self.pivot
        prefix: Scan = self.prefix
        unseen: index = self.unseen
        with cython.nogil:
            for i in range(count):
                row: index = first + i
                start: index = starts[row] if starts else max(0, row + 1 - size)
                if pivot < start:
                    pivot = scan_back(address(pair), start, row, unseen, suffixes)
                    memset(address(prefix), 0, cython.sizeof(Scan))
                    unseen = row + 1 if pivot < start else 0
                    if pivot < start:
                        out[0, i] = out[3, i] = out[4, i] = out[5, i] = 0
                        out[1, i] = out[2, i] = NAN
                        continue
                elif is_usable(address(pair), row):
                    step(address(prefix), address(pair), row, pivot)
                suffix: Scan = suffixes[pivot - start]
                n: f64 = suffix.n + prefix.n
                share: f64 = prefix.n / n
                dx: f64 = prefix.x - suffix.x
                dy: f64 = prefix.y - suffix.y
                between: f64 = suffix.n * share
                mean_x: f64 = suffix.x + dx * share + (pair.x_low[pivot] if pair.x_low else 0)
                mean_y: f64 = suffix.y + dy * share + (pair.y_low[pivot] if pair.y_low else 0)
                mean_x += pair.x[pivot]
                mean_y += pair.y[pivot]
                out[0, i] = n
                out[1, i] = mean_x
                out[2, i] = mean_y
                out[3, i] = suffix.xx + prefix.xx + dx * between * dx
                out[4, i] = suffix.xy + prefix.xy + dx * between * dy
                out[5, i] = suffix.yy + prefix.yy + dy * between * dy
        self.pivot = pivot
        self.prefix = prefix
        self.unseen = unseen


@cfunc
@inline
@nogil
@exceptval(check=False)
def scan_back(
    pair: pointer[Pair], start: index, row: index, unseen: index, suffixes: pointer[Scan]
) -> index:
    """Take the window's last usable row as the pivot and return it; -1 if there is none.

    Rows before `unseen` are known to be unusable.
    """
    pivot: index = row
    while not is_usable(pair, pivot):
        pivot -= 1
        if pivot < max(start, unseen):
            return -1
    scan: Scan
    memset(address(scan), 0, cython.sizeof(Scan))
    for back in range(pivot - start + 1):
        if is_usable(pair, pivot - back):
            step(address(scan), pair, pivot - back, pivot)
        suffixes[back] = scan
    return pivot


def has_extremes(values: cython.const[f64][::1]) -> bool:
    """Whether a finite value is so large or small that squares might overflow or underflow."""
    found: i64 = 0
    with cython.nogil:
        for i in range(values.shape[0]):
            size: f64 = fabs(values[i])
            found |= ((size > 1e60) & (size < INFINITY)) | ((size < 1e-60) & (size > 0))
    return found != 0
