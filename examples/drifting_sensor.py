"""Finds the one pump among twenty whose flow meter starts to drift.

Each reading is checked against the prediction interval of its own pump's recent line before it is
added. A reading outside is held back, so a fault cannot teach the window that it is normal.
"""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

from fivesums import FiveSums, Keyed, Sliding

START = datetime(2025, 1, 1, tzinfo=UTC)
LEAST_ROWS = 60
STRIKES = 5  # in a row; at 99.9% one reading in a thousand falls outside by chance


def simulated_readings():
    rng = random.Random(0)
    for minute in range(600):
        for pump in range(20):
            pressure = rng.uniform(2, 6)
            drift = 0.05 * max(0, minute - 400) if pump == 7 else 0
            flow = 3 + (10 + pump) * pressure + rng.gauss(0, 0.3) + drift
            yield f"pump-{pump}", START + timedelta(minutes=minute), pressure, flow


pumps = Keyed(Sliding(FiveSums(names=("pressure", "flow")), span=timedelta(hours=4)))
strikes = Counter()
reported = set()
for pump, time, pressure, flow in simulated_readings():
    if pump in pumps and pumps[pump].n >= LEAST_ROWS:
        low, high = pumps[pump].total().fit().prediction_interval(pressure, confidence_level=0.999)
        if not low <= flow <= high:
            strikes[pump] += 1
            if strikes[pump] >= STRIKES and pump not in reported:
                reported.add(pump)
                print(f"{time:%H:%M} {pump} drifts: flow {flow:.1f}, not {low:.1f} to {high:.1f}")
            continue
    strikes[pump] = 0
    pumps.update(pump, time, pressure, flow)
