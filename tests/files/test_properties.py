"""Tables built at random from the kinds that we handle, and bytes that are no table at all."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from fivesums.errors import InputError
from fivesums.files.text import chunks

PREAMBLES = ["Logger export", "", "# site 4, roof", "Serial{0}1234", "gain{0}zero\n0.5{0}2\n"]
TRAILERS = ["End of file", "", "Rows:{0}12", "# done"]
EXTRAS = {"when": "2024-03-01T10:{:02}:00", "site": "north", "count": "{}", "state": '"on, warm"'}


@st.composite
def saved_tables(draw):
    hundredths = st.integers(-99_999, 99_999).map(lambda number: number / 100)
    rows = draw(st.lists(st.tuples(hundredths, hundredths), min_size=3, max_size=30))
    delimiter = draw(st.sampled_from([",", ";", "\t", " ", "   ", ", "]))
    mark = "." if "," in delimiter else draw(st.sampled_from(".,"))
    order = draw(
        st.permutations(["x", "y", *draw(st.lists(st.sampled_from([*EXTRAS]), unique=True))])
    )
    ending = delimiter if draw(st.booleans()) else ""
    lines = [delimiter.join(order)]
    if draw(st.booleans()):
        lines.append(delimiter.join("m/s" for _ in order))
    for at, (x, y) in enumerate(rows):
        cells = {"x": f"{x:.2f}".replace(".", mark), "y": f"{y:.2f}".replace(".", mark)}
        cells |= {name: form.format(at) for name, form in EXTRAS.items()}
        lines.append(delimiter.join(cells[name] for name in order) + ending)
        lines += [""] * draw(st.sampled_from([0, 0, 0, 1]))
    before, after = (
        draw(st.lists(st.sampled_from(each), max_size=3)) for each in (PREAMBLES, TRAILERS)
    )
    text = "\n".join([*before, *lines, *after]).format(delimiter) + draw(
        st.sampled_from(["\n", ""])
    )
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"]))), rows


@settings(max_examples=300)
@given(saved_tables(), st.booleans())
def test_any_mix_of_kinds_gives_its_rows(read, table, hint):
    text, rows = table
    assert read(text, "x", "y", hint=hint).rows == rows


PIECES = [
    *',;\t "\n\n\n\r#{}[]:.-\x00',
    "x",
    "y",
    "1",
    "2.5",
    "NA",
    "2024-03-01",
    '{"x":',
    "é",
    "Total",
]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(), st.sampled_from("x1")
)
def test_anything_is_read_or_refused(read, content, column):
    with suppress(InputError):
        assert len(read(content, column).rows) <= len(content)


@given(
    st.text("ab\né", max_size=30),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 5),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_lines_do_not_depend_on_where_reads_end(text, line_end, size, encoding):
    data = text.replace("\n", line_end).encode(encoding)
    pieces = [data[at : at + size] for at in range(0, len(data), size)]
    numbered = [
        pair
        for chunk in chunks(pieces, encoding, "log")
        for pair in enumerate(chunk.lines(), chunk.first_line)
    ]
    assert numbered == list(enumerate(text.splitlines(), 1))
