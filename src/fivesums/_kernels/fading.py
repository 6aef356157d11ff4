"""Welford's sums under weights that halve with age.

Weights are kept relative to the latest row, so none exceeds 1 however long the stream runs.
"""

from __future__ import annotations

import cython
from cython import address, cast, ccall, cclass, cfunc, declare, exceptval, pointer
from cython.cimports.fivesums._kernels.contents import Contents
from cython.cimports.fivesums._kernels.feed import Feed, time_at
from cython.cimports.fivesums._kernels.moments import float_moments
from cython.cimports.fivesums._kernels.native import (
    BLOCK,
    TOO_NEW,
    TOO_OLD,
    f64,
    i64,
    i128,
    index,
    u64,
)
from cython.cimports.fivesums._kernels.row import Row
from cython.cimports.fivesums._kernels.running import Running, add_point, fade, pool, pool_block
from cython.cimports.fivesums._kernels.welford import decode_running, encode_running, split
from cython.cimports.libc.math import exp2, isfinite

# A row this many half-lives old has a weight whose square underflows. It counts as late.
OLDEST = declare(f64, 500)
LONGEST_RUN = declare(i64, 64)  # in half-lives

Faded = cython.struct(
    once=Running,  # each row under its weight times its fading d
    twice=Running,  # under its weight times d²
    size=f64,  # Σd
    squares=f64,  # Σd²
)


@cfunc
@exceptval(check=False)
def fade_all(sums: pointer[Faded], factor: f64) -> cython.void:
    if factor < 1:
        fade(address(sums.once), factor)
        fade(address(sums.twice), factor * factor)
        sums.size *= factor
        sums.squares *= factor * factor


@cython.final
@cython.no_gc
@cclass
class DecayedContents(Contents):
    sums: Faded
    rows: i64

    @cfunc
    def copy_rows(self, original: Contents) -> cython.void:
        self.sums = cast(DecayedContents, original).sums
        self.rows = cast(DecayedContents, original).rows

    @cfunc
    def survive_jump(self, original: Contents) -> cython.void:
        self.copy_rows(original)

    @cfunc
    @exceptval(check=False)
    def fading(self, then: i64, now: i64) -> f64:
        if then >= now:
            return 1
        age: f64 = cast(f64, cast(u64, now) - cast(u64, then)) / self.shape.length
        return exp2(-age) if age < OLDEST else 0

    @cfunc
    @exceptval(check=False)
    def advance(self, time: i64) -> cython.void:
        fade_all(address(self.sums), self.fading(self.latest, time))
        self.latest = max(self.latest, time)

    @cfunc
    def add(self, row: Row) -> cython.void:
        self.advance(row.time)
        factor: f64 = self.fading(row.time, self.latest)
        if factor == 0:
            self.late += row.count
            return
        parts = declare(f64[6])  # x, y and the weight, each with its low part
        parts[1] = parts[2] = parts[3] = 0
        parts[4] = 1
        is_usable: cython.bint = True
        if row.exact is None:
            for column in range(row.width):
                parts[2 * column] = row.values[column]
                is_usable &= isfinite(row.values[column]) != 0
        else:
            for column in range(row.width):
                split(row.exact[column], parts + 2 * column)
            split(row.weight, parts + 4)
            is_usable = parts[0] == parts[0]
        if not is_usable:
            self.skipped += row.count
            return
        weight: f64 = parts[4] * row.count * factor
        add_point(address(self.sums.once), parts[0], parts[1], parts[2], parts[3], weight)
        add_point(address(self.sums.twice), parts[0], parts[1], parts[2], parts[3], weight * factor)
        self.sums.size += row.count * factor
        self.sums.squares += row.count * factor * factor
        self.rows += row.count

    @cfunc
    @exceptval(check=False)
    def longest_run(self, feed: Feed, time: i64, first: pointer[i64], last: pointer[i64]) -> index:
        reach: i128 = cast(i128, self.shape.length) * LONGEST_RUN
        first[0] = cast(i64, max(self.latest - reach, cast(i128, TOO_OLD)))
        last[0] = cast(i64, min(self.latest + reach, cast(i128, TOO_NEW)))
        return BLOCK

    @cfunc
    def add_run(self, feed: Feed, start: index, stop: index) -> cython.void:
        latest: i64 = self.latest
        for position in range(start, stop):
            latest = max(latest, time_at(feed, position))
        self.advance(latest)
        self.seen += stop - start
        feed.load(start, stop)
        factors = declare(f64[BLOCK])
        size: index = 0
        for i in range(stop - start):
            factors[size] = self.fading(time_at(feed, start + i), latest)
            is_usable: cython.bint = True
            for column in range(feed.batch.inputs):
                is_usable &= isfinite(feed.batch.block.strips[column].high[i]) != 0
            size += is_usable
        if size < stop - start:
            feed.batch.drop_unusable()
            feed.loaded_stop = 0
            self.skipped += stop - start - size
        if size == 0:
            return
        self.rows += size
        pool_block(address(self.sums.once), address(feed.batch.block), factors)
        total: f64 = 0
        squares: f64 = 0
        for i in range(size):
            total += factors[i]
            factors[i] *= factors[i]
            squares += factors[i]
        pool_block(address(self.sums.twice), address(feed.batch.block), factors)
        self.sums.size += total
        self.sums.squares += squares

    @cfunc
    def merge_rows(self, other: Contents) -> cython.void:
        added: Faded = cast(DecayedContents, other).sums
        self.advance(other.latest)
        fade_all(address(added), self.fading(other.latest, self.latest))
        pool(address(self.sums.once), address(added.once))
        pool(address(self.sums.twice), address(added.twice))
        self.sums.size += added.size
        self.sums.squares += added.squares
        self.rows += cast(DecayedContents, other).rows

    @ccall
    def encode_rows(self) -> list:
        fields: list = [self.rows, self.sums.size, self.sums.squares]
        encode_running(address(self.sums.once), fields)
        encode_running(address(self.sums.twice), fields)
        return fields

    @cfunc
    @exceptval(-1, check=False)
    def decode_rows(self, fields: object) -> cython.bint:
        if len(fields) != 19:
            return False
        self.rows, self.sums.size, self.sums.squares = fields[:3]
        return (
            self.rows >= 0
            and 0 <= self.sums.squares <= 2 * self.sums.size <= 4.0 * self.rows
            and decode_running(address(self.sums.once), fields, 3)
            and decode_running(address(self.sums.twice), fields, 11)
        )

    def count(self) -> int:
        return self.rows

    def faded(self, names: object, now: i64) -> tuple:
        """The moments under d and under d², Σd, Σd² and the rows skipped, as at `now`."""
        sums: Faded = self.sums
        fade_all(address(sums), self.fading(self.latest, now))
        once = float_moments(address(sums.once), self.rows, names)
        twice = float_moments(address(sums.twice), self.rows, names)
        return once, twice, sums.size, sums.squares, self.skipped
