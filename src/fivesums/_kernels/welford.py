"""The state of the Welford accumulators. With one column, y is zero throughout."""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.fivesums._kernels.batch import Batch
from cython.cimports.fivesums._kernels.moments import float_moments
from cython.cimports.fivesums._kernels.native import BLOCK, Strip, f64, i32, i64, index
from cython.cimports.fivesums._kernels.running import Running, add_point, pool, pool_block
from cython.cimports.fivesums._kernels.state import State
from cython.cimports.libc.math import INFINITY, NAN, isfinite, isnan


@cython.no_gc
@cclass
class FloatState(State):
    @cfunc
    @nogil
    @exceptval(check=False)
    def add_doubles(self, row: pointer[f64], sign: i32) -> cython.void:
        y: f64 = row[1] if self._form.width == 2 else 0
        if isfinite(row[0]) and isfinite(y):
            add_point(address(self.running), row[0], 0, y, 0, 1)
            self.n += 1
        else:
            self.skipped += 1

    @cfunc
    def add_exact(self, values: tuple, count: i64, weight: object, sign: i32) -> cython.void:
        parts = declare(f64[6])
        split(values[0], parts)
        split(values[1] if len(values) == 2 else 0.0, parts + 2)
        split(weight, parts + 4)
        add_point(address(self.running), parts[0], parts[1], parts[2], parts[3], count * parts[4])
        self.n += count

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_block(self, batch: Batch) -> cython.bint:
        weights = declare(f64[BLOCK])
        return pool_block(address(self.running), address(batch.block), row_weights(batch, weights))

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_state(self, other: State, sign: i32) -> cython.void:
        pool(address(self.running), address(cast(FloatState, other).running))

    @cfunc
    @nogil
    @exceptval(check=False)
    def is_possible(self) -> cython.bint:
        if self.n > 0:
            return self.running.weight > 0
        for i in range(8):
            if cast(pointer[f64], address(self.running))[i] != 0:
                return False
        return True

    @cfunc
    def encode_sums(self, fields: list) -> cython.void:
        encode_running(address(self.running), fields)

    @cfunc
    @exceptval(-1, check=False)
    def decode_sums(self, fields: object) -> cython.bint:
        return len(fields) == 10 and decode_running(address(self.running), fields, 2)

    def _moments(self) -> object:
        return float_moments(address(self.running), self.n, self.names)


@cfunc
@nogil
@exceptval(check=False)
def row_weights(batch: Batch, out: pointer[f64]) -> pointer[f64]:
    """Each row's count times its weight, or NULL if the batch has neither."""
    first: pointer[Strip] = batch.block.strips + batch.block.width
    multipliers: index = batch.block.columns - batch.block.width
    if multipliers == 0:
        return cython.NULL
    if multipliers == 1 and first.low == cython.NULL:
        return first.high
    for i in range(batch.block.size):
        out[i] = 1
        for j in range(multipliers):
            out[i] *= first[j].high[i] + (first[j].low[i] if first[j].low else 0)
    return out


@cfunc
def split(value: object, parts: pointer[f64]) -> cython.void:
    """A float or an int as the sum of two doubles. One too large for them overflows."""
    parts[1] = 0
    try:
        parts[0] = value
    except OverflowError:
        parts[0] = INFINITY
        return
    if type(value) is int:
        parts[1] = value - int(parts[0])


@cfunc
def encode_running(running: pointer[Running], fields: list) -> cython.void:
    for i in range(8):
        value: f64 = cast(pointer[f64], running)[i]
        fields.append(NAN if isnan(value) else value + 0.0)  # one NaN, and one zero


@cfunc
@exceptval(-1, check=False)
def decode_running(running: pointer[Running], fields: object, start: index) -> cython.bint:
    for i in range(8):
        if type(fields[start + i]) is not float:
            return False
        cast(pointer[f64], running)[i] = fields[start + i]
    if running.sxx == 0 and isfinite(running.sxy) and running.sxy != 0:
        return False
    return running.weight >= 0 and not (running.sxx < 0 or running.residual < 0)
