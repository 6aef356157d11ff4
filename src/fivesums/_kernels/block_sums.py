"""Exact sums of one block of rows.

The vector path cuts each column into one band of digits, or more if its values span over 68 bits.
A block that spans too many goes to the general path, which adds 128-bit products of mantissas
into a bucket for each exponent, at a cost that does not depend on the data.
"""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawCalloc, PyMem_RawFree
from cython.cimports.fivesums._kernels.batch import Batch, allocate
from cython.cimports.fivesums._kernels.dispatch import digit_loops
from cython.cimports.fivesums._kernels.layout import NEXT_ROW, NO_FACTOR, Pair, Plan
from cython.cimports.fivesums._kernels.limbs import Sums, add_integer
from cython.cimports.fivesums._kernels.native import (
    BAND,
    BAND_BITS,
    BLOCK,
    DIGIT_BITS,
    STRIDE,
    BandTotals,
    Strip,
    f64,
    i32,
    i64,
    i128,
    index,
)
from cython.cimports.libc.string import memcpy, memset

BUCKETS = declare(index, 4096)  # one for each sum of two exponent fields
MOST_BUCKET_ROWS = declare(index, 1 << 20)  # products have 106 bits and a bucket 127
FEWEST_BUCKET_ROWS = declare(index, 2048)  # fewer do not repay the search for used buckets
MOST_BUCKET_TERMS = declare(index, 256)
BLOCKS_BETWEEN_TRIES = declare(index, 16)  # of the vector path, after it has failed


@cclass
class ExactBatch(Batch):
    def __dealloc__(self) -> None:
        PyMem_RawFree(self.factors)
        PyMem_RawFree(self.buckets)

    @cfunc
    def follow(self, plan: Plan) -> cython.void:
        self.plan = plan
        self.fits_buckets = plan.top_degree == 1 and plan.term_count <= MOST_BUCKET_TERMS
        places: index = 6 * MAX_BANDS * plan.top_degree
        size: index = plan.factor_count * cython.sizeof(Factor) + places * 8
        self.factors = cast(
            pointer[Factor], allocate(size + 64 + plan.total_degree * MAX_BANDS * BAND * 8)
        )
        self.totals = cast(pointer[i64], self.factors + plan.factor_count)
        self.pool = cast(pointer[f64], (cast(cython.size_t, self.totals + places) | 63) + 1)

    @cfunc
    @nogil
    @exceptval(check=False)
    def sum_block(self, sums: pointer[Sums]) -> Outcome:
        use_buckets: cython.bint = self.fits_buckets and self.run_size >= FEWEST_BUCKET_ROWS
        for column in range(self.block.columns):
            strip: pointer[Strip] = self.block.strips + column
            self.factors[column].top = digit_loops.top_exponent(strip.high, self.block.size)
            if self.factors[column].top > 1024:
                return Outcome.NOT_FINITE
        if use_buckets and self.blocks_to_wait:
            self.blocks_to_wait -= 1
        elif cut_columns(self, 2 if use_buckets else MAX_BANDS):
            build_products(self)
            add_terms(self, sums)
            return Outcome.SUMMED
        else:
            self.blocks_to_wait = BLOCKS_BETWEEN_TRIES
        if not (use_buckets and fill_buckets(self, sums)):
            return Outcome.NEEDS_ROWS
        if self.bucket_rows >= MOST_BUCKET_ROWS:
            self.empty_buckets(sums)
        return Outcome.SUMMED

    @cfunc
    @nogil
    @exceptval(check=False)
    def empty_buckets(self, sums: pointer[Sums]) -> cython.void:
        if self.bucket_rows == 0:
            return
        self.bucket_rows = 0
        for entry in range(self.plan.term_count):
            bias: i32 = 1075 if self.plan.terms[entry].right == NO_FACTOR else 2150
            buckets: pointer[i128] = self.buckets + entry * BUCKETS
            for exponent in range(BUCKETS):
                if buckets[exponent]:
                    add_integer(sums, entry, buckets[exponent], exponent - bias)
                    buckets[exponent] = 0


