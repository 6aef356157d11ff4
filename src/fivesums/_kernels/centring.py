"""Centred sums from raw ones, as W·Σab − Σa·Σb. It cancels badly in floats, and not at all here."""

import cython
from cython import address, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.fivesums._kernels.layout import Entries, Layout
from cython.cimports.fivesums._kernels.limbs import (
    MAX_LIMBS,
    PRODUCT_LIMBS,
    Number,
    Sums,
    add_product,
    entry_sign,
    read_entry,
    release,
    to_python,
)
from cython.cimports.fivesums._kernels.moments import Moments
from cython.cimports.fivesums._kernels.native import i32, i64, index, u64
from cython.cimports.fivesums._kernels.ratio import Ratio, make_ratio
from cython.cimports.libc.string import memset


@cfunc
@nogil
@exceptval(check=False)
def add_entry_product(
    out: pointer[Sums], entry: index, sums: pointer[Sums], a: index, b: index, sign: i32
) -> cython.void:
    limbs = declare(u64[PRODUCT_LIMBS])
    left: Number
    right: Number
    left.limbs = limbs
    right.limbs = limbs + MAX_LIMBS
    read_entry(sums, a, address(left))
    read_entry(sums, b, address(right))
    add_product(out, entry, address(left), address(right), sign)


@cfunc
@nogil
@exceptval(check=False)
def centre(sums: pointer[Sums], pair: pointer[Entries], out: pointer[Sums]) -> cython.void:
    """W times Sxx, Sxy and Syy (Sxx alone if y is x), and a spare entry. Release them after."""
    memset(out, 0, cython.sizeof(Sums))
    out.count = 4
    add_entry_product(out, 0, sums, 0, pair.xx, 1)
    add_entry_product(out, 0, sums, pair.x, pair.x, -1)
    if pair.x != pair.y:
        add_entry_product(out, 1, sums, 0, pair.xy, 1)
        add_entry_product(out, 1, sums, pair.x, pair.y, -1)
        add_entry_product(out, 2, sums, 0, pair.yy, 1)
        add_entry_product(out, 2, sums, pair.y, pair.y, -1)


@cfunc
@nogil
@exceptval(check=False)
def sums_are_possible(sums: pointer[Sums], layout: Layout, n: i64) -> cython.bint:
    """No variance is negative, |r| is at most 1, one row has no spread and two lie on a line."""
    if n == 0:
        for entry in range(sums.count):
            if entry_sign(sums, entry):
                return False
        return True
    possible: cython.bint = entry_sign(sums, 0) > 0
    centred: Sums
    for check in range(layout.check_count):
        centre(sums, layout.checks + check, address(centred))
        add_entry_product(address(centred), 3, address(centred), 0, 2, 1)
        add_entry_product(address(centred), 3, address(centred), 1, 1, -1)
        possible &= 0 <= entry_sign(address(centred), 0) <= (n > 1)
        possible &= 0 <= entry_sign(address(centred), 2) <= (n > 1)
        possible &= 0 <= entry_sign(address(centred), 3) <= (n > 2)
        release(address(centred))
    return possible


@cfunc
def entry_over(sums: pointer[Sums], entry: index, divisor: object, exponent: i64) -> Ratio:
    limbs = declare(u64[MAX_LIMBS])
    number: Number
    number.limbs = limbs
    read_entry(sums, entry, address(number))
    return make_ratio(to_python(address(number)), divisor, number.exponent - exponent)


@cfunc
def centred_moments(sums: pointer[Sums], pair: pointer[Entries], n: i64, names: object) -> object:
    """Allocates nothing that could start the garbage collector, so the reading is atomic."""
    moments: Moments = Moments.__new__(Moments)
    moments.n = n
    moments.names = names
    moments.weight = entry_over(sums, 0, 1, 0)
    divisor = moments.weight.numerator
    exponent: i64 = moments.weight.exponent
    centred: Sums
    centre(sums, pair, address(centred))
    try:
        if centred.out_of_memory:
            raise MemoryError
        moments.mean_x = entry_over(sums, pair.x, divisor, exponent)
        moments.sxx = entry_over(address(centred), 0, divisor, exponent)
        if pair.x == pair.y:
            moments.mean_y = moments.mean_x
            moments.sxy = moments.syy = moments.sxx
        else:
            moments.mean_y = entry_over(sums, pair.y, divisor, exponent)
            moments.sxy = entry_over(address(centred), 1, divisor, exponent)
            moments.syy = entry_over(address(centred), 2, divisor, exponent)
    finally:
        release(address(centred))
    return moments
