# The C types that the kernels share.

from cpython.object cimport PyObject

cdef extern from *:
    ctypedef long long i128 "__int128_t"
    ctypedef unsigned long long u128 "__uint128_t"
    # GCC and Clang do arithmetic on these lane by lane. The build sets LANES for each CPU variant.
    ctypedef double Lanes "double __attribute__((vector_size(8 * LANES)))"
    ctypedef long long LaneBits "long long __attribute__((vector_size(8 * LANES)))"
    ctypedef double Quad "double __attribute__((vector_size(32)))"
    enum: LANES
    void prefetch "__builtin_prefetch"(const void*) nogil
    int leading_zeros "__builtin_clzll"(unsigned long long) nogil
    int trailing_zeros "__builtin_ctzll"(unsigned long long) nogil

ctypedef double f64
ctypedef int i32
ctypedef long long i64
ctypedef unsigned char u8
ctypedef unsigned long long u64
ctypedef Py_ssize_t index
ctypedef const void* ConstPointer

cdef enum:
    MAX_INTEGER_BITS = 4096
    # A digit is at most 2**22 in size, so a block's sum of products, 512 * 2**44, fits a double.
    BLOCK = 512
    DIGIT_BITS = 23
    BAND_BITS = 3 * DIGIT_BITS
    # A row of digits is followed by zeros, so that it can be read one row late.
    STRIDE = BLOCK + 16
    BAND = 3 * STRIDE

cdef extern from *:
    const f64 PIVOT "0x1.8p52"  # adding this rounds a double to an integer
    const i64 MAX_ROWS "(1LL << 62)"
    # Times are nanoseconds since 1970, and these three stand for what that cannot hold.
    const i64 NO_TIME "INT64_MIN"
    const i64 TOO_OLD "(INT64_MIN + 1)"
    const i64 TOO_NEW "INT64_MAX"

cdef extern from "Python.h":
    PyObject** list_items "PySequence_Fast_ITEMS"(object)
    i64 bit_length "_PyLong_NumBits"(object) except -1
    index references "Py_REFCNT"(PyObject*)
    bint PyGC_Disable()
    bint PyGC_Enable()
    bint PyObject_GC_IsTracked(object)
    void PyObject_GC_UnTrack(void*)
    object int_from_bytes "_PyLong_FromByteArray"(unsigned char*, size_t, bint little, bint signed_)

cdef extern from "<fenv.h>" nogil:
    ctypedef struct fenv_t:
        pass
    const fenv_t* FE_DFL_ENV
    int fegetenv(fenv_t*)
    int fesetenv(const fenv_t*)

cdef enum Kind:
    FLOAT64, FLOAT32, INT64, UINT64, INT32, UINT32, INT16, UINT16, INT8, UINT8, BOOL, TICKS

cdef struct Source:
    # A column in its owner's memory.
    char* data
    index item_size
    index step  # in items
    Kind kind
    i64 ticks_per_second
    u8* valid  # Arrow's bitmap, or NULL
    index valid_offset
    i32* order  # the rows to read, or NULL for all in turn

cdef struct Strip:
    # One column of a block. A value is high + low; low is NULL unless integers pass 2**51.
    f64* high
    f64* low
    f64* scratch  # room for both

cdef struct Block:
    index size
    index width  # columns of values; counts and weights follow them
    index columns
    Strip* strips
    Strip* counts
    Strip* weights

cdef struct BandTotals:
    i64 sums[3]
    i64 squares[5]

cdef enum Cut:
    WHOLE, BITS_REMAIN, TOO_LARGE

cdef struct Centred:
    # Deviations from a point near the means: their sums, and their sums of products.
    f64 weight, x, y, xx, xy, yy

cdef struct DigitLoops:
    i32 (*top_exponent)(f64*, index) noexcept nogil
    Cut (*cut_band)(f64*, index, i32, f64*, BandTotals*) noexcept nogil
    void (*remainders)(f64*, index, f64*, f64*) noexcept nogil
    void (*make_whole)(f64*, index, i32) noexcept nogil
    void (*dot_bands)(f64*, f64*, index, i32, i32, i64*) noexcept nogil
    void (*multiply_digits)(f64*, index, f64*, index, index, f64*) noexcept nogil
    bint (*decode)(f64*, index, i64*, i32*) noexcept nogil

cdef struct FloatLoops:
    void (*cosines)(f64*, f64*, f64*, index, f64*) noexcept nogil
    void (*centred_sums)(f64*, f64*, f64*, index, f64, f64, Centred*) noexcept nogil
    f64 (*residual_squares)(f64*, f64*, f64*, index, f64, f64, f64, f64) noexcept nogil

cdef struct Long:
    f64 high, low

cdef struct HornerLoops:
    void (*evaluate)(Strip*, index, Long, Long*, index, f64*) noexcept nogil
    void (*add)(f64*, index, f64*, f64*) noexcept nogil

cdef struct LoadLoops:
    void (*load_strip)(Source*, index, index, Strip*) noexcept nogil
    bint (*all_positive)(f64*, index) noexcept nogil
    void (*mark_finite)(f64*, index, i64*) noexcept nogil
