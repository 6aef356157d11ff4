"""Keep a state for each hour in SQLite, and roll them up to any period without the rows."""

import sqlite3
from contextlib import closing

import numpy as np

from fivesums import FiveSums, Tumbling, combine, from_bytes

HOUR = 3600


class CombineStates:
    """The SQL aggregate combine(state)."""

    def __init__(self):
        self.total = FiveSums()

    def step(self, state):
        self.total += from_bytes(state)

    def finalize(self):
        return self.total.to_bytes()


def connect(path):
    database = sqlite3.connect(path)
    database.create_aggregate("combine", 1, CombineStates)
    database.create_function("merge", 2, lambda *states: combine(states).to_bytes())
    database.execute("CREATE TABLE IF NOT EXISTS hours (start INTEGER PRIMARY KEY, state BLOB)")
    return database


def store(database, times, x, y):
    """Rows for an hour that is already stored are merged into it.

    Returns the count of rows that went to no hour, for a missing or impossible time.
    """
    hours = Tumbling(FiveSums(), every=HOUR)
    hours.update_many(times, x, y)
    with database:
        database.executemany(
            "INSERT INTO hours VALUES (?, ?) "
            "ON CONFLICT (start) DO UPDATE SET state = merge(state, excluded.state)",
            [(start, state.to_bytes()) for start, state in hours.items()],
        )
    return hours.skipped - hours.total().skipped + hours.late + hours.early


def roll_up(database, period):
    """A state for each period, named by an SQLite strftime format such as "%Y-%m" (in UTC)."""
    rows = database.execute(
        "SELECT strftime(?, start, 'unixepoch') AS period, combine(state) "
        "FROM hours GROUP BY period ORDER BY period",
        [period],
    )
    return {name: from_bytes(state) for name, state in rows}


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    times = np.arange("2024-01-01", "2024-04-01", dtype="datetime64[m]")
    load = rng.uniform(0, 100, len(times))
    heat = np.linspace(0.5, 0.6, len(times)) * load + rng.normal(size=len(times))
    with closing(connect(":memory:")) as database:
        store(database, times, load, heat)
        for month, state in roll_up(database, "%Y-%m").items():
            print(f"{month}  n {state.n}  slope {state.fit().slope:.4f}")
