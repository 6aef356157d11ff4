"""Vector loops for Welford's sums. Built once for each CPU variant.

Every variant keeps the same four running sums and none fuses a multiply with an add, so all give
the same bits. `weights` may be NULL.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    Centred,
    FloatLoops,
    Quad,
    f64,
    index,
    prefetch,
)
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memcpy, memset

ONES = declare(f64[BLOCK])


@cfunc
@inline
@nogil
@exceptval(check=False)
def load(quad: pointer[Quad], values: pointer[f64], count: index) -> cython.void:
    """Up to four values, then zeros."""
    if count >= 4:
        memcpy(quad, values, cython.sizeof(Quad))
    else:
        padded = declare(f64[4])
        for i in range(4):
            padded[i] = values[i] if i < count else 0
        memcpy(quad, padded, cython.sizeof(Quad))


@cfunc
@inline
@nogil
@exceptval(check=False)
def total(quad: pointer[Quad]) -> f64:
    sums = declare(f64[4])
    memcpy(sums, quad, cython.sizeof(Quad))
    return (sums[0] + sums[2]) + (sums[1] + sums[3])


@cfunc
@inline
@nogil
@exceptval(check=False)
def add_deviations(
    sums: pointer[Quad], dx: pointer[Quad], dy: pointer[Quad], weight: pointer[Quad]
) -> cython.void:
    weighted_x: Quad = dx[0]
    weighted_y: Quad = dy[0]
    if weight != cython.NULL:
        weighted_x *= weight[0]
        weighted_y *= weight[0]
        sums[5] += weight[0]
    sums[0] += weighted_x
    sums[1] += weighted_y
    sums[2] += weighted_x * dx[0]
    sums[3] += weighted_x * dy[0]
    sums[4] += weighted_y * dy[0]


@cfunc
@nogil
@exceptval(check=False)
def centred_sums(
    x: pointer[f64],
    y: pointer[f64],
    weights: pointer[f64],
    size: index,
    centre_x: f64,
    centre_y: f64,
    out: pointer[Centred],
) -> cython.void:
    sums = declare(Quad[6])
    memset(sums, 0, cython.sizeof(sums))
    dx: Quad
    dy: Quad
    weight: Quad
    i: index = 0
    if weights == cython.NULL:
        while i + 4 <= size:
            prefetch(x + i + BLOCK)
            prefetch(y + i + BLOCK)
            load(address(dx), x + i, 4)
            load(address(dy), y + i, 4)
            dx -= centre_x
            dy -= centre_y
            add_deviations(sums, address(dx), address(dy), cython.NULL)
            i += 4
        weights = ONES
    unweighted: index = i
    while i < size:
        load(address(dx), x + i, size - i)
        load(address(dy), y + i, size - i)
        load(address(weight), weights + i, size - i)
        dx -= centre_x
        dy -= centre_y
        add_deviations(sums, address(dx), address(dy), address(weight))
        i += 4
    out.x = total(sums)
    out.y = total(sums + 1)
    out.xx = total(sums + 2)
    out.xy = total(sums + 3)
    out.yy = total(sums + 4)
    out.weight = total(sums + 5) + unweighted


@cfunc
@nogil
@exceptval(check=False)
def residual_squares(
    x: pointer[f64],
    y: pointer[f64],
    weights: pointer[f64],
    size: index,
    centre_x: f64,
    centre_y: f64,
    slope: f64,
    offset: f64,
) -> f64:
    """The weighted squares of (y - centre_y) - slope * (x - centre_x) - offset."""
    squares: Quad
    memset(address(squares), 0, cython.sizeof(Quad))
    dx: Quad
    dy: Quad
    weight: Quad
    if weights == cython.NULL:
        weights = ONES
    i: index = 0
    while i < size:
        load(address(dx), x + i, size - i)
        load(address(dy), y + i, size - i)
        load(address(weight), weights + i, size - i)
        residual: Quad = (dy - centre_y) - (dx - centre_x) * slope - offset
        squares += weight * residual * residual
        i += 4
    return total(address(squares))


@cfunc
@nogil
@exceptval(check=False)
def cosines(
    ab: pointer[f64], aa: pointer[f64], bb: pointer[f64], size: index, out: pointer[f64]
) -> cython.void:
    for i in range(size):
        cosine: f64 = ab[i] / sqrt(aa[i] * bb[i])
        cosine = 1 if cosine > 1 else cosine
        out[i] = -1 if cosine < -1 else cosine


def install(table: cython.size_t) -> None:
    """Put these loops in the FloatLoops at that address."""
    for i in range(BLOCK):
        ONES[i] = 1
    loops: pointer[FloatLoops] = cast(pointer[FloatLoops], table)
    loops.cosines = cosines
    loops.centred_sums = centred_sums
    loops.residual_squares = residual_squares
