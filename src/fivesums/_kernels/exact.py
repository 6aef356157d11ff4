"""The exact core: sums over a list of monomials.

A sum is an integer times a power of two, so addition is associative and subtraction undoes it.
"""

import cython
from cython import address, cast, cclass, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawFree, PyMem_RawMalloc
from cython.cimports.fivesums._kernels.batch import Batch, allocate
from cython.cimports.fivesums._kernels.block_sums import ExactBatch, Outcome
from cython.cimports.fivesums._kernels.centring import centred_moments, sums_are_possible
from cython.cimports.fivesums._kernels.layout import NEXT_ROW, NO_FACTOR, Layout, Pair, Plan
from cython.cimports.fivesums._kernels.limbs import (
    MAX_LIMBS,
    PRODUCT_LIMBS,
    Number,
    Sums,
    add_integer,
    add_number,
    add_product,
    add_sums,
    from_bytes,
    from_python,
    multiply,
    read_entry,
    release,
    set_double,
    set_integer,
    to_bytes,
    to_python,
)
from cython.cimports.fivesums._kernels.native import (
    MAX_INTEGER_BITS,
    Strip,
    f64,
    i32,
    i64,
    i128,
    index,
    u64,
    u128,
)
from cython.cimports.fivesums._kernels.recent import (
    add_recent,
    move_recent,
    wants_new_scales,
)
from cython.cimports.fivesums._kernels.state import MAX_COLUMNS, MAX_STRIPS, State
from cython.cimports.libc.math import isfinite
from cython.cimports.libc.string import memset

# The lowest bit of one factor: a double's, with room for sums that were rounded to 128 bits.
LOWEST_BIT = declare(i32, -1280)


