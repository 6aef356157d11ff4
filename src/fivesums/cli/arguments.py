"""The command line's grammar and its help."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from fivesums.cli import values
from fivesums.cli.options import Options, UsageError

__all__ = ["UsageError", "parse"]

_COMMANDS = {
    "describe": "the count, mean and spread of each column",
    "fit": "a line, a curve or a regression on several columns",
    "agree": "whether two instruments give the same readings",
    "corr": "the correlation of every pair of columns",
}

EXAMPLES = {
    "describe": [
        "fivesums describe log.csv",
        "fivesums describe log.csv -x flow --by pump --every 1d --format csv",
    ],
    "fit": [
        "fivesums fit log.csv -x pressure -y flow --plot line.png",
        "fivesums fit log.csv -x pressure -x temp -y flow --missing -999",
        "fivesums fit total.state log.csv -x pressure -y flow --save total.state",
        "cat log.csv | fivesums fit - -x pressure -y flow --follow --window 500",
    ],
    "agree": [
        "fivesums agree peak_flow.csv --margin 20 --plot meters.png",
        "fivesums agree reference.csv sensor.csv -x pm25 -y pm --average 1h",
    ],
    "corr": ["fivesums corr log.csv --plot matrix.png"],
}

_TERMS = """\
A FILE is delimited text or JSON Lines (either may be compressed), Parquet (a
file or a folder), xlsx, - for standard input, or a saved state; all are merged.
A COLUMN is a name, a dotted JSON path, or a position from 1."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, usage: str, description: str, examples: Sequence[str]) -> None:
        epilog = "\n  ".join([f"{_TERMS}\n\nExamples:", *examples])
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, usage, description, epilog, formatter_class=formatter, allow_abbrev=False
        )
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.removeprefix('argument ')} (see {self.prog} --help)")


