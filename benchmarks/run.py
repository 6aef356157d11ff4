"""Runs the benchmarks, each in its own process, and rewrites the figures in the docs.

With names, as in `run.py core streams`, only those are run again.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from matplotlib.figure import Figure

from fivesums._kernels.dispatch import supported_variants
from harness import HEADER, Row, shown_time, table_line

HERE = Path(__file__).parent
ROOT = HERE.parent
RESULTS = ROOT / "build/benchmarks"
TIMED = [
    "core",
    "streams",
    "models",
    "inputs",
    "features",
    "command_line",
    "distributed_engines",
    "soak",
]
PEERS = [
    "numpy",
    "scipy",
    "pandas",
    "polars",
    "duckdb",
    "river",
    "numbagg",
    "statsmodels",
    "dask",
    "pyspark",
]


def fill(name, text):
    """Replace what stands between <!-- name --> and <!-- end --> on any page."""
    place = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
        page.write_text(place.sub(lambda match: f"{match[1]}{text}\n{match[2]}", page.read_text()))


def rows_of(name):
    path = RESULTS / f"{name}.json"
    return [Row(**row) for row in json.loads(path.read_text())["rows"]] if path.exists() else []


def machine():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cpu = model[1] if model else platform.processor()
    return (
        f"Measured on {os.cpu_count()} cores of {cpu} with the {supported_variants()[-1]} kernel, "
        f"{platform.system()} and Python {platform.python_version()}.\n"
        f"Peers: {', '.join(f'{name} {version(name)}' for name in PEERS)}."
    )


def estimate(core):
    times = {row.work: row.ours / row.units for row in core}
    summing, merging = times["Exact fit, 10M rows"] * 1e9, times["`combine`, a state"] * 1000
    return (
        f"Each worker sums 10⁹ rows in about {shown_time(summing)} and sends one state.\n"
        f"One process checks and merges the 1,000 states in about {shown_time(merging)}."
    )


def chart(rows):
    figure = Figure(figsize=(9, 0.26 * len(rows) + 1.1), layout="constrained")
    axes = figure.subplots()
    places = range(len(rows))
    colours = ["#2a6f97" if row.ratio >= row.target else "#c8553d" for row in rows]
    axes.barh(places, [row.ratio - 1 for row in rows], left=1, color=colours)
    axes.scatter([row.target for row in rows], places, marker="|", color="black", zorder=3)
    axes.set_yticks(
        places, [f"{row.work} · {row.peer}".replace("`", "") for row in rows], fontsize=8
    )
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}×")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel("The peer's time over ours\nA tick marks the target; red bars miss it")
    figure.savefig(ROOT / "docs/images/speed.png", dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*TIMED, "accuracy"])
    names = parser.parse_args().names
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name in names:
        if name == "accuracy":
            import accuracy

            for place, table in accuracy.tables().items():
                fill(place, table)
        else:
            command = [sys.executable, HERE / f"{name}.py", "--json", RESULTS / f"{name}.json"]
            subprocess.run(command, check=True)
            fill(name, "\n".join([HEADER, *map(table_line, rows_of(name))]))
    fill("machine", machine())
    if core := rows_of("core"):
        fill("estimate", estimate(core))
    charted = [rows_of(name) for name in ("core", "streams", "models")]
    if all(charted):
        chart([row for rows in charted for row in rows if row.target])


if __name__ == "__main__":
    main()
