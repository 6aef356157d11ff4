"""Vector loops that sum products exactly. Built once for each CPU variant.

Adding a large constant to a double and taking it away again rounds the double to a fixed grid.
Three such cuts turn a column into a band: three rows of 23-bit signed digits. Digits are small
enough that their products, and a block's sums of those, never round, so plain multiply-adds are
exact, fused or not. Fast-math flags would delete the cuts.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    DIGIT_BITS,
    LANES,
    STRIDE,
    BandTotals,
    DigitLoops,
    LaneBits,
    Lanes,
    f64,
    i32,
    i64,
    index,
    prefetch,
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
def total(lanes: Lanes) -> i64:
    """The sum of lanes that hold whole numbers."""
    values = declare(f64[LANES])
    store(values, lanes)
    result: f64 = values[0]
    for lane in range(1, LANES):
        result += values[lane]
    return cast(i64, result)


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
) -> cython.bint:
    """Cut values up to 2**(grid + 68) into digits; say whether bits below 2**grid remain.

    `size` is a multiple of LANES.
    """
    scale0: f64 = power_of_two(-grid)
    scale1: f64 = power_of_two(-grid - DIGIT_BITS)
    scale2: f64 = power_of_two(-grid - 2 * DIGIT_BITS)
    pivot0: f64 = 1.5 * power_of_two(grid + 52)
    pivot1: f64 = 1.5 * power_of_two(grid + 52 + DIGIT_BITS)
    pivot2: f64 = 1.5 * power_of_two(grid + 52 + 2 * DIGIT_BITS)
    # A running sum that starts at the pivot stays in its binade, so it serves as the constant.
    sum0: Lanes = zeros() + pivot0
    sum1: Lanes = zeros() + pivot1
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
        rest: Lanes = load(values + i)
        grown: Lanes = sum2 + rest
        digit2: Lanes = grown - sum2
        sum2 = grown
        rest -= digit2
        grown = sum1 + rest
        digit1: Lanes = grown - sum1
        sum1 = grown
        rest -= digit1
        grown = sum0 + rest
        digit0: Lanes = grown - sum0
        sum0 = grown
        left_over |= cast(LaneBits, rest - digit0)
        digit0 *= scale0
        digit1 *= scale1
        digit2 *= scale2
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
    totals.sums[0] = total((sum0 - pivot0) * scale0)
    totals.sums[1] = total((sum1 - pivot1) * scale1)
    totals.sums[2] = total((sum2 - pivot2) * scale2)
    totals.squares[0] = total(d00)
    totals.squares[1] = 2 * total(d01)
    totals.squares[2] = 2 * total(d02) + total(d11)
    totals.squares[3] = 2 * total(d12)
    totals.squares[4] = total(d22)
    bits = declare(i64[LANES])
    store(cast(pointer[f64], bits), cast(Lanes, left_over))
    found: i64 = 0
    for lane in range(LANES):
        found |= bits[lane]
    return (found << 1) != 0  # the sign of -0.0 is not a remainder


@cfunc
@nogil
@exceptval(check=False)
def remainders(
    values: pointer[f64], size: index, grid: i32, digits: pointer[f64], out: pointer[f64]
) -> cython.void:
    """What `cut_band` left below its grid."""
    unit0: f64 = power_of_two(grid)
    unit1: f64 = power_of_two(grid + DIGIT_BITS)
    unit2: f64 = power_of_two(grid + 2 * DIGIT_BITS)
    i: index = 0
    while i < size:
        rest: Lanes = load(values + i) - load(digits + 2 * STRIDE + i) * unit2
        rest -= load(digits + STRIDE + i) * unit1
        store(out + i, rest - load(digits + i) * unit0)
        i += LANES


@cfunc
@nogil
@exceptval(check=False)
def dot_bands(a: pointer[f64], b: pointer[f64], size: index, totals: pointer[i64]) -> cython.void:
    """Add the sum of products of two bands to five totals, one for each digit position."""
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
    totals[0] += total(d00)
    totals[1] += total(d01) + total(d10)
    totals[2] += total(d02) + total(d11) + total(d20)
    totals[3] += total(d12) + total(d21)
    totals[4] += total(d22)


@cfunc
@nogil
@exceptval(check=False)
def multiply_digits(
    a: pointer[f64], a_rows: index, b: pointer[f64], b_rows: index, size: index, out: pointer[f64]
) -> cython.void:
    """Long multiplication of two columns, row by row, into a_rows + b_rows rows of digits."""
    radix: f64 = power_of_two(DIGIT_BITS)
    inverse: f64 = power_of_two(-DIGIT_BITS)
    pivot: f64 = 1.5 * power_of_two(52)
    memset(out, 0, size * cython.sizeof(f64))
    for place in range(a_rows + b_rows - 1):
        first: index = max(0, place - a_rows + 1)
        last: index = min(place, b_rows - 1)
        row: pointer[f64] = out + place * STRIDE
        i: index = 0
        while i < size:
            column: Lanes = load(row + i)  # the carry from the place below
            for k in range(first, last + 1):
                column += load(a + (place - k) * STRIDE + i) * load(b + k * STRIDE + i)
            carry: Lanes = (column * inverse + pivot) - pivot
            store(row + i, column - carry * radix)
            store(row + STRIDE + i, carry)
            i += LANES


@cfunc
@nogil
@exceptval(check=False)
def decode(
    values: pointer[f64], size: index, mantissas: pointer[i64], exponents: pointer[i32]
) -> cython.void:
    """Each finite value as mantissa * 2**(exponent - 1075)."""
    words: pointer[i64] = cast(pointer[i64], values)
    hidden_bit: i64 = cast(i64, 1) << 52
    for i in range(size):
        field: i64 = (words[i] >> 52) & 0x7FF
        magnitude: i64 = (words[i] & (hidden_bit - 1)) | (hidden_bit if field else 0)
        mantissas[i] = -magnitude if words[i] < 0 else magnitude
        exponents[i] = max(cast(i32, field), 1)


def install(table: cython.size_t) -> None:
    """Put these loops in the DigitLoops at that address."""
    for i in range(BLOCK):
        EXPONENT_MASKS[i] = cast(i64, 0x7FF) << 52
    loops: pointer[DigitLoops] = cast(pointer[DigitLoops], table)
    loops.top_exponent = top_exponent
    loops.cut_band = cut_band
    loops.remainders = remainders
    loops.dot_bands = dot_bands
    loops.multiply_digits = multiply_digits
    loops.decode = decode
