"""Accumulate Dask arrays and series: a state for each partition, merged as a tree."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from fivesums.columns.scalars import is_from
from fivesums.columns.tables import table_columns
from fivesums.errors import InputError
from fivesums.integrations.extras import needs_extra
from fivesums.integrations.plan import Plan
from fivesums.integrations.shards import final_state, joined, shard_of

with needs_extra("dask"):
    from dask.delayed import Delayed, delayed

__all__ = ["accumulate"]


def accumulate(
    prototype: Any, *columns: Any, counts: Any = None, weights: Any = None, split_every: int = 32
) -> Delayed:
    """A lazy result whose `.compute()` is a new state like the empty `prototype`, of all the rows.

    The columns are Dask arrays or series, in the order that `prototype.update_many` takes them.
    `CrossSums` also takes a frame or a 2-D array. Each merge joins `split_every` neighbouring
    partitions, so rows keep their order.
    """
    plan, multipliers = Plan.of(prototype, counts, weights)
    if not isinstance(split_every, int) or split_every < 2:
        raise InputError(f"split_every must be a whole number from 2, not {split_every!r}")
    flat = [*_flat_columns(plan, columns), *multipliers]
    for role, column in zip((*plan.roles, *plan.multipliers), flat, strict=True):
        _check_column(role, column)
    shards = _shards(plan, flat)
    while len(shards) > split_every:
        starts = range(0, len(shards), split_every)
        shards = [delayed(joined)(shards[start : start + split_every]) for start in starts]
    result: Delayed = delayed(final_state)(shards)
    return result


def _is_array(column: Any) -> bool:
    return is_from(column, "dask.array", "Array")


def _flat_columns(plan: Plan, columns: Sequence[Any]) -> list[Any]:
    names = plan.table_names
    if names is not None and len(columns) == len(plan.leading) + 1:
        *leading, table = columns
        if is_from(table, "dask.dataframe", "DataFrame"):
            return [*leading, *(table[each.name] for each in table_columns(table._meta, names))]
        if isinstance(table, Mapping):
            return [*leading, *table_columns(table, names)]
        if _is_array(table) and table.ndim == 2:
            if table.shape[1] != len(names):
                raise InputError(f"the table must have {len(names)} columns, not {table.shape[1]}")
            return [*leading, *(table[:, i] for i in range(len(names)))]
    return plan.arrange(columns, [getattr(column, "name", None) for column in columns])


def _check_column(role: str, column: Any) -> None:
    if _is_array(column):
        if column.ndim != 1:
            raise InputError(f"{role} must be one column, and its shape is {column.shape}")
    elif not is_from(column, "dask.dataframe", "Series", "Index"):
        kind = f"{type(column).__module__.partition('.')[0]} {type(column).__name__}"
        raise InputError(f"{role} must be a Dask array or series, not a {kind}")


def _shards(plan: Plan, columns: list[Any]) -> list[Delayed]:
    is_array = list(map(_is_array, columns))
    arrays = _chunked_alike([column for column in columns if _is_array(column)])
    series = _divided_alike([column for column in columns if not _is_array(column)])
    if len(counts := {column.npartitions for column in (*arrays, *series)}) > 1:
        raise InputError(
            f"the columns have {' and '.join(map(str, sorted(counts)))} partitions, whose rows "
            "cannot be paired: take them from one frame, or make each an array of known chunks"
        )
    if not arrays:
        return _map_partitions(partial(shard_of, plan), series)
    groups = _map_partitions(_together, series) if series else [()] * counts.pop()
    blocks = zip(*(array.to_delayed() for array in arrays), strict=True)
    shard = delayed(partial(_shard_of_blocks, plan, is_array), name="shard_of", pure=False)
    return [shard(group, *block) for group, block in zip(groups, blocks, strict=True)]


def _chunked_alike(arrays: list[Any]) -> list[Any]:
    """Chunks of unknown size are paired as they stand, and checked when they are computed."""
    if not arrays or any(math.isnan(array.size) for array in arrays):
        return arrays
    if len(sizes := {array.size for array in arrays}) > 1:
        raise InputError(
            f"the columns have unequal lengths: {' and '.join(map(str, sorted(sizes)))} rows"
        )
    finest = max(arrays, key=lambda array: array.npartitions)
    return [array.rechunk(finest.chunks) for array in arrays]


def _divided_alike(series: list[Any]) -> list[Any]:
    if not all(each.known_divisions for each in series):
        return series
    if len({each.divisions for each in series}) <= 1:
        return series
    divisions = sorted({edge for each in series for edge in each.divisions})
    return [each.repartition(divisions=divisions, force=True) for each in series]


def _map_partitions(function: Any, series: list[Any]) -> list[Delayed]:
    """One expression for all the series: what they share is computed once, so their rows match."""
    import dask.dataframe as dd

    mapped = dd.map_partitions(  # type: ignore[no-untyped-call]
        function, *series, meta=(None, object), enforce_metadata=False, align_dataframes=False
    )
    return list(mapped.to_delayed())


def _together(*partitions: Any) -> tuple[Any, ...]:
    return partitions


def _shard_of_blocks(plan: Plan, is_array: list[bool], series: Sequence[Any], *arrays: Any) -> Any:
    sources = iter(series), iter(arrays)
    return shard_of(plan, *(next(sources[choice]) for choice in is_array))
