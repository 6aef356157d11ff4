cimport cython
from fivesums._kernels.feed cimport Feed
from fivesums._kernels.native cimport i32, i64, index
from fivesums._kernels.row cimport Row
from fivesums._kernels.state cimport State

@cython.final
cdef class Shape:
    cdef readonly State prototype
    cdef readonly i64 length, offset, keep, reach, max_ahead
    cdef readonly bint is_timed

cdef class Contents:
    cdef readonly Shape shape
    cdef readonly i64 seen, skipped, late, early, latest
    cdef Contents before
    cdef i64 suspects
    cdef i32 evidence
    cdef bint is_shared

    cdef void copy_rows(self, Contents original) except *
    cdef void survive_jump(self, Contents original) except *
    cdef void add(self, Row row) except *
    cdef void add_run(self, Feed feed, index start, index stop) except *
    cdef index longest_run(self, Feed feed, i64 time, i64* first, i64* last) noexcept
    cdef void merge_rows(self, Contents other) except *
    cpdef list encode_rows(self)
    cdef bint decode_rows(self, object fields) except -1
    cdef void add_to_total(self, State total, i64 now) except *

    cdef Contents blank(self)
    cdef Contents owned(self)
    cdef Contents push(self, Row row, index depth)
    cdef Contents push_rows(self, Feed feed, index start, index stop)
    cdef Contents merged(self, Contents other, index depth)
