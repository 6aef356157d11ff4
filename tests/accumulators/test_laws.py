"""The laws that every accumulator obeys."""

import copy
import pickle
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fivesums as fs
from support.kinds import KINDS, each, rows_for

ROWS = [(1.5, 2.0, 7.0), (2.5, 4.5, 1.0), (4.0, 5.0, 3.0), (8.0, 9.5, 2.5)]


@each()
@given(data=st.data())
def test_rows_and_a_batch_agree(kind, data):
    rows = data.draw(rows_for(kind))
    acc = kind.by_row(rows)
    kind.assert_same(acc, kind.of(rows))
    assert acc.n + acc.skipped == len(rows)


@each()
@given(data=st.data())
def test_any_split_and_order_agree(kind, data):
    rows = data.draw(rows_for(kind))
    shuffled = rows if kind.is_ordered else data.draw(st.permutations(rows))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(rows)), max_size=4)))
    shards = [kind.of(shuffled[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    whole = kind.of(rows)
    kind.assert_same(sum(shards), whole)
    kind.assert_same(reduce(lambda right, left: left + right, reversed(shards)), whole)
    kind.assert_same(fs.combine(shard.to_bytes() for shard in shards), whole)


@each()
@given(data=st.data())
def test_empty_is_the_identity(kind, data):
    acc = kind.of(data.draw(rows_for(kind)))
    assert acc + kind.new() == acc == kind.new() + acc


@each()
@given(data=st.data())
def test_merging_itself_repeats_the_rows(kind, data):
    rows = data.draw(rows_for(kind))
    acc = kind.of(rows)
    acc += acc
    kind.assert_same(acc, kind.of(rows + rows))


@each()
@given(data=st.data())
def test_a_count_repeats_the_row(kind, data):
    rows = data.draw(rows_for(kind))
    counts = data.draw(st.lists(st.integers(0, 3), min_size=len(rows), max_size=len(rows)))
    repeated = kind.of([row for row, count in zip(rows, counts, strict=True) for _ in range(count)])
    singly = kind.new()
    for row, count in zip(rows, counts, strict=True):
        singly.update(*kind.arguments(row), count=count)
    kind.assert_same(singly, repeated)
    kind.assert_same(kind.of(rows, counts=counts), repeated)


@each()
@given(data=st.data())
def test_weights_agree_by_row_and_by_batch(kind, data):
    rows = data.draw(rows_for(kind))
    weight = st.sampled_from([0, 0.1, 1, 2.5, 3, None, float("inf")])
    multipliers = st.tuples(st.sampled_from([0, 1, 2, None]), weight)
    pairs = data.draw(st.lists(multipliers, min_size=len(rows), max_size=len(rows)))
    singly = kind.new()
    for row, (count, weight) in zip(rows, pairs, strict=True):
        singly.update(*kind.arguments(row), count=count, weight=weight)
    batch = kind.of(rows, counts=[c for c, _ in pairs], weights=[w for _, w in pairs])
    kind.assert_same(singly, batch)


@each(lambda kind: kind.reverts)
@given(data=st.data())
def test_revert_and_subtraction_undo(kind, data):
    kept, passing = data.draw(rows_for(kind)), data.draw(rows_for(kind))
    acc = kind.by_row(kept + passing)
    assert acc - kind.of(passing) == kind.of(kept)
    acc.update(*kind.arguments(ROWS[0]), count=3, weight=0.1)
    for row in passing:
        acc.revert(*kind.arguments(row))
    acc.revert(*kind.arguments(ROWS[0]), count=3, weight=0.1)
    assert acc == kind.of(kept)


@each()
@given(data=st.data())
def test_bytes_pickle_and_copies_round_trip(kind, data):
    acc = kind.of(data.draw(rows_for(kind)))
    before = acc.to_bytes()
    twins = fs.from_bytes(before), pickle.loads(pickle.dumps(acc)), acc.copy(), copy.deepcopy(acc)
    for twin in twins:
        assert type(twin) is type(acc)
        assert twin == acc
        twin.update(*kind.arguments(ROWS[0]))
        assert twin != acc
    assert acc.to_bytes() == before


@each()
@pytest.mark.parametrize(
    "call",
    [
        lambda kind, acc: acc.update(*kind.arguments(("1", "2", "3"))),
        lambda kind, acc: acc.update(*kind.arguments((1j, 1j, 1j))),
        lambda kind, acc: acc.update(*kind.arguments((2**5000,) * 3)),
        lambda kind, acc: acc.update(*kind.arguments(ROWS[0]), count=-1),
        lambda kind, acc: acc.update(*kind.arguments(ROWS[0]), count=1.5),
        lambda kind, acc: acc.update(*kind.arguments(ROWS[0]), count=2**62),
        lambda kind, acc: acc.update(*kind.arguments(ROWS[0]), weight=-0.5),
        lambda kind, acc: acc.update_many(*kind.columns([*ROWS, ("a", "b", "c")])),
        lambda kind, acc: acc.update_many(*kind.columns(ROWS), counts=[1, 1, 1]),
        lambda kind, acc: acc.update_many(*kind.columns(ROWS), counts=[1, 1, 1, 0.5]),
        lambda kind, acc: acc.update_many(*kind.columns(ROWS), counts=[1, 1, 1, -1]),
        lambda kind, acc: acc.update_many(*kind.columns(ROWS), counts=[2**62] * 4),
        lambda kind, acc: acc.update_many(*kind.columns(ROWS), counts=[1e300] * 4),
        lambda kind, acc: acc.update_many(*kind.columns(ROWS), weights=[1, 1, 1, -1]),
        lambda kind, acc: acc.merge(3),
    ],
)
def test_a_refused_call_changes_nothing(kind, call):
    acc = kind.of(ROWS)
    with pytest.raises(fs.FiveSumsError):
        call(kind, acc)
    assert acc == kind.of(ROWS)


@each(lambda kind: kind.reverts)
def test_rows_that_were_never_added_cannot_leave(kind):
    acc = kind.of(ROWS)
    for stranger in (1e6, 2e6, 1e6), (None, None, None):
        with pytest.raises(fs.InputError, match="cannot have been added"):
            acc.revert(*kind.arguments(stranger))
        with pytest.raises(fs.MergeError, match="never added"):
            acc -= kind.of([stranger])
    with pytest.raises(fs.InputError):
        kind.new().revert(*kind.arguments(ROWS[0]))
    assert acc == kind.of(ROWS)


@each()
def test_only_the_same_kind_merges(kind):
    for other in KINDS:
        if other is not kind:
            with pytest.raises(fs.MergeError, match="class and its settings"):
                kind.of(ROWS) + other.of(ROWS)
            assert kind.new() != other.new()


@each(lambda kind: not kind.takes_table)
def test_names(kind):
    names = ("a", "b")[: kind.width]
    named = kind.new(names=names)
    assert (kind.of(ROWS) + named).names == (named + kind.of(ROWS)).names == names
    assert fs.from_bytes(named.to_bytes()).names == names
    assert named != kind.new()
    assert repr(names) in repr(named)
    with pytest.raises(fs.MergeError, match="named"):
        named.merge(kind.new(names=("c", "d")[: kind.width]))
    with pytest.raises(fs.InputError, match="names"):
        kind.new(names=("a", "b", "c"))


@each()
@pytest.mark.parametrize("gap", [None, float("inf")])
def test_a_weighted_batch_skips_its_gaps(kind, gap):
    rows = [(1.5 + i % 7, 2.5 + i % 11, 0.5 + i % 5) for i in range(1200)]
    weights = [1.25 + i % 3 for i in range(1200)]
    clean = kind.of(rows[:700] + rows[701:], weights=weights[:700] + weights[701:])
    rows[700] = (gap, 1.0, 1.0)
    acc = kind.of(rows, weights=weights)
    assert (acc.n, acc.skipped) == (1199, 1)
    clean += kind.of(rows[700:701])
    kind.assert_same(acc, clean)
