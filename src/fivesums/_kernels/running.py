"""Welford's running means and centred sums, with Chan's formula for merging two sets of them."""

import cython
from cython import address, cfunc, declare, exceptval, inline, nogil, pointer
from cython.cimports.fivesums._kernels.dispatch import float_loops
from cython.cimports.fivesums._kernels.native import BLOCK, Block, Centred, Strip, f64, index
from cython.cimports.libc.math import NAN, isfinite

# A spread that underflows is held at FAINT, so that it is never taken for no spread. A sum under
# LEGIBLE reads as NaN; above it, what FAINT added is lost in rounding.
FAINT = declare(f64, 1e-300)
LEGIBLE = declare(f64, 1e-280)
# Residuals this small beside Syy are the rounding errors of a perfect line.
ROUNDING_NOISE = declare(f64, 2.0**-96)
ZEROS = declare(f64[BLOCK])


@cfunc
@inline
@nogil
@exceptval(check=False)
def add_spread(running: pointer[Running], weight: f64, dx: f64, dy: f64) -> cython.void:
    """Add weight times dx², dx·dy and dy² to the centred sums."""
    weighted_x: f64 = weight * dx
    if running.sxx < FAINT and dx != 0 and weighted_x * dx < FAINT:
        running.sxx = FAINT
    if running.residual < FAINT and dy != 0 and weight * dy * dy < FAINT:
        running.residual = FAINT
    grown: f64 = running.sxx + weighted_x * dx
    if running.sxx != 0:
        error: f64 = dy - running.sxy / running.sxx * dx
        running.residual += weight * error * error * (running.sxx / grown)
    elif dx == 0:
        running.residual += weight * dy * dy
    running.sxx = grown
    running.sxy += weighted_x * dy


@cfunc
@inline
@nogil
@exceptval(check=False)
def set_mean(mean: pointer[f64], high: f64, low: f64) -> cython.void:
    """Knuth's two-sum, into a mean and the low part that follows it."""
    total: f64 = high + low
    part: f64 = total - high
    mean[0] = total
    mean[1] = (high - (total - part)) + (low - part)


@cfunc
@inline
@nogil
@exceptval(check=False)
def join(
    running: pointer[Running], x: f64, x_low: f64, y: f64, y_low: f64, weight: f64
) -> cython.void:
    total: f64 = running.weight + weight
    dx: f64 = (x - running.mean_x) + (x_low - running.mean_x_low)
    dy: f64 = (y - running.mean_y) + (y_low - running.mean_y_low)
    # The heavier side moves less, and so with less rounding.
    share: f64 = min(weight, running.weight) / total
    if weight <= running.weight:
        set_mean(address(running.mean_x), running.mean_x, running.mean_x_low + dx * share)
        set_mean(address(running.mean_y), running.mean_y, running.mean_y_low + dy * share)
    else:
        set_mean(address(running.mean_x), x, x_low - dx * share)
        set_mean(address(running.mean_y), y, y_low - dy * share)
    add_spread(running, max(weight, running.weight) * share, dx, dy)
    running.weight = total


@cfunc
@nogil
@exceptval(check=False)
def add_point(
    running: pointer[Running], x: f64, x_low: f64, y: f64, y_low: f64, weight: f64
) -> cython.void:
    if running.weight == 0:
        running.weight = weight
        set_mean(address(running.mean_x), x, x_low)
        set_mean(address(running.mean_y), y, y_low)
        running.sxx = running.sxy = running.residual = 0
    elif weight != 0:
        join(running, x, x_low, y, y_low, weight)


@cfunc
@nogil
@exceptval(check=False)
def pool(running: pointer[Running], other: pointer[Running]) -> cython.void:
    """`other` may be `running` itself."""
    added: Running = other[0]
    if running.weight == 0:
        running[0] = added
    elif added.weight != 0:
        if added.sxx != 0:
            add_spread(running, added.sxx, 1, added.sxy / added.sxx)
        running.residual += added.residual
        join(running, added.mean_x, added.mean_x_low, added.mean_y, added.mean_y_low, added.weight)


@cfunc
@nogil
@exceptval(check=False)
def fade(running: pointer[Running], factor: f64) -> cython.void:
    """Multiply every row's weight by a factor from 0 to 1."""
    running.weight *= factor
    running.sxy *= factor
    if fade_spread(address(running.sxx), factor, address(running.mean_x)):
        running.sxy = 0
    fade_spread(address(running.residual), factor, address(running.mean_y))


@cfunc
@inline
@nogil
@exceptval(check=False)
def fade_spread(squares: pointer[f64], factor: f64, mean: pointer[f64]) -> cython.bint:
    """A spread that fades out of sight, as a stuck sensor's does, ends as none. Says if it has."""
    was_legible: cython.bint = squares[0] >= LEGIBLE
    squares[0] = squares[0] * factor if factor else 0
    if not squares[0] < LEGIBLE:
        return False
    squares[0] = 0
    for part in range(2):
        if was_legible and mean[part] * mean[part] < LEGIBLE:
            mean[part] = 0
    return True


