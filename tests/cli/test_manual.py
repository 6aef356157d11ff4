"""Every command in the manual and in --help runs, and prints what the manual shows."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from fivesums.cli.arguments import EXAMPLES

PAGE = Path(__file__).resolve().parents[2] / "docs" / "command-line.md"
SHOWN = [
    tuple(step.split("\n", 1))
    for block in re.findall(r"```console\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
]
IN_HELP = [(line, "") for lines in EXAMPLES.values() for line in lines]


@pytest.fixture
def samples(cli, write, peak_flow):
    times = np.arange("2024-03-01", "2024-03-03", 10, dtype="datetime64[m]")
    a, b, c = np.random.default_rng(0).normal(20, 3, (3, len(times))).round(2)
    write(
        "log.csv",
        time=times,
        pump=np.resize(["p1", "p2"], len(times)),
        pressure=a,
        temp=b,
        flow=a + c,
    )
    write("reference.csv", utc=times, pm25=a)
    write("sensor.csv", local=times - np.timedelta64(8, "h"), pm=a + c / 10)
    shutil.copytree(peak_flow.parent, "examples")
    shutil.copy(peak_flow, ".")
    cli.ok("fit log.csv -x pressure -y flow --save total.state")


@pytest.mark.usefixtures("samples")
@pytest.mark.parametrize(
    ("line", "shown"), sorted(set(SHOWN + IN_HELP)), ids=lambda text: text[:50]
)
def test_command(cli, line, shown):
    piped, command = re.fullmatch(r"(?:cat (\S+) \| )?fivesums (.*)", line).groups()
    outcome = cli.process(command, Path(piped).read_bytes()) if piped else cli(command)
    assert outcome.status == 0, outcome.err
    assert outcome.out == shown if shown else outcome.out


def test_version(cli):
    outcome = cli.process("--version")
    assert (outcome.status, outcome.out.split()[0], outcome.err) == (0, "fivesums", "")


@pytest.mark.parametrize("command", ["", *EXAMPLES])
def test_help_has_examples(cli, capsys, command):
    with pytest.raises(SystemExit) as stopped:
        cli(f"{command} --help")
    assert stopped.value.code == 0
    assert f"Examples:\n  fivesums {command}" in capsys.readouterr().out
