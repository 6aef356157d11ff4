from fivesums._kernels.native cimport i64, index

cdef struct Store:
    # A ring of records, each of `words` words.
    i64* data
    index words, capacity, head, size

cdef i64* record(Store* store, index position) noexcept
cdef i64* append(Store* store, index most) except *
cdef void drop_first(Store* store, index count) noexcept
cdef void trim(Store* store) noexcept
cdef void copy_store(Store* store, Store* original) except *
cdef void free_store(Store* store) noexcept
cdef void sift_last_up(Store* heap) noexcept
cdef void drop_earliest(Store* heap) noexcept
cdef void sort_records(i64* records, index size, index words) noexcept
