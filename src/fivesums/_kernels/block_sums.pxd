cimport cython
from fivesums._kernels.batch cimport Batch
from fivesums._kernels.buckets cimport Buckets
from fivesums._kernels.layout cimport Plan
from fivesums._kernels.limbs cimport Sums
from fivesums._kernels.native cimport BandTotals, f64, i32, i64, index

cdef enum:
    MAX_BANDS = 4

cdef enum Outcome:
    SUMMED, NOT_FINITE, NEEDS_ROWS

cdef struct Factor:
    # A block's values of a column or product, as bands of digits, the lowest first.
    f64* digits
    i32 bands
    i32 grid
    i32 last_grid  # of a column's highest band in the block before
    i32 held_grid  # of the totals that are held back
    BandTotals totals[MAX_BANDS]  # of a column, the highest first

@cython.final
cdef class ExactBatch(Batch):
    cdef Plan plan
    cdef Factor* factors
    cdef f64* pool
    cdef i64* totals
    cdef i64* held  # six places for each term
    cdef Buckets buckets
    cdef index held_blocks, blocks_to_wait
    cdef bint fits_buckets, knows_grids

    cdef void follow(self, Plan plan) except *
    cdef Outcome sum_block(self, Sums* sums) noexcept nogil
    cdef Outcome leave_to_rows(self) noexcept nogil
    cdef void hand_over(self, Sums* sums) noexcept nogil
