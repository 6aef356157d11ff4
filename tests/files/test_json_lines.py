import pytest

from fivesums.errors import InputError

ROWS = [(1.5, 20), (2, -3)]
CLEAN = '{"x": 1.5, "m": {"pm2.5": 20}}\n{"m": {"pm2.5": -3}, "x": 2}\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("1.5", '"1.5"'),
        f"// exported today\n{CLEAN}",
        f"```json\n{CLEAN}```\n",
        f'2.5": 1}}}}\n{CLEAN}',
    ],
)
def test_nested_fields(read, text):
    assert read(text, "X", "m.pm2.5").rows == ROWS


def test_absent_null_and_not_a_number(read):
    text = CLEAN + '{"x": NaN, "m": null}\n{"x": null, "m": 5}\n{"x": "n/a"}\n'
    assert read(text, "x", "m.pm2.5").rows == ROWS + [(None, None)] * 3
    assert read(CLEAN + '{"x": 3, "m": null}\n', "m.pm2.5").rows == [(20,), (-3,), (None,)]


def test_lists_truth_values_and_long_integers(read):
    text = '{"v": [1, 2], "on": true, "ns": 1700000000000000001}\n'
    assert read(text, "v.1", "on").rows == [(2, 1)]
    assert read(text, "ns").rows == [(1700000000000000001,)]


def test_field_that_first_appears_far_down(read):
    text = f'{{"x": 1, "pad": "{"p" * 300}"}}\n' * 15_000 + '{"x": 2, "late": {"y": 0.5}}\n'
    assert read(text, "x", "late.y").rows[-2:] == [(1, None), (2, 0.5)]


def test_field_without_a_name(read):
    assert read('{"x": 1, "": 2}\n', "2").names == ["x", "column 2"]


def test_keys_stay_text(read):
    text = '{"k": "007", "x": 1}\n{"k": 7, "x": 1}\n{"k": "\\ud800", "x": 1}\n{"x": 1}\n'
    assert read(text, "x", key="k").keys == ["007", "7", "?", None]
    assert read('{"k": 12345678901234, "x": 1}\n', "x", key="k").keys == ["12345678901234"]


@pytest.mark.parametrize("ending", ['{"x": 3, "m', '{"x": 3, "m\n', '{"x": 3, "m": {"pm2.5": 1}'])
def test_last_line_cut_short(read, ending):
    found = read(CLEAN + ending, "x", "m.pm2.5")
    assert (found.rows, found.omitted) == (ROWS, {"cut_short": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + '{"x": 3,\n' + CLEAN, "line 3.*not one valid JSON object"),
        (CLEAN + '{"x": "high"}\n', "line 3.*'high' is not a number"),
        (CLEAN + '{"x": {"a": 1}}\n', "line 3.*is not a number"),
        ('[{"x": 1}, {"x": 2}]', "one JSON array"),
        ('[\n  {"x": 1},\n  {"x": 2}\n]\n', "one JSON array"),
        ('{\n  "x": 1\n}\n', "not JSON Lines"),
        ('{"x": 1, "z": ' + "[" * 100_000 + "]" * 100_000 + "}\n", "deeper than the limit of 100"),
    ],
    ids=range(7),
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "x")
