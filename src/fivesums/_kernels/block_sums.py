"""Exact sums of one block of rows.

The vector path cuts each column into one band of digits, or more if its values span over 68 bits.
A block that spans too many goes to the buckets, whose cost does not depend on the data.
"""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawCalloc, PyMem_RawFree
from cython.cimports.fivesums._kernels.batch import Batch, allocate
from cython.cimports.fivesums._kernels.buckets import can_fill_buckets, empty_buckets, fill_buckets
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
    Cut,
    Strip,
    f64,
    i32,
    i64,
    i128,
    index,
    leading_zeros,
)
from cython.cimports.libc.string import memcpy, memset

# Between these, no product of two digits overflows or underflows.
LOWEST_GRID = declare(i32, -500)
HIGHEST_TOP = declare(i32, 490)
MOST_HELD_BLOCKS = declare(index, 256)  # each adds up to 3 * 2**53 to a signed word
FEWEST_BUCKET_ROWS = declare(index, 2048)  # fewer do not repay the search for used buckets
MOST_BUCKET_TERMS = declare(index, 256)
BLOCKS_BETWEEN_TRIES = declare(index, 16)  # of the vector path, after it has failed


@cython.final
@cython.no_gc
@cclass
class ExactBatch(Batch):
    def __dealloc__(self) -> None:
        PyMem_RawFree(self.factors)
        PyMem_RawFree(self.held)
        PyMem_RawFree(self.buckets.cells)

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
        memset(self.totals, 0, places * 8)
        self.pool = cast(pointer[f64], (cast(cython.size_t, self.totals + places) | 63) + 1)

    @cfunc
    @nogil
    @exceptval(check=False)
    def sum_block(self, sums: pointer[Sums]) -> Outcome:
        use_buckets: cython.bint = self.fits_buckets and self.run_size >= FEWEST_BUCKET_ROWS
        if use_buckets and self.blocks_to_wait:
            self.blocks_to_wait -= 1
        else:
            outcome: Outcome = cut_columns(self, 2 if use_buckets else MAX_BANDS)
            if outcome == Outcome.SUMMED:
                build_products(self)
                if not hold_terms(self, sums):
                    add_terms(self, sums)
            if outcome != Outcome.NEEDS_ROWS:
                return outcome
            self.blocks_to_wait = BLOCKS_BETWEEN_TRIES
        if use_buckets and can_fill_buckets(address(self.buckets), self.plan, address(self.block)):
            scratch: pointer[i64] = cast(pointer[i64], self.pool)
            if fill_buckets(address(self.buckets), self.plan, address(self.block), scratch, sums):
                return Outcome.SUMMED
            return Outcome.NOT_FINITE
        return self.leave_to_rows()

    @cfunc
    @nogil
    @exceptval(check=False)
    def leave_to_rows(self) -> Outcome:
        for column in range(self.block.columns):
            if digit_loops.top_exponent(self.block.strips[column].high, self.block.size) > 1024:
                return Outcome.NOT_FINITE
        return Outcome.NEEDS_ROWS

    @cfunc
    @nogil
    @exceptval(check=False)
    def hand_over(self, sums: pointer[Sums]) -> cython.void:
        """At the end of a run, add what `sum_block` has kept back."""
        release_held(self, sums)
        empty_buckets(address(self.buckets), self.plan, sums)


@cfunc
@nogil
@exceptval(check=False)
def padded_size(batch: ExactBatch) -> index:
    return (batch.block.size + 7) & ~7  # whole vectors in every variant


@cfunc
@nogil
@exceptval(check=False)
def cut_columns(batch: ExactBatch, most_bands: i32) -> Outcome:
    for column in range(batch.block.columns):
        outcome: Outcome = cut_column(batch, column, most_bands)
        if outcome != Outcome.SUMMED:
            return outcome
    # Long multiplication needs every digit within bounds, which only measuring ensures.
    batch.knows_grids = batch.plan.top_degree == 1
    return Outcome.SUMMED


