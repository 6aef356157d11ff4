import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from fivesums.cli import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def text(self):
        """The output without its line breaks and alignment."""
        return " ".join(self.out.split())


class Command:
    """Runs command lines in a folder of their own."""

    program = (sys.executable, "-m", "fivesums")

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line, *more):
        status = run([*shlex.split(line), *map(str, more)])
        return Outcome(status, *self._capsys.readouterr())

    def ok(self, line, *more):
        outcome = self(line, *more)
        assert outcome.status == 0, outcome.err
        return outcome

    def all(self, line, *more):
        lines = self.ok(line, *more, "--format", "json").out.splitlines()
        return [json.loads(each, parse_constant=pytest.fail) for each in lines]

    def one(self, line, *more):
        (result,) = self.all(line, *more)
        return result

    def error(self, line, *more):
        """The one message of a command that must fail and print no result."""
        outcome = self(line, *more)
        assert outcome.status != 0
        assert not outcome.out
        assert outcome.err.count("\n") == 1
        return outcome.err

    def process(self, line, data=b""):
        arguments = [*self.program, *shlex.split(line)]
        done = subprocess.run(arguments, input=data, capture_output=True, timeout=60)
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


@pytest.fixture
def write(cli):
    """Writes columns to a CSV file in the command's folder."""

    def write(name, **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))

    return write


@pytest.fixture
def peak_flow():
    return Path(__file__).resolve().parents[2] / "examples" / "peak_flow.csv"
