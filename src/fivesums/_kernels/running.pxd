from fivesums._kernels.native cimport Block, f64

cdef struct Running:
    # A mean is the sum of its two parts, so that a large offset costs no digits.
    f64 weight
    f64 mean_x, mean_x_low, mean_y, mean_y_low
    f64 sxx, sxy
    f64 residual  # Syy follows from it; the other way round it could go negative

cdef void add_point(Running* running, f64 x, f64 x_low, f64 y, f64 y_low, f64 weight) noexcept nogil
cdef void pool(Running* running, Running* other) noexcept nogil
cdef void fade(Running* running, f64 factor) noexcept nogil
cdef bint pool_block(Running* running, Block* block, f64* weights) noexcept nogil
cdef void readable_sums(Running* running, f64* sxx, f64* sxy, f64* syy, f64* residual) noexcept nogil
