"""--follow, on real processes, pipes and files."""

import json
import os
import queue
import signal
import subprocess
import threading
from pathlib import Path

import pytest

import fivesums
from fivesums import FiveSums


def rows(start, stop):
    return "".join(f"{at},{at * at % 17}.5\n" for at in range(start, stop))


def sums(count):
    return FiveSums.of(range(count), [at * at % 17 + 0.5 for at in range(count)], names=("x", "y"))


class Follower:
    def __init__(self, arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(arguments, text=True, **pipes)
        self._lines = queue.Queue()
        self._reader = threading.Thread(
            target=lambda: list(map(self._lines.put, self.process.stdout))
        )
        self._reader.start()
        self.last = None

    def send(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def reaches(self, n):
        """Wait for the report of n rows, and fail on one of more."""
        while self.last is None or self.last["n"] < n:
            self.last = json.loads(self._lines.get(timeout=20))
        assert self.last["n"] == n

    def ends(self, number=None):
        if number:
            self.process.send_signal(number)
        status = self.process.wait(20)
        self._reader.join()
        while not self._lines.empty():
            self.last = json.loads(self._lines.get())
        return status, self.process.stderr.read()


@pytest.fixture
def follow(cli):
    started = []

    def follow(line):
        options = "--follow --interval 20ms --format json --save total.state"
        started.append(Follower([*cli.program, *f"fit {line} {options}".split()]))
        return started[-1]

    yield follow
    for follower in started:
        with follower.process:
            follower.process.kill()


def append(text, name="log.csv"):
    with open(name, "a") as file:
        file.write(text)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_pipe_reports_as_rows_arrive_and_saves_on_a_signal(follow, number):
    follower = follow("-")
    follower.send("Logger 7\nx,y\n" + rows(0, 1))
    follower.reaches(1)
    follower.send(rows(1, 4) + "4,16")
    follower.reaches(4)
    follower.send(".5\n" + rows(5, 8) + "8,1")
    assert follower.ends(number) == (0, "")
    assert (follower.last["n"], follower.last["left_out"]) == (8, {"cut_short": 1})
    assert fivesums.load("total.state") == sums(8)


def test_pipe_of_json_to_its_end(follow):
    follower = follow("- -x x -y m.y")
    for at in range(3):
        follower.send(f'{{"x": {at}, "m": {{"y": {2 * at}}}}}\n')
        follower.reaches(at + 1)
    follower.process.stdin.close()
    assert follower.ends() == (0, "")
    assert follower.last["slope"] == 2


def test_named_pipe_without_a_header(follow):
    os.mkfifo("pipe")
    follower = follow("pipe --names x,y")
    with open("pipe", "w", buffering=1) as pipe:
        pipe.write(rows(0, 1))
        follower.reaches(1)
        pipe.write(rows(1, 5))
    assert follower.ends() == (0, "")
    assert fivesums.load("total.state") == sums(5)


def test_file_is_followed_through_rotations_and_a_restart(cli, follow):
    append("x,y\n" + rows(0, 5))
    follower = follow("log.csv")
    follower.reaches(5)
    os.rename("log.csv", "log.1")
    append(rows(5, 8), "log.1")
    append("x,y\n" + rows(8, 12))
    follower.reaches(12)
    # Emptied and refilled, with no header, to more than its old length.
    Path("log.csv").write_text(rows(12, 30))
    follower.reaches(30)
    os.unlink("log.csv")
    append("y,x\n16.5,30\n9.5,31\n4")
    follower.reaches(32)
    assert follower.ends(signal.SIGTERM) == (0, "")
    assert fivesums.load("total.state") == sums(32)
    append(".5,32\n")
    follower = follow("total.state log.csv")
    follower.reaches(33)
    assert follower.ends(signal.SIGINT)[0] == 0
    assert cli.one("fit total.state log.csv")["slope"] == sums(33).fit().slope


def test_rows_too_few_to_settle_the_layout_are_kept_at_a_stop(follow):
    os.mkfifo("pipe")
    follower = follow("pipe")
    with open("pipe", "w", buffering=1) as pipe:
        pipe.write(rows(0, 2))
        assert follower.ends(signal.SIGTERM) == (0, "")
    assert fivesums.load("total.state").n == 2


def test_file_replaced_by_a_longer_copy_counts_once(follow):
    append("x,y\n" + rows(0, 5))
    follower = follow("log.csv")
    follower.reaches(5)
    append("x,y\n" + rows(0, 9), "copy")
    os.replace("copy", "log.csv")
    follower.reaches(9)


def test_bad_row_ends_the_run_but_loses_nothing(follow):
    follower = follow("-")
    follower.send("x,y\n" + rows(0, 5) + "5,oops\n" + rows(6, 9))
    status, errors = follower.ends()
    assert (status, errors.count("\n")) == (1, 1)
    assert "line 7" in errors
    assert fivesums.load("total.state") == sums(5)


def test_missing_value_code_is_neither_reported_nor_saved(follow):
    follower = follow("-")
    follower.send("x,y\n" + rows(0, 9))
    follower.reaches(9)
    follower.send("9,-9999\n")
    status, errors = follower.ends()
    assert (status, follower.last["n"]) == (1, 9)
    assert "--missing -9999" in errors
    assert fivesums.load("total.state") == sums(9)


def test_table_of_a_followed_pipe_ends_with_the_whole_report(cli):
    outcome = cli.process("agree - --follow", f"x,y\n{rows(0, 9)}".encode())
    assert (outcome.status, outcome.err) == (0, "")
    assert "Bias:" in outcome.out
