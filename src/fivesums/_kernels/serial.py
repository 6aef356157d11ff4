"""The five sums of rows in order, with the sums of products of each row and the next."""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.fivesums._kernels.batch import Batch
from cython.cimports.fivesums._kernels.block_sums import ExactBatch, Outcome
from cython.cimports.fivesums._kernels.exact import (
    ExactState,
    add_finite_doubles,
    add_planned,
    rescale,
    set_cell,
)
from cython.cimports.fivesums._kernels.layout import Layout, Plan
from cython.cimports.fivesums._kernels.limbs import (
    MAX_LIMBS,
    PRODUCT_LIMBS,
    Number,
    Sums,
    add_integer,
    add_number,
    add_product,
    clear_entry,
    entry_sign,
    multiply,
    read_entry,
)
from cython.cimports.fivesums._kernels.native import f64, i32, i64, index, u64, u128
from cython.cimports.fivesums._kernels.recent import (
    add_recent,
    add_wide,
    grid_of,
    move_wide,
    to_fixed,
)
from cython.cimports.fivesums._kernels.state import State
from cython.cimports.libc.math import isfinite

MONOMIALS = ((), (0,), (0, 0), (1,), (0, 1), (1, 1), (0, ~0), (0, ~1), (1, ~0), (1, ~1))
SPARE_ENTRIES = 10
LAGGED = declare(index, 6)  # a times the next b is at LAGGED + 2a + b
FIRST = declare(index, 10)  # the first row
LAST = declare(index, 12)
# The first six sums less their unweighted values. Neighbours are always compared unweighted.
EXCESS = declare(index, 14)


