from fivesums._kernels.batch cimport Batch
from fivesums._kernels.layout cimport Plan
from fivesums._kernels.limbs cimport Number, Sums
from fivesums._kernels.native cimport Strip, f64, i32, index
from fivesums._kernels.recent cimport Recent
from fivesums._kernels.state cimport State

cdef class ExactState(State):
    cdef Sums sums
    cdef Recent recent

    cdef void settle(self) noexcept nogil
    cdef void add_numbers(self, Number* row, bint has_count, bint has_weight, i32 sign) noexcept nogil
    cdef void add_block_rows(self, Batch batch) noexcept nogil
    cdef void check_memory(self) except *

cdef void set_cell(Number* number, Strip* strip, index row) noexcept nogil
cdef void add_finite_doubles(ExactState state, f64* row, i32 sign) noexcept nogil
cdef bint rescale(ExactState state, f64 x, f64 y) noexcept nogil
cdef void add_planned(Sums* sums, index first, Plan plan, Number* row, i32 sign) noexcept nogil
