"""States of format version 1, which every later fivesums must open. Never regenerate them."""

import json

import pytest

import fivesums as fs
from support.reference import DATA

ENTRIES = json.loads((DATA / "states_v1.json").read_text())


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["name"])
def test_version_1(entry):
    data = bytes.fromhex(entry["state"])
    state = fs.from_bytes(data)
    assert state.to_bytes() == data
    for expression, expected in entry["expect"].items():
        assert eval(expression, {"s": state}) == expected


def test_every_class_has_a_frozen_state():
    classes = {name for name in fs.__all__ if hasattr(getattr(fs, name), "to_bytes")}
    assert classes == {
        type(fs.from_bytes(bytes.fromhex(entry["state"]))).__name__ for entry in ENTRIES
    }


def test_a_saved_file_of_version_1():
    state, meta = fs.load(DATA / "checkpoint_v1.state", with_meta=True)
    assert (state.n, state.agreement().bias, meta) == (17, -36 / 17, {"offsets": {0: 17}})
