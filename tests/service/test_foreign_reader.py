"""A reader that knows msgpack and docs/format.md, and nothing of fivesums."""

import struct
import zlib
from fractions import Fraction

import msgpack
import numpy as np
import pytest

import fivesums as fs


def opened(data):
    name, version, body, meta, checksum = msgpack.unpackb(data)
    assert (name, version) == ("fivesums", 1)
    assert zlib.crc32(data[:-4]) == int.from_bytes(checksum, "little")
    return body, meta and msgpack.unpackb(meta)


def sums_of(fields):
    pairs = zip(fields[2::2], fields[3::2], strict=True)
    return [int.from_bytes(m, "little", signed=True) * Fraction(2) ** e for m, e in pairs]


def slope_of(sums):
    w, x, xx, y, xy = sums[:5]
    return float((w * xy - x * y) / (w * xx - x * x))


RNG = np.random.default_rng(0)
TIMES = np.arange(100)
X = RNG.normal(1e9, 1, 100)
Y = -3 * X + RNG.normal(size=100)


@pytest.mark.parametrize(
    "state",
    [
        fs.FiveSums.of(X, Y),
        fs.FiveSums.of(X, Y, weights=RNG.random(100), counts=TIMES % 3),
        fs.FiveSums.of([-1, 0, 1, None], [1e-300, 0, 1e300, 4]),
        fs.FiveSums.of(TIMES + 2**62, Y),
        fs.Serial.of(X, Y),
    ],
    ids=repr,
)
def test_the_slope_is_the_same(state):
    (kind, settings, names, fields), meta = opened(state.to_bytes())
    assert (kind, settings, names, meta) == (type(state).__name__, {}, None, None)
    assert fields[:2] == [state.n, state.skipped]
    assert slope_of(sums_of(fields)) == state.fit().slope


def test_two_states_merge_by_adding_their_sums():
    parts = [fs.FiveSums.of(X[:30], Y[:30]), fs.FiveSums.of(X[30:], Y[30:])]
    left, right = (sums_of(opened(part.to_bytes())[0][3]) for part in parts)
    merged = [a + b for a, b in zip(left, right, strict=True)]
    assert slope_of(merged) == fs.FiveSums.of(X, Y).fit().slope


def test_a_checkpoint_gives_its_offset_and_a_slope_for_each_key_and_period(tmp_path):
    devices = fs.Keyed(fs.Tumbling(fs.FiveSums(("load", "heat")), every=40, offset=5))
    devices.update_many(["a", 7] * 50, TIMES, X, Y)
    fs.save(devices, tmp_path / "state", {"offset": 100})
    (_, _, (_, settings, (_, _, names, _), _), members), meta = opened(
        (tmp_path / "state").read_bytes()
    )
    assert (names, meta) == (["load", "heat"], {"offset": 100})
    assert {
        (key, (number * settings["every"] + settings["offset"]) / 1e9): slope_of(sums_of(fields))
        for key, window in members
        for number, fields in window[7]
    } == {
        (key, start): state.fit().slope
        for key, window in devices.items()
        for start, state in window.items()
    }


def test_a_sliding_window_gives_its_rows():
    window = fs.Sliding(fs.FiveSums(), 10)
    window.update_many(TIMES, X, Y)
    (_, _, _, fields), _ = opened(window.to_bytes())
    assert list(struct.iter_unpack("<qdd", fields[6])) == [
        (t * 10**9, X[t], Y[t]) for t in range(90, 100)
    ]
