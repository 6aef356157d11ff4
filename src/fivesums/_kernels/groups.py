"""Sorts a piece's rows into groups without moving them."""

import cython
from cython import cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawFree
from cython.cimports.fivesums._kernels.batch import allocate
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.native import i32, i64, index
from cython.cimports.libc.string import memset


@cython.final
@cython.no_gc
@cclass
class Groups:
    """A stable counting sort: group g is `order[starts[g]:starts[g + 1]]` and has `codes[g]`.

    `order` is NULL if the rows came sorted.
    """

    def __dealloc__(self) -> None:
        PyMem_RawFree(self.starts)
        PyMem_RawFree(self.order)


def group_rows(column: Column, lowest: i64, highest: i64) -> Groups:
    """By a contiguous column of int64 codes from `lowest` to `highest`, a narrow range."""
    codes: pointer[i64] = cast(pointer[i64], column.source.data)
    size: index = column.size
    spread: index = highest - lowest + 1
    groups: Groups = Groups.__new__(Groups)
    starts: pointer[i32] = cast(pointer[i32], allocate((spread + 1) * 4))
    groups.starts = starts
    is_sorted: cython.bint
    with cython.nogil:
        memset(starts, 0, (spread + 1) * 4)
        is_sorted = find_ends(codes, size, lowest, spread, starts + 1)
    if not is_sorted:
        groups.order = cast(pointer[i32], allocate(size * 4))
        with cython.nogil:
            place_rows(codes, size, lowest, starts + 1, groups.order)
    groups.codes = []
    for slot in range(spread):
        if starts[slot + 1] > starts[groups.count]:
            groups.codes.append(lowest + slot)
            groups.count += 1
            starts[groups.count] = starts[slot + 1]
    return groups


def sorted_groups(codes: cython.const[i64][:], ends: cython.const[i32][:]) -> Groups:
    """Of rows that come in one run for each code."""
    groups: Groups = Groups.__new__(Groups)
    groups.count = codes.shape[0]
    groups.starts = cast(pointer[i32], allocate((groups.count + 1) * 4))
    groups.starts[0] = 0
    for group in range(groups.count):
        groups.starts[group + 1] = ends[group]
    groups.codes = [codes[group] for group in range(groups.count)]
    return groups


@cfunc
@nogil
@exceptval(check=False)
def find_ends(
    codes: pointer[i64], size: index, lowest: i64, spread: index, bounds: pointer[i32]
) -> cython.bint:
    """Where each code ends if the codes are sorted, which it says; else where each will start."""
    row: index = 1
    while row < size and codes[row - 1] <= codes[row]:
        if codes[row - 1] != codes[row]:
            bounds[codes[row - 1] - lowest] = row
        row += 1
    if row >= size:
        bounds[codes[size - 1] - lowest] = size
        return True
    memset(bounds, 0, spread * 4)
    # Reading several codes before any write lets the writes overlap.
    slots = declare(i32[8])
    row = 0
    while row + 8 <= size:
        for j in range(8):
            slots[j] = codes[row + j] - lowest
        for j in range(8):
            bounds[slots[j]] += 1
        row += 8
    for j in range(row, size):
        bounds[codes[j] - lowest] += 1
    total: i32 = 0
    for slot in range(spread):
        total, bounds[slot] = total + bounds[slot], total
    return False


@cfunc
@nogil
@exceptval(check=False)
def place_rows(
    codes: pointer[i64], size: index, lowest: i64, cursors: pointer[i32], order: pointer[i32]
) -> cython.void:
    slots = declare(i32[8])
    row: index = 0
    while row + 8 <= size:
        for j in range(8):
            slots[j] = codes[row + j] - lowest
        for j in range(8):
            cursors[slots[j]], slots[j] = cursors[slots[j]] + 1, cursors[slots[j]]
        for j in range(8):
            order[slots[j]] = row + j
        row += 8
    for j in range(row, size):
        order[cursors[codes[j] - lowest]] = j
        cursors[codes[j] - lowest] += 1
