"""Vector loops that sum products exactly. Built once for each CPU variant.

Adding a large constant to a double and taking it away again rounds the double to a fixed grid.
Three such cuts turn a column into a band: three rows of 23-bit signed digits. Digits are small
enough that their products, and a block's sums of those, never round, so plain multiply-adds are
exact, fused or not. Fast-math flags would delete the cuts.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.fivesums._kernels.native import (
    BAND,
    BLOCK,
    DIGIT_BITS,
    LANES,
    PIVOT,
    STRIDE,
    BandTotals,
    Cut,
    DigitLoops,
    LaneBits,
    Lanes,
    f64,
    i32,
    i64,
    index,
    prefetch,
    u64,
)
from cython.cimports.libc.string import memcpy, memset

EXPONENT_MASKS = declare(i64[BLOCK])


@cfunc
@inline
@nogil
@exceptval(check=False)
def load(values: pointer[f64]) -> Lanes:
    lanes: Lanes
    memcpy(address(lanes), values, cython.sizeof(Lanes))
    return lanes


@cfunc
@inline
@nogil
@exceptval(check=False)
def store(values: pointer[f64], lanes: Lanes) -> cython.void:
    memcpy(values, address(lanes), cython.sizeof(Lanes))


@cfunc
@inline
@nogil
@exceptval(check=False)
def zeros() -> Lanes:
    lanes: Lanes
    memset(address(lanes), 0, cython.sizeof(Lanes))
    return lanes


@cfunc
@inline
@nogil
@exceptval(check=False)
def lane_sum(lanes: Lanes) -> f64:
    values = declare(f64[LANES])
    store(values, lanes)
    result: f64 = values[0]
    for lane in range(1, LANES):
        result += values[lane]
    return result


@cfunc
@inline
@nogil
@exceptval(check=False)
def total(lanes: Lanes, unit: i32) -> i64:
    """The lanes' sum in units of 2**unit."""
    return cast(i64, lane_sum(lanes) * power_of_two(-unit))


@cfunc
@inline
@nogil
@exceptval(check=False)
def power_of_two(exponent: i32) -> f64:
    """For exponents from -1022 to 1023."""
    bits: i64 = cast(i64, exponent + 1023) << 52
    return cast(pointer[f64], address(bits))[0]


@cfunc
@nogil
@exceptval(check=False)
def top_exponent(values: pointer[f64], size: index) -> i32:
    """An e with every |value| < 2**e; 1025 if one is not finite."""
    # Every variant has a maximum of 32-bit words, but not of 64-bit ones.
    words: pointer[i32] = cast(pointer[i32], values)
    masks: pointer[i32] = cast(pointer[i32], EXPONENT_MASKS)
    top: i32 = 0
    for i in range(2 * size):
        top = max(top, words[i] & masks[i])
    return (top >> 20) - 1022


