"""Which accumulator and which streams around it a command line calls for."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from typing import Any

import fivesums
from fivesums.cli.options import Options, UsageError

State = Any
"""An accumulator, perhaps inside a window, perhaps inside a `Keyed`."""


def accumulator(options: Options, names: Sequence[str] | None) -> State:
    """The empty accumulator for these columns."""
    if options.average:
        return fivesums.Summary()
    if options.command == "describe":
        return (fivesums.WelfordSummary if options.half_life else fivesums.Summary)(names=names)
    if names and takes_table(options, names):
        if options.half_life:
            raise UsageError("--half-life takes at most two columns here; try --window")
        return fivesums.CrossSums(names)
    if options.degree:
        return fivesums.Polynomial(options.degree, names=names)
    if options.scale:
        return fivesums.Differences(scale=options.scale, names=names)
    return (fivesums.Welford if options.half_life else fivesums.FiveSums)(names=names)


def takes_table(options: Options, variables: Sized) -> bool:
    """Whether the accumulator is a `CrossSums`, whose columns come as one table."""
    is_matrix = options.command == "corr" and not options.half_life
    return not options.average and len(variables) > (1 if is_matrix else 2)


def wrapped(state: State, options: Options, keyed: bool) -> State:
    """An empty accumulator inside the window and the keys that were asked for."""
    if period := options.average or options.every:
        state = fivesums.Tumbling(state, period)
    elif isinstance(options.window, int):
        state = fivesums.LastRows(state, options.window)
    elif options.window:
        state = fivesums.Sliding(state, options.window)
    elif options.half_life:
        state = fivesums.Decayed(state, options.half_life)
    return fivesums.Keyed(state) if keyed else state


def is_keyed(state: State) -> bool:
    return isinstance(state, fivesums.Keyed)


def by_key(state: State) -> Iterator[tuple[dict[str, Any], State]]:
    """What a state holds for each key, in order, each with its label; or the state itself."""
    if not is_keyed(state):
        yield {}, state
        return
    for key in sorted(state, key=_key_order):
        yield {"key": key}, state[key]


def groups(state: State) -> Iterator[tuple[dict[str, Any], State, State]]:
    """Each accumulator in a state, with its labels (`key`, `start`) and the stream it is from."""
    for labels, stream in by_key(state):
        if isinstance(stream, Mapping):
            for start, period in stream.items():
                yield labels | {"start": start}, period, stream
        else:
            yield labels, stream.total() if hasattr(stream, "total") else stream, stream


def _key_order(key: object) -> tuple[int, int, str]:
    """Numbers by size, then text, then the rows that had no key."""
    text = str(key)
    is_number = text.isascii() and text.isdigit() and len(text) < 100
    return (2 if key is None else not is_number), int(text) if is_number else 0, text
