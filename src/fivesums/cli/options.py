"""What a command line asks for, and which requests cannot go together."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal, TypeVar

from fivesums.errors import FiveSumsError

T = TypeVar("T")


class UsageError(FiveSumsError):
    """The command line itself is wrong."""


@dataclass(frozen=True)
class Options:
    command: str
    files: Sequence[str]
    x: Sequence[str] = ()
    y: str | None = None
    # What to work out.
    degree: int | None = None
    deming: bool = False
    x_sd: float | None = None
    y_sd: float | None = None
    through_origin: bool = False
    scale: Literal["percent", "ratio"] | None = None
    margin: float | None = None
    weight: str | None = None
    # Groups and windows.
    by: str | None = None
    time: Sequence[str] = ()
    every: timedelta | None = None
    window: timedelta | int | None = None
    half_life: timedelta | None = None
    average: timedelta | None = None
    follow: bool = False
    interval: timedelta | None = None
    # Output.
    format: str = "table"
    save: Path | None = None
    plot: Path | None = None
    count_again: bool = False
    # How to read.
    missing: Sequence[str] = ()
    real: Sequence[str] = ()
    encoding: Sequence[str] = ()
    delimiter: str | None = None
    decimal: str | None = None
    names: Sequence[str] = ()
    sheet: Sequence[str] = ()
    time_format: Sequence[str] = ()
    utc_offset: Sequence[int] = ()
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        self._one_of("every", "window", "half_life")
        self._one_of("degree", "deming")
        self._one_of("deming", "through_origin")
        self._one_of("average", "weight")
        if len(self.x) > 1 and (self.command == "agree" or self.degree or self.deming):
            what = "agree" if self.command == "agree" else "--degree" if self.degree else "--deming"
            raise UsageError(f"{what} takes one -x")
        if len(self.x) == 1 and self.command == "corr":
            raise UsageError("corr needs at least two -x, or none for every column of numbers")
        if (self.x_sd or self.y_sd) and not self.deming:
            raise UsageError("--x-sd and --y-sd go with --deming")
        if self.scale == "ratio" and self.margin and self.margin <= 1:
            raise UsageError("a --margin for ratios is above 1: 1.1 allows 1/1.1 to 1.1")
        if self.interval and not self.follow:
            raise UsageError("--interval goes with --follow")
        if self.half_life and (self.degree or self.scale):
            raise UsageError("--half-life does not go with --degree or --scale; try --window")
        if "" in (*self.x, self.y, self.by, self.weight, *self.time):
            raise UsageError("a column's name must not be empty")
        if list(self.files).count("-") > 1:
            raise UsageError("standard input can be read only once")

    def _one_of(self, *fields: str) -> None:
        given = [f"--{field.replace('_', '-')}" for field in fields if getattr(self, field)]
        if len(given) > 1:
            raise UsageError(f"{given[0]} and {given[1]} cannot be used together")

    @property
    def windowed(self) -> bool:
        return bool(self.every or self.window or self.half_life)

    @property
    def needs_times(self) -> bool:
        return bool(self.average) or (self.windowed and not isinstance(self.window, int))


def for_file(values: Sequence[T], option: str, index: int, count: int) -> T | None:
    """The value of an option that is given once for all files, or once for each."""
    if len(values) <= 1:
        return values[0] if values else None
    if len(values) != count:
        raise UsageError(
            f"{option} is given {len(values)} times; give it once, "
            f"or once for each of the {count} data files in order"
        )
    return values[index]
