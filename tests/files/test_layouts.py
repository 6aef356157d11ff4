"""One small table, saved in the ways that loggers and people save it."""

import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest

from fivesums.errors import InputError

ROWS = [(1.5, 20), (2.25, -3), (4, 17.5)]
CLEAN = "x,y\n1.5,20\n2.25,-3\n4,17.5\n"
TIMED = "2024-03-01 10:00,1.5,20\n2024-03-01 10:01,2.25,-3\n2024-03-01 10:02,4,17.5\n"

SAME_TABLE = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": "x,y\r\n1.5,20\r2.25,-3\n4,17.5\r\n",
    "byte-order mark": "\ufeff" + CLEAN,
    "no last line end": CLEAN.rstrip(),
    "end-of-file mark": CLEAN + "\x1a",
    "zeros after a power cut": CLEAN + "\x00" * 500,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "markdown": "| x | y |\n|---|---|\n| 1.5 | 20 |\n| 2.25 | -3 |\n| 4 | 17.5 |\n",
    "decimal commas": "x;y\n1,5;20\n2,25;-3\n4;17,5\n",
    "decimal commas and tabs": "x\ty\n1,5\t20,0\n2,25\t-3,0\n4,0\t17,5\n",
    "decimal commas and spaces": "x y\n1,5 20,0\n2,25 -3,0\n4,0 17,5\n",
    "decimal commas in quotes": 'x,y\n"1,5",20\n"2,25",-3\n4,"17,5"\n',
    "aligned": "    x      y\n 1.50   20.0  \n 2.25   -3.0\n 4.00   17.5\n",
    "aligned by tabs": "x\t\ty\n1.5\t\t20\n2.25\t-3\n4\t\t17.5\n",
    "commented header": "# made today\n# x y\n1.5 20\n2.25 -3\n4 17.5\n",
    "commented header with commas": "# x,y\n1.5,20\n2.25,-3\n4,17.5\n",
    "commented units": "#x y\n#m s\n1.5 20\n2.25 -3\n4 17.5\n",
    "underlined": "x     y\n----- -----\n1.5   20\n2.25  -3\n4     17.5\n",
    "padded": " x , y \n 1.5 , 20\n2.25, -3 \n4 ,17.5\n",
    "all quoted": '"x","y"\n"1.5","20"\n"2.25","-3"\n"4","17.5"\n',
    "quoted after a space": '"x", "y"\n"1.5", "20"\n"2.25", "-3"\n"4", "17.5"\n',
    "another case": CLEAN.upper(),
    "title": "Pump test, second run\n\n" + CLEAN,
    "title with a stray quote": '"Pipe of 5 inches\n' + CLEAN,
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "settings of the same width": "Serial,1234\nSite,North\nInterval,60\n" + CLEAN,
    "preamble padded by a spreadsheet": "Report,,\nSerial,1234,\n,,\nt,x,y\n" + TIMED,
    "preamble that repeats the names": "x\nunit: m\ny\nunit: s\nt,x,y\n" + TIMED,
    "preamble with a table": "channel,gain,offset\n1,0.5,2\n2,0.25,3\n\n" + CLEAN,
    "preamble with a table as wide": "gain,offset\n0.5,2\n" + CLEAN,
    "preamble in another dialect": "serial;1234\nrate;60\n" + CLEAN,
    "long preamble": "".join(f"note {i} of the day\n" for i in range(3000)) + CLEAN,
    "station row as wide": '"STN","31","v5"\n"t","x","y"\n"TS","m",""\n"","Smp","Smp"\n' + TIMED,
    "units": "x,y\nm/s,°C\n1.5,20\n2.25,-3\n4,17.5\n",
    "units of a pure number": "x,y\nm,1\n1.5,20\n2.25,-3\n4,17.5\n",
    "units as dashes": "t,x,y\n,-,-\n" + TIMED,
    "heights under the names": "t,x,y\nheight,2,10\n" + TIMED,
    "groups above the names": "When,Readings,\nt,x,y\n" + TIMED,
    "header one name short": "x,y\n1,1.5,20\n2,2.25,-3\n3,4,17.5\n",
    "row names": 'x y\n"a b" 1.5 20\n"c" 2.25 -3\n"d" 4 17.5\n',
    "rows end in a separator": "x,y\n1.5,20,\n2.25,-3,\n4,17.5,\n",
    "one short, and all end in a separator": "x,y,\n1,1.5,20,\n2,2.25,-3,\n3,4,17.5,\n",
    "only the header ends in one": "x,y,\n1.5,20\n2.25,-3\n4,17.5\n",
    "note left off some rows": "x,y,note\n1.5,20\n2.25,-3,odd\n4,17.5\n",
    "note left off one row": "x,y,note\n1.5,20,a\n2.25,-3\n4,17.5,b\n",
    "empty rows": "x,y\n\n1.5,20\n,\n2.25,-3\n   \n4,17.5\n,\n,\n\n",
    "a million empty rows": CLEAN + ",\n" * 1_100_000,
    "comment among the rows": "x,y\n1.5,20\n# 9,9\n2.25,-3\n4,17.5\n",
    "restart among the rows": "Log\nx,y\n1.5,20\nLog\nx,y\n2.25,-3\nRebooted\n4,17.5\n",
    "line break in a cell": 'x,note,y\n1.5,"a\nb",20\n2.25,c,-3\n4,"d\n\ne",17.5\n',
    "line break in a first cell": 'note,x,y\na,1.5,20\nb,2.25,-3\n"c\nd",4,17.5\n',
    "inch marks": 'x,pipe,y\n1.5,5" steel,20\n2.25,c,-3\n4,2" lead,17.5\n',
    "trailer": CLEAN + "End of file\n3 rows, no errors, 0 gaps\n",
    "trailer with a number": "t,x,y\n" + TIMED + "Checksum,1234,\n",
    "totals": "t,x,y\n" + TIMED + "Total,7.75,34.5\n",
    "totals under names": "who,x,y\nAl,1.5,20\nBo,2.25,-3\nCy,4,17.5\nTotal,7.75,34.5\n",
    "statistics under names": "who,x,y\nAl,1.5,20\nBo,2.25,-3\nCy,4,17.5\nMin,1,2\nMax,4,5\n",
    "somebody called Max": "who,x,y\nAl,1.5,20\nBo,2.25,-3\nMax,4,17.5\n",
    "totals without a label": "t,x,y\n" + TIMED + ",7.75,34.5\n",
    "sign apart from its number": "x,y\n+ 1.5,+ 20\n+ 2.25,-  3\n+ 4,+ 17.5\n",
    "types under the names": "t,x,y\n20d,14n,10n\n" + TIMED,
    "name with no field below it": "x\ty\tComment\n1,50\t20\n2,25\t-3\n4,00\t17,5\n",
    "subtotal": "t,x,y\n" + TIMED.replace("20\n", "20\nSubtotal,1.5,20\n"),
    "trailer with a table": "t,x,y\n" + TIMED + "\nSummary\nstat,x,y\nmin,1.5,-3\nmax,4,20\n",
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("hint", [True, False], ids=["named", "unaided"])
@pytest.mark.parametrize("kind", SAME_TABLE)
def test_every_kind_gives_the_same_rows(read, kind, hint):
    assert read(SAME_TABLE[kind], "x", "y", hint=hint).rows == ROWS


