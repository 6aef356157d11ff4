from fivesums._kernels.native cimport Block, Source, Strip, i64, index

cpdef enum Refusal:
    # Why a kernel left a state as it was. The caller words the error.
    ACCEPTED, NOT_PLAIN, BAD_COUNT, BAD_WEIGHT, TOO_MANY_ROWS, OTHER_FORM, OTHER_NAMES, IMPOSSIBLE

cdef class Batch:
    cdef tuple columns
    cdef Source* sources
    cdef index inputs
    cdef Block block
    cdef i64 rows, skipped
    cdef index run_size
    cdef Refusal refusal

    cdef void open(self, tuple values, object counts, object weights, index derived) except *
    cdef void load(self, index start, index size) noexcept nogil
    cdef bint counts_each_row_once(self) noexcept nogil
    cdef bint drop_unusable(self) noexcept nogil

cdef void* allocate(index size) except *
cdef i64 capped_sum(i64 a, i64 b) noexcept nogil
