from fivesums._kernels.column cimport Column
from fivesums._kernels.native cimport i64

# Arrow's C data interface, whose layout never changes.

cdef struct ArrowSchema:
    char* format
    char* name
    char* metadata
    i64 flags, n_children
    void* children
    void* dictionary
    void (*release)(ArrowSchema*) noexcept
    void* private_data

cdef struct ArrowArray:
    i64 length, null_count, offset, n_buffers, n_children
    char** buffers
    void* children
    void* dictionary
    void (*release)(ArrowArray*) noexcept
    void* private_data

cdef struct ArrowArrayStream:
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*) noexcept
    int (*get_next)(ArrowArrayStream*, ArrowArray*) noexcept
    void* get_last_error
    void* release
    void* private_data

cpdef Column plain_column(object values)
