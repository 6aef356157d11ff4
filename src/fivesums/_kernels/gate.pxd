cimport cython
from fivesums._kernels.native cimport i64

@cython.final
cdef class Gate:
    cdef object lock
    cdef i64 generation
    cdef unsigned long owner
    cdef bint is_shut

    cdef void wait(self) except *
    cdef object own_lock(self)
