cimport cython
from fivesums._kernels.batch cimport Batch
from fivesums._kernels.layout cimport Plan
from fivesums._kernels.limbs cimport Sums
from fivesums._kernels.native cimport BandTotals, f64, i32, i64, i128, index

cdef enum:
    MAX_BANDS = 4

cdef enum Outcome:
    SUMMED, NOT_FINITE, NEEDS_ROWS

cdef struct Factor:
    # A block's values of a column or product, as bands of digits, the lowest first.
    f64* digits
    i32 bands
    i32 grid
    i32 top
    BandTotals totals[MAX_BANDS]  # of a column, the highest first

@cython.final
@cython.no_gc
cdef class ExactBatch(Batch):
    cdef Plan plan
    cdef Factor* factors
    cdef f64* pool
    cdef i64* totals
    cdef i128* buckets
    cdef index bucket_rows, blocks_to_wait
    cdef bint fits_buckets

    cdef void follow(self, Plan plan) except *
    cdef Outcome sum_block(self, Sums* sums) noexcept nogil
    cdef void empty_buckets(self, Sums* sums) noexcept nogil
