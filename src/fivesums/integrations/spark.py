"""Accumulate a Spark DataFrame: a state for each partition, filled from its Arrow batches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, cast

import pyarrow as pa

from fivesums.accumulators.base import PIECE_ROWS
from fivesums.errors import InputError
from fivesums.integrations.extras import needs_extra
from fivesums.integrations.plan import Mergeable, Plan
from fivesums.integrations.shards import Shard, final_state, joined, shard_of
from fivesums.persistence import from_bytes

with needs_extra("spark"):
    from pyspark.sql import Column, DataFrame, functions
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.taskcontext import TaskContext

__all__ = ["accumulate"]

Record = dict[str, Any]

# A shard as it travels. Bad input travels too, so that the caller gets it as an InputError.
_RECORD = pa.schema(
    {
        "partition": pa.int64(),
        "as_given": pa.binary(),
        "by_time": pa.binary(),
        "probed": pa.int64(),
        "late": pa.int64(),
        "start": pa.int64(),
        "error": pa.string(),
    }
)
_FAN_IN = 32
_CHUNK_BYTES = 1 << 25


def accumulate(
    prototype: Mergeable,
    dataframe: DataFrame,
    *names: str | Column,
    counts: str | Column | None = None,
    weights: str | Column | None = None,
) -> Mergeable:
    """Run a job, and return a new state like the empty `prototype`, of all the rows.

    The columns, named or as expressions, are in the order that `prototype.update_many` takes them.
    `CrossSums` finds its own by name if they are left out. Rows keep the order of `collect()`.
    """
    plan, multipliers = Plan.of(prototype, counts, weights)
    if not isinstance(dataframe, DataFrame):
        raise InputError(f"accumulate takes a Spark DataFrame, not {type(dataframe).__name__}")
    if dataframe.isStreaming:
        raise InputError("a streaming DataFrame has no end: call accumulate from foreachBatch")
    if plan.table_names is not None and len(names) == len(plan.leading):
        names += plan.table_names
    columns = [_column(dataframe, name) for name in (*plan.arrange(names, names), *multipliers)]
    selected = dataframe.select(*(column.alias(f"c{i}") for i, column in enumerate(columns)))
    schema = from_arrow_schema(_RECORD)
    records = selected.mapInArrow(partial(_read_partition, plan), schema)
    if plan.leading:  # a stream's state can be large, so the driver gets fewer of them
        neighbours = functions.floor(functions.col("partition") / _FAN_IN)
        records = records.groupBy(neighbours).applyInArrow(_join_neighbours, schema)
    collected = [row.asDict() for row in records.collect()]
    return cast("Mergeable", final_state(chain([Shard(plan.prototype)], _unpacked(collected))))


def _column(dataframe: DataFrame, name: str | Column) -> Column:
    """A name is taken to the letter, dots and backticks too, and only then as a struct's field."""
    if isinstance(name, Column):
        return name
    if not isinstance(name, str):
        raise InputError(f"a column must be a name or a Column, not {type(name).__name__}")
    own = dataframe.columns
    if own.count(name) > 1:
        raise InputError(f"the DataFrame has several columns named {name!r}")
    path = [name] if name in own else name.split(".")
    if path[0] not in own:
        raise InputError(f"the DataFrame has no column {name!r}, only {', '.join(map(repr, own))}")
    return functions.col(".".join("`" + part.replace("`", "``") + "`" for part in path))


def _read_partition(plan: Plan, batches: Iterable[Any]) -> Iterator[Any]:
    task = TaskContext.get()
    assert task is not None
    shards = (shard_of(plan, *chunk.columns) for chunk in _chunks(batches))
    yield from _packed(task.partitionId(), shards).to_batches()


def _chunks(batches: Iterable[Any]) -> Iterator[Any]:
    """Spark's batches are small, and each call costs a little for every key."""
    held: list[Any] = []
    rows = size = 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        size += batch.nbytes
        if rows >= PIECE_ROWS or size >= _CHUNK_BYTES:
            yield pa.Table.from_batches(held)
            held, rows, size = [], 0, 0
    if rows:
        yield pa.Table.from_batches(held)


def _join_neighbours(table):  # type: ignore[no-untyped-def]  # Spark would act on type hints
    records = table.to_pylist()
    return _packed(records[0]["partition"], _unpacked(records))


def _packed(partition: int, shards: Iterable[Shard]) -> Any:
    """A table of one record, or of none if there are no shards."""
    try:
        shard = joined(shards)
    except InputError as error:
        return pa.Table.from_pylist([{"partition": partition, "error": str(error)}], _RECORD)
    if shard.as_given is None:
        return _RECORD.empty_table()
    by_time = None if shard.by_time is None else shard.by_time.to_bytes()
    record = shard._replace(as_given=shard.as_given.to_bytes(), by_time=by_time)._asdict()
    return pa.Table.from_pylist([{"partition": partition, **record}], _RECORD)


def _unpacked(records: list[Record]) -> Iterator[Shard]:
    for record in sorted(records, key=itemgetter("partition")):
        if record["error"] is not None:
            raise InputError(record["error"])
        by_time = None if record["by_time"] is None else from_bytes(record["by_time"])
        shard = Shard(*(record[name] for name in Shard._fields))
        yield shard._replace(as_given=from_bytes(shard.as_given), by_time=by_time)
