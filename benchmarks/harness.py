"""Times fivesums beside its peers, in one run, after checking that the answers agree.

A benchmark is a module with a TITLE and a `run()` that yields Rows, and ends with
`if __name__ == "__main__": harness.main(TITLE, run)`. `benchmarks/run.py` runs them all.
"""

import argparse
import json
import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

_scale = 1.0


@dataclass
class Row:
    """Times are in seconds, and shown per `units` (such as rows) if there are several.

    A row that is not a race has no peer, and says what was measured in `note`.
    """

    work: str
    ours: float | None = None
    peer: str = ""
    theirs: float | None = None
    target: float | None = None  # the least ratio that is good enough
    units: int = 1
    note: str = ""

    @property
    def ratio(self):
        return None if self.theirs is None else self.theirs / self.ours

    def cells(self):
        verdict = ""
        if self.target is not None:
            verdict = f"{self.target:.3g}×, {'met' if self.ratio >= self.target else '**missed**'}"
        ours, theirs = (t and shown_time(t / self.units) for t in (self.ours, self.theirs))
        peer = f"{self.peer}, {theirs}" if theirs else self.peer
        ratio = "" if self.ratio is None else f"{self.ratio:.3g}×"
        return [self.work, "; ".join(filter(None, [ours, self.note])), peer, ratio, verdict]


def shown_time(seconds):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def scaled(size):
    """A size under `--scale`, which shrinks a benchmark for a trial run."""
    return max(1, round(size * _scale))


def sizes():
    """The three lengths at which every feature is timed."""
    return 100, 100_000, scaled(10_000_000)


def shown_rows(n):
    return f"{n // 10**6}M rows" if n % 10**6 == 0 else f"{n:,} rows"


def best_times(calls, rounds=3, burst=0.15):
    """The least time of each call. The calls take turns, so a busy spell slows them all.

    Each turn is a burst of calls, which outlasts the spinning of the last peer's threads.
    """
    best = dict.fromkeys(calls, math.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            repeats, end = 1, time.perf_counter() + burst
            while True:
                start = time.perf_counter()
                for _ in range(repeats):
                    call()
                stop = time.perf_counter()
                best[name] = min(best[name], (stop - start) / repeats)
                if stop > end:
                    break
                repeats *= 2 if stop - start < 1e-3 else 1
    return best


def race(work, ours, peers, *, target=None, units=1, expected=None, rtol=1e-9, rounds=3, note=""):
    """A Row for `ours` against the fastest of `peers`, a dict of calls by name.

    Every call returns numbers. Ours must be near each peer's; or, if floats cannot get the answer,
    equal to `expected`.
    """
    answer = np.asarray(ours(), float)
    if not np.isfinite(answer).any():
        raise AssertionError(f"{work}: fivesums gave no answer")
    if expected is not None:
        np.testing.assert_array_equal(answer, expected, err_msg=work)
    for name, call in peers.items():
        theirs = np.asarray(call(), float)
        if expected is None:
            np.testing.assert_allclose(answer, theirs, rtol, rtol * 1e-3, err_msg=f"{work}: {name}")
    times = best_times({"fivesums": ours} | peers, rounds)
    fastest = min(peers, key=times.get)
    return Row(work, times["fivesums"], fastest, times[fastest], target, units, note)


HEADER = "| Work | fivesums | Fastest peer | Ratio | Target |\n|---|---|---|---|---|"


def table_line(row):
    return f"| {' | '.join(row.cells())} |"


def main(title, run):
    global _scale
    parser = argparse.ArgumentParser(description=title)
    parser.add_argument("--scale", type=float, default=1, help="shrink the inputs, for a trial")
    parser.add_argument("--json", type=Path, help="also write the rows here")
    options = parser.parse_args()
    _scale = options.scale
    print(f"{title}\n\n{HEADER}")
    rows = []
    for row in run():
        print(table_line(row), flush=True)
        rows.append(asdict(row))
    if options.json:
        options.json.write_text(json.dumps({"title": title, "rows": rows}))
