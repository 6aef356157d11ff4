cimport cython
from fivesums._kernels.batch cimport Batch
from fivesums._kernels.groups cimport Groups
from fivesums._kernels.native cimport NO_TIME, i32, i64, index
from fivesums._kernels.row cimport Row
from fivesums._kernels.state cimport State

cdef enum:
    SLAB_ROWS = 16384  # two columns of these fit a 512 kB cache
    FEW_GROUPS = 128  # more would leave each too few rows in a slab to fill a block

@cython.final
cdef class Feed:
    cdef Batch batch
    cdef list rows
    cdef object time_owner
    cdef i64* times
    cdef Groups groups
    cdef i32* order
    cdef readonly index size
    cdef readonly i64 total_count
    cdef index loaded_start, loaded_stop

    cdef bint has_plain_rows(self) noexcept
    cdef void load(self, index start, index stop) noexcept nogil
    cdef void read_row(self, index position, Row row) except *
    cdef i64 fill(self, State state, index start, index stop) except -1

cdef inline i64 time_at(Feed feed, index position) noexcept nogil:
    if feed.times == NULL:
        return NO_TIME
    return feed.times[feed.order[position] if feed.order else position]
