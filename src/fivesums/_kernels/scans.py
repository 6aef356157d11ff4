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
from cython.cimports.fivesums._kernels.dispatch import float_loops, load_loops
from cython.cimports.fivesums._kernels.native import BLOCK, Strip, f64, i64, i128, index
from cython.cimports.libc.math import INFINITY, NAN, fabs
from cython.cimports.libc.string import memcpy

# x and y are sums of distances from the pivot; the rest are centred sums.
Scan = cython.struct(x=f64, y=f64, xx=f64, yy=f64, xy=f64, n=f64)
Pair = cython.struct(x=pointer[f64], y=pointer[f64], x_low=pointer[f64], y_low=pointer[f64])
Point = cython.struct(x=f64, y=f64, x_low=f64, y_low=f64)


def load_doubles(column: Column, high: f64[::1], low: f64[::1]) -> bool:
    """Copy a column out. `low` starts as zeros. Says whether it had to be written."""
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
def is_usable(x: f64, y: f64) -> cython.bint:
    return x - x == y - y


@cfunc
@inline
@nogil
@exceptval(check=False)
def point_at(pair: Pair, row: index, has_lows: cython.bint) -> Point:
    point: Point = Point(pair.x[row], pair.y[row], 0, 0)
    if has_lows:
        point.x_low = pair.x_low[row] if pair.x_low else 0
        point.y_low = pair.y_low[row] if pair.y_low else 0
    return point


@cfunc
@inline
@nogil
@exceptval(check=False)
def step(scan: Scan, point: Point, pivot: Point, has_lows: cython.bint) -> Scan:
    """Welford's update as Youngs and Cramer put it, whose steps wait on only one addition."""
    if not is_usable(point.x, point.y):
        return scan
    x: f64 = point.x - pivot.x
    y: f64 = point.y - pivot.y
    if has_lows:
        x += point.x_low - pivot.x_low
        y += point.y_low - pivot.y_low
    dx: f64 = scan.n * x - scan.x
    dy: f64 = scan.n * y - scan.y
    weight: f64 = 1 / max(scan.n * (scan.n + 1), 1)
    return Scan(
        scan.x + x,
        scan.y + y,
        scan.xx + dx * weight * dx,
        scan.yy + dy * weight * dy,
        scan.xy + dx * weight * dy,
        scan.n + 1,
    )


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

    def scan(self, first: index, count: index, out: f64[:, ::1], with_means: cython.bint) -> bool:
        """Fill out[:, i] with n, the means, Sxx, Sxy and Syy at row first + i, for i < count.

        Each call after the first carries on from the last. Says whether every Sxx and Syy is well
        within the range of floats.
        """
        cells: pointer[f64] = address(out[0, 0]) - first
        gap: index = out.shape[1]
        is_safe: cython.bint
        with cython.nogil:  # each call is compiled for its own constants
            if self.pair.x_low or self.pair.y_low:
                is_safe = scan_rows(self, first, first + count, cells, gap, True, with_means)
            elif with_means:
                is_safe = scan_rows(self, first, first + count, cells, gap, False, True)
            else:
                is_safe = scan_rows(self, first, first + count, cells, gap, False, False)
        return is_safe


@cfunc
@inline
@nogil
@exceptval(check=False)
def scan_rows(
    scanner: Scanner,
    row: index,
    stop: index,
    out: pointer[f64],
    gap: index,
    has_lows: cython.bint,
    with_means: cython.bint,
) -> cython.bint:
    pair: Pair = scanner.pair
    suffixes: pointer[Scan] = scanner.suffixes
    starts: pointer[i64] = scanner.starts
    size: index = scanner.size
    pivot_row: index = scanner.pivot
    pivot: Point = point_at(pair, max(pivot_row, 0), has_lows)
    prefix: Scan = scanner.prefix
    least: f64 = 1
    total: f64 = 0
    while row < stop:
        start: index = starts[row] if starts else max(0, row + 1 - size)
        if pivot_row >= start:
            prefix = step(prefix, point_at(pair, row, has_lows), pivot, has_lows)
        else:
            pivot_row = last_usable(pair, max(start, scanner.unseen), row)
            scanner.unseen = row + 1
            if pivot_row < 0:
                for field in range(6):
                    out[field * gap + row] = NAN if field == 1 or field == 2 else 0
                row += 1
                continue
            pivot = point_at(pair, pivot_row, has_lows)
            prefix = Scan(0, 0, 0, 0, 0, 1)  # the pivot belongs to the prefix
            backwards: Scan = Scan(0, 0, 0, 0, 0, 0)
            suffixes[0] = backwards
            for back in range(1, pivot_row - start + 1):
                backwards = step(
                    backwards, point_at(pair, pivot_row - back, has_lows), pivot, has_lows
                )
                suffixes[back] = backwards
        suffix: pointer[Scan] = suffixes + (pivot_row - start)
        n: f64 = suffix.n + prefix.n
        dx: f64 = suffix.n * prefix.x - prefix.n * suffix.x
        dy: f64 = suffix.n * prefix.y - prefix.n * suffix.y
        weight: f64 = 1 / max(suffix.n * prefix.n * n, 1)
        xx: f64 = suffix.xx + prefix.xx + dx * weight * dx
        yy: f64 = suffix.yy + prefix.yy + dy * weight * dy
        xy: f64 = suffix.xy + prefix.xy + dx * weight * dy
        if with_means:
            mean_x: f64 = pivot.x + ((suffix.x + prefix.x) / n + pivot.x_low)
            mean_y: f64 = pivot.y + ((suffix.y + prefix.y) / n + pivot.y_low)
            out[gap + row] = mean_x
            out[2 * gap + row] = mean_y
        out[row] = n
        out[3 * gap + row] = xx
        out[4 * gap + row] = xy
        out[5 * gap + row] = yy
        least = min(least, min(xx, yy))
        total += xx + yy
        row += 1
    scanner.pivot = pivot_row
    scanner.prefix = prefix
    return least > 1e-150 and total < 1e150


@cfunc
@inline
@nogil
@exceptval(check=False)
def last_usable(pair: Pair, first: index, last: index) -> index:
    """-1 if there is none."""
    while last >= first and not is_usable(pair.x[last], pair.y[last]):
        last -= 1
    return last if last >= first else -1


def cosines(ab: f64[::1], aa: f64[::1], bb: f64[::1], out: f64[::1]) -> None:
    """ab / √(aa·bb), kept within ±1."""
    with cython.nogil:
        float_loops.cosines(
            address(ab[0]), address(aa[0]), address(bb[0]), out.shape[0], address(out[0])
        )


def has_extremes(values: cython.const[f64][::1]) -> bool:
    """Whether a finite value is so large or small that squares might overflow or underflow."""
    found: i64 = 0
    with cython.nogil:
        for i in range(values.shape[0]):
            size: f64 = fabs(values[i])
            found |= ((size > 1e60) & (size < INFINITY)) | ((size < 1e-60) & (size > 0))
    return found != 0
