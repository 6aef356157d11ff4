"""Saved states: whatever happens to the files between runs, each row counts once."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import fivesums
from fivesums import FiveSums

X, Y = np.random.default_rng(3).normal(50, 9, (2, 400)).round(3)
CRON = "fit total.state today.csv -x x -y y --save total.state"


def rows(start, stop):
    return "".join(f"{1_709_251_200 + 600 * at},{X[at]},{Y[at]}\n" for at in range(start, stop))


def log(text, name="today.csv"):
    Path(name).write_text("t,x,y\n" + text)


def assert_holds(count):
    assert fivesums.load("total.state") == FiveSums.of(X[:count], Y[:count], names=("x", "y"))


@pytest.mark.parametrize("size", [1, 2, 5, 150])
def test_same_grown_and_rotated(cli, size):
    log(rows(0, size))
    cli.ok(CRON)
    assert "today.csv adds nothing" in cli.ok(CRON).err
    assert_holds(size)
    log(rows(0, size + 7))
    assert "adds 7 new rows" in cli.ok(CRON).err
    assert_holds(size + 7)
    os.rename("today.csv", "old.csv")
    log(rows(size + 7, size + 30))
    cli.ok(CRON, "old.csv")
    assert_holds(size + 30)
    assert sorted(os.listdir()) == ["old.csv", "today.csv", "total.state"]


def test_copies_are_known_by_their_rows(cli):
    log(rows(0, 20))
    cli.ok(CRON)
    Path("packed.gz").write_bytes(gzip.compress(Path("today.csv").read_bytes()))
    Path("export.csv").write_text(f"Exported today\nt,x,y\n{rows(0, 25)}End\n", newline="\r\n")
    cli.ok(CRON, "packed.gz", "export.csv")
    assert_holds(25)
    assert cli.process(CRON.replace("today.csv", "-"), Path("export.csv").read_bytes()).status == 0
    assert_holds(25)


def test_equal_readings_at_other_times_are_new(cli):
    for start in (0, 10):
        log("".join(f"{at},1,2\n" for at in range(start, start + 10)))
        cli.ok(CRON)
    assert fivesums.load("total.state").n == 20


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(0, 140), max_size=5))
def test_runs_that_catch_the_logger_in_mid_line(cli, cuts):
    Path("total.state").unlink(missing_ok=True)
    text = rows(0, 6)
    for cut in sorted(cuts):
        log(text[:cut])
        cli(CRON)
    log(text)
    cli.ok(CRON)
    assert_holds(6)


def test_last_row_without_a_line_end_is_saved_and_counted_once(cli):
    for start in (0, 0, 5, 5):
        log(rows(start, start + 5).rstrip())
        cli.ok(CRON)
        assert_holds(start + 5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rows(0, 120), "shorter version"),
        (rows(0, 120) + rows(121, 200), "has been changed"),
        (rows(0, 50) + rows(51, 200), "has been changed"),
        (rows(100, 200), "overlaps"),
        (rows(150, 200) + rows(0, 150), "overlaps"),
    ],
    ids=range(5),
)
def test_file_that_is_partly_held_is_refused(cli, text, words):
    log(rows(0, 150))
    cli.ok(CRON)
    log(text)
    assert words in cli.error(CRON)
    assert_holds(150)
    assert cli.one(f"{CRON} --count-again")["n"] == 150 + text.count("\n")


def test_grown_parquet_and_workbook(cli):
    for stop in (10, 10, 20):
        pq.write_table(pa.table({"x": X[:stop], "y": Y[:stop]}), "log.parquet")
        cli.ok("fit total.state log.parquet --save total.state")
        assert_holds(stop)
    for stop in (30, 30, 40):
        book = openpyxl.Workbook()
        for row in [("x", "y"), *zip(X[20:stop], Y[20:stop], strict=True)]:
            book.active.append(row)
        book.save("log.xlsx")
        cli.ok("fit total.state log.xlsx --save total.state")
        assert_holds(stop)


def test_states_merge_once(cli):
    log(rows(0, 10), "a.csv")
    log(rows(10, 20), "b.csv")
    cli.ok("fit a.csv -x x -y y --save a.state")
    fivesums.save(FiveSums.of(X[20:30], Y[20:30]), "shard.state")
    for _ in range(2):
        cli.ok("fit total.state a.state shard.state b.csv a.csv --save total.state")
        assert_holds(30)
    log(rows(0, 12), "a.csv")
    cli.ok("fit a.csv -x x -y y --save a.state")
    assert "count twice" in cli.error("fit total.state a.state")


def test_meta_of_another_program_survives(cli):
    fivesums.save(FiveSums.of(X[:5], Y[:5]), "total.state", meta={"offset": 5})
    log(rows(5, 10))
    cli.ok(CRON)
    assert_holds(10)
    assert fivesums.load("total.state", with_meta=True)[1]["offset"] == 5


def test_state_holds_neither_rows_nor_paths(cli):
    Path("secret.csv").write_text(
        "who,x,y\n" + "".join(f"Patient{at},{at},2\n" for at in range(30))
    )
    cli.ok("fit secret.csv --save total.state")
    data = Path("total.state").read_bytes()
    assert b"Patient" not in data
    assert b"secret" not in data


@pytest.mark.parametrize(
    "line",
    [
        "describe {} -x x",
        "describe {} -x x -x y",
        "describe {} -x x -x y --time t --every 6h",
        "fit {} -x x -y y --by k",
        "describe {} -x x -x y --by k",
        "fit {} -x x -y y --time t --window 5h",
        "fit {} -x x -y y --window 40",
        "fit {} -x x -y y --time t --average 1h",
        "fit {} -x x -x t -y y",
        "fit {} -x x -y y --degree 2",
        "agree {} -x x -y y --scale percent",
        "corr {} -x x -x y -x t",
    ],
)
def test_every_kind_of_state_carries_on(cli, line):
    def numbers(files):
        results = cli.all(line.format(files))
        return [{k: v for k, v in r.items() if k not in ("serial", "verdict")} for r in results]

    for stop in (33, 100):
        lines = [f"{'ab'[at % 2]},{row}" for at, row in enumerate(rows(0, stop).split())]
        Path("today.csv").write_text("\n".join(["k,t,x,y", *lines]))
        assert numbers("total.state today.csv --save total.state") == numbers("today.csv")
    assert numbers("total.state") == numbers("today.csv")
    assert cli.all(f"{line.split()[0]} total.state")[0]["n"] == numbers("today.csv")[0]["n"]


def test_one_state_serves_several_commands(cli):
    log(rows(0, 30))
    cli.ok("corr today.csv --save all.state")
    cli.ok(CRON)
    for state in ("total.state", "all.state"):
        assert (
            cli.one(f"agree {state} -x x -y y")["bias"]
            == cli.one("agree today.csv -x x -y y")["bias"]
        )
        assert (
            cli.one(f"describe {state} -x y")["mean"] == cli.one("describe today.csv -x y")["mean"]
        )
        assert cli.one(f"corr {state} -x x -x y")["rvalue"] == cli.one("fit total.state")["rvalue"]


@pytest.mark.parametrize(
    "line",
    [
        "fit total.state new.csv -x y -y x",
        "fit total.state new.csv -x t -y y",
        "fit total.state -x y -y x",
        "fit total.state new.csv --by t",
        "fit total.state new.csv --window 5",
        "fit total.state --degree 2",
        "agree total.state --scale ratio",
        "describe total.state new.csv",
        "fit total.state new.csv coded.csv",
        "fit total.state new.csv absent.csv",
    ],
)
def test_refused_run_leaves_the_state_alone(cli, line):
    log(rows(0, 10))
    log(rows(10, 20), "new.csv")
    log(rows(20, 30) + "1,-9999,2\n", "coded.csv")
    cli.ok(CRON)
    cli.error(f"{line} --save total.state")
    assert_holds(10)


def test_save_never_replaces_data_or_a_damaged_state(cli):
    log(rows(0, 10))
    assert "not a saved state" in cli.error("fit today.csv -x x -y y --save today.csv")
    cli.ok(CRON)
    shutil.copy("total.state", "whole.state")
    os.truncate("total.state", 60)
    assert "damaged" in cli.error(CRON)
    assert os.path.getsize("total.state") == 60


def test_runs_at_the_same_time_lose_nothing(cli):
    for at in range(4):
        log(rows(10 * at, 10 * at + 10), f"{at}.csv")
    lines = [CRON.replace("today", str(at)).split() for at in range(4)]
    runs = [subprocess.Popen([*cli.program, *line], stdout=subprocess.DEVNULL) for line in lines]
    assert [run.wait(60) for run in runs] == [0] * 4
    assert_holds(40)
