"""Each command gives the right numbers."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import statsmodels.api as sm
from pytest import approx  # noqa: PT013

from fivesums import FiveSums

RANDOM = np.random.default_rng(4)
A, B, NOISE = RANDOM.normal(20, 4, (3, 60)).round(2)
Y = (2 * A - B + NOISE).round(2)


def test_peak_flow_meters(cli, peak_flow):
    result = cli.one("agree", peak_flow)
    assert result["columns"] == ["wright", "mini"]
    assert (result["n"], result["skipped"]) == (17, 0)
    assert [result[name] for name in ("bias", "std", "pvalue")] == approx(
        [-2.11765, 38.76513, 0.82465], abs=1e-5
    )
    assert result["trend"]["slope"] == approx(0.02868744515)
    assert cli.one("fit", peak_flow)["slope"] == approx(0.917347866)


def test_agreement_table_has_bias_limits_trend_and_line(cli, peak_flow):
    text = cli.ok("agree", peak_flow).text
    for part in ("wright − mini", "-2.11765", "-78.0959 to 73.8606", "0.0286874", "0.917348"):
        assert part in text


def test_sensor_files(cli, reference_data):
    folder = reference_data / "sensors"
    for entry in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        arguments = [folder / entry["file"], "-x", entry["x"], "-y", entry["y"]]
        arguments += ["--encoding", "latin-1"] * (entry["encoding"] == "latin-1")
        for code in entry["missing"]:
            assert f"--missing {float(code):g}" in cli.error("fit", *arguments)
            arguments += ["--missing", code]
        found = cli.one("fit", *arguments) | {
            "mean_difference": cli.one("agree", *arguments)["bias"]
        }
        assert {name: found[name] for name in entry["expect"]} == entry["expect"]
        if "time" in entry:
            days = cli.all("fit", *arguments, "--time", entry["time"], "--every", "1d")
            assert sum(day["n"] for day in days) == entry["expect"]["n"]


def test_json_is_the_result_in_full(cli, write):
    write("log.csv", a=A, y=Y)
    expected = FiveSums.of(A, Y).fit().to_dict()
    assert expected.items() <= cli.one("fit log.csv").items()


def test_describe_takes_every_column_of_numbers_with_its_own_rows(cli, write):
    write("log.csv", site="abc", a=[1, "", 5], when=["2024-03-01"] * 3, b=[2, 4, 9])
    found = [(r["column"], r["n"], r["skipped"], r["mean"]) for r in cli.all("describe log.csv")]
    assert found == [("a", 2, 1, 3), ("b", 3, 0, 5)]


def test_describe_finds_a_column_that_starts_late(cli, write):
    write("log.csv", a=[1] * 3000, late=[""] * 2999 + [7], never=[""] * 3000)
    assert [r["column"] for r in cli.all("describe log.csv")] == ["a", "late"]


@pytest.mark.parametrize("option", ["", "--through-origin"])
@pytest.mark.parametrize("weighted", [False, True])
def test_several_predictors(cli, write, option, weighted):
    write("log.csv", a=A, y=Y, b=B, w=NOISE)
    design = np.column_stack([A, B] if option else [np.ones(60), A, B])
    expected = sm.WLS(Y, design, NOISE if weighted else 1).fit()
    result = cli.one(f"fit log.csv -x a -x b -y y {option} {'--weight w' * weighted}")
    assert list(result["coefficients"].values()) == approx(expected.params)
    assert list(result["stderrs"].values()) == approx(expected.bse)


def test_collinear_predictors_are_named(cli, write):
    write("log.csv", volts=A, twice=2 * A, y=Y)
    assert "twice" in cli.error("fit log.csv -x volts -x twice -y y")


def test_degree(cli, write):
    write("log.csv", a=A, y=Y)
    result = cli.one("fit log.csv --degree 2")
    assert list(result["coefficients"].values()) == approx(np.polyfit(A, Y, 2)[::-1])


def test_deming(cli, write):
    write("log.csv", a=A, y=Y)
    run, rise = np.linalg.eigh(np.cov(A, Y / 2))[1][:, 1]
    assert cli.one("fit log.csv --deming --y-sd 2")["slope"] == approx(2 * rise / run)


def test_scales(cli, write):
    write("log.csv", a=[*A, 0], b=[*B, 0])
    percent, ratio = (cli.one(f"agree log.csv --scale {scale}") for scale in ("percent", "ratio"))
    assert percent["bias"] == approx(np.mean(200 * (A - B) / (A + B)))
    assert ratio["bias"] == approx(np.exp(np.mean(np.log(A / B))))
    assert percent["left_out"] == ratio["left_out"] == {"undefined": 1}


def test_corr(cli, write):
    write("log.csv", a=A, site=["n"] * 60, b=B, y=Y)
    result = cli.one("corr log.csv")
    assert result["columns"] == ["a", "b", "y"]
    assert np.array(result["correlation_matrix"]) == approx(np.corrcoef([A, B, Y]))
    assert cli.one("corr log.csv -x y -x a")["rvalue"] == approx(np.corrcoef(A, Y)[0, 1])
    assert f"{np.corrcoef(A, Y)[0, 1]:.4f}" in cli.ok("corr log.csv").out


def test_files_of_every_format_merge(cli, write):
    write("one.csv", a=A[:20], y=Y[:20])
    Path("two.jsonl").write_text(
        "".join(f'{{"Y": {y}, "a": {a}}}\n' for a, y in zip(A[20:40], Y[20:40], strict=True))
    )
    pq.write_table(pa.table({"y": Y[40:], "a": A[40:]}), "three.parquet")
    Path("begun.csv").touch()
    result = cli.one("fit one.csv two.jsonl three.parquet begun.csv ./one.csv")
    assert (result["n"], result["slope"]) == (60, FiveSums.of(A, Y).fit().slope)


def test_parquet_folder_with_keys_in_its_paths(cli):
    table = pa.table({"site": ["n/1", "007", "007"], "x": [1, 2, 4]})
    pq.write_to_dataset(table, "data", partition_cols=["site"])
    Path("data/_SUCCESS").touch()
    found = {r["key"]: r["mean"] for r in cli.all("describe data --by site")}
    assert found == {"007": 3, "n/1": 1}


def test_long_integers_stay_exact(cli, write):
    write("log.csv", ns=[1_700_000_000_000_000_000 + step for step in (1, 2, 3)], y=[2, 4, 6])
    assert cli.one("fit log.csv")["slope"] == 2


def test_every_row_left_out_is_counted_by_reason(cli):
    Path("log.csv").write_text(
        "x,y,w\n1,2,1\n2,5,1\n,3,1\n# note\n3,-999,1\nbad,1,1\n4,4,0\n5,9,1\n6,1"
    )
    line = "fit log.csv -x x -y y --weight w --missing -999 --skip-bad-rows"
    result = cli.one(line)
    reasons = ("no_value", "not_data", "missing_code", "unreadable", "zero_weight", "cut_short")
    assert (result["n"], result["skipped"]) == (3, 4)
    assert result["left_out"] == dict.fromkeys(reasons, 1)
    assert (
        "Skipped 5 rows: 1 with a value missing, 1 with a missing-value code," in cli.ok(line).text
    )


def test_code_can_be_declared_real(cli, write):
    write("log.csv", x=[1, 2, 3, 4], y=[1.5, 99, 1.2, 1.1])
    assert "line 3: 99 in column 'y'" in cli.error("fit log.csv")
    assert cli.one("fit log.csv --real 99")["n"] == 4
    assert cli.one("fit log.csv --missing 99")["n"] == 3


def test_undefined_and_infinite_results_are_null(cli, write):
    write("log.csv", x=[1, 2, 3], y=[2, 4, 6], c=[5, 5, 5])
    assert cli.one("fit log.csv -x c -y y")["slope"] is None
    perfect = cli.one("fit log.csv -x x -y y")
    assert (perfect["tvalue"], perfect["pvalue"]) == (None, 0)
