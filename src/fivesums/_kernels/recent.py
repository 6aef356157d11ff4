"""The five sums of single rows, in fixed point: three multiplications a row and no buffer.

A value times its column's scale is nearly always a 64-bit integer. One that is not takes the
general way, and the scale moves if that keeps happening.
"""

import cython
from cython import address, cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.fivesums._kernels.limbs import Number, Sums, add_integer, add_number
from cython.cimports.fivesums._kernels.native import f64, i32, i64, i128, index, u64, u128
from cython.cimports.libc.math import fabs


@cfunc
@nogil
@exceptval(check=False)
def to_fixed(value: f64, scale: f64, out: pointer[i64]) -> cython.bint:
    """Whether value * scale is a 64-bit integer. The product is exact unless it underflows."""
    scaled: f64 = value * scale
    if not fabs(scaled) < 9223372036854775808.0:
        return False
    out[0] = cast(i64, scaled)
    if out[0] == 0:
        return cast(pointer[u64], address(value))[0] << 1 == 0
    return cast(f64, out[0]) == scaled


@cfunc
@nogil
@exceptval(check=False)
def add_wide(low: pointer[u128], high: pointer[i32], a: i64, b: i64) -> cython.void:
    product: i128 = cast(i128, a) * b
    low[0] += cast(u128, product)
    high[0] += (low[0] < cast(u128, product)) - (product < 0)


@cfunc
@nogil
@exceptval(check=False)
def add_recent(recent: pointer[Recent], x: f64, y: f64, sign: i32) -> cython.bint:
    a: i64 = 0
    b: i64 = 0
    if not (to_fixed(x, recent.scale_x, address(a)) and to_fixed(y, recent.scale_y, address(b))):
        return False
    if recent.steps >= 1 << 30:
        return False
    recent.x += sign * a
    recent.y += sign * b
    add_wide(address(recent.xx), address(recent.xx_high), sign * a, a)
    add_wide(address(recent.xy), address(recent.xy_high), sign * a, b)
    add_wide(address(recent.yy), address(recent.yy_high), sign * b, b)
    recent.rows += sign
    recent.steps += 1
    return True


@cfunc
@nogil
@exceptval(check=False)
def wants_new_scales(recent: pointer[Recent], x: f64, y: f64, scales: pointer[f64]) -> cython.bint:
    """After a miss: scales that fit this row, if it is too large or if small ones keep coming."""
    recent.misses += 1
    keeps_missing: cython.bint = recent.misses > 3 + recent.steps // 16
    scales[0] = scale_for(x, recent.scale_x, keeps_missing)
    scales[1] = scale_for(y, recent.scale_y, keeps_missing)
    has_moved: cython.bint = scales[0] != recent.scale_x or scales[1] != recent.scale_y
    return keeps_missing or has_moved or recent.steps >= 1 << 30


@cfunc
@nogil
@exceptval(check=False)
def scale_for(value: f64, scale: f64, may_refine: cython.bint) -> f64:
    fixed: i64 = 0
    if to_fixed(value, scale, address(fixed)):
        return scale
    if scale != 0 and fabs(value * scale) < 9223372036854775808.0 and not may_refine:
        return scale
    field: i64 = (cast(pointer[i64], address(value))[0] >> 52) & 0x7FF
    bits: i64 = min(2 * 1023 + 60 - field, 2046) << 52  # leaves two bits for larger values
    return cast(pointer[f64], address(bits))[0]


@cfunc
@nogil
@exceptval(check=False)
def grid_of(scale: f64) -> i32:
    return 1023 - cast(i32, cast(pointer[i64], address(scale))[0] >> 52)


@cfunc
@nogil
@exceptval(check=False)
def move_wide(sums: pointer[Sums], entry: index, low: u128, high: i32, grid: i32) -> cython.void:
    limbs = declare(u64[3])
    number: Number
    number.limbs = limbs
    number.exponent = grid
    number.negative = high < 0
    if high < 0:
        low = -low
        high = ~high + (low == 0)
    limbs[0] = cast(u64, low)
    limbs[1] = cast(u64, low >> 64)
    limbs[2] = high
    number.size = 3 if high else 2 if limbs[1] else limbs[0] != 0
    add_number(sums, entry, address(number))


@cfunc
@nogil
@exceptval(check=False)
def move_recent(recent: pointer[Recent], sums: pointer[Sums]) -> cython.void:
    """With one column the y sums are zero, so their entries are never touched."""
    grid_x: i32 = grid_of(recent.scale_x)
    grid_y: i32 = grid_of(recent.scale_y)
    add_integer(sums, 0, recent.rows, 0)
    add_integer(sums, 1, recent.x, grid_x)
    move_wide(sums, 2, recent.xx, recent.xx_high, 2 * grid_x)
    add_integer(sums, 3, recent.y, grid_y)
    move_wide(sums, 4, recent.xy, recent.xy_high, grid_x + grid_y)
    move_wide(sums, 5, recent.yy, recent.yy_high, 2 * grid_y)
    recent.x = recent.y = 0
    recent.xx = recent.xy = recent.yy = 0
    recent.xx_high = recent.xy_high = recent.yy_high = recent.rows = recent.steps = 0
