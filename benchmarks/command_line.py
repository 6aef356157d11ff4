"""The whole `fivesums fit` process beside DuckDB and Miller, whose `mlr` must be on the path."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

import harness

TITLE = "The command line"

PYTHON = shlex.quote(sys.executable)
SENSORS = Path(__file__).resolve().parents[2] / "shared/data/sensors"
PIECE_ROWS = 1_000_000
MOST_MEGABYTES = 300
# A child starts from its parent's peak of memory, so a small process must stand in between.
PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1], shell=True, check=True, stdout=subprocess.DEVNULL);"
    "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
    "print(peak * (1 if sys.platform == 'darwin' else 1024))"
)


def write_log(path, rows):
    """A logger's time and two readings of three decimals."""
    random = np.random.default_rng(0)

    def pieces():
        for start in range(0, rows, PIECE_ROWS):
            times = 1_700_000_000 + np.arange(start, min(rows, start + PIECE_ROWS))
            x = random.normal(20, 5, len(times))
            y = 3 + 0.9 * x + random.normal(0, 1, len(times))
            yield pl.DataFrame({"time": times, "x": x.round(3), "y": y.round(3)})

    if path.suffix == ".parquet":
        with pq.ParquetWriter(path, next(pieces()).to_arrow().schema) as writer:
            for piece in pieces():
                writer.write_table(piece.to_arrow())
        return
    with path.open("wb") as file:
        for at, piece in enumerate(pieces()):
            if path.suffix == ".csv":
                piece.write_csv(file, include_header=not at)
            else:
                piece.write_ndjson(file)


class Shell:
    """Runs commands in a scratch folder, with bytecode cached there as an installation has it."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._environment = os.environ | {"PYTHONPYCACHEPREFIX": str(self.folder / "bytecode")}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, command):
        where = {"cwd": self.folder, "env": self._environment}
        return subprocess.check_output(command, shell=True, text=True, **where)

    def call(self, command, *fields):
        """A call that runs a command, and gives these fields of the JSON that it prints."""

        def call():
            found = json.loads(self.run(command))
            return [found[field] for field in fields]

        return call

    def memory(self, command):
        peak = int(self.run(f"{PYTHON} -c {shlex.quote(PEAK)} {shlex.quote(command)}")) / 1e6
        return f"{peak:.0f} MB" + (f", **over {MOST_MEGABYTES}**" if peak >= MOST_MEGABYTES else "")


def fivesums(file, options="-x x -y y"):
    return f"{PYTHON} -m fivesums fit {file} {options} --format json"


def duckdb(source):
    query = f"select regr_slope(y, x), regr_intercept(y, x), corr(y, x) from {source}"
    script = (
        "import duckdb, json; duckdb.sql('set enable_progress_bar = false');"
        f"print(json.dumps(duckdb.sql({query!r}).fetchall()[0]))"
    )
    return f"{PYTHON} -c {shlex.quote(script)}"


def against_duckdb(shell, work, file, source, pipe="", target=None):
    ours = pipe + fivesums(file)
    return harness.race(
        work,
        shell.call(ours, "slope", "intercept", "rvalue"),
        {"DuckDB": shell.call(pipe + duckdb(source), 0, 1, 2)},
        target=target,
        note=shell.memory(ours),
    )


def against_miller(shell, work):
    if not shutil.which("mlr"):
        return harness.Row(work, peer="Miller", note="not run, since mlr is not installed")
    theirs = "mlr --icsv --ojsonl stats2 -a linreg-ols,corr -f x,y log.csv"
    return harness.race(
        work,
        shell.call(fivesums("log.csv"), "slope", "intercept"),
        {"Miller": shell.call(theirs, "x_y_ols_m", "x_y_ols_b")},
        target=5,
        rounds=1,
    )


def beside_numpy(shell, work, commands):
    """The slowest of these commands, each with the n that it must report."""
    for command, n in commands.items():
        assert json.loads(shell.run(command))["n"] == n
    numpy = f"{PYTHON} -c 'import numpy'"
    calls = {command: partial(shell.run, command) for command in (*commands, numpy)}
    times = harness.best_times(calls, rounds=10)
    return harness.Row(work, max(map(times.get, commands)), "`import numpy`", times[numpy], 1 / 4)


def sensor_fits():
    for entry in json.loads((SENSORS / "manifest.json").read_text()):
        options = ["-x", entry["x"], "-y", entry["y"], "--encoding", entry["encoding"]]
        options += [f"--missing={code}" for code in entry["missing"]]
        file = shlex.quote(str(SENSORS / entry["file"]))
        yield fivesums(file, shlex.join(options)), entry["expect"]["n"]


def run():
    rows = harness.scaled(50_000_000)
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        write_log(shell.folder / "log.csv", 400)
        yield beside_numpy(shell, "Fit of a 400-row CSV", {fivesums("log.csv"): 400})
        if SENSORS.exists():
            yield beside_numpy(shell, "The slowest of the real logger files", dict(sensor_fits()))
        for count in 100, 100_000:
            write_log(shell.folder / "log.csv", count)
            yield against_duckdb(shell, f"Fit of a {count:,}-row CSV", "log.csv", "'log.csv'")
        write_log(shell.folder / "log.csv", rows)
        work = f"Fit of a {rows:,}-row CSV"
        yield against_duckdb(shell, work, "log.csv", "'log.csv'", target=1)
        yield against_miller(shell, work)
        # DuckDB cannot look into a pipe for its types and then read it again.
        types = "{'time': 'bigint', 'x': 'double', 'y': 'double'}"
        piped = f"read_csv('/dev/stdin', auto_detect = false, header = true, columns = {types})"
        yield against_duckdb(shell, "The same on standard input", "-", piped, "cat log.csv | ")
        for kind, name, count in (
            ("Parquet", "log.parquet", rows),
            ("JSON Lines", "log.jsonl", rows // 5),
        ):
            write_log(shell.folder / name, count)
            yield against_duckdb(shell, f"Fit of {count:,} rows of {kind}", name, f"'{name}'")


if __name__ == "__main__":
    harness.main(TITLE, run)