@cython.no_gc
@cclass
class ExactState(State):
    def __dealloc__(self) -> None:
        release(address(self.sums))

    @cfunc
    @nogil
    @exceptval(check=False)
    def settle(self) -> cython.void:
        """Make `sums` ready to read or add to, by moving the recent rows into it."""
        self.sums.count = cast(Layout, self._form).entry_count
        if self.recent.steps:
            move_recent(address(self.recent), address(self.sums))

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_doubles(self, row: pointer[f64], sign: i32) -> cython.void:
        if cast(Layout, self._form).is_five_sums:
            y: f64 = row[1] if self._form.width == 2 else 0
            if add_recent(address(self.recent), row[0], y, sign):
                self.n += sign
                return
        add_rare_doubles(self, row, sign)

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_numbers(
        self, row: pointer[Number], has_count: cython.bint, has_weight: cython.bint, sign: i32
    ) -> cython.void:
        """The plain statement of what a row adds: its values, then any count and weight."""
        self.sums.count = cast(Layout, self._form).entry_count
        plan: cython.p_void = cast(Layout, self._form).plans[has_count + has_weight]
        add_planned(address(self.sums), 0, cast(Plan, plan), row, sign)

    @cfunc
    def add_exact(self, values: tuple, count: i64, weight: object, sign: i32) -> cython.void:
        multipliers: tuple = tuple([each for each in (count, weight) if each != 1])
        cast(Layout, self._form).plan(len(multipliers))
        values += multipliers
        room: index = MAX_INTEGER_BITS // 64
        row: pointer[Number] = cast(
            pointer[Number], allocate(len(values) * (cython.sizeof(Number) + room * 8))
        )
        try:
            for i in range(len(values)):
                row[i].limbs = cast(pointer[u64], row + len(values)) + i * room
                if type(values[i]) is float:
                    set_double(row + i, values[i])
                else:
                    from_python(row + i, values[i])
            self.add_numbers(row, count != 1, weight != 1, sign)
            self.n += sign * count
        finally:
            PyMem_RawFree(row)

    @cfunc
    def open_batch(self, values: tuple, counts: object, weights: object) -> Batch:
        layout: Layout = self._form
        batch: ExactBatch = ExactBatch.__new__(ExactBatch)
        batch.open(values, counts, weights, layout.columns - layout.width)
        batch.follow(layout.plan(batch.block.columns - batch.block.width))
        return batch

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_block(self, batch: Batch) -> cython.bint:
        self.settle()
        outcome: Outcome = cast(ExactBatch, batch).sum_block(address(self.sums))
        if outcome == Outcome.NEEDS_ROWS:
            self.add_block_rows(batch)
        return outcome != Outcome.NOT_FINITE

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_block_rows(self, batch: Batch) -> cython.void:
        row = declare(Number[MAX_STRIPS])
        limbs = declare(u128[MAX_STRIPS])
        for i in range(batch.block.size):
            for column in range(batch.block.columns):
                row[column].limbs = cast(pointer[u64], limbs + column)
                set_cell(row + column, batch.block.strips + column, i)
            self.add_numbers(
                row, batch.block.counts != cython.NULL, batch.block.weights != cython.NULL, 1
            )

    @cfunc
    @nogil
    @exceptval(check=False)
    def end_run(self, batch: Batch) -> cython.void:
        cast(ExactBatch, batch).hand_over(address(self.sums))

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_state(self, other: State, sign: i32) -> cython.void:
        self.settle()
        cast(ExactState, other).settle()
        add_sums(address(self.sums), address(cast(ExactState, other).sums), sign)

    @cfunc
    @nogil
    @exceptval(check=False)
    def is_possible(self) -> cython.bint:
        self.settle()
        return sums_are_possible(address(self.sums), cast(Layout, self._form), self.n)

    @cfunc
    def check_memory(self) -> cython.void:
        if self.sums.out_of_memory:
            raise MemoryError("this accumulator ran out of memory earlier, and has lost rows")

    @cfunc
    def encode_sums(self, fields: list) -> cython.void:
        limbs = declare(u64[PRODUCT_LIMBS])
        number: Number
        number.limbs = limbs
        self.settle()
        for entry in range(self.sums.count):
            read_entry(address(self.sums), entry, address(number))
            fields.append(to_bytes(address(number)))
            fields.append(number.exponent)
        self.check_memory()

    @cfunc
    @exceptval(-1, check=False)
    def decode_sums(self, fields: object) -> cython.bint:
        limbs = declare(u64[PRODUCT_LIMBS])
        number: Number
        number.limbs = limbs
        self.settle()
        if len(fields) != 2 + 2 * self.sums.count:
            return False
        factors: index = cast(Layout, self._form).degree + 1  # the weight is one
        lowest: index = factors * LOWEST_BIT
        highest: index = factors * MAX_INTEGER_BITS + 80
        for entry in range(self.sums.count):
            mantissa = fields[2 + 2 * entry]
            exponent = fields[3 + 2 * entry]
            if type(mantissa) is not bytes or type(exponent) is not int:
                return False
            if not lowest <= exponent <= highest - 8 * len(mantissa):
                return False
            if not from_bytes(address(number), mantissa):
                return False
            number.exponent = exponent
            add_number(address(self.sums), entry, address(number))
        self.check_memory()
        return True

    def _dyadics(self) -> list:
        """Each sum of this private state as (m, e), meaning m * 2**e."""
        limbs = declare(u64[MAX_LIMBS])
        number: Number
        number.limbs = limbs
        self.settle()
        pairs: list = []
        for entry in range(self.sums.count):
            read_entry(address(self.sums), entry, address(number))
            pairs.append((to_python(address(number)), number.exponent))
        self.check_memory()
        return pairs

    def _moments(self, entries: tuple | None = None, names: tuple | None = None) -> object:
        """The Moments of two variables: the layout's first pair, or those of `Layout.entries`."""
        self.settle()
        self.check_memory()
        pair = cast(Layout, self._form).checks[0]
        if entries is not None:
            pair.x, pair.y, pair.xx, pair.xy, pair.yy = entries
        return centred_moments(
            address(self.sums), address(pair), self.n, self.names if entries is None else names
        )


