import numpy as np
import pytest
from scipy.signal import lfilter

from fivesums import Serial

RANDOM = np.random.default_rng(1)
LEVEL, NOISE = RANDOM.uniform(10, 90, 400), RANDOM.normal(0, 1, 400)
NOISE -= NOISE.mean()


def wandering(seed):
    return lfilter([1], [1, -0.95], np.random.default_rng(seed).normal(size=600))


def test_nothing_found_is_not_worded_as_agreement(cli, peak_flow):
    verdict = cli.one("agree", peak_flow)["verdict"]
    assert "no bias was detected, which does not show that there is none" in verdict
    assert "no trend" in verdict
    assert "agree" not in verdict
    assert "equivalent" not in verdict
    assert cli.ok("agree", peak_flow).text.endswith(verdict)


@pytest.mark.parametrize(
    ("other", "options", "words"),
    [
        (LEVEL + NOISE + 2, "", "yes, a reads 2 lower than b"),
        (LEVEL * 0.9 + NOISE, "", "depends on the level; a rises against b"),
        (LEVEL + NOISE, "--margin 5", "is within ±5, so the two are equivalent"),
        (LEVEL + NOISE, "--margin 0.5", "which reaches beyond the margin"),
        (LEVEL + NOISE, "--margin 0.01", "is not shown to be within ±0.01"),
        (LEVEL + NOISE + 2, "--margin 1", "is outside ±1"),
        (LEVEL / 2 * np.exp(NOISE / 99), "--scale ratio --margin 1.1", "a reads 2 times b"),
        (LEVEL * np.exp(NOISE / 99), "--scale ratio --margin 1.1", "within 0.9091 to 1.1"),
        (LEVEL * np.exp(NOISE / 99), "--scale percent --margin 5", "within ±5%"),
        (LEVEL, "", "identical"),
    ],
    ids=range(10),
)
def test_verdicts(cli, write, other, options, words):
    write("log.csv", a=LEVEL, b=other)
    assert words in cli.one(f"agree log.csv {options}")["verdict"]


def test_serial_rows_get_the_corrected_slope_test(cli, write):
    x, y = wandering(2), wandering(5)
    write("log.csv", x=x, y=y)
    result = cli.one("fit log.csv")
    corrected = Serial.of(x, y).autocorrelation().slope_test().pvalue
    assert result["pvalue"] < 0.05 < corrected == result["serial"]["slope_test"]["pvalue"]
    assert "serially correlated" in result["verdict"]
    assert "No slope was detected" in result["verdict"]


@pytest.mark.parametrize("scale", ["", "--scale percent", "--scale ratio"])
def test_serial_rows_get_the_corrected_bias_test(cli, write, scale):
    level, drift = np.resize(LEVEL, 600) + 200, wandering(2)
    write("log.csv", a=level, b=level + drift - drift.mean() + 0.7)
    result = cli.one(f"agree log.csv {scale}")
    assert result["pvalue"] < 0.05 < result["serial"]["bias_test"]["pvalue"]
    assert "no bias was detected" in result["verdict"]


@pytest.mark.parametrize("command", ["fit", "agree"])
def test_sorting_independent_rows_changes_nothing(cli, write, command):
    order = np.argsort(LEVEL)
    write("mixed.csv", a=LEVEL, b=LEVEL * 0.9 + NOISE)
    write("sorted.csv", a=LEVEL[order], b=(LEVEL * 0.9 + NOISE)[order])
    assert cli.ok(f"{command} sorted.csv").out == cli.ok(f"{command} mixed.csv").out


def test_each_key_is_checked_in_its_own_order(cli, write):
    calm = np.random.default_rng(5).normal(size=600)
    write(
        "log.csv",
        k=["a", "b"] * 600,
        x=np.repeat(wandering(2), 2),
        y=np.ravel([wandering(3), calm], "F"),
    )
    assert [r["serial"]["correlated"] for r in cli.all("fit log.csv --by k")] == [True, False]


def test_rows_that_could_not_be_checked_are_said_to_be(cli, write):
    write("log.csv", x=wandering(2), y=wandering(3))
    write("more.csv", x=wandering(4), y=wandering(5))
    cli.ok("fit log.csv --save total.state")
    for line in (
        "total.state",
        "log.csv --window 50",
        "log.csv --degree 2",
        "total.state more.csv",
    ):
        assert "could not be checked for serial correlation" in cli.ok(f"fit {line}").text
    assert "600 rows just read are serially correlated" in cli.ok("fit total.state more.csv").text
