"""Exact binary numbers of any size, and sums of them that grow as needed.

Only integer instructions touch a value here, so the CPU's rounding and flush-to-zero flags cannot
change a result. A function that fills a Number writes to the limbs that the caller gave it.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.mem import PyMem_RawFree, PyMem_RawMalloc
from cython.cimports.fivesums._kernels.native import (
    f64,
    i32,
    i64,
    i128,
    index,
    int_from_bytes,
    leading_zeros,
    trailing_zeros,
    u64,
    u128,
)
from cython.cimports.libc.string import memcpy, memmove, memset

FIRST_WIDTH = declare(i32, 5)  # enough for the squares of ordinary data


@cfunc
@nogil
@exceptval(check=False)
def set_double(number: pointer[Number], value: f64) -> cython.void:
    """A finite double; one limb."""
    bits: u64 = cast(pointer[u64], address(value))[0]
    field: i32 = (bits >> 52) & 0x7FF
    mantissa: u64 = (bits << 12 >> 12) | (cast(u64, field != 0) << 52)
    number.negative = bits >> 63
    number.size = mantissa != 0
    number.exponent = max(field, 1) - 1075
    number.limbs[0] = mantissa


@cfunc
@nogil
@exceptval(check=False)
def set_integer(number: pointer[Number], value: i128, exponent: i32) -> cython.void:
    """value * 2**exponent; two limbs."""
    magnitude: u128 = -value if value < 0 else value
    number.negative = value < 0
    number.exponent = exponent
    number.limbs[0] = cast(u64, magnitude)
    number.limbs[1] = cast(u64, magnitude >> 64)
    number.size = 2 if number.limbs[1] else number.limbs[0] != 0


@cfunc
@nogil
@exceptval(check=False)
def multiply(a: pointer[Number], b: pointer[Number], product: pointer[Number]) -> cython.void:
    """a.size + b.size limbs."""
    product.negative = a.negative ^ b.negative
    product.exponent = a.exponent + b.exponent
    if a.size == 0 or b.size == 0:
        product.size = 0
        return
    out: pointer[u64] = product.limbs
    for i in range(b.size):
        carry: u64 = 0
        for j in range(a.size):
            term: u128 = cast(u128, a.limbs[j]) * b.limbs[i] + carry + (out[i + j] if i else 0)
            out[i + j] = cast(u64, term)
            carry = cast(u64, term >> 64)
        out[i + a.size] = carry
    size: i32 = a.size + b.size
    product.size = size - (out[size - 1] == 0)


@cfunc
@inline
@nogil
@exceptval(check=False)
def entry_words(sums: pointer[Sums], entry: index) -> pointer[u64]:
    return sums.words + entry * (sums.width + 1)


@cfunc
@nogil
@exceptval(check=False)
def widen(sums: pointer[Sums], width: i32) -> cython.bint:
    old_width: i32 = sums.width
    words: pointer[u64] = cython.NULL
    if width <= 4 * MAX_LIMBS:
        words = cast(pointer[u64], PyMem_RawMalloc(cast(index, sums.count) * (width + 1) * 8))
    if words == cython.NULL:
        sums.out_of_memory = True
        return False
    if old_width == 0:
        memset(words, 0, cast(index, sums.count) * (width + 1) * 8)
    else:
        for entry in range(cast(index, sums.count)):
            old: pointer[u64] = entry_words(sums, entry)
            new: pointer[u64] = words + entry * (width + 1)
            for i in range(width + 1):
                new[i] = old[min(i, old_width)]
    PyMem_RawFree(sums.words)
    sums.words = words
    sums.width = width
    return True


@cfunc
@nogil
@exceptval(check=False)
def make_room(sums: pointer[Sums], entry: index, first: i32, end: i32) -> cython.bint:
    """Move or widen a sum so that limbs `first` to `end` lie below its sign limb."""
    if sums.width == 0 and not widen(sums, max(FIRST_WIDTH, end - first + 1)):
        return False
    words: pointer[u64] = entry_words(sums, entry)
    sign: u64 = cast(i64, words[sums.width]) >> 63
    bottom: i32 = 0
    while bottom < sums.width and words[1 + bottom] == 0:
        bottom += 1
    top: i32 = sums.width
    while top > bottom and words[top] == sign:
        top -= 1
    place: i32 = cast(i32, words[0])
    is_zero: cython.bint = bottom == sums.width
    if not is_zero:
        first = min(first, place + bottom)
        end = max(end, place + top)
    if end - first + 1 > sums.width:
        if not widen(sums, end - first + 1):
            return False
        words = entry_words(sums, entry)
    words[0] = first
    if not is_zero:
        below: i32 = place + bottom - first
        memmove(words + 1 + below, words + 1 + bottom, (top - bottom) * 8)
        for i in range(below):
            words[1 + i] = 0
        for i in range(below + top - bottom, sums.width):
            words[1 + i] = sign
    return True


@cfunc
@nogil
@exceptval(check=False)
def add_number(sums: pointer[Sums], entry: index, number: pointer[Number]) -> cython.void:
    size: i32 = number.size
    if size == 0:
        return
    source: pointer[u64] = number.limbs
    first: i32 = number.exponent >> 6
    shift: i32 = number.exponent & 63
    # Shifts come in two steps because shifting by all 64 bits is undefined.
    spill: u64 = source[size - 1] >> 1 >> (63 - shift)
    end: i32 = first + size + (spill != 0)
    incoming: u64 = 0
    while size and (source[0] << shift | incoming) == 0:  # zero limbs would only widen the sum
        incoming = source[0] >> 1 >> (63 - shift)
        source += 1
        size -= 1
        first += 1
    words: pointer[u64] = entry_words(sums, entry)
    if sums.width == 0 or first < cast(i32, words[0]) or end >= cast(i32, words[0]) + sums.width:
        if not make_room(sums, entry, first, end):
            return
        words = entry_words(sums, entry)
    limb: pointer[u64] = words + 1 + (first - cast(i32, words[0]))
    last: pointer[u64] = words + sums.width
    # To subtract is to add the complement and one.
    flip: u64 = -cast(u64, number.negative)
    carry: u128 = number.negative
    for i in range(size):
        carry += cast(u128, limb[0]) + ((source[i] << shift | incoming) ^ flip)
        incoming = source[i] >> 1 >> (63 - shift)
        limb[0] = cast(u64, carry)
        carry >>= 64
        limb += 1
    while True:
        carry += cast(u128, limb[0]) + (incoming ^ flip)
        incoming = 0
        limb[0] = cast(u64, carry)
        carry >>= 64
        if limb == last or cast(u64, carry) + flip == 0:
            break
        limb += 1
    if last[0] + 1 > 1:  # the carry has reached the sign limb
        make_room(sums, entry, first, end)


@cfunc
@nogil
@exceptval(check=False)
def add_integer(sums: pointer[Sums], entry: index, value: i128, exponent: i32) -> cython.void:
    """value * 2**exponent, for a value under 2**126 in size."""
    if value == 0:
        return
    if 0 < sums.width <= 8:  # the usual case, with no branch that depends on the value
        words: pointer[u64] = entry_words(sums, entry)
        at: i32 = (exponent >> 6) - cast(i32, words[0]) + 1
        if 1 <= at <= sums.width - 2:
            shift: i32 = exponent & 63
            low: u128 = cast(u128, value) << shift
            high: i64 = cast(i64, value >> 64) >> 1 >> (63 - shift)
            total: u128 = (cast(u128, words[at + 1]) << 64 | words[at]) + low
            words[at] = cast(u64, total)
            words[at + 1] = cast(u64, total >> 64)
            carry: i128 = high + (total < low)
            for i in range(at + 2, sums.width + 1):
                carry += words[i]
                words[i] = cast(u64, carry)
                carry >>= 64
            if words[sums.width] + 1 > 1:
                make_room(sums, entry, exponent >> 6, exponent >> 6)
            return
    limbs = declare(u64[2])
    number: Number
    number.limbs = limbs
    set_integer(address(number), value, exponent)
    add_number(sums, entry, address(number))


@cfunc
@nogil
@exceptval(check=False)
def add_product(
    sums: pointer[Sums], entry: index, a: pointer[Number], b: pointer[Number], sign: i32
) -> cython.void:
    limbs = declare(u64[PRODUCT_LIMBS])
    product: Number
    product.limbs = limbs
    multiply(a, b, address(product))
    product.negative ^= sign < 0
    add_number(sums, entry, address(product))


@cfunc
@nogil
@exceptval(check=False)
def read_entry(sums: pointer[Sums], entry: index, number: pointer[Number]) -> cython.void:
    """A sum in lowest terms, so that its limbs are odd; at most MAX_LIMBS of them."""
    number.size = 0
    number.exponent = 0
    number.negative = False
    if sums.width == 0:
        return
    words: pointer[u64] = entry_words(sums, entry)
    sign: u64 = words[sums.width]
    bottom: i32 = 1
    while bottom <= sums.width and words[bottom] == 0:
        bottom += 1
    if bottom > sums.width:
        return
    top: i32 = sums.width
    while top > bottom and words[top] == sign:
        top -= 1
    if top - bottom >= MAX_LIMBS:
        sums.out_of_memory = True
        return
    shift: i32 = trailing_zeros(words[bottom])
    size: i32 = top - bottom + 1
    for i in range(size):
        above: u64 = words[bottom + i + 1] if i + 1 < size else sign
        number.limbs[i] = (words[bottom + i] >> shift | above << 1 << (63 - shift)) ^ sign
    number.limbs[0] |= 1  # completes the negation of an odd number
    while number.limbs[size - 1] == 0:
        size -= 1
    number.size = size
    number.negative = sign != 0
    number.exponent = 64 * (cast(i32, words[0]) + bottom - 1) + shift


@cfunc
@nogil
@exceptval(check=False)
def entry_sign(sums: pointer[Sums], entry: index) -> i32:
    if sums.width == 0:
        return 0
    words: pointer[u64] = entry_words(sums, entry)
    if words[sums.width]:
        return -1
    for i in range(1, sums.width):
        if words[i]:
            return 1
    return 0


@cfunc
@nogil
@exceptval(check=False)
def clear_entry(sums: pointer[Sums], entry: index) -> cython.void:
    if sums.width:
        memset(entry_words(sums, entry) + 1, 0, sums.width * 8)


@cfunc
@nogil
@exceptval(check=False)
def add_sums(sums: pointer[Sums], other: pointer[Sums], sign: i32) -> cython.void:
    """Entry by entry. `other` may be `sums` itself."""
    if sums.width == 0 and sign > 0:
        if other.width and widen(sums, other.width):
            memcpy(sums.words, other.words, cast(index, sums.count) * (sums.width + 1) * 8)
    else:
        limbs = declare(u64[MAX_LIMBS])
        number: Number
        number.limbs = limbs
        for entry in range(cast(index, sums.count)):
            read_entry(other, entry, address(number))
            number.negative ^= sign < 0
            add_number(sums, entry, address(number))
    sums.out_of_memory |= other.out_of_memory


@cfunc
@nogil
@exceptval(check=False)
def release(sums: pointer[Sums]) -> cython.void:
    """Free the limbs, which leaves every sum zero."""
    PyMem_RawFree(sums.words)
    sums.words = cython.NULL
    sums.width = 0


@cfunc
def to_python(number: pointer[Number]) -> object:
    """The signed limbs as an int, without the exponent. All supported CPUs are little-endian."""
    magnitude: object
    if number.size <= 1:
        magnitude = number.limbs[0] if number.size else 0
    else:
        magnitude = int_from_bytes(cast(cython.p_uchar, number.limbs), number.size * 8, True, False)
    return -magnitude if number.negative else magnitude


@cfunc
def from_python(number: pointer[Number], value: object) -> cython.void:
    """An int; two limbs, or as many as it needs."""
    overflow: cython.int = 0
    small: i64 = PyLong_AsLongLongAndOverflow(value, address(overflow))
    set_integer(number, small, 0)
    if overflow:
        number.negative = overflow < 0
        number.size = (value.bit_length() + 63) // 64
        data: bytes = abs(value).to_bytes(number.size * 8, "little")
        memcpy(number.limbs, cast(cython.p_char, data), len(data))


@cfunc
@exceptval(check=False)
def negate_odd(limbs: pointer[u64], size: index) -> cython.void:
    for i in range(size):
        limbs[i] = ~limbs[i]
    limbs[0] |= 1


@cfunc
def to_bytes(number: pointer[Number]) -> bytes:
    """Odd limbs as the shortest little-endian two's complement. Spoils them, and one limb more."""
    if number.size == 0:
        return b""
    bits: index = 64 * number.size - leading_zeros(number.limbs[number.size - 1])
    number.limbs[number.size] = 0
    if number.negative:
        negate_odd(number.limbs, number.size + 1)
    return PyBytes_FromStringAndSize(cast(cython.p_char, number.limbs), bits // 8 + 1)


@cfunc
@exceptval(check=False)
def from_bytes(number: pointer[Number], data: bytes) -> cython.bint:
    """The reverse of `to_bytes`; False for an even number."""
    first: cython.p_char = data
    size: index = (len(data) + 7) // 8
    number.negative = False
    if size:
        if first[0] & 1 == 0:
            return False
        number.negative = first[len(data) - 1] & 0x80 != 0
        number.limbs[size - 1] = -cast(u64, number.negative)
        memcpy(number.limbs, first, len(data))
        if number.negative:
            negate_odd(number.limbs, size)
        while number.limbs[size - 1] == 0:
            size -= 1
    number.size = size
    return True
