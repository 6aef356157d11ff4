from fivesums._kernels.contents cimport Contents, Shape
from fivesums._kernels.gate cimport Gate
from fivesums._kernels.native cimport index
from fivesums._kernels.row cimport Row

cdef class WindowHandle:
    cdef readonly Contents _contents
    cdef readonly Shape _shape
    cdef readonly Gate _gate

    cdef void read_row(self, Row row, tuple arguments, index first, dict keywords) except *
    cdef WindowHandle holding(self, Contents contents, Gate gate)
    cpdef Contents _shared_contents(self)
