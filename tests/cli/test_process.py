"""The command as a process: pipes, terminals, imports and memory."""

import gzip
import json
import os
import pty
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CSV = b"x,y\n1,2\n2,4\n3,7\n"


def test_standard_input_in_each_form(cli):
    pq.write_table(pa.table({"x": [1, 2, 3], "y": [2, 4, 7]}), "log.parquet")
    cli.ok("fit log.parquet --save total.state")
    for data in (CSV, gzip.compress(CSV), *map(Path.read_bytes, Path().iterdir())):
        outcome = cli.process("fit - --format json", data)
        assert (json.loads(outcome.out)["slope"], outcome.err) == (2.5, "")


def test_reader_that_goes_away_causes_no_traceback(cli, write):
    write("log.csv", k=range(3000), x=range(3000))
    arguments = [*cli.program, *["describe", "log.csv", "--by", "k", "--format", "json"]]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_ascii_terminal(cli, peak_flow, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    outcome = cli.process(f"agree '{peak_flow}'")
    assert (outcome.status, outcome.err) == (0, "")
    assert "wright - mini" in outcome.out


def test_progress_shows_on_a_terminal(cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([*cli.program, "describe", "-", "--format", "json"], **pipes) as process:
        os.close(terminal)
        os.set_blocking(screen, False)
        process.stdin.write(b"x\n" + b"1.25\n" * 4_000_000)
        shown, deadline = b"", time.monotonic() + 20
        while b"Reading" not in shown and time.monotonic() < deadline:
            time.sleep(0.05)
            shown += _available(screen)
        output = process.communicate(timeout=20)[0]
    os.close(screen)
    assert b"Reading" in shown
    assert json.loads(output)["n"] == 4_000_000


def _available(descriptor):
    try:
        return os.read(descriptor, 1 << 16)
    except BlockingIOError:
        return b""


def test_small_job_loads_no_heavy_library_that_it_does_not_use(cli, peak_flow):
    script = (
        "import sys; from fivesums.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "agree", peak_flow],
        capture_output=True,
        text=True,
        check=True,
    )
    unused = {"pandas", "matplotlib", "rich", "python_calamine", "pyarrow.parquet", "scipy.stats"}
    assert "pyarrow.csv" in done.stderr.split()
    assert not unused & set(done.stderr.split())


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_is_bounded_on_a_stream_larger_than_the_bound(cli):
    script = "from fivesums.cli import main; main(); print(open('/proc/self/status').read())"
    arguments = [
        sys.executable,
        "-c",
        script,
        "agree",
        "-",
        "-x",
        "1",
        "-y",
        "2",
        "--plot",
        "a.png",
    ]
    block = "".join(f"{at}.25,{at * 7 % 1000}.5,{'p' * 40}\n" for at in range(20_000)).encode()
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.writelines([block] * 350)
        words = process.communicate(timeout=60)[0].split()
    assert b"7000000" in words
    assert int(words[words.index(b"VmHWM:") + 1]) * 1024 < 300e6 < len(block) * 350
