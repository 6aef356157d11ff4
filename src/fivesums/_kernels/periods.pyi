from typing import Any, Self, final

from fivesums._kernels.contents import Contents
from fivesums._kernels.feed import Feed

@final
class TumblingContents(Contents):
    def __len__(self) -> int: ...
    def number_runs(self, feed: Feed, numbers: Any, ends: Any) -> tuple[int, int]: ...
    def of_periods(self, periods: dict[int, Any], latest: int) -> Self: ...
