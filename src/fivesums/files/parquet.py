"""Reading a Parquet file, with nested fields named by dotted paths."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from fivesums.errors import InputError
from fivesums.files import names
from fivesums.files.cells import NUMBER, TIME, WORDS, commonest_kind, kinds_of
from fivesums.files.limits import MEGABYTE
from fivesums.files.source import Source
from fivesums.files.table import Block, Column, Part, Settings, Table, field_at

Path = tuple[str, ...]

_CELLS_AT_ONCE = 1 << 19
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Parquet(Table):
    """One Parquet file, with the columns that its folder's names add."""

    unit = "row"

    def __init__(self, source: Source, settings: Settings) -> None:
        self._source, self._identify = source, settings.identify_rows
        with self._opened() as file:
            leaves = dict(_leaves(file.schema_arrow, ()))
            self._paths = list(leaves)
            worded = [path for path, kind in leaves.items() if _kind(kind) is None]
            first = next(_batches(file, 200, worded), None) if worded else None
        columns: list[Column] = []
        for path, kind in leaves.items():
            texts = _plain(field_at(first, path)).to_pylist() if first and path in worded else []
            sample = [text or "" for text in texts]
            name = names.tidy(".".join(path))
            # pandas stores a frame's row labels under this name.
            name = names.unnamed(len(columns)) if name.startswith("__index_level_") else name
            columns.append(Column(name, _kind(kind) or commonest_kind(kinds_of(sample)), sample))
        self._partition = {k: v for k, v in source.partition.items() if (k,) not in leaves}
        columns += [Column(name, WORDS) for name in self._partition]
        super().__init__(source.name, columns)

    @contextmanager
    def _opened(self) -> Iterator[pyarrow.parquet.ParquetFile]:
        try:
            # Without a buffer size, each column of a whole row group is read at once.
            with (
                pa.OSFile(bytes(self._source.path or b"")) as stream,
                pyarrow.parquet.ParquetFile(stream, buffer_size=MEGABYTE, pre_buffer=False) as file,
            ):
                yield file
        except (pa.ArrowException, OSError, UnicodeError) as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{self._source.name} is a damaged Parquet file: {reason}") from error

    def parts(self, chosen: Sequence[int]) -> Iterator[Part]:
        stored = [at for at in chosen if at < len(self._paths)]
        if self._identify:
            # Equal readings are told apart by their times, or by an id, which tends to come first.
            stored += [
                at for at, column in enumerate(self.columns) if column.kind == TIME or not at
            ]
        stored = sorted(set(stored)) or [0]
        paths = [self._paths[at] for at in stored]
        row = 1
        with self._opened() as file:
            size = self._source.size
            for batch in _batches(file, max(1024, _CELLS_AT_ONCE // len(stored)), paths):
                yield Part(partial(self._block, batch, row, chosen, stored))
                row += batch.num_rows
                self._source.bytes_read = size * (row - 1) // file.metadata.num_rows

    def _block(
        self, batch: pa.RecordBatch, row: int, chosen: Sequence[int], stored: list[int]
    ) -> Block:
        def cells(at: int) -> pa.Array:
            if at < len(self._paths):
                return _plain(field_at(batch, self._paths[at]))
            value = self._partition[self.names[at]]
            return pa.repeat(
                pa.scalar(None if value == _NO_PARTITION else value, pa.string()), len(batch)
            )

        def whole_rows() -> bytes:
            every = [*stored, *range(len(self._paths), len(self.names))]
            texts = [cells(at).cast(pa.string()).fill_null("") for at in every]
            rows = pc.replace_substring_regex(
                pc.binary_join_element_wise(*texts, ","), "[\r\n]", " "
            )
            return "\n".join([*rows.to_pylist(), ""]).encode()

        return Block([cells(at) for at in chosen], range(row, row + batch.num_rows), whole_rows)


def _leaves(fields: Sequence[pa.Field], above: Path) -> Iterator[tuple[Path, pa.DataType]]:
    for field in fields:
        path = (*above, field.name)
        if pa.types.is_struct(field.type):
            yield from _leaves(list(field.type), path)
        elif not pa.types.is_nested(field.type):
            yield path, field.type


def _batches(
    file: pyarrow.parquet.ParquetFile, rows: int, paths: Sequence[Path]
) -> Iterator[pa.RecordBatch]:
    for batch in file.iter_batches(rows, columns=[".".join(path) for path in paths]):
        batch.validate(full=True)  # The reader itself lets through text that is not UTF-8.
        yield batch


def _kind(kind: pa.DataType) -> str | None:
    """The kind of a column of this type, or None for text, whose cells must be looked at."""
    types = pa.types
    if types.is_dictionary(kind):
        return _kind(kind.value_type)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return None
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return NUMBER
    return TIME if types.is_temporal(kind) else WORDS


def _plain(cells: pa.Array) -> pa.Array:
    """Cells as numbers, truth values, dates or plain text."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = _kind(cells.type)
    if kind is None or pa.types.is_time(cells.type) or pa.types.is_null(cells.type):
        return cells.cast(pa.string())
    if kind == WORDS and not pa.types.is_boolean(cells.type):
        return pa.array([_as_text(value) for value in cells.to_pylist()], pa.string())
    return cells


def _as_text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)
