"""Merge a database's REGR_* aggregates with rows that never reached it.

The database's moments are rounded floats, so the total is as accurate as they are, not exact.
"""

import duckdb

from fivesums import FiveSums

# SQL puts y first.
MOMENTS = """
SELECT regr_count(y, x), regr_avgx(y, x), regr_avgy(y, x),
       regr_sxx(y, x), regr_sxy(y, x), regr_syy(y, x)
FROM readings
WHERE isfinite(x) AND isfinite(y)
"""


def archived(database):
    return FiveSums.from_moments(*database.execute(MOMENTS).fetchone())


if __name__ == "__main__":
    with duckdb.connect() as database:
        database.execute(
            "CREATE TABLE readings AS "
            "SELECT i / 10 AS x, 3 * x + 2 + sin(i) AS y FROM range(1000) AS numbers(i)"
        )
        history = archived(database)
    today = FiveSums.of([100.0, 100.1, 100.2], [302.4, 301.9, 302.8])
    print((history + today).fit())
