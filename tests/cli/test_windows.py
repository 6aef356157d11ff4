"""Keys, windows and averaging."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from fivesums import FiveSums

RANDOM = np.random.default_rng(2)
TIMES = pd.date_range("2024-03-01", periods=72, freq="5min")
X, Y = RANDOM.normal(20, 4, (2, 72)).round(2)
FRAME = pd.DataFrame({"t": TIMES, "k": ["7", "007", "10"] * 24, "x": X, "y": Y})


def slope(rows):
    return FiveSums.of(rows.x, rows.y).fit().slope


@pytest.fixture
def log(write):
    write("log.csv", **FRAME)
    return "log.csv -x x -y y"


def test_by(cli, log):
    found = {r["key"]: r["slope"] for r in cli.all(f"fit {log} --by k")}
    assert found == {key: slope(rows) for key, rows in FRAME.groupby("k")}
    assert list(found) == ["007", "7", "10"]


def test_rows_without_a_key_make_a_group(cli, write):
    write("log.csv", k=["a", "", "a"], x=[1, 2, 3])
    assert [(r["key"], r["n"]) for r in cli.all("describe log.csv --by k")] == [("a", 2), (None, 1)]


def test_every_with_keys(cli, log):
    found = {(r["key"], r["start"]): r["slope"] for r in cli.all(f"fit {log} --by k --every 2h")}
    groups = FRAME.groupby(["k", FRAME.t.dt.floor("2h")])
    assert found == {(key, start.isoformat() + "Z"): slope(rows) for (key, start), rows in groups}


def test_windows(cli, log):
    assert cli.one(f"fit {log} --window 10")["slope"] == slope(FRAME[-10:])
    hour = cli.one(f"fit {log} --time t --window 1h")
    assert hour["slope"] == slope(FRAME[-12:])
    assert (hour["start"], hour["end"]) == ("2024-03-01T04:55:00Z", "2024-03-01T05:55:00Z")


def test_half_life(cli, log):
    expected = FRAME.x.ewm(halflife="30min", times=FRAME.t).mean().iloc[-1]
    assert cli.one("describe log.csv -x x --time t --half-life 30m")["mean"] == approx(expected)
    r = FRAME.x.ewm(halflife=6).corr(FRAME.y).iloc[-1]
    assert cli.one("corr log.csv -x x -x y --half-life 30m")["rvalue"] == approx(r)


@pytest.mark.parametrize(
    "line",
    [
        "fit log.csv -x x -y y --degree 2",
        "agree log.csv -x x -y y --scale ratio",
        "corr log.csv -x x -x y",
    ],
)
def test_other_results_work_in_keys_and_windows(cli, log, line):
    assert [r["n"] for r in cli.all(f"{line} --by k --every 3h")] == [12] * 6
    assert cli.one(f"{line} --window 20")["n"] == 20


def test_late_early_and_timeless_rows_are_counted(cli, write):
    stamps = ["2024-03-01 10:00", "2024-03-01 10:05", "2024-03-01 08:00", "2200-01-01 00:00", ""]
    write("log.csv", t=stamps, x=[1, 2, 3, 4, 5])
    result = cli.one("describe log.csv --time t --window 10m")
    assert (result["n"], result["late"], result["early"], result["skipped"]) == (2, 1, 1, 1)
    assert result["left_out"] == {"late": 1, "early": 1, "no_time": 1}


def test_date_and_time_in_either_order(cli, write):
    write("log.csv", clock=["23:30:00", "00:30:00"], day=["13/03/2024", "14/03/2024"], x=[1, 2])
    for times in ("", "--time day --time clock", "--time clock --time day"):
        starts = [r["start"] for r in cli.all(f"describe log.csv --every 1h {times}")]
        assert starts == ["2024-03-13T23:00:00Z", "2024-03-14T00:00:00Z"]


def test_time_with_a_space_in_an_aligned_file(cli):
    Path("log.txt").write_text("time   x\n2024-03-13 10:30  1\n2024-03-13 10:40  2\n")
    assert cli.one("describe log.txt --time time --every 1h")["start"] == "2024-03-13T10:00:00Z"


HOURLY = FRAME.set_index("t")[["x", "y"]].resample("1h").mean()
LOCAL = (TIMES - pd.Timedelta("8h") + pd.Timedelta("97s")).strftime("%m/%d/%Y %I:%M:%S %p")
OFFSETS = "--utc-offset 0 --utc-offset -08:00"


@pytest.mark.parametrize(
    ("names", "columns"),
    [
        (("ref", "pm"), "-x ref -y pm"),
        (("pm", "pm"), "-x pm -y pm"),
        (("a", "b"), ""),
        (("a", "b"), "-x 2 -y 2"),
    ],
)
def test_average_pairs_two_files_whose_clocks_differ(cli, write, names, columns):
    write("ref.csv", **{"ts": [int(t.timestamp()) for t in TIMES[:60]], names[0]: X[:60]})
    write("cheap.csv", **{"Local": LOCAL, names[1]: Y})
    result = cli.one(
        f"fit ref.csv cheap.csv {columns} --time ts --time local --average 1h {OFFSETS}"
    )
    assert (result["n"], result["slope"]) == (5, approx(slope(HOURLY[:5])))
    assert (result["columns"], result["left_out"]) == (list(names), {"unpaired": 12})


def test_average_within_one_file(cli, log):
    assert cli.one(f"agree {log} --average 1h")["bias"] == approx((HOURLY.x - HOURLY.y).mean())


def test_one_reference_serves_every_key(cli, write):
    write("ref.csv", t=TIMES, x=X)
    write("cheap.csv", t=TIMES, k=FRAME.k, y=Y)
    for result in cli.all("fit ref.csv cheap.csv -x x -y y --by k --average 1h"):
        own = FRAME[FRAME.k == result["key"]].set_index("t").y.resample("1h").mean()
        assert result["slope"] == approx(slope(HOURLY.assign(y=own)))


def test_average_asks_for_an_offset_that_a_name_hints_at(cli, write):
    write("ref.csv", t=TIMES, x=X)
    write("cheap.csv", **{"Time GMT-08:00": LOCAL, "y": Y})
    line = "fit ref.csv cheap.csv -x x -y y --average 1h"
    assert "--utc-offset" in cli.error(line)
    assert cli.one(f"{line} {OFFSETS}")["n"] == 6


def test_average_of_files_that_never_meet(cli, write):
    write("ref.csv", t=TIMES, x=X)
    write("cheap.csv", t=TIMES + pd.Timedelta("9D"), y=Y)
    assert "--utc-offset" in cli.error("fit ref.csv cheap.csv -x x -y y --average 1h")
    assert "no column 'z'" in cli.error("fit ref.csv cheap.csv -x x -y z --average 1h")
