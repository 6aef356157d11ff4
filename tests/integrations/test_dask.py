import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import fivesums as fs
from integrations.cases import CASES, CROSS, ROWS, TABLE, each_case

distributed = pytest.importorskip("distributed")
import dask  # noqa: E402
import dask.array as da  # noqa: E402
import dask.dataframe as dd  # noqa: E402
import pandas as pd  # noqa: E402

from fivesums.integrations.dask import accumulate  # noqa: E402

FRAME = TABLE.to_pandas().assign(ns=pd.array(TABLE["ns"].to_pylist(), "Int64"))
X, Y = FRAME.x.to_numpy(), FRAME.y.to_numpy()


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def in_this_process_unless_told():
    with dask.config.set(scheduler="sync"):
        yield


def lazily(case, frame):
    columns = [frame[name] for name in case.names.split()]
    return accumulate(case.prototype, *columns, **case.multipliers(frame.__getitem__))


@each_case()
@pytest.mark.parametrize("partitions", [1, 7, 100])
def test_a_cluster_gives_the_result_of_one_pass(client, case, partitions):
    frame = dd.from_pandas(FRAME, npartitions=partitions)
    assert frame.npartitions == partitions
    case.check(client.compute(lazily(case, frame)).result(timeout=60))


@each_case("Keyed", "Keyed Sliding", "Tumbling keep", "Decayed")
def test_a_shuffled_frame_gives_the_same_sums(case):
    shuffled = FRAME.sample(frac=1, random_state=1)
    case.check(lazily(case, dd.from_pandas(shuffled, npartitions=7, sort=False)).compute())


def test_a_worker_killed_in_mid_run_loses_and_repeats_nothing(client, tmp_path):
    def after_the_kill(part, partition_info=None):
        (tmp_path / f"{partition_info['number']}-{os.getpid()}").touch()
        while partition_info["number"] % 10 == 5 and not (tmp_path / "killed").exists():
            time.sleep(0.01)
        return part

    def stuck():
        return [path.name for path in tmp_path.glob("*5-*")]

    case = CASES["Keyed Serial"]
    frame = dd.from_pandas(FRAME, npartitions=40)
    future = client.compute(lazily(case, frame.map_partitions(after_the_kill, meta=frame._meta)))
    deadline = time.monotonic() + 60
    while not stuck():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    partition, worker = stuck()[0].split("-")
    os.kill(int(worker), signal.SIGKILL)
    Path(tmp_path, "killed").touch()
    case.check(future.result(timeout=120))
    assert len(list(tmp_path.glob(f"{partition}-*"))) >= 2


def test_arrays_on_a_cluster_may_be_chunked_differently(client):
    result = accumulate(fs.Serial(), da.from_array(X, 70), da.from_array(Y, 400))
    assert result.compute(scheduler=client) == fs.Serial.of(X, Y)


def test_bad_input_on_a_worker_is_an_input_error(client):
    frame = dd.from_pandas(FRAME, npartitions=2)
    with pytest.raises(fs.InputError, match="y must hold real numbers, not text"):
        accumulate(fs.FiveSums(), frame.x, frame.key).compute(scheduler=client)


def test_nothing_runs_before_compute_and_shared_work_runs_once():
    calls = []

    def unrepeatable(number):
        calls.append(number)
        x = np.random.default_rng().normal(size=50)
        return pd.DataFrame({"x": x, "y": 2 * x})

    frame = dd.from_map(unrepeatable, range(5), meta={"x": "f8", "y": "f8"})
    prototype = fs.FiveSums()
    lazy = accumulate(prototype, frame.x, frame.y)
    prototype.update(1, 100)
    assert calls == []
    fit = lazy.compute().fit()
    assert (fit.n, fit.slope, fit.rvalue, sorted(calls)) == (250, 2, 1, [0, 1, 2, 3, 4])


def test_the_merges_form_a_tree():
    lazy = accumulate(fs.Serial(), da.from_array(X, 15), da.from_array(Y, 15), split_every=4)
    inputs, _ = dask.core.get_deps(dict(lazy.dask))
    assert max(map(len, inputs.values())) == 4
    assert lazy.compute() == fs.Serial.of(X, Y)


def test_two_prototypes_over_the_same_columns_stay_apart():
    frame = dd.from_pandas(FRAME, npartitions=3)
    prototypes = fs.Polynomial(2), fs.Polynomial(3), fs.FiveSums(), fs.FiveSums(("a", "b"))
    for columns in (frame.x, frame.y), (da.from_array(X), da.from_array(Y)):
        results = dask.compute(*(accumulate(each, *columns) for each in prototypes))
        for prototype, result in zip(prototypes, results, strict=True):
            expected = prototype.copy()
            expected.update_many(X, Y)
            assert result == expected


