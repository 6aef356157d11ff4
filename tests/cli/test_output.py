"""Messages, and users' text staying text."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import pytest

NAMES = ["=1+1", "@cmd", "-2+3", "[red]a[/red]", "$\\frac{$", "<b>&", "\x1b[2Jx", "_under"]


@pytest.fixture
def log(write):
    count = 3 * len(NAMES)
    write(
        "log.csv",
        **{"k": NAMES * 3, "=$a^$": range(count), "[b]y": [at * at for at in range(count)]},
    )
    return "log.csv -x 2 -y 3"


def test_csv_runs_no_formula(cli, log):
    rows = list(csv.DictReader(io.StringIO(cli.ok(f"fit {log} --by k --format csv").out)))
    assert {"'=1+1", "'@cmd", "'-2+3", "<b>&"} < {row["key"] for row in rows}
    assert (rows[0]["x"], rows[0]["y"]) == ("'=$a^$", "[b]y")
    assert all(float(row["intercept"]) < 0 for row in rows)
    for command in ("describe", "corr"):
        cells = [
            c
            for row in csv.reader(io.StringIO(cli.ok(f"{command} log.csv --format csv").out))
            for c in row
        ]
        assert "'=$a^$" in cells
        assert not any(cell.startswith("=") for cell in cells)


def test_table_and_json_keep_text(cli, log):
    out = cli.ok(f"agree {log} --by k").out
    assert "[red]a[/red]" in out
    assert "=$a^$ − [b]y" in out
    assert "\x1b" not in out
    assert sorted(r["key"] for r in cli.all(f"fit {log} --by k")) == sorted(NAMES)


def svg_text(name):
    return "\n".join(ElementTree.parse(name).getroot().itertext())


def test_plot_keeps_text(cli, log):
    cli.ok(f"fit {log} --by k --plot out.svg")
    for text in ("=$a^$", "$\\frac{$", "<b>&", "_under"):
        assert text in svg_text("out.svg")


def test_line_against_dates_is_per_second_and_drawn_on_dates(cli, write):
    write("log.csv", t=[f"2024-03-0{day}" for day in (1, 2, 3, 4)], y=[0, 86400, 172800, 259200])
    assert "rises by 1 for each second of t" in cli.ok("fit log.csv -x t --plot out.svg").text
    assert "2024-Mar" in svg_text("out.svg")


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_plot_formats(cli, peak_flow, name, start):
    assert cli.ok("agree", peak_flow, "--plot", name).err == ""
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("agree log.csv -x x -y y --margin 3", "mean of x and y"),
        ("agree log.csv -x x -y y --scale ratio", "x / y"),
        ("agree total.state", "95% limits"),
        ("fit total.state", "band of the line"),
        ("fit log.csv -x x -y y --degree 2", "y = 1 x²"),
        ("fit log.csv -x x -y y --deming", "y = x"),
        ("fit log.csv -x x -y y --window 5", "n = 5,"),
        ("fit log.csv -x x -x z -y y", "y fitted from x, z"),
        ("fit log.csv -x x -y y --time t --every 10s", "slope of y on x"),
        ("fit log.csv -x x -y y --time t --average 10s", "n = 3,"),
        ("describe log.csv -x x -x y", "mean 15.5"),
        ("corr log.csv", "0.97"),
    ],
)
def test_each_result_has_a_picture(cli, write, line, words):
    x = range(1, 31)
    write("log.csv", t=range(30), x=x, y=[v * v for v in x], z=[v % 7 for v in x])
    cli.ok("fit log.csv -x x -y y --save total.state")
    assert cli.ok(f"{line} --plot out.svg").err == ""
    assert words in svg_text("out.svg")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fitt log.csv", "not a command"),
        ("fit", "FILE"),
        ("fit absent.csv", "absent.csv: No such file"),
        ("fit .", "no Parquet files"),
        ("fit log.csv", "3 columns of numbers; choose with -x and -y from 'a', 'b', 'c'"),
        ("fit log.csv -x a -y 9", "no column '9'"),
        ("fit log.csv -x a -y site", "line 2: in column 'site', 'north' is not a number"),
        ("fit log.csv -x a -y b -y c", "only once"),
        ("fit log.csv -x a -y b --weight c", "line 3: a weight must not be negative"),
        ("fit log.csv -x a -y b --every 1h", "--time"),
        ("fit log.csv --every soon", "not a length of time"),
        ("fit log.csv --every 1h --window 5", "cannot be used together"),
        ("fit log.csv -x a -y b --degree 999", "degree"),
        ("fit log.csv --encoding base64", "not a known encoding"),
        ("fit log.csv --encoding ascii --encoding utf-8", "once for each"),
        ("fit log.csv --plot out.bmp", ".png"),
        ("fit log.csv --plot nowhere/out.png", "no folder"),
        ("fit log.csv --save nowhere/total.state", "no folder"),
        ("agree log.csv -x a -x b -y c", "one -x"),
        ("agree log.csv --margin 0", "positive"),
        ("agree log.csv -x a -y b --scale ratio --margin 0.1", "above 1"),
        ("describe header.csv -x a", "no rows"),
    ],
)
def test_one_clear_message(cli, write, line, words):
    write("log.csv", site=["north"] * 3, a=[1, 2, 3], b=[2, 4, 7], c=[1, -1, 1])
    write("header.csv", a=[], b=[])
    assert words in cli.error(line)