def test_names_choose_between_tables(read):
    text = "gain,offset\n" + "1,2\n" * 30 + CLEAN
    assert read(text, "x", "y").rows == ROWS


@pytest.mark.parametrize("preamble", ["", "Logger 7\n", "Serial,1234,A,B\n"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "  "])
def test_no_header(read, preamble, delimiter):
    text = preamble + CLEAN[4:].replace(",", delimiter)
    assert read(text, "1", "2").rows == ROWS
    assert read(text, "a", "b", names=("a", "b")).rows == ROWS


def test_no_header_and_a_first_row_without_readings(read):
    assert read("NA,NA\n1,2\n3,4\n", "1", "2").rows == [(None, None), (1, 2), (3, 4)]


def test_first_row_without_readings_is_a_row_and_not_units(read):
    text = "site,x,y\nnorth,NA,NA\nnorth,1,2\n"
    assert read(text, "x", "y").rows == [(None, None), (1, 2)]


def test_half_a_first_row_is_counted(read):
    found = read("7\n" + CLEAN[4:], "1", "2")
    assert (found.rows, found.omitted) == (ROWS, {"not_data": 1})


def test_decimal_comma_is_not_taken_for_an_unnamed_first_column(read):
    with pytest.raises(InputError, match="commas inside numbers"):
        read("Time,Value\n10:00,21,5\n10:10,21,0\n", "Value")


def test_names_replace_a_header(read):
    assert read(CLEAN, "a", "b", names=("a", "b")).rows == ROWS


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Method A   Method B\n1.5  20\n2.25  -3\n4  17.5\n", ("Method A", "Method B")),
        ("T (C) RH (%)\n1.5 20\n2.25 -3\n4 17.5\n", ("T (C)", "RH (%)")),
        ('"T\n(C)",RH\n1.5,20\n2.25,-3\n4,17.5\n', ("T (C)", "RH")),
        ("time,400,410\n" + TIMED, ("400", "410")),
        ("land,2019,2020\na,1.5,20\nb,2.25,-3\nc,4,17.5\n", ("2019", "2020")),
        ("Na,K\n1.5,20\n2.25,-3\n4,17.5\n", ("Na", "K")),
        ("De\u0301bit,y\n1.5,20\n2.25,-3\n4,17.5\n", ("Débit", "y")),
        ("t,T\n1.5,20\n2.25,-3\n4,17.5\n", ("t", "T")),
    ],
)
def test_awkward_names(read, text, columns):
    assert read(text, *columns).rows == ROWS


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x\n1.5\n2\n", [1.5, 2]),
        ("x\n17,5\n3,25\n9,5\n", [17.5, 3.25, 9.5]),
        ("x\n1,17\n2,3\n3,9\n", [17, 3, 9]),
        ("x\n7,1.5\n3,2.5\n9,3.5\n", [1.5, 2.5, 3.5]),
        ("x\na,1\nb,2\nc,3\n", [1, 2, 3]),
    ],
)
def test_one_name(read, text, values):
    assert read(text, "x").rows == [(value,) for value in values]


