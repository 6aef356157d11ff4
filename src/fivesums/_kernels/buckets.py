"""The general path for a block: 128-bit products of mantissas, in a bucket for each exponent."""

import cython
from cython import cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawCalloc
from cython.cimports.fivesums._kernels.dispatch import digit_loops
from cython.cimports.fivesums._kernels.layout import NO_FACTOR, Pair, Plan
from cython.cimports.fivesums._kernels.limbs import Sums, add_integer
from cython.cimports.fivesums._kernels.native import (
    BAND,
    BLOCK,
    STRIDE,
    Block,
    f64,
    i32,
    i64,
    i128,
    index,
)

BUCKETS = declare(index, 4096)  # one for each sum of two exponent fields
MOST_BUCKET_ROWS = declare(index, (1 << 20) - BLOCK)  # products have 106 bits, a bucket 126


@cfunc
@nogil
@exceptval(check=False)
def empty_buckets(table: pointer[Buckets], plan: Plan, sums: pointer[Sums]) -> cython.void:
    if table.rows == 0:
        return
    table.rows = 0
    for entry in range(plan.term_count):
        bias: i32 = 1075 if plan.terms[entry].right == NO_FACTOR else 2150
        buckets: pointer[i128] = table.cells + entry * BUCKETS
        for exponent in range(BUCKETS):
            if buckets[exponent]:
                add_integer(sums, entry, buckets[exponent], exponent - bias)
                buckets[exponent] = 0


@cfunc
@nogil
@exceptval(check=False)
def can_fill_buckets(table: pointer[Buckets], plan: Plan, block: pointer[Block]) -> cython.bint:
    for column in range(block.columns):
        if block.strips[column].low:
            return False
    if table.cells == cython.NULL:
        table.cells = cast(pointer[i128], PyMem_RawCalloc(plan.term_count * BUCKETS, 16))
    return table.cells != cython.NULL


@cfunc
@nogil
@exceptval(check=False)
def fill_buckets(
    table: pointer[Buckets],
    plan: Plan,
    block: pointer[Block],
    scratch: pointer[i64],
    sums: pointer[Sums],
) -> cython.bint:
    """False, with nothing added, if a value is not finite. `scratch` has a BAND for each factor."""
    size: index = block.size
    for number in range(plan.factor_count):
        mantissas: pointer[i64] = scratch + number * BAND
        if number < plan.columns:
            values: pointer[f64] = block.strips[number].high
        else:  # a column one row on
            values = block.strips[plan.factors[number].right].high + 1
        last: index = size - (number >= plan.columns)
        if not digit_loops.decode(values, last, mantissas, exponents_of(mantissas)):
            return False
        for i in range(last, (size + 7) & ~7):
            mantissas[i] = exponents_of(mantissas)[i] = 0
    for entry in range(plan.term_count):
        term: Pair = plan.terms[entry]
        if term.left == NO_FACTOR:
            add_integer(sums, entry, size, 0)
            continue
        b: pointer[i64] = cython.NULL if term.right == NO_FACTOR else scratch + term.right * BAND
        add_to_buckets(table.cells + entry * BUCKETS, scratch + term.left * BAND, b, size)
    table.rows += size
    if table.rows >= MOST_BUCKET_ROWS:
        empty_buckets(table, plan, sums)
    return True


@cfunc
@nogil
@exceptval(check=False)
def add_to_buckets(
    buckets: pointer[i128], a: pointer[i64], b: pointer[i64], size: index
) -> cython.void:
    """The products of two columns, or with no b the values of one."""
    a_exponents: pointer[i32] = exponents_of(a)
    # Finding several buckets before writing to any lets their cache misses overlap.
    found = declare(i32[8])
    i: index = 0
    while i < size:
        if b:
            for j in range(8):
                found[j] = a_exponents[i + j] + exponents_of(b)[i + j]
            for j in range(8):
                buckets[found[j]] += cast(i128, a[i + j]) * b[i + j]
        else:
            for j in range(8):
                found[j] = a_exponents[i + j]
            for j in range(8):
                buckets[found[j]] += a[i + j]
        i += 8


@cfunc
@nogil
@exceptval(check=False)
def exponents_of(mantissas: pointer[i64]) -> pointer[i32]:
    return cast(pointer[i32], mantissas + STRIDE)
