import time
from functools import partial

import pytest

import fivesums as fs
from service.concurrency import meanwhile, together
from service.subjects import each_subject, joined, rows

pytestmark = pytest.mark.usefixtures("quick_switches")


def read_whole_rows(state):
    total = state.total() if hasattr(state, "total") else state.copy()
    if isinstance(total, fs.FiveSums):
        sums = total.sums
        assert (sums.weight, sums.y, sums.xy) == (sums.n, 2 * sums.x, 2 * sums.xx)
    snapshot = state.copy()
    assert fs.from_bytes(snapshot.to_bytes()) == snapshot
    time.sleep(0.001)


@each_subject()
def test_rows_batches_merges_and_reads_from_many_threads_lose_nothing(subject):
    state = subject.new()
    singles = [rows(1500, seed) for seed in range(3)]
    batches = [rows(size, size) for size in (*range(1, 40), 70_000, 70_001)]
    shards = [] if isinstance(state, fs.LastRows) else [rows(30, 100 + i) for i in range(60)]
    with meanwhile(partial(read_whole_rows, state)):
        together(
            *(partial(subject.add_rows, state, columns) for columns in singles),
            lambda: [subject.add_batch(state, columns) for columns in batches[::2]],
            lambda: [subject.add_batch(state, columns) for columns in batches[::-1][1::2]],
            lambda: [state.merge(subject.of(columns)) for columns in shards],
        )
    serial = subject.of(joined(singles + batches + shards))
    assert state.n == serial.n
    if subject.is_order_free:
        assert state.to_bytes() == serial.to_bytes()
    else:
        ours, theirs = (getattr(each, "total", each.copy)().x for each in (state, serial))
        assert (ours.mean, ours.std) == pytest.approx((theirs.mean, theirs.std), rel=1e-10)


@each_subject("FiveSums", "Keyed", "Tumbling", "Keyed Tumbling")
def test_a_reader_sees_all_of_a_batch_or_none(subject):
    state, columns = subject.new(), rows(600_000)
    seen = set()
    with meanwhile(lambda: (seen.add(state.n), time.sleep(0.0005))):
        together(*[partial(subject.add_batch, state, columns)] * 3)
    assert seen <= {0, 600_000, 1_200_000, 1_800_000}
    assert state == fs.combine([subject.of(columns)] * 3)


@each_subject(but=["LastRows"])
def test_merging_each_into_the_other_cannot_deadlock(subject):
    few, more = subject.of(rows(2)), subject.of(rows(3))
    for _ in range(100):
        a, b = few.copy(), more.copy()
        together(partial(a.merge, b), partial(b.merge, a))
        assert (a.n, b.n) in {(5, 8), (7, 5), (5, 5)}  # each took a whole state of the other


@each_subject("Tumbling", "Tumbling keep", "Keyed Tumbling", "Decayed")
def test_nor_can_it_while_both_take_long_batches(subject):
    a, b, columns = subject.new(), subject.new(), rows(70_000)

    def work(ours, theirs):
        for _ in range(6):
            subject.add_batch(ours, columns)
            ours.merge(theirs)

    together(*[partial(work, a, b), partial(work, b, a)] * 2)
    for state in a, b:
        assert state.n % 70_000 == 0
        assert state.n >= 12 * 70_000


def test_each_row_is_handed_over_once_while_keys_are_removed():
    devices, removed = fs.Keyed(fs.Sliding(fs.FiveSums(), 1000)), []
    parts = [rows(size, size) for size in (5000, 5001, 70_000)]

    def feed_rows(columns):
        for row in zip(*(column.tolist() for column in columns), strict=True):
            devices.update(*row)

    def remove():
        removed.extend(devices.expire(before=1000).values())
        time.sleep(0.001)

    with meanwhile(remove):
        together(
            *(partial(feed_rows, each) for each in parts[:2]),
            partial(devices.update_many, *parts[2]),
        )
    total = fs.combine(window.total() for window in [*removed, *devices.values()])
    assert total == fs.FiveSums.of(*joined(parts)[2:])


def test_each_row_is_in_a_closed_period_or_late():
    minutes, closed = fs.Tumbling(fs.Summary(), 60), []

    def feed():
        for second in range(20_000):
            minutes.update(second, 1)

    with meanwhile(lambda: closed.extend(minutes.pop_closed(minutes.latest or 0).items())):
        together(feed, feed)
    starts = [start for start, _ in closed]
    assert starts == sorted(set(starts))
    assert sum(state.n for _, state in closed) + minutes.n + minutes.late == 40_000
