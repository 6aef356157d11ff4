"""Damaged, impossible, newer and oversized states."""

import json
import zlib

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fivesums as fs
from support.reference import DATA

FROZEN = {
    entry["name"]: bytes.fromhex(entry["state"])
    for entry in json.loads((DATA / "states_v1.json").read_text())
}
every_state = pytest.mark.parametrize("data", FROZEN.values(), ids=FROZEN)


def sealed(body, version=1):
    document = msgpack.packb(["fivesums", version, body, None, b"1234"])[:-4]
    return document + zlib.crc32(document).to_bytes(4, "little")


@every_state
def test_no_cut_or_flipped_bit_loads(data):
    cut = [data[:size] for size in range(len(data))]
    whole = int.from_bytes(data)
    flipped = [(whole ^ 1 << bit).to_bytes(len(data)) for bit in range(8 * len(data))]
    for damaged in *cut, *flipped, data + b"\0":
        with pytest.raises(fs.StateError, match="damaged"):
            fs.from_bytes(damaged)


ONE, NONE = [b"\1", 0], [b"", 0]


@pytest.mark.parametrize(
    "body",
    [
        ["Summary", {}, None, [-1, 0, *NONE * 3]],
        ["Summary", {}, None, [0, 0, *ONE * 3]],
        ["Summary", {}, None, [1, 0, *NONE * 3]],
        ["Summary", {}, None, [2, 0, *ONE, *ONE, *NONE]],
        ["Summary", {}, None, [1, 0, *ONE, *NONE, *ONE]],
        ["Summary", {}, None, [2, 0, *ONE, *NONE, b"\1", 10**9]],
        ["Summary", {}, None, [2, 0, *ONE, *NONE, b"\1" * 10**5, 0]],
        ["Summary", {}, None, [2, 0, *ONE, *NONE, b"\2", 0]],
        ["Summary", {}, None, [2, 0, *ONE]],
        ["Summary", {}, ["a", "b"], [0, 0, *NONE * 3]],
        ["FiveSums", {}, None, [3, 0, *ONE, *NONE, *ONE, *NONE, b"\3", 0, *ONE]],
        ["Welford", {}, None, [2, 0, 2.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0]],
        ["CrossSums", {}, list(map(str, range(1000))), [0, 0]],
        ["Polynomial", {"degree": 10**6}, None, [0, 0]],
        [
            "LastRows",
            {"size": 1},
            ["Summary", {}, None, [0, 0, *NONE * 3]],
            [2, 0, 0, 0, None, None, bytes(16), []],
        ],
        7,
    ],
)
def test_impossible_states(body):
    with pytest.raises(fs.StateError, match="impossible"):
        fs.from_bytes(sealed(body))


def test_newer_states():
    for data in sealed([], version=2), sealed(["Quantiles", {}, None, []]):
        with pytest.raises(fs.StateError, match="newer"):
            fs.from_bytes(data)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.write(fs.Summary().to_bytes())
        file.truncate(2**32)
    with pytest.raises(fs.StateError, match="oversized"):
        fs.load(tmp_path / "huge")


strange = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        1,
        3,
        2**62,
        2**63,
        -(2**63),
        0.5,
        float("nan"),
        "",
        "x",
        b"",
        b"\1",
        b"\xff" * 24,
        [],
        [[]],
        {},
    ]
)


@every_state
@settings(max_examples=150)
@given(choices=st.data())
def test_a_wrong_field_under_a_right_checksum_is_refused_or_usable(data, choices):
    holder = body = [msgpack.unpackb(data)[2]]
    place = 0
    while (
        isinstance(holder[place], list | dict) and holder[place] and choices.draw(st.integers(0, 9))
    ):
        holder = holder[place]
        place = choices.draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder)))[::-1])
        )
    holder[place] = choices.draw(strange)
    try:
        state = fs.from_bytes(sealed(body[0]))
    except fs.StateError:
        return
    assert fs.from_bytes(state.to_bytes()) == state
    assert (state.total() if hasattr(state, "total") else state).n >= 0


def test_combine_names_what_is_wrong():
    for parts, cause in (
        ([], "at least one"),
        ([1], "not int"),
        (fs.Summary().to_bytes(), "iterable"),
    ):
        with pytest.raises(fs.InputError, match=cause):
            fs.combine(parts)
    with pytest.raises(fs.MergeError):
        fs.combine([FROZEN["Summary"], FROZEN["FiveSums"]])
    with pytest.raises(fs.StateError, match="impossible"):
        fs.combine([fs.Summary().to_bytes(), sealed(["Summary", {}, None, [1, 0, *NONE * 3]])])
