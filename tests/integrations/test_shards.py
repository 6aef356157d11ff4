"""What both engines share, on many more splits than a cluster has time for."""

from itertools import pairwise

import numpy as np
import pytest

import fivesums as fs
from fivesums.integrations.plan import Plan
from fivesums.integrations.shards import final_state, joined, shard_of
from integrations.cases import ROWS, TABLE, each_case


def shards_of(prototype, columns, parts, counts=None, weights=None):
    plan, multipliers = Plan.of(prototype, counts, weights)
    edges = np.linspace(0, len(columns[0]), parts + 1).astype(int)
    return [
        shard_of(plan, *(column[start:stop] for column in (*columns, *multipliers)))
        for start, stop in pairwise(edges)
    ]


@each_case(but="ordered")
@pytest.mark.parametrize("parts", [1, 7, 100, 400])
def test_a_shuffled_table_gives_the_result_of_the_table_in_order(case, parts):
    for seed in range(3):
        table = TABLE.take(np.random.default_rng(seed).permutation(ROWS))
        columns = [table[name] for name in case.names.split()]
        multipliers = case.multipliers(table.column)
        case.check(final_state(shards_of(case.prototype, columns, parts, **multipliers)))


@pytest.mark.parametrize("parts", [1, 7, 100, 700])
@pytest.mark.parametrize(
    "window", [fs.Sliding(fs.Summary(), 50), fs.Tumbling(fs.Summary(), 10, keep=5)], ids=repr
)
def test_one_wrong_timestamp_in_a_log_silences_nothing_wherever_it_falls(window, parts):
    values = np.arange(700.0)
    for wrong in range(290, 305):
        times = np.where(values == wrong, 1e6, values)
        expected = window.copy()
        expected.update_many(times, values)
        result = final_state(shards_of(window, [times, values], parts))
        assert (result.total(), result.n, result.early) == (expected.total(), 50, 1)
        keyed = final_state(shards_of(fs.Keyed(window), [np.zeros(700), times, values], parts))
        assert keyed[0] == result


def test_joining_leaves_the_shards_fit_for_a_retry():
    columns = [TABLE[name] for name in ("key", "x", "y")]
    shards = shards_of(fs.Keyed(fs.FiveSums()), columns, 3)
    before = [shard.as_given.to_bytes() for shard in shards]
    assert joined(shards) == joined(shards)
    assert [shard.as_given.to_bytes() for shard in shards] == before


@pytest.mark.parametrize(
    ("prototype", "error", "message"),
    [
        (fs.LastRows(fs.Summary(), 5), fs.MergeError, "LastRows cannot merge"),
        (fs.Keyed(fs.LastRows(fs.Summary(), 5)), fs.MergeError, "LastRows cannot merge"),
        (fs.Summary.of([1]), fs.InputError, "empty prototype"),
        (fs.Summary.of([None]), fs.InputError, "empty prototype"),
        (fs.Summary, fs.InputError, "starts with an empty accumulator"),
    ],
)
def test_what_cannot_be_a_prototype_is_refused(prototype, error, message):
    with pytest.raises(error, match=message):
        Plan.of(prototype, None, None)
