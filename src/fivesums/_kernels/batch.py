"""Reads columns block by block, and leaves out the rows that cannot be used."""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawFree, PyMem_RawMalloc
from cython.cimports.fivesums._kernels.column import Column
from cython.cimports.fivesums._kernels.dispatch import load_loops
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    MAX_ROWS,
    Block,
    Source,
    Strip,
    f64,
    i64,
    index,
)
from cython.cimports.libc.math import isfinite


@cython.no_gc
@cclass
class Batch:
    """The current block stands for `rows` rows, and for `skipped` more that it has dropped."""

    def __dealloc__(self) -> None:
        PyMem_RawFree(self.sources)

    @cfunc
    def open(self, values: tuple, counts: object, weights: object, derived: index) -> cython.void:
        """`derived` spare strips follow the values."""
        self.columns = values + tuple(
            [column for column in (counts, weights) if column is not None]
        )
        self.inputs = len(values)
        block: pointer[Block] = address(self.block)
        block.width = self.inputs + derived
        block.columns = len(self.columns) + derived
        each: index = cython.sizeof(Source) + cython.sizeof(Strip) + 2 * BLOCK * 8
        self.sources = cast(pointer[Source], allocate(block.columns * each))
        block.strips = cast(pointer[Strip], self.sources + block.columns)
        for i in range(block.columns):
            block.strips[i].scratch = (
                cast(pointer[f64], block.strips + block.columns) + 2 * BLOCK * i
            )
        for i in range(len(self.columns)):
            column: Column = self.columns[i]
            self.sources[i] = column.source
        if counts is not None:
            block.counts = block.strips + block.width
        if weights is not None:
            block.weights = block.strips + block.columns - 1

    @cfunc
    @nogil
    @exceptval(check=False)
    def load(self, start: index, size: index) -> cython.void:
        block: pointer[Block] = address(self.block)
        derived: index = block.width - self.inputs
        for i in range(block.columns - derived):
            strip: pointer[Strip] = block.strips + (i if i < self.inputs else i + derived)
            load_loops.load_strip(self.sources + i, start, size, strip)
        block.size = size
        self.rows = size
        self.skipped = 0

    @cfunc
    @nogil
    @exceptval(check=False)
    def counts_each_row_once(self) -> cython.bint:
        """Whether the block has no counts, and no weight that drops its row or is refused."""
        weights: pointer[Strip] = self.block.weights
        if self.block.counts:
            return False
        return not weights or load_loops.all_positive(weights.high, self.block.size)

    @cfunc
    @nogil
    @exceptval(check=False)
    def drop_unusable(self) -> cython.bint:
        """Apply the rules for values, counts and weights. Says whether any row went."""
        block: pointer[Block] = address(self.block)
        keep = declare(i64[BLOCK])
        for i in range(block.size):
            keep[i] = 1
        for i in range(block.columns):
            load_loops.mark_finite(block.strips[i].high, block.size, keep)
        size: index = 0
        for i in range(block.size):
            size += keep[i]
        self.rows = size
        self.skipped = block.size - size
        if not self.counts_each_row_once():
            size = apply_multipliers(self, keep)
        if size == block.size:
            return False
        for i in range(block.columns):
            strip: pointer[Strip] = block.strips + i
            strip.high = compact(strip.high, keep, block.size, strip.scratch)
            if strip.low:
                strip.low = compact(strip.low, keep, block.size, strip.scratch + BLOCK)
        block.size = size
        return True


@cfunc
@nogil
@exceptval(check=False)
def apply_multipliers(batch: Batch, keep: pointer[i64]) -> index:
    """Count the rows again and drop those that add nothing. Returns how many stay."""
    counts: pointer[Strip] = batch.block.counts
    weights: pointer[Strip] = batch.block.weights
    rows: i64 = 0
    skipped: i64 = 0
    size: index = 0
    for i in range(batch.block.size):
        count: i64 = 1
        if counts:
            high: f64 = counts.high[i]
            low: i64 = cast(i64, counts.low[i]) if counts.low else 0
            if high + low < 0:
                batch.refusal = Refusal.BAD_COUNT
            elif isfinite(high):
                count = cast(i64, min(high, 1.5 * MAX_ROWS))
                if count != high and count <= MAX_ROWS:
                    batch.refusal = Refusal.BAD_COUNT
                count += low
        if weights:
            weight: f64 = weights.high[i] + (weights.low[i] if weights.low else 0)
            if weight < 0:
                batch.refusal = Refusal.BAD_WEIGHT
            elif weight == 0:
                count = 0
        if keep[i]:
            rows = capped_sum(rows, count)
        else:
            skipped = capped_sum(skipped, count)
        keep[i] &= count != 0
        size += keep[i]
    batch.rows = rows
    batch.skipped = skipped
    return size


@cfunc
@nogil
@exceptval(check=False)
def compact(
    values: pointer[f64], keep: pointer[i64], size: index, out: pointer[f64]
) -> pointer[f64]:
    kept: index = 0
    for i in range(size):
        out[kept] = values[i]
        kept += keep[i]
    return out


@cfunc
@nogil
@exceptval(check=False)
def capped_sum(a: i64, b: i64) -> i64:
    """a + b, or MAX_ROWS + 1 if that is less."""
    return MAX_ROWS + 1 if a > 0 and b > MAX_ROWS - a else a + b


@cfunc
@exceptval(check=True)
def allocate(size: index) -> cython.p_void:
    memory: cython.p_void = PyMem_RawMalloc(size)
    if memory == cython.NULL:
        raise MemoryError
    return memory