@cfunc
@nogil
@exceptval(check=False)
def padded_size(batch: ExactBatch) -> index:
    return (batch.block.size + 7) & ~7  # whole vectors in every variant


@cfunc
@nogil
@exceptval(check=False)
def cut_columns(batch: ExactBatch, most_bands: i32) -> cython.bint:
    size: index = batch.block.size
    padded: index = padded_size(batch)
    rest = declare(f64[BLOCK])
    for column in range(batch.block.columns):
        strip: pointer[Strip] = batch.block.strips + column
        factor: pointer[Factor] = batch.factors + column
        if factor.top > 990:  # the pivot would overflow
            return False
        values: pointer[f64] = strip.high
        if size != padded:
            memcpy(rest, values, size * 8)
            memset(rest + size, 0, (padded - size) * 8)
            values = rest
        factor.grid = 0 if strip.low else max(factor.top - (BAND_BITS - 1), -1022)
        factor.digits = batch.pool + ((column + 1) * MAX_BANDS - 1) * BAND
        factor.bands = 1
        while digit_loops.cut_band(
            values, padded, factor.grid, factor.digits, factor.totals + factor.bands - 1
        ):
            if factor.bands == most_bands or factor.grid - BAND_BITS < -1022:
                return False
            digit_loops.remainders(values, padded, factor.grid, factor.digits, rest)
            values = rest
            factor.grid -= BAND_BITS
            factor.digits -= BAND
            factor.bands += 1
        if strip.low:
            set_lowest_digits(factor, strip.low, size, padded)
    return True


@cfunc
@nogil
@exceptval(check=False)
def set_lowest_digits(
    factor: pointer[Factor], low: pointer[f64], size: index, padded: index
) -> cython.void:
    """Complete the band of a column of large integers, whose high parts leave that digit zero."""
    totals: pointer[BandTotals] = factor.totals
    memcpy(factor.digits, low, size * 8)
    total: i64 = 0
    for i in range(size):
        total += cast(i32, low[i])
    totals.sums[0] = total
    memset(totals.squares, 0, 5 * 8)
    digit_loops.dot_bands(factor.digits, factor.digits, padded, totals.squares)


@cfunc
@nogil
@exceptval(check=False)
def build_products(batch: ExactBatch) -> cython.void:
    padded: index = padded_size(batch)
    free: pointer[f64] = batch.pool + batch.plan.columns * MAX_BANDS * BAND
    for number in range(batch.plan.columns, batch.plan.factor_count):
        recipe: Pair = batch.plan.factors[number]
        factor: pointer[Factor] = batch.factors + number
        column: pointer[Factor] = batch.factors + recipe.right
        if recipe.left == NEXT_ROW:
            for row in range(3 * column.bands):
                column.digits[row * STRIDE + padded] = 0
            factor.digits = column.digits + 1
            factor.bands = column.bands
            factor.grid = column.grid
        else:
            left: pointer[Factor] = batch.factors + recipe.left
            digit_loops.multiply_digits(
                left.digits, 3 * left.bands, column.digits, 3 * column.bands, padded, free
            )
            factor.digits = free
            factor.bands = left.bands + column.bands
            factor.grid = left.grid + column.grid
            free += factor.bands * BAND


@cfunc
@nogil
@exceptval(check=False)
def add_terms(batch: ExactBatch, sums: pointer[Sums]) -> cython.void:
    padded: index = padded_size(batch)
    totals: pointer[i64] = batch.totals
    for entry in range(batch.plan.term_count):
        term: Pair = batch.plan.terms[entry]
        if term.left == NO_FACTOR:
            add_integer(sums, entry, batch.block.size, 0)
            continue
        a: pointer[Factor] = batch.factors + term.left
        if term.right == NO_FACTOR:
            for band in range(a.bands):
                add_places(sums, entry, a.totals[a.bands - 1 - band].sums, a.grid + band * BAND_BITS)
            continue
        b: pointer[Factor] = batch.factors + term.right
        memset(totals, 0, 3 * (a.bands + b.bands) * 8)
        if a == b:
            square_bands(a, term.left < batch.plan.columns, padded, totals)
        else:
            for i in range(a.bands):
                for j in range(b.bands):
                    digit_loops.dot_bands(
                        a.digits + i * BAND, b.digits + j * BAND, padded, totals + 3 * (i + j)
                    )
        for band in range(a.bands + b.bands):
            add_places(sums, entry, totals + 3 * band, a.grid + b.grid + band * BAND_BITS)


