import runpy
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import fivesums as fs

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(name):
    command = [sys.executable, "-W", "error", EXAMPLES / name]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_processes_give_the_bytes_of_one_pass():
    printed = output_of("multiprocessing_shards.py")
    assert "800000" in printed
    assert printed.endswith("The same bytes as one pass: True\n")


def test_hours_in_sqlite_roll_up_to_the_bytes_of_one_pass(tmp_path):
    example = runpy.run_path(EXAMPLES / "sqlite_rollup.py")
    rng = np.random.default_rng(0)
    times = rng.permutation(np.arange("2023-12-30", "2024-01-03", dtype="datetime64[m]"))
    x, y = rng.normal(1e9, 1, (2, len(times)))
    x[::50] = np.nan
    for part in slice(0, 2000), slice(2000, None):
        with closing(example["connect"](tmp_path / "hours.db")) as database:
            assert example["store"](database, times[part], x[part], y[part]) == 0
    with closing(example["connect"](tmp_path / "hours.db")) as database:
        assert example["store"](database, [None, 1e10], [1, 2], [3, 4]) == 2
        for period, unit in ("%Y-%m-%dT%H", "h"), ("%Y-%m-%d", "D"), ("%Y-%m", "M"), ("%Y", "Y"):
            expected = fs.Keyed(fs.FiveSums())
            expected.update_many(np.datetime_as_string(times, unit), x, y)
            assert example["roll_up"](database, period) == dict(expected)
    assert output_of("sqlite_rollup.py").startswith("2024-01  n 44640  slope 0.51")


def test_duckdb_moments_merge_with_rows():
    duckdb = pytest.importorskip("duckdb")
    archived = runpy.run_path(EXAMPLES / "duckdb_moments.py")["archived"]
    rng = np.random.default_rng(0)
    x = rng.normal(1000, 10, 60)
    y = 3 * x + rng.normal(size=60)
    with duckdb.connect() as database:
        database.execute("CREATE TABLE readings (x DOUBLE, y DOUBLE)")
        assert archived(database) == fs.FiveSums()
        rows = [*np.column_stack([x, y])[:40].tolist(), (None, 1), ("NaN", 1)]
        database.executemany("INSERT INTO readings VALUES (?, ?)", rows)
        merged = (archived(database) + fs.FiveSums.of(x[40:], y[40:])).fit()
    exact = fs.FiveSums.of(x, y).fit()
    assert merged.n == 60
    assert (merged.slope, merged.stderr) == pytest.approx((exact.slope, exact.stderr), rel=1e-9)
    assert "1003" in output_of("duckdb_moments.py")