@cfunc
@nogil
@exceptval(check=False)
def cut_band(
    values: pointer[f64], size: index, grid: i32, digits: pointer[f64], totals: pointer[BandTotals]
) -> Cut:
    """Cut values into digits, the lowest of which counts 2**grid. `size` is a multiple of LANES.

    Values up to 2**(grid + 68) always fit. A few larger ones do too: while the top digits' squares
    sum to at most 2**53, so by Cauchy and Schwarz do their products with any other row of digits.
    """
    pivot0: f64 = 1.5 * power_of_two(grid + 52)
    pivot1: f64 = 1.5 * power_of_two(grid + 52 + DIGIT_BITS)
    pivot2: f64 = 1.5 * power_of_two(grid + 52 + 2 * DIGIT_BITS)
    # A running sum that starts at the pivot stays in its binade, so it serves as the constant.
    sum0: Lanes = zeros() + pivot0
    sum1: Lanes = zeros()
    sum2: Lanes = zeros() + pivot2
    d00: Lanes = zeros()
    d01: Lanes = zeros()
    d02: Lanes = zeros()
    d11: Lanes = zeros()
    d12: Lanes = zeros()
    d22: Lanes = zeros()
    left_over: LaneBits = cast(LaneBits, zeros())
    i: index = 0
    while i < size:
        prefetch(values + i + BLOCK)
        value: Lanes = load(values + i)
        grown: Lanes = sum2 + value
        digit2: Lanes = grown - sum2
        sum2 = grown
        upper: Lanes = (value + pivot1) - pivot1  # from the value again, so the two cuts overlap
        digit1: Lanes = upper - digit2
        sum1 += digit1
        rest: Lanes = value - upper
        grown = sum0 + rest
        digit0: Lanes = grown - sum0
        sum0 = grown
        left_over |= cast(LaneBits, rest) ^ cast(LaneBits, digit0)
        store(digits + i, digit0)
        store(digits + STRIDE + i, digit1)
        store(digits + 2 * STRIDE + i, digit2)
        d00 += digit0 * digit0
        d01 += digit0 * digit1
        d02 += digit0 * digit2
        d11 += digit1 * digit1
        d12 += digit1 * digit2
        d22 += digit2 * digit2
        i += LANES
    if not lane_sum(d22) <= power_of_two(2 * grid + 4 * DIGIT_BITS + 53):
        return Cut.TOO_LARGE
    totals.sums[0] = total(sum0 - pivot0, grid)
    totals.sums[1] = total(sum1, grid + DIGIT_BITS)
    totals.sums[2] = total(sum2 - pivot2, grid + 2 * DIGIT_BITS)
    unit: i32 = 2 * grid
    totals.squares[0] = total(d00, unit)
    totals.squares[1] = 2 * total(d01, unit + DIGIT_BITS)
    totals.squares[2] = 2 * total(d02, unit + 2 * DIGIT_BITS) + total(d11, unit + 2 * DIGIT_BITS)
    totals.squares[3] = 2 * total(d12, unit + 3 * DIGIT_BITS)
    totals.squares[4] = total(d22, unit + 4 * DIGIT_BITS)
    bits = declare(i64[LANES])
    store(cast(pointer[f64], bits), cast(Lanes, left_over))
    found: i64 = 0
    for lane in range(LANES):
        found |= bits[lane]
    return Cut.BITS_REMAIN if found << 1 else Cut.WHOLE  # the sign of -0.0 is not a remainder


@cfunc
@nogil
@exceptval(check=False)
def remainders(
    values: pointer[f64], size: index, digits: pointer[f64], out: pointer[f64]
) -> cython.void:
    """What `cut_band` left below its grid."""
    for i in range(size):
        out[i] = values[i] - digits[2 * STRIDE + i] - digits[STRIDE + i] - digits[i]


@cfunc
@nogil
@exceptval(check=False)
def make_whole(digits: pointer[f64], size: index, unit: i32) -> cython.void:
    """Turn a row of digits that count 2**unit into integers, whose powers cannot overflow."""
    scale: f64 = power_of_two(-unit)
    for i in range(size):
        digits[i] *= scale


@cfunc
@nogil
@exceptval(check=False)
def dot_bands(
    a: pointer[f64], b: pointer[f64], size: index, unit: i32, step: i32, totals: pointer[i64]
) -> cython.void:
    """Add the sum of products of two bands to five totals, one for each digit position.

    The products at position k count 2**(unit + k * step).
    """
    d00: Lanes = zeros()
    d01: Lanes = zeros()
    d02: Lanes = zeros()
    d10: Lanes = zeros()
    d11: Lanes = zeros()
    d12: Lanes = zeros()
    d20: Lanes = zeros()
    d21: Lanes = zeros()
    d22: Lanes = zeros()
    i: index = 0
    while i < size:
        b0: Lanes = load(b + i)
        b1: Lanes = load(b + STRIDE + i)
        b2: Lanes = load(b + 2 * STRIDE + i)
        digit: Lanes = load(a + i)
        d00 += digit * b0
        d01 += digit * b1
        d02 += digit * b2
        digit = load(a + STRIDE + i)
        d10 += digit * b0
        d11 += digit * b1
        d12 += digit * b2
        digit = load(a + 2 * STRIDE + i)
        d20 += digit * b0
        d21 += digit * b1
        d22 += digit * b2
        i += LANES
    totals[0] += total(d00, unit)
    unit += step
    totals[1] += total(d01, unit) + total(d10, unit)
    unit += step
    totals[2] += total(d02, unit) + total(d11, unit) + total(d20, unit)
    unit += step
    totals[3] += total(d12, unit) + total(d21, unit)
    totals[4] += total(d22, unit + step)