@cfunc
@nogil
@exceptval(check=False)
def square_bands(
    factor: pointer[Factor], is_column: cython.bint, size: index, totals: pointer[i64]
) -> cython.void:
    digits: pointer[f64] = factor.digits
    for i in range(factor.bands):
        for j in range(i):
            digit_loops.dot_bands(digits + i * BAND, digits + j * BAND, size, totals + 3 * (i + j))
    for place in range(6 * factor.bands):
        totals[place] *= 2
    for i in range(factor.bands):
        if is_column:  # cutting it has found these already
            for place in range(5):
                totals[6 * i + place] += factor.totals[factor.bands - 1 - i].squares[place]
        else:
            digit_loops.dot_bands(digits + i * BAND, digits + i * BAND, size, totals + 6 * i)


@cfunc
@nogil
@exceptval(check=False)
def add_places(sums: pointer[Sums], entry: index, totals: pointer[i64], grid: i32) -> cython.void:
    """The totals of three neighbouring digit positions."""
    radix: i128 = 1 << DIGIT_BITS
    add_integer(sums, entry, (totals[2] * radix + totals[1]) * radix + totals[0], grid)


@cfunc
@nogil
@exceptval(check=False)
def fill_buckets(batch: ExactBatch, sums: pointer[Sums]) -> cython.bint:
    size: index = batch.block.size
    for column in range(batch.block.columns):
        if batch.block.strips[column].low:
            return False
    if batch.buckets == cython.NULL:
        batch.buckets = cast(pointer[i128], PyMem_RawCalloc(batch.plan.term_count * BUCKETS, 16))
        if batch.buckets == cython.NULL:
            return False
    for number in range(batch.plan.factor_count):
        mantissas: pointer[i64] = mantissas_of(batch, number)
        if number < batch.plan.columns:
            values: pointer[f64] = batch.block.strips[number].high
        else:  # a column one row on
            values = batch.block.strips[batch.plan.factors[number].right].high + 1
        last: index = size - (number >= batch.plan.columns)
        digit_loops.decode(values, last, mantissas, exponents_of(mantissas))
        mantissas[last] = exponents_of(mantissas)[last] = 0
    for entry in range(batch.plan.term_count):
        term: Pair = batch.plan.terms[entry]
        if term.left == NO_FACTOR:
            add_integer(sums, entry, size, 0)
            continue
        buckets: pointer[i128] = batch.buckets + entry * BUCKETS
        a: pointer[i64] = mantissas_of(batch, term.left)
        a_exponents: pointer[i32] = exponents_of(a)
        if term.right == NO_FACTOR:
            for i in range(size):
                buckets[a_exponents[i]] += a[i]
        else:
            b: pointer[i64] = mantissas_of(batch, term.right)
            b_exponents: pointer[i32] = exponents_of(b)
            for i in range(size):
                buckets[a_exponents[i] + b_exponents[i]] += cast(i128, a[i]) * b[i]
    batch.bucket_rows += size
    return True


@cfunc
@nogil
@exceptval(check=False)
def mantissas_of(batch: ExactBatch, factor: index) -> pointer[i64]:
    return cast(pointer[i64], batch.pool + factor * BAND)


@cfunc
@nogil
@exceptval(check=False)
def exponents_of(mantissas: pointer[i64]) -> pointer[i32]:
    return cast(pointer[i32], mantissas + STRIDE)
