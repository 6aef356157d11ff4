from fivesums._kernels.native cimport f64, i32, i64, i128, index, u64

cdef struct Number:
    # (-1)**negative * limbs * 2**exponent, lowest limb first. Zero has size 0.
    u64* limbs
    i32 size
    i32 exponent
    bint negative

cdef struct Sums:
    # `count` exact sums in one allocation. Each is a word that places it (the power of 2**64 of
    # its first limb), then `width` limbs of two's complement whose last holds only the sign.
    u64* words
    i32 count
    short width
    char out_of_memory

cdef enum:
    # No sum of a valid state is wider: it has at most 33 factors of 4096 + 1280 bits.
    MAX_LIMBS = 3000
    PRODUCT_LIMBS = 2 * MAX_LIMBS

cdef void set_double(Number* number, f64 value) noexcept nogil
cdef void set_integer(Number* number, i128 value, i32 exponent) noexcept nogil
cdef void multiply(Number* a, Number* b, Number* product) noexcept nogil
cdef void add_number(Sums* sums, index entry, Number* number) noexcept nogil
cdef void add_integer(Sums* sums, index entry, i128 value, i32 exponent) noexcept nogil
cdef void add_product(Sums* sums, index entry, Number* a, Number* b, i32 sign) noexcept nogil
cdef void add_sums(Sums* sums, Sums* other, i32 sign) noexcept nogil
cdef void read_entry(Sums* sums, index entry, Number* number) noexcept nogil
cdef i32 entry_sign(Sums* sums, index entry) noexcept nogil
cdef void clear_entry(Sums* sums, index entry) noexcept nogil
cdef void release(Sums* sums) noexcept nogil
cdef object to_python(Number* number)
cdef void from_python(Number* number, object value) except *
cdef bytes to_bytes(Number* number)
cdef bint from_bytes(Number* number, bytes data) noexcept
