"""Do two peak-flow meters agree?

The readings, in litres a minute, are from Oldham, Bevan and McDermott, Thorax 34.
"""

import csv
from pathlib import Path

from fivesums import FiveSums

meters = FiveSums(names=("wright", "mini"))
with open(Path(__file__).with_name("peak_flow.csv"), newline="") as file:
    for row in csv.DictReader(file):
        meters.update(int(row["wright"]), int(row["mini"]))

print(meters.agreement())
print(meters.fit())