@cfunc
@nogil
@exceptval(check=False)
def cut_column(batch: ExactBatch, column: index, most_bands: i32) -> Outcome:
    size: index = batch.block.size
    padded: index = padded_size(batch)
    strip: pointer[Strip] = batch.block.strips + column
    factor: pointer[Factor] = batch.factors + column
    rest = declare(f64[BLOCK])
    values: pointer[f64] = strip.high
    if size != padded:
        memcpy(rest, values, size * 8)
        memset(rest + size, 0, (padded - size) * 8)
        values = rest
    factor.digits = batch.pool + ((column + 1) * MAX_BANDS - 1) * BAND
    factor.bands = 1
    cut: Cut = Cut.TOO_LARGE
    if batch.knows_grids or strip.low:  # the last block's grid nearly always serves again
        factor.last_grid = 0 if strip.low else factor.last_grid
        factor.grid = factor.last_grid
        cut = digit_loops.cut_band(values, padded, factor.grid, factor.digits, factor.totals)
    # A sum of squares of exactly 2**53 may have been rounded, and a small one wastes digits.
    squares: i64 = 0 if cut == Cut.TOO_LARGE else factor.totals[0].squares[4]
    if cut == Cut.TOO_LARGE or squares >> 53 or (cut == Cut.BITS_REMAIN and squares >> 42 == 0):
        top: i32 = digit_loops.top_exponent(values, size)
        if top > HIGHEST_TOP:
            return Outcome.NOT_FINITE if top > 1024 else Outcome.NEEDS_ROWS
        factor.grid = max(top - (BAND_BITS - 1), LOWEST_GRID)
        cut = digit_loops.cut_band(values, padded, factor.grid, factor.digits, factor.totals)
        # Later blocks may use any room that the squares leave, so that fewer need a second band.
        room: i32 = min((leading_zeros(factor.totals[0].squares[4] | 1) - 12) // 2, 3)
        factor.last_grid = max(factor.grid - max(room, 0), LOWEST_GRID)
    while cut == Cut.BITS_REMAIN:
        if factor.bands == most_bands or factor.grid - BAND_BITS < LOWEST_GRID:
            return Outcome.NEEDS_ROWS
        digit_loops.remainders(values, padded, factor.digits, rest)
        values = rest
        factor.grid -= BAND_BITS
        factor.digits -= BAND
        totals: pointer[BandTotals] = factor.totals + factor.bands
        factor.bands += 1
        cut = digit_loops.cut_band(values, padded, factor.grid, factor.digits, totals)
    if strip.low:
        set_lowest_digits(factor, strip.low, size, padded)
    return Outcome.SUMMED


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
    digit_loops.dot_bands(factor.digits, factor.digits, padded, 0, DIGIT_BITS, totals.squares)


@cfunc
@nogil
@exceptval(check=False)
def build_products(batch: ExactBatch) -> cython.void:
    padded: index = padded_size(batch)
    free: pointer[f64] = batch.pool + batch.plan.columns * MAX_BANDS * BAND
    if batch.plan.top_degree > 1:
        for number in range(batch.plan.columns):
            for row in range(3 * batch.factors[number].bands):
                unit: i32 = batch.factors[number].grid + row * DIGIT_BITS
                digit_loops.make_whole(batch.factors[number].digits + row * STRIDE, padded, unit)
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
def hold_terms(batch: ExactBatch, sums: pointer[Sums]) -> cython.bint:
    """Keep a plain block's totals in machine words, which costs far less than adding to `sums`."""
    if batch.plan.top_degree > 1 or batch.run_size <= BLOCK:
        return False
    has_moved: cython.bint = batch.held_blocks == MOST_HELD_BLOCKS
    for number in range(batch.plan.factor_count):
        if batch.factors[number].bands > 1:
            return False
        if batch.held_blocks:
            has_moved |= batch.factors[number].grid != batch.factors[number].held_grid
    if has_moved:
        release_held(batch, sums)
    if batch.held_blocks == 0:
        if batch.held == cython.NULL:
            batch.held = cast(pointer[i64], PyMem_RawCalloc(6 * batch.plan.term_count, 8))
            if batch.held == cython.NULL:
                return False
        for number in range(batch.plan.factor_count):
            batch.factors[number].held_grid = batch.factors[number].grid
    batch.held_blocks += 1
    terms: pointer[Pair] = batch.plan.terms
    for entry in range(batch.plan.term_count):
        held: pointer[i64] = batch.held + 6 * entry
        term: Pair = terms[entry]
        a: pointer[Factor] = batch.factors + term.left
        if term.left == NO_FACTOR:
            held[0] += batch.block.size
        elif term.right == NO_FACTOR:
            for place in range(3):
                held[place] += a.totals[0].sums[place]
        elif term.right == term.left:
            for place in range(5):
                held[place] += a.totals[0].squares[place]
        else:
            dot_bands(batch, a, 0, batch.factors + term.right, 0, held)
    return True


@cfunc
@nogil
@exceptval(check=False)
def release_held(batch: ExactBatch, sums: pointer[Sums]) -> cython.void:
    if batch.held_blocks == 0:
        return
    batch.held_blocks = 0
    for entry in range(batch.plan.term_count):
        term: Pair = batch.plan.terms[entry]
        grid: i32 = 0 if term.left == NO_FACTOR else batch.factors[term.left].held_grid
        grid += 0 if term.right == NO_FACTOR else batch.factors[term.right].held_grid
        move_totals(sums, entry, batch.held + 6 * entry, 2, grid)


@cfunc
@nogil
@exceptval(check=False)
def add_terms(batch: ExactBatch, sums: pointer[Sums]) -> cython.void:
    for entry in range(batch.plan.term_count):
        term: Pair = batch.plan.terms[entry]
        if term.left == NO_FACTOR:
            add_integer(sums, entry, batch.block.size, 0)
            continue
        a: pointer[Factor] = batch.factors + term.left
        if term.right == NO_FACTOR:
            for band in range(a.bands):
                totals: pointer[i64] = a.totals[a.bands - 1 - band].sums
                move_totals(sums, entry, totals, 1, a.grid + band * BAND_BITS)
            continue
        b: pointer[Factor] = batch.factors + term.right
        if a == b:
            square_bands(batch, a, term.left < batch.plan.columns)
        else:
            for i in range(a.bands):
                for j in range(b.bands):
                    dot_bands(batch, a, i, b, j, batch.totals)
        move_totals(sums, entry, batch.totals, a.bands + b.bands, a.grid + b.grid)


@cfunc
@nogil
@exceptval(check=False)
def dot_bands(
    batch: ExactBatch,
    a: pointer[Factor],
    i: index,
    b: pointer[Factor],
    j: index,
    totals: pointer[i64],
) -> cython.void:
    are_whole: cython.bint = batch.plan.top_degree > 1
    digit_loops.dot_bands(
        a.digits + i * BAND,
        b.digits + j * BAND,
        padded_size(batch),
        0 if are_whole else a.grid + b.grid + (i + j) * BAND_BITS,
        0 if are_whole else DIGIT_BITS,
        totals + 3 * (i + j),
    )


@cfunc
@nogil
@exceptval(check=False)
def square_bands(batch: ExactBatch, factor: pointer[Factor], is_column: cython.bint) -> cython.void:
    for i in range(factor.bands):
        for j in range(i):
            dot_bands(batch, factor, i, factor, j, batch.totals)
    for place in range(3, 6 * factor.bands - 4):
        batch.totals[place] *= 2
    for i in range(factor.bands):
        if is_column:  # cutting it has found these already
            for place in range(5):
                batch.totals[6 * i + place] += factor.totals[factor.bands - 1 - i].squares[place]
        else:
            dot_bands(batch, factor, i, factor, i, batch.totals)


@cfunc
@nogil
@exceptval(check=False)
def move_totals(
    sums: pointer[Sums], entry: index, totals: pointer[i64], bands: index, grid: i32
) -> cython.void:
    """Add the totals of three digit positions a band to a sum, and zero them."""
    radix: i128 = 1 << DIGIT_BITS
    for band in range(bands):
        value: i128 = (totals[2] * radix + totals[1]) * radix + totals[0]
        add_integer(sums, entry, value, grid + band * BAND_BITS)
        totals[0] = totals[1] = totals[2] = 0
        totals += 3
