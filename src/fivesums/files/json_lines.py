"""Reading JSON Lines, with nested fields named by dotted paths."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.json

from fivesums.errors import InputError
from fivesums.files import names
from fivesums.files.cells import PADDING, WORDS, commonest_kind, kinds_of, quoted
from fivesums.files.limits import MAX_JSON_DEPTH
from fivesums.files.numerals import loses_digits
from fivesums.files.table import (
    CUT_SHORT,
    NOT_DATA,
    UNREADABLE,
    Block,
    Column,
    EmptyFile,
    Omission,
    Part,
    Settings,
    Table,
    block_of_text,
    check_width,
    field_at,
)
from fivesums.files.text import NO_LINES, Chunk, Text

Path = tuple[str | int, ...]

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


class _Number(str):
    """A number as it was written, so that no digit is lost before its column is known."""


_decode = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number).decode


def looks_like_json(lines: Sequence[str]) -> bool:
    """Whether a file's first lines are JSON, one object a line or not."""
    first = [line.strip(PADDING + "\x1e") for line in lines[:20] if not _is_remark(line)]
    if first and re.match(r"[{[]$|\[\s*[{[]", first[0]):
        return True
    # One object above a delimited table is only its preamble.
    objects = sum(bool(re.match(r'\{\s*"', line)) for line in first)
    return objects > 0 and 2 * objects >= len(first)


class JsonLines(Table):
    """A table with one JSON object a line."""

    def __init__(
        self, file: str, text: Text, settings: Settings, ahead: Callable[[], Iterable[Chunk]]
    ) -> None:
        self.file, self._text = file, text
        self._leaves: dict[Path, list[Any]] = {}
        seen = 0
        for lines, final in text.openings():
            if lines and lines[0].lstrip().startswith("["):
                raise self._not_lines_of_objects(lines)
            self._sample(lines[seen:], seen + 1)
            seen = len(lines)
            has_enough = not self._lacking(settings) or seen >= (10 if text.live else 200)
            if final or (self._leaves and has_enough):
                break
        self._seek(self._lacking(settings), ahead)
        if not self._leaves:
            raise self._not_lines_of_objects(lines)
        self._paths = list(self._leaves)
        super().__init__(file, [_column(path, found) for path, found in self._leaves.items()])

    def _sample(self, lines: Iterable[str], first_line: int) -> None:
        for number, line in enumerate(lines, first_line):
            for path, value in _flattened(self._record(line, number) or {}, ()):
                self._leaves.setdefault(path, []).append(value)
            check_width(len(self._leaves), self.file)

    def _lacking(self, settings: Settings) -> list[str]:
        known = {names.folded(_dotted(path)) for path in self._leaves}
        named = (each for each in settings.wanted if not names.is_position(each))
        return [each for each in named if names.folded(each) not in known]

    def _seek(self, lacking: list[str], ahead: Callable[[], Iterable[Chunk]]) -> None:
        """Look through the file for fields that its first records do not have."""
        endings = {each.rpartition(".")[2].lower() + '"' for each in lacking}
        for chunk in ahead() if endings else ():
            lowered = chunk.data.decode().lower()
            for ending in [each for each in endings if each in lowered]:
                having = [line for line in chunk.lines() if ending in line.lower()]
                self._sample(having[:200], chunk.first_line)
                endings.remove(ending)
            if not endings:
                return

    def _not_lines_of_objects(self, lines: Sequence[str]) -> InputError:
        start = "".join(line for line in lines[:20] if not _is_remark(line)).strip()
        if start.startswith("["):
            return InputError(
                f"{self.file} is one JSON array, not JSON Lines; "
                "pipe it through jq -c '.[]' to put one object on each line"
            )
        if len(lines) > 1:
            return InputError(
                f"{self.file} is not JSON Lines: no line holds a whole, valid JSON object. "
                "If it is indented JSON, pipe it through jq -c"
            )
        return EmptyFile(f"{self.file} has no whole JSON object")

    def _record(self, line: str, number: int) -> dict[str, Any] | None:
        """The object on a line, if there is one."""
        if line.count("{") + line.count("[") > MAX_JSON_DEPTH and _depth(line) > MAX_JSON_DEPTH:
            raise InputError(
                f"{self.place(number)}: JSON nested deeper than the limit of {MAX_JSON_DEPTH}"
            )
        try:
            record = _decode(line.strip(PADDING + "\x1e"))
        except json.JSONDecodeError:
            return None
        return record if isinstance(record, dict) else None

    def parts(self, chosen: Sequence[int]) -> Iterator[Part]:
        paths = [self._paths[at] for at in chosen]
        schema = self._schema(paths)
        # The last line is held back if it is broken: whether it was cut short is not yet known.
        held = NO_LINES
        for chunk in self._text.from_line(1):
            if chunk.unfinished or chunk.abandoned:
                if chunk.data.strip():
                    yield Part(partial(self._careful, held, paths))
                    held = chunk
                continue
            chunk, held = held + chunk, NO_LINES
            if not chunk.last_line().rstrip().endswith("}"):
                chunk, held = chunk.split(chunk.data.rstrip().count(b"\n"))
            if chunk.line_count:
                quick = partial(_quick, chunk, paths, schema)
                yield Part(partial(self._careful, chunk, paths), quick)
        yield Part(partial(self._careful, held, paths, last=True))

    def _schema(self, paths: Sequence[Path]) -> pa.Schema | None:
        """The types that the first records suggest. A block that differs is read line by line."""
        tree: dict[Any, Any] = {}
        for path in paths:
            branch = tree
            for step in path[:-1]:
                branch = branch.setdefault(step, {})
            if not all(isinstance(step, str) for step in path) or not isinstance(branch, dict):
                return None
            is_text = any(type(value) is str for value in self._leaves[path])
            branch[path[-1]] = pa.string() if is_text else pa.float64()
        return pa.schema(_fields(tree))

    def _careful(self, chunk: Chunk, paths: Sequence[Path], last: bool = False) -> Block:
        rows, omissions = [], []
        for number, line in enumerate(chunk.lines(), chunk.first_line):
            if not line.strip(PADDING):
                continue
            if (record := self._record(line, number)) is not None:
                rows.append((number, line, [_as_text(_at(record, path)) for path in paths]))
            elif _is_remark(line) or ((last or number == 1) and not line.lstrip().startswith("{")):
                omissions.append(Omission(number, NOT_DATA))
            else:
                problem = f"{quoted(line)} is not one valid JSON object"
                omissions.append(Omission(number, CUT_SHORT if last else UNREADABLE, problem))
        return block_of_text(rows, len(paths), omissions=omissions)


