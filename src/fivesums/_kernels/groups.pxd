cimport cython
from fivesums._kernels.native cimport i32, index

@cython.final
cdef class Groups:
    cdef readonly list codes
    cdef i32* starts
    cdef i32* order
    cdef index count
