"""What a user's type checker must accept and refuse. mypy checks this file; nothing runs it."""

from typing import assert_type

from fivesums import Decayed, Fit, FiveSums, Keyed, LastRows, Sliding, Summary, Tumbling, Welford

meters = FiveSums.of([1.0], [2.0])
assert_type(meters.fit().predict(3), float)
meters.update(1.0, 2.0, weight=0.5)
meters.update(1.0)  # type: ignore[call-arg]

last = LastRows(Summary(), 10)
last.update(1.0)
last.update(1.0, 2.0)  # type: ignore[call-arg, arg-type]

devices = Keyed(Sliding(FiveSums(), span=600))
devices.update("pump-7", 0, 1.0, 2.0)
devices.update_many(["pump-7"], [0], [1.0], [2.0], weights=[1.0])
devices.update("pump-7", 1.0, 2.0)  # type: ignore[call-arg]
assert_type(devices["pump-7"].total().fit(), Fit)
assert_type(devices.total(), FiveSums)
assert_type(Keyed(FiveSums()).total(), FiveSums)
assert_type(Tumbling(Summary(), 60)[0], Summary)
assert_type(Decayed(Welford(), 60).total().fit(), Fit)
