"""Each stream beside a plain list of rows, through updates, batches, merges and bytes."""

import math
import pickle

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from fivesums import (
    Decayed,
    FiveSums,
    Keyed,
    LastRows,
    Serial,
    Sliding,
    Tumbling,
    Welford,
    from_bytes,
)
from support.kinds import finite, gaps, ordinary

SPAN = 10
KEYS = ["a", "b", 7, None, ("a", 1)]


def is_usable(row):
    return all(isinstance(v, int) or (v is not None and math.isfinite(v)) for v in row[:2])


def fresh(rows, kind=FiveSums):
    acc = kind()
    for x, y, count, weight in rows:
        acc.update(x, y, count=count, weight=weight)
    return acc


class Model:
    """The rows that a window has accepted, with their times, and its counts."""

    is_timed = merges = True
    values = st.one_of(ordinary, ordinary, finite, gaps)

    def __init__(self):
        self.rows, self.late, self.no_time = [], 0, 0

    @property
    def latest(self):
        return max((time for time, _ in self.rows), default=None)

    def is_open(self, time):
        return True

    def add(self, time, row):
        if not (row[2] and row[3]):
            return
        if time is None:
            self.no_time += row[2]
        elif self.rows and not self.is_open(time):
            self.late += row[2]
        else:
            self.rows.append((time, row))

    def merge(self, other):
        self.rows += other.rows
        self.late += other.late
        self.no_time += other.no_time

    def inside(self):
        return [row for time, row in self.rows if self.is_open(time)]

    def check_total(self, window):
        assert window.total() == fresh(self.inside())

    def check(self, window):
        self.check_total(window)
        usable = sum(row[2] for _, row in self.rows if is_usable(row))
        given = sum(row[2] for _, row in self.rows)
        assert window.n == window.total().n
        assert window.n + window.expired == usable
        assert window.skipped == given - usable + self.no_time
        assert (window.late, window.early) == (self.late, 0)


class LastRowsModel(Model):
    is_timed = merges = False

    def new(self):
        return LastRows(FiveSums(), 7)

    def add(self, time, row):
        super().add(0, row)

    def inside(self):
        return [(x, y, 1, weight) for _, (x, y, count, weight) in self.rows for _ in range(count)][
            -7:
        ]


class SlidingModel(Model):
    def new(self):
        return Sliding(FiveSums(), SPAN)

    def is_open(self, time):
        return time > self.latest - SPAN

    def check_total(self, window):
        super().check_total(window)
        now = (self.latest or 0) + 4
        assert window.total(now=now) == fresh(row for time, row in self.rows if time > now - SPAN)


class TumblingModel(Model):
    kind = FiveSums

    def new(self):
        return Tumbling(self.kind(), 4, offset=1)

    def start(self, time):
        return (time - 1) // 4 * 4 + 1

    def check_total(self, window):
        periods = {}
        for time, row in sorted(self.rows, key=lambda pair: self.start(pair[0])):
            if self.is_open(time):
                periods.setdefault(self.start(time), []).append(row)
        assert list(window.items()) == [
            (start, fresh(rows, self.kind)) for start, rows in periods.items()
        ]
        assert window.total() == fresh(
            [row for rows in periods.values() for row in rows], self.kind
        )


class SerialTumblingModel(TumblingModel):
    kind = Serial


class KeptTumblingModel(TumblingModel):
    def new(self):
        return Tumbling(FiveSums(), 4, offset=1, keep=3)

    def is_open(self, time):
        return self.start(time) > self.start(self.latest) - 12


class DecayedModel(Model):
    values = st.one_of(ordinary, ordinary, gaps)

    def new(self):
        return Decayed(Welford(), SPAN)

    def check_total(self, window):
        expected = fresh(
            (x, y, count, weight * 0.5 ** ((self.latest - time) / SPAN))
            for time, (x, y, count, weight) in self.rows
        )
        found, right = (
            (
                acc.x.mean,
                acc.y.mean,
                acc.y.population_variance,
                acc.correlation().population_covariance,
            )
            for acc in (window.total(), expected)
        )
        assert found == pytest.approx(right, rel=1e-11, abs=1e-8, nan_ok=True)