@cfunc
@nogil
@exceptval(check=False)
def shifted(
    strip: pointer[Strip], size: index, out: pointer[f64], shift: pointer[f64]
) -> pointer[f64]:
    """The strip as single doubles: large integers lose a common part, subtracted exactly."""
    shift[0] = 0
    if strip.low == cython.NULL:
        return strip.high
    shift[0] = strip.high[size // 2]
    for i in range(size):
        out[i] = (strip.high[i] - shift[0]) + strip.low[i]
    return out


@cfunc
@nogil
@exceptval(check=False)
def is_constant(values: pointer[f64], size: index) -> cython.bint:
    differing: index = 0
    for i in range(size):
        differing += values[i] != values[0]
    return differing == 0


@cfunc
@nogil
@exceptval(check=False)
def summarise(
    x: pointer[f64], y: pointer[f64], weights: pointer[f64], size: index, out: pointer[Running]
) -> cython.bint:
    """The block's own sums. False if they overflow or underflow, or a value is not finite."""
    sums: Centred
    out.mean_x = x[size // 2]
    out.mean_y = y[size // 2]
    for attempt in range(3):
        float_loops.centred_sums(x, y, weights, size, out.mean_x, out.mean_y, address(sums))
        if not (isfinite(sums.xx + sums.yy) and sums.weight > 0 and isfinite(sums.weight)):
            return False
        out.mean_x_low = sums.x / sums.weight
        out.mean_y_low = sums.y / sums.weight
        out.sxx = sums.xx - sums.x * out.mean_x_low
        syy: f64 = sums.yy - sums.y * out.mean_y_low
        if 16 * out.sxx >= sums.xx and 16 * syy >= sums.yy:
            break
        if attempt == 2:
            return False
        # The middle row was too far from the mean to centre on.
        out.mean_x += out.mean_x_low
        out.mean_y += out.mean_y_low
    if out.sxx < LEGIBLE and not is_constant(x, size):
        return False
    if syy < LEGIBLE and y != ZEROS and not is_constant(y, size):
        return False
    out.weight = sums.weight
    out.sxy = sums.xy - sums.x * out.mean_y_low
    slope: f64 = out.sxy / out.sxx if out.sxx else 0
    out.residual = syy - slope * out.sxy
    if 32 * out.residual < sums.yy:  # that subtraction has cancelled
        offset: f64 = out.mean_y_low - slope * out.mean_x_low
        out.residual = float_loops.residual_squares(
            x, y, weights, size, out.mean_x, out.mean_y, slope, offset
        )
    return True


@cfunc
@nogil
@exceptval(check=False)
def pool_block(
    running: pointer[Running], block: pointer[Block], weights: pointer[f64]
) -> cython.bint:
    """Add a block of one or two columns; False, with nothing added, if a value is not finite."""
    size: index = block.size
    spare_x = declare(f64[BLOCK])
    spare_y = declare(f64[BLOCK])
    shift_x: f64 = 0
    shift_y: f64 = 0
    x: pointer[f64] = shifted(block.strips, size, spare_x, address(shift_x))
    y: pointer[f64] = ZEROS
    if block.width == 2:
        y = shifted(block.strips + 1, size, spare_y, address(shift_y))
    part: Running
    if summarise(x, y, weights, size, address(part)):
        unshift(address(part.mean_x), shift_x)
        unshift(address(part.mean_y), shift_y)
        pool(running, address(part))
        return True
    for i in range(size):
        if not (isfinite(x[i]) and isfinite(y[i])):
            return False
    point: Running
    for i in range(size):
        set_mean(address(point.mean_x), shift_x, x[i])
        set_mean(address(point.mean_y), shift_y, y[i])
        weight: f64 = weights[i] if weights else 1
        add_point(running, point.mean_x, point.mean_x_low, point.mean_y, point.mean_y_low, weight)
    return True


@cfunc
@nogil
@exceptval(check=False)
def unshift(mean: pointer[f64], shift: f64) -> cython.void:
    low: f64 = mean[1]
    set_mean(mean, shift, mean[0])
    set_mean(mean, mean[0], mean[1] + low)


@cfunc
@inline
@nogil
@exceptval(check=False)
def legible(squares: f64) -> f64:
    return squares if squares == 0 or (squares >= LEGIBLE and isfinite(squares)) else NAN


@cfunc
@nogil
@exceptval(check=False)
def readable_sums(
    running: pointer[Running],
    sxx: pointer[f64],
    sxy: pointer[f64],
    syy: pointer[f64],
    residual: pointer[f64],
) -> cython.void:
    """The centred sums, each NaN where floats have overflowed or underflowed."""
    explained: f64 = running.sxy * (running.sxy / running.sxx) if running.sxx else 0
    syy[0] = legible(explained + running.residual)
    residual[0] = running.residual
    if not (isfinite(running.sxx) and isfinite(running.weight)):
        syy[0] = NAN
    elif running.residual < ROUNDING_NOISE * syy[0]:
        syy[0] = explained
        residual[0] = 0
    sxx[0] = legible(running.sxx) if isfinite(running.weight) else NAN
    sxy[0] = running.sxy if isfinite(sxx[0]) and isfinite(syy[0]) else NAN
