from fivesums._kernels.batch cimport Batch
from fivesums._kernels.limbs cimport Number, Sums
from fivesums._kernels.native cimport Strip, f64, i32, i64, i128, index, u64, u128
from fivesums._kernels.state cimport State

cdef struct Recent:
    # The five sums of single rows, in fixed point: a value times its scale is a 64-bit integer.
    i128 x, y
    u128 xx, xy, yy  # the low 128 bits of each
    f64 scale_x, scale_y
    i32 xx_high, xy_high, yy_high
    i32 rows
    i32 steps  # since the last settling; each moves a high part by 1 at most
    i32 misses

cdef class ExactState(State):
    cdef Sums sums
    cdef Recent recent

    cdef void settle(self) noexcept nogil
    cdef void add_numbers(self, Number* row, index multipliers, i32 sign) noexcept nogil
    cdef void add_block_rows(self, Batch batch) noexcept nogil
    cdef void check_memory(self) except *

cdef void set_cell(Number* number, Strip* strip, index row) noexcept nogil
cdef void add_finite_doubles(ExactState state, f64* row, i32 sign) noexcept nogil
