"""A window of the latest rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, cast

from fivesums._kernels.contents import Shape
from fivesums._kernels.kept_rows import LastRowsContents
from fivesums.errors import MergeError
from fivesums.streams.base import Inner, P, Updates, UpdatesMany
from fivesums.streams.window import Window, reversible_accumulator, whole_number


class LastRows(Window, Generic[Inner]):
    """The last `size` rows. A skipped row keeps its place, and a count of 3 takes three.

    >>> from fivesums import Summary
    >>> window = LastRows(Summary(), 2)
    >>> window.update_many([1e30, 1.0, 2.0])
    >>> window.total().describe().mean
    1.5
    """

    __slots__ = ()
    _tag = "LastRows"

    def __init__(self, acc: Inner, size: int) -> None:
        prototype = reversible_accumulator(acc, "LastRows")
        self._start(LastRowsContents(Shape(prototype, whole_number(size, "size"), is_timed=False)))

    if TYPE_CHECKING:

        def update(self: LastRows[Updates[P]], *row: P.args, **options: P.kwargs) -> None: ...
        def update_many(
            self: LastRows[UpdatesMany[P]], *columns: P.args, **options: P.kwargs
        ) -> None: ...

    def _settings(self) -> dict[str, int | None]:
        return {"size": self._shape.length}

    def _check_merges(self) -> None:
        raise MergeError(
            "LastRows cannot merge, since nothing says whose rows came last: "
            "use Sliding with times, or merge the total() of each"
        )

    def total(self) -> Inner:
        """A new accumulator of the rows in the window."""
        return cast("Inner", self._total())