@cfunc
@nogil
@exceptval(check=False)
def set_cell(number: pointer[Number], strip: pointer[Strip], row: index) -> cython.void:
    if strip.low:
        set_integer(number, cast(i128, strip.high[row]) + cast(i64, strip.low[row]), 0)
    else:
        set_double(number, strip.high[row])


@cfunc
@nogil
@exceptval(check=False)
def add_planned(
    sums: pointer[Sums], first: index, plan: Plan, row: pointer[Number], sign: i32
) -> cython.void:
    """Add a row's terms to the entries from `first` on."""
    factors: pointer[Number] = row
    if plan.factor_count > plan.columns:
        factors = multiply_out(plan, row)
        if factors == cython.NULL:
            sums.out_of_memory = True
            return
    for entry in range(first, first + plan.term_count):
        term: Pair = plan.terms[entry - first]
        if term.left == NO_FACTOR:
            add_integer(sums, entry, sign, 0)
        elif term.right == NO_FACTOR:
            value: Number = factors[term.left]
            value.negative ^= sign < 0
            add_number(sums, entry, address(value))
        else:
            add_product(sums, entry, factors + term.left, factors + term.right, sign)
    if factors != row:
        PyMem_RawFree(factors)


@cfunc
@nogil
@exceptval(check=False)
def multiply_out(plan: Plan, row: pointer[Number]) -> pointer[Number]:
    """All the plan's factors, newly allocated. A lone row has no next row: that factor is zero."""
    widest: index = 0
    for column in range(plan.columns):
        widest = max(widest, row[column].size)
    size: index = plan.factor_count * cython.sizeof(Number) + plan.total_degree * widest * 8
    factors: pointer[Number] = cast(pointer[Number], PyMem_RawMalloc(size))
    if factors == cython.NULL:
        return factors
    limbs: pointer[u64] = cast(pointer[u64], factors + plan.factor_count)
    for number in range(plan.factor_count):
        recipe: Pair = plan.factors[number]
        if number < plan.columns:
            factors[number] = row[number]
        elif recipe.left == NEXT_ROW:
            memset(factors + number, 0, cython.sizeof(Number))
        else:
            factors[number].limbs = limbs
            multiply(factors + recipe.left, factors + recipe.right, factors + number)
            limbs += plan.degrees[number] * widest
    return factors


@cfunc
@nogil
@exceptval(check=False)
def add_finite_doubles(state: ExactState, row: pointer[f64], sign: i32) -> cython.void:
    """A value for each of the layout's columns."""
    numbers = declare(Number[MAX_COLUMNS])
    limbs = declare(u64[MAX_COLUMNS])
    for column in range(cast(Layout, state._form).columns):
        numbers[column].limbs = limbs + column
        set_double(numbers + column, row[column])
    state.add_numbers(numbers, False, False, sign)
    state.n += sign


@cfunc
@nogil
@exceptval(check=False)
def add_rare_doubles(state: ExactState, row: pointer[f64], sign: i32) -> cython.void:
    for column in range(state._form.width):
        if not isfinite(row[column]):
            state.skipped += sign
            return
    if cast(Layout, state._form).is_five_sums:
        y: f64 = row[1] if state._form.width == 2 else 0
        if rescale(state, row[0], y) and add_recent(address(state.recent), row[0], y, sign):
            state.n += sign
            return
    add_finite_doubles(state, row, sign)


@cfunc
@nogil
@exceptval(check=False)
def rescale(state: ExactState, x: f64, y: f64) -> cython.bint:
    scales = declare(f64[2])
    if not wants_new_scales(address(state.recent), x, y, scales):
        return False
    state.settle()
    state.recent.scale_x = scales[0]
    state.recent.scale_y = scales[1]
    state.recent.misses = 0
    return True