@pytest.mark.parametrize("ending", ["5", "5\n", "5,1e", "5,-1.2e-", '5,"6'])
def test_last_line_cut_short_is_left_out_and_counted(read, ending):
    found = read(CLEAN + ending, "x", "y")
    assert (found.rows, found.omitted) == (ROWS, {"cut_short": 1})


def test_last_line_cut_inside_its_time(read):
    found = read("t,x,y\n" + TIMED + "2024-0", "x", "y")
    assert (found.rows, found.omitted) == (ROWS, {"cut_short": 1})


BAD_ROWS = {
    "5": "line 3: 1 fields where 2",
    "1,234.5,6": "line 3: 3 fields where 2",
    "about 5,6": "line 3: in column 'x', 'about 5' is not a number.*--missing 'about 5'",
    "ERR,ERR": "line 3: in column 'x', 'ERR' is not a number",
    '5,"6': "line 3: a quote opens",
}


@pytest.mark.parametrize("hint", [True, False])
@pytest.mark.parametrize("row", BAD_ROWS)
def test_bad_row_stops_the_read_unless_skipped(read, row, hint):
    text = CLEAN.replace("20\n", f"20\n{row}\n")
    if hint or row != "ERR,ERR":
        with pytest.raises(InputError, match=BAD_ROWS[row]):
            read(text, "x", "y", hint=hint)
        found = read(text, "x", "y", hint=hint, skip_bad_rows=True)
        assert (found.rows, found.omitted) == (ROWS, {"unreadable": 1})


@pytest.mark.parametrize("closing", ["", '"', '"x'])
def test_stray_quote_never_swallows_rows(read, closing):
    text = f'x,y,note\n1,2,a\n3,4,"b\n5,6,c\n7,8,d{closing}\n9,10,e\n'
    with pytest.raises(InputError, match="line 3: a quote opens"):
        read(text, "x", "y")


def test_bad_last_row_is_no_trailer(read):
    with pytest.raises(InputError, match=r"line 5.*'about 5'"):
        read(CLEAN + "about 5,6\n", "x", "y")


def test_fault_far_down_names_its_line(read):
    rows = "123456.125,654321.5\r\n" * 500_000
    with pytest.raises(InputError, match="line 500003: in column 'y', 'oops'"):
        read(f"x,y\r\n{rows}\r\n1,oops\r\n{rows[:2100]}", "y")


def test_line_just_past_the_limit(read):
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        read("x,note\n1," + "a" * (4 << 20) + "\n2,b\n", "x")


def test_header_of_the_wrong_width(read):
    for columns in (("x", "y"), ("1", "2")):
        with pytest.raises(InputError, match=r"line 1.*2 names.*4 fields.*commas inside numbers"):
            read("x,y\n1,5,20,0\n2,25,3,5\n", *columns)


def test_unknown_column_lists_the_known_and_the_nearest(read):
    with pytest.raises(InputError, match=r"nearest is 'temperature'.*are 'temperature', 'rh'"):
        read("temperature,rh\n1,2\n", "temperatur")


@pytest.mark.parametrize("header", ["x,x", "Xa,xA"])
def test_name_that_fits_two_columns(read, header):
    with pytest.raises(InputError, match=r"more than one column.*position"):
        read(f"{header}\n1,2\n", header.split(",")[0].lower())


def test_keys_stay_text(read):
    keys = ["007", "7", "7.0", "NA", " 7 ", "e\u0301", "é", ""]
    found = read("k,x\n" + "".join(f"{key},1\n" for key in keys), "x", key="k")
    assert found.keys == ["007", "7", "7.0", "NA", "7", "é", "é", None]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_encoding_is_asked_for_and_never_guessed(read, encoding):
    data = f"Log\n°C\n{CLEAN}".encode(encoding)
    with pytest.raises(InputError, match=r"line \d: not utf-8 text.*--encoding"):
        read(data, "x", "y")
    assert read(data, "x", "y", encoding=encoding).rows == ROWS


def _zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("log.csv", data)
    return buffer.getvalue()


def _zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, _zstd, _zipped])
def test_compressed(read, pack):
    assert read(pack(CLEAN.encode()), "x", "y").rows == ROWS
    with pytest.raises(InputError, match="damaged or cut short"):
        read(pack(CLEAN.encode())[:-9], "x", "y")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: "x,y\n" + "1" * 5_000_000, "line 2: longer than the limit of 4 MB"),
        (lambda: gzip.compress(b"1" * 50_000_000, 1), "longer than the limit"),
        (lambda: "some words\n" * 11_000 + CLEAN, "first 10,000 lines"),
        (lambda: ("1," * 30_000 + "1\n") * 3, "limit of 20,000"),
        (lambda: "", "is empty"),
        (lambda: "Dear all,\nthe logger broke.\n", "no rows of numbers"),
        (lambda: CLEAN.encode("utf-16-le"), "--encoding"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content(), "x")
