from fivesums._kernels.batch cimport Batch, Refusal
from fivesums._kernels.native cimport f64, i32, i64, index

cdef enum:
    # Below this many rows, setting up a block costs more than adding them one by one.
    SMALLEST_BLOCK = 16
    MAX_COLUMNS = 1024
    MAX_STRIPS = MAX_COLUMNS + 2  # with counts and weights

cdef class Form:
    cdef readonly index width
    cdef public bint is_logarithmic  # of the differences, for a state that takes them

cdef class State:
    cdef readonly i64 n, skipped
    cdef readonly Form _form
    cdef readonly object names

    cdef void add_doubles(self, f64* row, i32 sign) noexcept nogil
    cdef void add_exact(self, tuple values, i64 count, object weight, i32 sign) except *
    cdef Batch open_batch(self, tuple values, object counts, object weights)
    cdef void derive(self, Batch batch) noexcept nogil
    cdef bint add_block(self, Batch batch) noexcept nogil
    cdef void end_run(self, Batch batch) noexcept nogil
    cdef void add_state(self, State other, i32 sign) noexcept nogil
    cdef bint is_possible(self) noexcept nogil
    cdef void encode_sums(self, list fields) except *
    cdef bint decode_sums(self, object fields) except -1

    cdef void absorb(self, State other, i32 sign) noexcept nogil
    cdef Refusal check_merge(self, State other) except *
    cdef void fill(self, Batch batch, index start, index stop) noexcept nogil
    cdef Refusal add_row(self, tuple values, object count, object weight, i32 sign) except *
    cpdef Refusal _merge(self, State other, i32 sign) except *
    cpdef State _blank(self)
    cpdef State _clone(self)
    cpdef list _encode(self)
    cpdef bint _decode(self, object fields) except -1

cdef object new_like(object original)
cdef bint as_doubles(tuple values, index first, f64* row) except -1
cdef bint add_few(State state, Batch batch, index start, index stop) noexcept nogil
cdef void fill_alone(State state, Batch batch, index size, bint keeps_gil) except *
cdef bint pause_collector() noexcept
cdef void resume_collector(bint was_running) noexcept
