from fivesums._kernels.limbs cimport Sums
from fivesums._kernels.native cimport f64, i32, i64, i128, index, u128

cdef struct Recent:
    i128 x, y
    u128 xx, xy, yy  # the low 128 bits of each
    f64 scale_x, scale_y
    i32 xx_high, xy_high, yy_high
    i32 rows
    i32 steps  # since the last settling; each moves a high part by 1 at most
    i32 misses

cdef bint to_fixed(f64 value, f64 scale, i64* out) noexcept nogil
cdef void add_wide(u128* low, i32* high, i64 a, i64 b) noexcept nogil
cdef bint add_recent(Recent* recent, f64 x, f64 y, i32 sign) noexcept nogil
cdef bint wants_new_scales(Recent* recent, f64 x, f64 y, f64* scales) noexcept nogil
cdef i32 grid_of(f64 scale) noexcept nogil
cdef void move_wide(Sums* sums, index entry, u128 low, i32 high, i32 grid) noexcept nogil
cdef void move_recent(Recent* recent, Sums* sums) noexcept nogil