class _Once(argparse.Action):
    """Stores a value, and refuses a second where argparse would drop the first."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        if option and getattr(namespace, self.dest) not in (None, values):
            parser.error(f"{option} can be given only once")
        setattr(namespace, self.dest, values)


def parse(arguments: Sequence[str]) -> Options:
    """The options on a command line. Help and the version are printed here, and end the process."""
    if not arguments or arguments[0] not in _COMMANDS:
        _without_command(arguments)
    command = arguments[0]
    parser, rest = _parser(command), _with_signs_attached(arguments[1:])
    given = vars(parser.parse_intermixed_args(rest))
    return Options(command, **{name: value for name, value in given.items() if value is not None})


def _with_signs_attached(arguments: Sequence[str]) -> list[str]:
    """argparse takes values like -08:00 for options, unless they follow an equals sign."""
    joined: list[str] = []
    for argument in arguments:
        takes_sign = joined and joined[-1] in ("--missing", "--real", "--utc-offset")
        if takes_sign and not re.match("--[a-z]|-[xy]$", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _without_command(arguments: Sequence[str]) -> NoReturn:
    listing = "".join(f"\n  {name:10}{summary}" for name, summary in _COMMANDS.items())
    parser = _Parser(
        "fivesums",
        "fivesums COMMAND FILE... [OPTION]...",
        f"Exact statistics from files and pipes of any size.\n\nCommands:{listing}",
        [examples[0] for examples in EXAMPLES.values()],
    )
    version = _version() if "--version" in arguments else ""
    parser.add_argument("--version", action="version", version=f"fivesums {version}")
    parser.parse_known_args(arguments[:1] or ["--help"])
    parser.error(f"{arguments[0]!r} is not a command; choose from {', '.join(_COMMANDS)}")


def _version() -> str:
    from importlib import metadata

    try:
        return metadata.version("fivesums")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _parser(command: str) -> _Parser:
    columns = "[-x COLUMN] [-y COLUMN]" if command in ("fit", "agree") else "[-x COLUMN]..."
    parser = _Parser(
        f"fivesums {command}",
        f"fivesums {command} FILE... {columns} [OPTION]...",
        f"Find {_COMMANDS[command]}.",
        EXAMPLES[command],
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="the files to read")
    _add_statistics(parser.add_argument_group("what to work out"), command)
    _add_windows(parser.add_argument_group("groups and windows"))
    _add_output(parser.add_argument_group("output"))
    _add_reading(parser.add_argument_group("how to read the files"))
    return parser


def _add_statistics(group: Any, command: str) -> None:
    def add(option: str, value: str, text: str, **others: Any) -> None:
        group.add_argument(option, metavar=value, help=text, **others)

    about_x = {"fit": "a predictor; repeat for several", "agree": "the first instrument"}
    add("-x", "COLUMN", about_x.get(command, "a column; repeat for several"), action="append")
    if command == "fit":
        add("-y", "COLUMN", "the column to predict")
        add("--degree", "N", "fit a polynomial of this degree", type=values.count)
        _flag(group, "--through-origin", "fit without an intercept")
        _flag(group, "--deming", "allow for error in x as well as in y")
        add("--x-sd", "SD", "with --deming, the error of x (default 1)", type=values.positive)
        add("--y-sd", "SD", "with --deming, the error of y (default 1)", type=values.positive)
    if command == "agree":
        add("-y", "COLUMN", "the second instrument; the difference is x - y")
        add(
            "--scale", "percent|ratio", "compare relative differences", choices=("percent", "ratio")
        )
        add("--margin", "M", "the largest difference that does not matter", type=values.positive)
    add("--weight", "COLUMN", "a precision weight for each row")


def _add_windows(group: Any) -> None:
    add = group.add_argument
    add("--by", metavar="COLUMN", help="a result for each key in this column")
    add("--time", metavar="COLUMN", action="append", help="repeat where date and time stand apart")
    for option, example, text, kind in (
        ("--every", "1h", "a result for each period", values.duration),
        ("--window", "10m|500", "only the latest stretch of time, or rows", values.window),
        ("--half-life", "1h", "halve the weight of a row at this age", values.duration),
        ("--average", "1h", "pair columns by their means over each period", values.duration),
    ):
        add(option, metavar=example, type=kind, help=text)
    _flag(group, "--follow", "report as rows arrive, from a pipe or a growing file")
    add("--interval", metavar="1s", type=values.interval, help="the time between those reports")


def _add_output(group: Any) -> None:
    add = group.add_argument
    add("--format", choices=("table", "json", "csv"), help="JSON has one line for each result")
    add("--plot", metavar="FILE", type=values.picture, help="draw to a .png, .svg or .pdf")
    add("--save", metavar="STATE", type=Path, help="write the merged state")
    _flag(group, "--count-again", "add rows even if the state seems to hold them")


def _add_reading(group: Any) -> None:
    add = group.add_argument
    for option, value, text, kind in (
        ("--missing", "[COLUMN=]CODE", "a value that stands for no reading", str),
        ("--real", "[COLUMN=]VALUE", "a reading that only looks like such a code", str),
        ("--encoding", "NAME", "such as latin-1 or utf-16 (default utf-8)", values.encoding),
        ("--sheet", "NAME", "the sheet of a workbook", str),
        ("--time-format", "FORMAT", "dmy, mdy, ymd, s, ms, us, ns, excel, or as in strptime", str),
        ("--utc-offset", "+02:00", "of times that state none (default UTC)", values.utc_offset),
    ):
        add(option, metavar=value, type=kind, action="append", help=text)
    add("--names", metavar="A,B", type=values.names, help="names for the columns, in order")
    add("--delimiter", metavar="MARK", type=values.delimiter, help="a mark, tab or space")
    add("--decimal", metavar="point|comma", type=values.decimal, help="settles numbers like 1,234")
    _flag(group, "--skip-bad-rows", "count rows that cannot be read, and go on")


def _flag(group: Any, option: str, text: str) -> None:
    group.add_argument(option, action="store_true", help=text)