def _quick(chunk: Chunk, paths: Sequence[Path], schema: pa.Schema | None) -> Block | None:
    if schema is None:
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(chunk.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk.data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != chunk.line_count:
        return None
    cells = []
    for path in paths:
        column = field_at(table, path)
        if pa.types.is_floating(column.type) and loses_digits(
            column.to_numpy(zero_copy_only=False)
        ):
            return None
        cells.append(column)
    lines = range(chunk.first_line, chunk.first_line + chunk.line_count)
    return Block(cells, lines, lambda: chunk.data.replace(b"\r", b""))


def _fields(tree: dict[Any, Any]) -> list[pa.Field]:
    return [
        pa.field(name, pa.struct(_fields(kind)) if isinstance(kind, dict) else kind)
        for name, kind in tree.items()
    ]


def _is_remark(line: str) -> bool:
    return line.lstrip(PADDING).startswith(("#", "//", "```")) or not line.strip(PADDING)


def _depth(line: str) -> int:
    brackets = re.findall(r"[][{}]", _STRING.sub("", line))
    return max(accumulate(1 if each in "[{" else -1 for each in brackets), default=0)


def _flattened(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, (*path, key))
    elif isinstance(value, list):
        # The start of a list is enough for vectors and channels; a waveform would swamp the rest.
        for at, inner in enumerate(value[:32]):
            yield from _flattened(inner, (*path, at))
    else:
        yield path, value


def _dotted(path: Path) -> str:
    return ".".join(map(str, path))


def _column(path: Path, values: list[Any]) -> Column:
    texts = [_as_text(value) or "" for value in values]
    kind = WORDS if bool in map(type, values) else commonest_kind(kinds_of(texts))
    return Column(names.tidy(_printable(_dotted(path))), kind, texts)


def _at(value: Any, path: Path) -> Any:
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def _as_text(value: Any) -> str | None:
    if value is None:
        return None
    return _printable(value if isinstance(value, str) else json.dumps(value))


def _printable(text: str) -> str:
    """JSON can escape half of a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
