from fivesums._kernels.batch cimport Batch
from fivesums._kernels.native cimport f64, index
from fivesums._kernels.running cimport Running
from fivesums._kernels.state cimport State

cdef class FloatState(State):
    cdef Running running

cdef f64* row_weights(Batch batch, f64* out) noexcept nogil
cdef void split(object value, f64* parts) except *
cdef void encode_running(Running* running, list fields) except *
cdef bint decode_running(Running* running, object fields, index start) except -1