@cfunc
@nogil
@exceptval(check=False)
def multiply_digits(
    a: pointer[f64], a_rows: index, b: pointer[f64], b_rows: index, size: index, out: pointer[f64]
) -> cython.void:
    """Long multiplication of whole digits, row by row, into a_rows + b_rows rows of digits."""
    multiply_by_band(a, a_rows, b, size, out, False)
    for band in range(1, b_rows // 3):
        multiply_by_band(a, a_rows, b + band * BAND, size, out + band * BAND, True)


@cfunc
@inline
@nogil
@exceptval(check=False)
def multiply_by_band(
    a: pointer[f64],
    a_rows: index,
    b: pointer[f64],
    size: index,
    out: pointer[f64],
    adds: cython.bint,
) -> cython.void:
    """Into a_rows + 3 rows. If it `adds`, the first a_rows of them hold digits already."""
    i: index = 0
    while i < size:
        b0: Lanes = load(b + i)
        b1: Lanes = load(b + STRIDE + i)
        b2: Lanes = load(b + 2 * STRIDE + i)
        this: Lanes = zeros()  # what this place has so far, and the next one
        following: Lanes = zeros()
        place: pointer[f64] = out + i
        for row in range(a_rows):
            digit: Lanes = load(a + row * STRIDE + i)
            this += digit * b0 + load(place) if adds else digit * b0
            this = (following + digit * b1) + keep_digit(place, this)
            following = digit * b2
            place += STRIDE
        this = following + keep_digit(place, this)
        store(place + 2 * STRIDE, keep_digit(place + STRIDE, this))
        i += LANES


@cfunc
@inline
@nogil
@exceptval(check=False)
def keep_digit(place: pointer[f64], column: Lanes) -> Lanes:
    """Store a column's lowest digit, and return its carry."""
    carry: Lanes = (column * power_of_two(-DIGIT_BITS) + PIVOT) - PIVOT
    store(place, column - carry * power_of_two(DIGIT_BITS))
    return carry


@cfunc
@nogil
@exceptval(check=False)
def decode(
    values: pointer[f64], size: index, mantissas: pointer[i64], exponents: pointer[i32]
) -> cython.bint:
    """Each value as mantissa * 2**(exponent - 1075). False if one is not finite."""
    words: pointer[u64] = cast(pointer[u64], values)
    for line in range(size // 8):
        prefetch(values + 8 * line + BLOCK)
    overflow: u64 = 0
    for i in range(size):
        magnitude: u64 = words[i] << 1 >> 1
        field: u64 = magnitude >> 52
        exponent: u64 = field + ((field - 1) >> 63)  # subnormals share the exponent 1
        sign: u64 = -(words[i] >> 63)
        mantissas[i] = ((magnitude - ((exponent - 1) << 52)) ^ sign) - sign
        exponents[i] = cast(i32, exponent)
        overflow |= field + 1
    return overflow >> 11 == 0


def install(table: cython.size_t) -> None:
    """Put these loops in the DigitLoops at that address."""
    for i in range(BLOCK):
        EXPONENT_MASKS[i] = cast(i64, 0x7FF) << 52
    loops: pointer[DigitLoops] = cast(pointer[DigitLoops], table)
    loops.top_exponent = top_exponent
    loops.cut_band = cut_band
    loops.remainders = remainders
    loops.make_whole = make_whole
    loops.dot_bands = dot_bands
    loops.multiply_digits = multiply_digits
    loops.decode = decode
