cimport cython
from fivesums._kernels.native cimport Source, f64, index

@cython.final
cdef class Column:
    cdef Source source
    cdef readonly index size
    cdef Py_buffer view
    cdef object owner

cdef bint as_double(object value, f64* out) except -1
cpdef Column buffer_column(object values)
cdef Column pack(list values, index start, index stop)
