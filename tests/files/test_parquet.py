from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fivesums.errors import InputError


@pytest.fixture
def parquet(tmp_path):
    def write(**columns):
        pq.write_table(pa.table(columns), tmp_path / "log.parquet")
        return tmp_path / "log.parquet"

    return write


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (pa.array([1.5, None], pa.float32()), [1.5, None]),
        (pa.array([2**62 + 1, None]), [2**62 + 1, None]),
        (pa.array([True, None]), [1, None]),
        (pa.array([Decimal("0.1"), None]), [0.1, None]),
        (pa.array(["1,5", "n/a"], pa.large_string()), [1.5, None]),
        (pa.array([date(1970, 1, 2), None]), [86400, None]),
        (pa.array([1500, None], pa.duration("ms")), [1.5, None]),
        (pa.nulls(2), [None, None]),
    ],
)
def test_types(read, parquet, cells, values):
    assert read(parquet(x=cells, other=[[1], [2]]), "x").rows == [(value,) for value in values]


def test_nested_fields_keys_and_times(read, parquet):
    path = parquet(
        m=[{"pm2.5": 1.0, "b": 5}, None],
        k=pa.array(["007", "7"]).dictionary_encode(),
        t=[datetime(2024, 3, 1, 10, tzinfo=UTC), None],
    )
    found = read(path, "m.pm2.5", key="k", time=("t",), utc_offset=3600)
    assert found.rows == [(1,), (None,)]
    assert (found.keys, found.times) == (["007", "7"], ["2024-03-01T10:00:00", "NaT"])


def test_date_and_time_apart(read, parquet):
    path = parquet(d=[date(2024, 3, 1)], t=[time(10, 30)], x=[1])
    assert read(path, "x", time=("d", "t")).times == ["2024-03-01T10:30:00"]


def test_code_in_single_precision(read, parquet):
    path = parquet(x=pa.array([-999.9, 1], pa.float32()))
    assert read(path, "x", missing=("-999.9",)).rows == [(None,), (1,)]


def test_text_that_is_not_utf8(read, parquet):
    with pytest.raises(InputError, match="damaged Parquet"):
        read(parquet(k=pa.array([b"\xfe"]).view(pa.string()), x=[1]), "x")


def test_damaged(read, parquet):
    with pytest.raises(InputError, match="damaged Parquet"):
        read(parquet(x=[1, 2, 3]).read_bytes()[:-20], "x")
