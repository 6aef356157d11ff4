import math

import numpy as np
import pytest

from fivesums.errors import InputError
from fivesums.files.codes import Codes, Extremes, Watch


def column(read, cells, delimiter="\t", **settings):
    text = f"x{delimiter}n\n" + "".join(f'"{cell}"{delimiter}1\n' for cell in cells)
    return [value for (value,) in read(text, "x", **settings).rows]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1e3", "+2", "-.5", "5.", "1.5D+02"], [1000, 2, -0.5, 5, 150]),
        (["−2.5", "１２.５", "12.5%"], [-2.5, 12.5, 12.5]),
        (["1,234.5", "2,345", "12"], [1234.5, 2345, 12]),
        (["1.234,5", "2.345", "1,5"], [1234.5, 2345, 1.5]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1 234,5", "1\xa0234", "1'234.5"], [1234.5, 1234, 1234.5]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1", "NA", "n/a", "NAN", "-", "#DIV/0!", " ", "null"], [1] + [None] * 7),
        (["1", "inf", "-Infinity"], [1, math.inf, -math.inf]),
        (["1700000000000000001", "", "-3"], [1700000000000000001, None, -3]),
        (["18446744073709551615", "NaN", "1"], [2**64 - 1, None, 1]),
    ],
)
def test_spellings(read, cells, values):
    assert column(read, cells) == values


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("cells", [["1,234", "2,345"], ["987", "1,234"], ["1.5", "1,234"]])
def test_one_comma_before_three_digits_is_ambiguous(read, cells, delimiter):
    with pytest.raises(InputError, match=r"line \d.*'1,234' could be 1.234 .*--decimal point"):
        column(read, cells, delimiter, skip_bad_rows=True)
    assert 1234 in column(read, cells, delimiter, decimal=".")
    assert 1.234 in column(read, cells, delimiter, decimal=",")


def test_semicolons_imply_decimal_commas(read):
    assert column(read, ["1,234", "2,345"], ";") == [1.234, 2.345]
    assert column(read, ["1.234", "2.345"], ";") == [1.234, 2.345]
    for cell in ("1,234", "1.234"):
        with pytest.raises(InputError, match="--decimal"):
            column(read, ["987", cell], ";")


def test_other_columns_settle_or_unsettle_a_mark(read):
    assert read("x\ty\n1,234\t0,5\n", "x").rows == [(1.234,)]
    with pytest.raises(InputError, match=r"'1.234' could be"):
        read("x;y\n1.234;0,5\n", "x")


@pytest.mark.parametrize("cell", ["(2.5)", "2.5-", "0x10", "1_000", "10²", "1,23,4", "<0.5", "$5"])
def test_other_text_is_no_number(read, cell):
    with pytest.raises(InputError, match=r"line 3.*is not a number"):
        column(read, ["1", cell, "2"])


@pytest.mark.parametrize(("late", "value"), [("2.5", 2.5), ("2,5", 2.5), ("n/a", None)])
def test_type_is_not_chosen_from_the_first_block(read, late, value):
    text = "x;pad\n" + f"1;{'p' * 200}\n" * 25_000 + f"{late};p\n"
    assert read(text, "x").rows[-1] == (value,)


def test_codes_match_by_value_by_word_and_by_column(read):
    text = "x;y\n-200,0;99\nERR;1\n99.00;-200\n3;2\n"
    found = read(text, "x", "y", missing=("-200", "err", "X=99"))
    assert found.rows == [(None, 99), (None, 1), (None, None), (3, 2)]


def objection(values, real=()):
    watch = Watch("x")
    for start in range(0, len(values), 7):
        block = np.array(values[start : start + 7], float)
        lines = range(start + 2, start + 9)
        watch.see(Extremes.of(block, Codes.for_column(real, "x")), "log.csv, line", lines)
    return watch.objection()


@pytest.mark.parametrize(
    ("code", "others"),
    [
        (-9999, [1, 2, 3]),
        (-200, list(range(650, 2000, 10))),
        (-200, list(range(2, 1500, 5))),
        (999, list(range(360))),
        (99, [0.9, 1.1, math.nan, math.inf]),
        (-99.9, [-20, 5, 12, 3]),
        (9.96921e36, [280, 290]),
        (65535, [400, 410]),
        (-999, []),
    ],
)
@pytest.mark.parametrize("count", [1, 2000])
def test_code_far_outside_its_column(code, others, count):
    message = str(objection(others + [code] * count))
    assert f"line {len(others) + 2}: {code}" in message
    assert f"--missing {code}" in message
    assert objection(others + [code] * count, real=[str(code)]) is None


def test_one_code_does_not_hide_another():
    assert "--missing -9999 --missing -999;" in str(objection([1, 2, -999, 3, -9999]))


@pytest.mark.parametrize(
    "values",
    [
        list(range(100)),
        [97, 98, 99, 99, 98],
        [12, 45, 99],
        [-200, -100, 0, 100],
        [999.9, 1003, 1010],
        [5, 99, 400],
        [1, 2, 3, 5000],
    ],
)
def test_readings_that_equal_a_code_pass(values):
    assert objection(values) is None
