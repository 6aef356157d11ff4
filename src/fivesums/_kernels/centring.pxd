from fivesums._kernels.layout cimport Entries, Layout
from fivesums._kernels.limbs cimport Sums
from fivesums._kernels.native cimport i64

cdef object centred_moments(Sums* sums, Entries* pair, i64 n, object names)
cdef bint sums_are_possible(Sums* sums, Layout layout, i64 n) noexcept nogil