@cython.no_gc
@cclass
class SerialState(ExactState):
    """While `is_fixed`, the last row is also held in the recent rows' fixed point."""

    lagged: u128[4]
    lagged_high: i32[4]
    last: i64[2]
    is_fixed: cython.bint

    @cfunc
    @nogil
    @exceptval(check=False)
    def settle(self) -> cython.void:
        has_recent: cython.bint = self.recent.steps != 0
        ExactState.settle(self)
        if has_recent:
            grids = declare(i32[2])
            grids[0] = grid_of(self.recent.scale_x)
            grids[1] = grid_of(self.recent.scale_y)
            for i in range(4):
                grid: i32 = grids[i >> 1] + grids[i & 1]
                move_wide(address(self.sums), LAGGED + i, self.lagged[i], self.lagged_high[i], grid)
                self.lagged[i] = self.lagged_high[i] = 0
            for i in range(2):
                clear_entry(address(self.sums), LAST + i)
                add_integer(address(self.sums), LAST + i, self.last[i], grids[i])

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_doubles(self, row: pointer[f64], sign: i32) -> cython.void:
        if self.is_fixed and add_recent(address(self.recent), row[0], row[1], 1):
            previous = declare(i64[2])
            previous[0] = self.last[0]
            previous[1] = self.last[1]
            self.hold_last(row)
            for i in range(4):
                add_wide(self.lagged + i, self.lagged_high + i, previous[i >> 1], self.last[i & 1])
            self.n += 1
        elif isfinite(row[0]) and isfinite(row[1]):
            if not self.fits_scales(row):
                rescale(self, row[0], row[1])
            add_finite_doubles(self, row, 1)
            self.hold_last(row)
        else:
            self.skipped += 1

    @cfunc
    @nogil
    @exceptval(check=False)
    def fits_scales(self, row: pointer[f64]) -> cython.bint:
        fixed: i64 = 0
        return to_fixed(row[0], self.recent.scale_x, address(fixed)) and to_fixed(
            row[1], self.recent.scale_y, address(fixed)
        )

    @cfunc
    @nogil
    @exceptval(check=False)
    def hold_last(self, row: pointer[f64]) -> cython.void:
        self.is_fixed = to_fixed(row[0], self.recent.scale_x, self.last) and to_fixed(
            row[1], self.recent.scale_y, self.last + 1
        )

    @cfunc
    @nogil
    @exceptval(check=False)
    def has_rows(self) -> cython.bint:
        return self.n > 0 or entry_sign(address(self.sums), 0) > 0  # a block's rows count late

    @cfunc
    @nogil
    @exceptval(check=False)
    def follow_with(self, first: pointer[Number], had_rows: cython.bint) -> cython.void:
        """Join what was here to rows that start with `first`."""
        self.is_fixed = False
        if not had_rows:
            set_row(address(self.sums), FIRST, first)
            return
        limbs = declare(u64[PRODUCT_LIMBS])
        last = declare(Number[2])
        read_row(address(self.sums), LAST, last, limbs)
        add_lagged(address(self.sums), last, first, 1)

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_numbers(
        self, row: pointer[Number], has_count: cython.bint, has_weight: cython.bint, sign: i32
    ) -> cython.void:
        self.settle()
        sums: pointer[Sums] = address(self.sums)
        self.follow_with(row, self.has_rows())
        set_row(sums, LAST, row)
        ExactState.add_numbers(self, row, has_count, has_weight, 1)
        if has_weight:
            plans: pointer[cython.p_void] = cast(Layout, self._form).plans
            add_planned(sums, EXCESS, cast(Plan, plans[has_count + 1]), row, 1)
            add_planned(sums, EXCESS, cast(Plan, plans[has_count]), row, -1)
        if has_count:  # the row follows itself count − 1 times
            limbs = declare(u64[PRODUCT_LIMBS])
            repeated = declare(Number[2])
            for i in range(2):
                repeated[i].limbs = limbs + i * MAX_LIMBS
                multiply(row + i, row + 2, repeated + i)
            add_lagged(sums, repeated, row, 1)
            add_lagged(sums, row, row, -1)

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_block(self, batch: Batch) -> cython.bint:
        self.settle()
        had_rows: cython.bint = self.has_rows()
        outcome: Outcome
        if batch.block.columns == batch.block.width:
            outcome = cast(ExactBatch, batch).sum_block(address(self.sums))
        else:
            outcome = cast(ExactBatch, batch).leave_to_rows()
        if outcome == Outcome.NEEDS_ROWS:
            self.add_block_rows(batch)
        elif outcome == Outcome.SUMMED:
            limbs = declare(u64[8])
            ends = declare(Number[4])
            for i in range(4):
                ends[i].limbs = limbs + 2 * i
                set_cell(ends + i, batch.block.strips + (i & 1), (i >> 1) * (batch.block.size - 1))
            self.follow_with(ends, had_rows)
            set_row(address(self.sums), LAST, ends + 2)
        return outcome != Outcome.NOT_FINITE

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_state(self, other: State, sign: i32) -> cython.void:
        if other.n == 0:
            return
        self.settle()
        cast(ExactState, other).settle()
        sums: pointer[Sums] = address(self.sums)
        theirs: pointer[Sums] = address(cast(ExactState, other).sums)
        self.is_fixed = False
        if self.n == 0:
            ExactState.add_state(self, other, 1)
            return
        # The other may be this state, so its rows are read before anything changes.
        first_limbs = declare(u64[PRODUCT_LIMBS])
        last_limbs = declare(u64[PRODUCT_LIMBS])
        joint_limbs = declare(u64[PRODUCT_LIMBS])
        first = declare(Number[2])
        last = declare(Number[2])
        joint = declare(Number[2])
        read_row(sums, FIRST, first, first_limbs)
        read_row(theirs, LAST, last, last_limbs)
        read_row(theirs, FIRST, joint, joint_limbs)
        if other is self:
            ExactState.add_state(self, other, 1)
            add_lagged(sums, last, joint, 1)
        else:
            self.follow_with(joint, True)
            ExactState.add_state(self, other, 1)
        set_row(sums, FIRST, first)
        set_row(sums, LAST, last)


@cfunc
@nogil
@exceptval(check=False)
def read_row(
    sums: pointer[Sums], entry: index, row: pointer[Number], limbs: pointer[u64]
) -> cython.void:
    for i in range(2):
        row[i].limbs = limbs + i * MAX_LIMBS
        read_entry(sums, entry + i, row + i)


@cfunc
@nogil
@exceptval(check=False)
def set_row(sums: pointer[Sums], entry: index, row: pointer[Number]) -> cython.void:
    for i in range(2):
        clear_entry(sums, entry + i)
        add_number(sums, entry + i, row + i)


@cfunc
@nogil
@exceptval(check=False)
def add_lagged(
    sums: pointer[Sums], row: pointer[Number], following: pointer[Number], sign: i32
) -> cython.void:
    for i in range(4):
        add_product(sums, LAGGED + i, row + (i >> 1), following + (i & 1), sign)
