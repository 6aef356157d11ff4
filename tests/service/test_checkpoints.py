import errno
import os
import random
import resource
import signal
import time
from functools import partial

import numpy as np
import pytest

import fivesums as fs
from service.concurrency import exit_code, fork, meanwhile, together
from service.subjects import each_subject, rows

STEP = 500


def feed(state, start, stop):
    offsets = np.arange(start, stop)
    state.update_many(offsets % 10, offsets, offsets * 0.1, offsets**2 % 1009)
    return state


def state_at(offset):
    return feed(fs.Keyed(fs.Sliding(fs.FiveSums(), 5000)), 0, offset)


@each_subject()
def test_a_state_and_its_meta_come_back(subject, tmp_path):
    state = subject.of(rows(200))
    meta = {"offsets": {0: 2**63, 1: -1}, "topic": "größe", "token": b"\0", "more": [None, 0.1]}
    fs.save(state, tmp_path / "state", meta)
    assert fs.load(tmp_path / "state", with_meta=True) == (state, meta)
    assert fs.load(tmp_path / "state") == state
    assert os.listdir(tmp_path) == ["state"]


@pytest.mark.parametrize("meta", [None, 0, False, "", {}])
def test_meta_that_is_false_comes_back_as_it_was(meta, tmp_path):
    fs.save(fs.Summary(), tmp_path / "state", meta)
    assert repr(fs.load(tmp_path / "state", with_meta=True)[1]) == repr(meta)


def test_after_each_of_200_kills_the_state_is_whole_and_matches_its_offset(tmp_path):
    path, rng = tmp_path / "state", random.Random(0)
    expected, offset = state_at(10 * STEP), 10 * STEP
    fs.save(expected, path, offset)

    def serve(pipe):
        state, offset = fs.load(path, with_meta=True)
        while True:
            os.write(pipe, b"%d " % offset)  # this much is safe
            feed(state, offset, offset + STEP)
            offset += STEP
            fs.save(state, path, offset)

    kills_in_mid_write = 0
    for _ in range(200):
        reading, writing = os.pipe()
        child = fork(partial(serve, writing))
        os.close(writing)
        with open(reading, "rb", buffering=0) as pipe:
            reports = pipe.read(1)
            time.sleep(rng.uniform(0, 0.015))
            os.kill(child, signal.SIGKILL)
            assert exit_code(child) == -signal.SIGKILL
            promised = int((reports + pipe.readall()).split()[-1])
        state, saved_offset = fs.load(path, with_meta=True)
        assert saved_offset in (promised, promised + STEP)
        assert state == feed(expected, offset, saved_offset)
        offset = saved_offset
        kills_in_mid_write += len(os.listdir(tmp_path)) - 1
        assert len(os.listdir(tmp_path)) <= 2
    assert kills_in_mid_write > 0
    assert state == state_at(offset)
    assert offset > 10 * STEP


@pytest.mark.parametrize("room", [0, 10, 4096, -1])
def test_a_write_that_runs_out_of_room_leaves_the_old_checkpoint(tmp_path, room):
    path, new = tmp_path / "state", state_at(4000)
    fs.save(new, path, 4000)
    room %= path.stat().st_size
    fs.save(state_at(10), path, 10)

    def with_little_room():
        # The kernel cuts the write short and then refuses it, as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(OSError, match=os.strerror(errno.EFBIG)):
            fs.save(new, path, 4000)

    assert exit_code(fork(with_little_room)) == 0
    assert fs.load(path, with_meta=True) == (state_at(10), 10)
    assert os.listdir(tmp_path) == ["state"]
    fs.save(new, path, 4000)
    assert fs.load(path, with_meta=True) == (state_at(4000), 4000)


def test_meta_that_cannot_be_saved_leaves_the_old_checkpoint(tmp_path):
    fs.save(state_at(10), tmp_path / "state", 10)
    with pytest.raises(fs.InputError, match="meta must be"):
        fs.save(state_at(20), tmp_path / "state", {"offset": object()})
    assert fs.load(tmp_path / "state", with_meta=True) == (state_at(10), 10)


@pytest.mark.usefixtures("quick_switches")
def test_a_reader_beside_rival_writers_sees_one_whole_checkpoint(tmp_path):
    path, states = tmp_path / "state", {offset: state_at(offset) for offset in (10, 900, 4000)}
    fs.save(states[10], path, 10)

    def write(offset):
        for _ in range(20):
            fs.save(states[offset], path, offset)

    def read():
        state, offset = fs.load(path, with_meta=True)
        assert state == states[offset]

    with meanwhile(read):
        together(*(partial(write, offset) for offset in states))
    assert os.listdir(tmp_path) == ["state"]


@pytest.mark.usefixtures("quick_switches")
def test_a_save_beside_a_feeder_is_of_one_moment(tmp_path):
    live = state_at(0)

    def next_row():
        offset = live.n + live.expired
        feed(live, offset, offset + 7)

    with meanwhile(next_row):
        for _ in range(20):
            fs.save(live, tmp_path / "state")
            saved = fs.load(tmp_path / "state")
            assert saved == state_at(saved.n + saved.expired)
