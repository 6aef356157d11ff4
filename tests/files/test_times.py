import pytest

from fivesums.errors import InputError


def times(read, cells, **settings):
    text = "t\tx\n" + "".join(f"{cell}\t1\n" for cell in cells)
    return read(text, "x", time=("t",), **settings).times


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-13T14:05:06",
        "2024-03-13 14:05:06Z",
        "2024-03-13 14:05:06 UTC",
        "2024-03-13T16:05:06+02:00",
        "2024-03-13 06:05:06 -0800",
        "2024/3/13 14:05:06",
        "2024-03-13_14.05.06",
        "13/03/2024 14:05:06",
        "13.03.2024 14:05:06",
        "13.03.24, 14:05:06",
        "3/13/2024 2:05:06 PM",
        "03/13/24 02:05:06 p.m.",
        "13 Mar 2024 14:05:06",
        "13-MAR-24 14:05:06",
        "March 13, 2024 2:05:06\u202fPM",
        "Wed, 13 Mar 2024 14:05:06 GMT",
        "Wed Mar 13 14:05:06 2024",
        "20240313T140506Z",
        "20240313140506",
        "1710338706",
        "1710338706000",
        "1710338706000000",
        "1710338706000000000",
    ],
)
def test_spellings_of_one_time(read, cell):
    assert times(read, [cell, "NA", ""]) == ["2024-03-13T14:05:06", "NaT", "NaT"]


@pytest.mark.parametrize(
    ("cell", "settings", "expected"),
    [
        ("3/13/2024 12:00:01 AM", {}, "2024-03-13T00:00:01"),
        ("3/13/2024 12:00:01 PM", {}, "2024-03-13T12:00:01"),
        ("2024-02-29 24:00", {}, "2024-03-01T00:00:00"),
        ("01.02.2024", {}, "2024-02-01T00:00:00"),
        ("13.03.2024 14:05:06,25", {}, "2024-03-13T14:05:06.25"),
        ("1710338706.1", {}, "2024-03-13T14:05:06.1"),
        ("1710338706000000001", {}, "2024-03-13T14:05:06.000000001"),
        ("0.3", {}, "1970-01-01T00:00:00.3"),
        ("2024-03-13 14:05", {"utc_offset": -8 * 3600}, "2024-03-13T22:05:00"),
        ("2024-03-13 14:05Z", {"utc_offset": 3600}, "2024-03-13T14:05:00"),
        ("1710338706", {"utc_offset": 3600}, "2024-03-13T14:05:06"),
        ("01/02/2024", {"time_format": "mdy"}, "2024-01-02T00:00:00"),
        ("01/02/2024 1h05", {"time_format": "%d/%m/%Y %Hh%M"}, "2024-02-01T01:05:00"),
        ("2024 073", {"time_format": "%Y %j"}, "2024-03-13T00:00:00"),
        ("45364.5833333333", {"time_format": "excel"}, "2024-03-13T14:00:00"),
        ("1500", {"time_format": "ms"}, "1970-01-01T00:00:01.5"),
    ],
)
def test_particular_times(read, cell, settings, expected):
    assert times(read, [cell], **settings) == [expected]


@pytest.mark.parametrize(("last", "first"), [("13/02/2024", "02-01"), ("01/13/2024", "01-02")])
def test_a_date_far_down_settles_day_and_month(read, last, first):
    text = "t,x,pad\n" + f"01/02/2024,1,{'p' * 400}\n" * 12_000 + f"{last},1,p\n"
    assert read(text, "x", time=("t",)).times[0].startswith(f"2024-{first}")


@pytest.mark.parametrize(
    ("cells", "first"),
    [(["13/01/17", "14/01/17"], "2017-01-13"), (["17/01/13", "17/01/14"], "2017-01-13")],
)
def test_short_year_is_the_field_that_does_not_change(read, cells, first):
    assert times(read, cells)[0].startswith(first)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "01/03/2024"], "line 2: '01/02/2024' is ambiguous.*--time-format dmy"),
        (["01/01/2024"], "is ambiguous"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "line 4.*'01/15/2024' is not a time"),
        (["2024-02-28", "2024-02-30"], "line 3.*'2024-02-30' is not a time"),
        (["2024-02-28", "9999-12-31"], "line 3.*'9999-12-31' is not a time"),
        (["45364.5", "45365.5"], "--time-format excel"),
        (["2024031314"], "date and hour"),
        (["10:00:00", "10:01:00"], "has no date"),
        (["2024-03-13 14:05 CEST"], "is not a time"),
        (["1710338706", "1710338707", "1710338708000"], "line 4.*out of range"),
    ],
)
def test_doubtful_times_are_refused(read, cells, message):
    with pytest.raises(InputError, match=message):
        times(read, cells)


def test_date_and_time_in_separate_columns(read):
    found = read("d;t;x\n13/03/2024;14.05.06;1\n;;2\n", "x", time=("d", "t"))
    assert found.times == ["2024-03-13T14:05:06", "NaT"]
    found = read("Y M D h x\n2024 03 13 14 1\n", "x", time=("Y", "M", "D", "h"))
    assert found.times == ["2024-03-13T14:00:00"]


def test_dates_as_values_are_seconds(read):
    assert read("t,x\n1970-01-02 00:00:01.5,1\n", "t").rows == [(86401.5,)]
