from fivesums._kernels.native cimport i64

cdef bint as_time(object value, i64* out) except -1
cdef bint is_early(i64 time, i64 max_ahead) noexcept nogil
cdef i64 known_not_early(i64 max_ahead) noexcept nogil