@each_case("FiveSums", "Keyed Serial", "Keyed Sliding")
def test_empty_partitions_add_nothing(case):
    parts = [FRAME[:0], FRAME[:900], FRAME[:0], FRAME[900:], FRAME[:0]]
    case.check(lazily(case, dd.from_map(lambda i: parts[i], range(5))).compute())
    frame = dd.from_pandas(FRAME, npartitions=3)
    assert lazily(case, frame[frame.row < 0]).compute() == case.prototype


def test_cross_sums_takes_any_table():
    frame = dd.from_pandas(FRAME, npartitions=7)
    for table in [frame], [frame.y, frame.x, frame.ns], [{name: frame[name] for name in FRAME}]:
        assert accumulate(CROSS, *table).compute() == CASES["CrossSums"].one_pass()
    nested = CASES["Keyed Tumbling CrossSums"]
    nested.check(accumulate(nested.prototype, frame.key, frame.time, frame).compute())
    matrix = np.column_stack([X, Y])
    expected = fs.CrossSums.of(matrix, names=["0", "1"])
    for table in da.from_array(matrix, (400, 1)), dd.from_pandas(pd.DataFrame(matrix), 3):
        assert accumulate(fs.CrossSums(["0", "1"]), table).compute() == expected


def test_columns_of_every_origin_pair_up(tmp_path):
    frame = dd.from_pandas(FRAME, npartitions=5)
    frame.to_parquet(tmp_path)
    stored = dd.read_parquet(tmp_path)
    x, y = da.from_array(X, 300), da.from_array(Y, 300)
    masked = da.ma.masked_array(da.nan_to_num(x), da.isnan(x))
    for columns in [
        (stored.x, stored.y),
        (frame.x, y),
        (masked, frame.y),
        (frame.x, dd.from_pandas(FRAME.y, npartitions=3)),
        (frame.x.values, frame.y.values),
    ]:
        assert accumulate(fs.FiveSums(), *columns).compute() == fs.FiveSums.of(X, Y)


def test_an_index_gives_times_and_categories_give_keys():
    table = FRAME.dropna(subset="time").astype({"key": "category"}).set_index("time")
    frame = dd.from_pandas(table, npartitions=4)
    prototype = fs.Keyed(fs.Tumbling(fs.Summary(), 100))
    result = accumulate(prototype, frame.key, frame.index, frame.x).compute()
    prototype.update_many(table.key, table.index, table.x)
    assert result == prototype


def test_mistakes_are_refused_before_anything_runs():
    frame, x = dd.from_pandas(FRAME, npartitions=3), da.from_array(X, 100)
    for message, prototype, *columns in [
        (r"takes 3 columns \(keys, x, y\), not 2", fs.Keyed(fs.FiveSums()), x, x),
        ("y must be a Dask array or series, not a numpy ndarray", fs.FiveSums(), x, Y),
        ("x must be a Dask array or series, not a dask DataFrame", fs.Summary(), frame),
        ("x must be one column", fs.Summary(), x.reshape(-1, 2)),
        (f"unequal lengths: 1 and {ROWS} rows", fs.FiveSums(), x, x[:1]),
        ("3 and 15 partitions", fs.FiveSums(), x, frame.y),
        ("no column 'z'", fs.CrossSums(["x", "z"]), frame),
        ("must have 3 columns, not 2", CROSS, x.reshape(-1, 2)),
    ]:
        with pytest.raises(fs.InputError, match=message):
            accumulate(prototype, *columns)
    with pytest.raises(fs.MergeError, match="LastRows cannot merge"):
        accumulate(fs.LastRows(fs.Summary(), 3), x)


def test_series_whose_rows_differ_are_an_error_and_not_misaligned():
    frame = dd.from_pandas(FRAME, npartitions=3)
    with pytest.raises(fs.InputError, match="indexes differ"):
        accumulate(
            fs.FiveSums(), frame.x[frame.row % 2 == 0], frame.y[frame.row % 2 == 1]
        ).compute()


def test_rows_stay_paired_through_a_shuffle_and_follow_a_sort():
    frame = dd.from_pandas(FRAME[["row", "count", "x", "y"]], npartitions=4)
    shuffled = frame.shuffle("count", ignore_index=True)
    assert accumulate(fs.FiveSums(), shuffled.x, shuffled.y).compute() == fs.FiveSums.of(X, Y)
    ordered = shuffled.sort_values("row")
    assert accumulate(fs.Serial(), ordered.x, ordered.y).compute() == fs.Serial.of(X, Y)
