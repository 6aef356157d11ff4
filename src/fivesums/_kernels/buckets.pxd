from fivesums._kernels.layout cimport Plan
from fivesums._kernels.limbs cimport Sums
from fivesums._kernels.native cimport Block, i64, i128, index

cdef struct Buckets:
    i128* cells
    index rows  # since they were last emptied

cdef void empty_buckets(Buckets* table, Plan plan, Sums* sums) noexcept nogil
cdef bint can_fill_buckets(Buckets* table, Plan plan, Block* block) noexcept nogil
cdef bint fill_buckets(Buckets* table, Plan plan, Block* block, i64* scratch, Sums* sums) noexcept nogil