class PlainModel(Model):
    is_timed = False

    def new(self):
        return FiveSums()

    def add(self, time, row):
        super().add(0, row)

    def check(self, acc):
        assert acc == fresh(self.inside())


def machine(model_type, is_keyed):
    plain = st.tuples(model_type.values, model_type.values, st.just(1), st.just(1))
    multiplied = st.tuples(
        model_type.values, model_type.values, st.integers(0, 9), st.sampled_from([0, 0.5, 1, 3])
    )
    steps = st.sampled_from([0, 0, 0.25, 1, 2, -1, -3, None])

    def events(rows):
        return st.tuples(st.sampled_from(KEYS if is_keyed else [None]), steps, rows)

    any_event = events(st.one_of(plain, multiplied))
    long_run = st.lists(
        st.tuples(
            st.just(None),
            st.sampled_from([0, 0.125]),
            st.tuples(ordinary, model_type.values, st.just(1), st.just(1)),
        ),
        min_size=20,
        max_size=40,
    )

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.stream, self.models = self.new(), {}
            self.snapshots = []

        def new(self):
            return Keyed(model_type().new()) if is_keyed else model_type().new()

        def stamp(self, models, event):
            """Steps from the key's own clock, so that no row is a jump."""
            key, step, row = event
            model = models.get(key) or model_type()
            time = None if step is None else (model.latest or 0) + step
            model.add(time, row)
            if row[2] and row[3]:
                models[key] = model
            return (*[key] * is_keyed, *[time] * model.is_timed, *row)

        def feed(self, stream, models, batch):
            if batch:
                *columns, counts, weights = zip(
                    *[self.stamp(models, e) for e in batch], strict=True
                )
                is_plain = {*counts, *weights} == {1}
                stream.update_many(
                    *columns, **({} if is_plain else {"counts": counts, "weights": weights})
                )

        @rule(event=any_event)
        def update(self, event):
            *row, count, weight = self.stamp(self.models, event)
            self.stream.update(
                *row, **({} if count == weight == 1 else {"count": count, "weight": weight})
            )

        @rule(batch=st.one_of(st.lists(any_event), st.lists(events(plain)), long_run))
        def update_many(self, batch):
            self.feed(self.stream, self.models, batch)

        @rule(key=st.sampled_from(KEYS if is_keyed else [None]), row=plain)
        def too_old(self, key, row):
            if key in self.models and len({time for time, _ in self.models[key].rows}) > 3:
                self.update((key, -25, row))

        @rule(batch=st.lists(any_event, max_size=12))
        def merge(self, batch):
            if model_type.merges:
                other, models = self.new(), {}
                self.feed(other, models, batch)
                before = other.to_bytes()
                self.stream.merge(other)
                self.snapshots.append((other, before))
                for key, model in models.items():
                    self.models.setdefault(key, model_type()).merge(model)

        @rule(use_pickle=st.booleans())
        def round_trip(self, use_pickle):
            saved = self.stream.to_bytes()
            self.stream = (
                pickle.loads(pickle.dumps(self.stream)) if use_pickle else from_bytes(saved)
            )
            assert self.stream.to_bytes() == saved

        @rule()
        def copy(self):
            self.snapshots.append((self.stream.copy(), self.stream.to_bytes()))

        @invariant()
        def matches_the_list(self):
            if is_keyed:
                assert set(self.stream) == set(self.models)
            for key, model in self.models.items():
                model.check(self.stream[key] if is_keyed else self.stream)

        def teardown(self):
            for snapshot, saved in self.snapshots:
                assert snapshot.to_bytes() == saved

    return Machine


WINDOWS = [
    LastRowsModel,
    SlidingModel,
    TumblingModel,
    SerialTumblingModel,
    KeptTumblingModel,
    DecayedModel,
]


@pytest.mark.parametrize(
    ("model", "is_keyed"),
    [(PlainModel, True), *((model, is_keyed) for model in WINDOWS for is_keyed in (False, True))],
)
def test_stream_matches_a_list_of_rows(model, is_keyed):
    run_state_machine_as_test(
        machine(model, is_keyed), settings=settings(max_examples=25, stateful_step_count=20)
    )
