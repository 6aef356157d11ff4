import os
import re
import shutil
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

import fivesums as fs
from integrations.cases import CASES, CROSS, TABLE, each_case

pytest.importorskip("pyspark")
from pyspark.sql import SparkSession, functions

from fivesums.integrations.spark import accumulate

pytestmark = [
    pytest.mark.skipif(
        not (shutil.which("java") or os.environ.get("JAVA_HOME")), reason="Spark needs Java"
    ),
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas:FutureWarning"),
    pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning"),  # PySpark 4.0's own
]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "200",
            "spark.sql.session.timeZone": "Asia/Kolkata",  # no result may depend on it
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(TABLE).localCheckpoint()


def in_order(frame, partitions):
    return frame.repartitionByRange(partitions, "row").sortWithinPartitions("row")


def result_of(case, frame):
    return accumulate(case.prototype, frame, *case.names.split(), **case.multipliers(str))


@each_case()
def test_seven_partitions_give_the_result_of_one_pass(frame, case):
    case.check(result_of(case, in_order(frame, 7)))


@each_case("FiveSums", "Keyed Serial")
@pytest.mark.parametrize("partitions", [1, 100])
def test_so_do_one_and_a_hundred(frame, case, partitions):
    split = in_order(frame, partitions)
    assert split.rdd.getNumPartitions() == partitions
    case.check(result_of(case, split))


@each_case("Keyed", "Sliding", "Keyed Sliding", "Decayed")
def test_a_shuffle_changes_no_sum(frame, case):
    case.check(result_of(case, frame.repartition(7)))


def test_serial_follows_order_by(frame):
    case = CASES["Tumbling Serial"]
    case.check(result_of(case, frame.repartition(5).orderBy("row")))


def test_a_partition_of_many_chunks_keeps_its_order(spark):
    rows = spark.range(0, 600_000, numPartitions=1)
    result = accumulate(fs.Serial(), rows, "id", rows.id % 7)
    assert result == fs.Serial.of(range(600_000), [i % 7 for i in range(600_000)])


@each_case("FiveSums", "Keyed")
def test_empty_partitions_add_nothing(frame, case):
    few = in_order(frame, 4).where("row < 3")
    assert result_of(case, few) == case.one_pass(TABLE[:3])
    empty = result_of(case, frame.where("false"))
    assert empty == case.prototype
    assert empty is not case.prototype


def test_cross_sums_finds_its_columns_by_name(frame):
    assert accumulate(CROSS, frame) == CASES["CrossSums"].one_pass()
    assert accumulate(CROSS, frame, "y", "x", "ns") == CASES["CrossSums"].one_pass()


def test_names_are_text_and_never_sql(spark):
    names = ["a.b", "it`s", "x + 1", "*", "größe; DROP"]
    table = pa.table({name: [1.0 * i, 2.0, 7.0] for i, name in enumerate(names)})
    assert accumulate(fs.CrossSums(names), spark.createDataFrame(table)) == fs.CrossSums.of(table)


def test_spark_types_arrive_exactly(spark):
    rows = [(("hall", 1), date(2024, 1, 2), Decimal("0.10"), True), (None, None, None, False)]
    frame = spark.createDataFrame(
        rows, "k struct<a:string,b:int>, d date, m decimal(9,2), f boolean"
    )
    expected = fs.Keyed(fs.CrossSums(["d", "m", "f"]))
    result = accumulate(expected, frame, "k")
    for key, *values in rows:
        expected.update(key, values)
    assert result == expected
    assert accumulate(fs.FiveSums(), frame, "k.b", "k.b") == fs.FiveSums.of([1, None], [1, None])


def test_bad_input_on_an_executor_is_an_input_error(frame):
    with pytest.raises(fs.InputError, match="y must hold real numbers, not text"):
        accumulate(fs.FiveSums(), frame, "x", "key")
    with pytest.raises(fs.InputError, match="weights must not be negative"):
        accumulate(fs.Keyed(fs.Summary()), frame, "key", "x", weights=functions.lit(-1))


def test_mistakes_are_refused_before_a_job_runs(spark, frame):
    for message, *arguments in [
        (r"takes 2 columns \(x, y\), not 1", frame, "x"),
        ("no column 'z', only 'row', 'key'", frame, "x", "z"),
        ("several columns named 'x'", frame.select("x", "x", "y"), "x", "y"),
        ("a name or a Column, not list", frame, ["x"], "y"),
        ("a Spark DataFrame, not Table", TABLE, "x", "y"),
        ("foreachBatch", spark.readStream.format("rate").load(), "value", "value"),
    ]:
        with pytest.raises(fs.InputError, match=message):
            accumulate(fs.FiveSums(), *arguments)
    with pytest.raises(fs.MergeError, match="LastRows cannot merge"):
        accumulate(fs.LastRows(fs.Summary(), 3), frame, "x")


def test_the_manuals_example(spark, tmp_path):
    """Its fence says `py`, which keeps it from the page's other blocks: they need no Java."""
    page = Path(__file__).parents[2] / "docs/distributed.md"
    (source,) = re.findall(r"^```py\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    x, y = [3.0, 1.0, 4.0, 1.5], [2.0, 7.0, 1.0, 8.0]
    table = {"site": list("abab"), "time": [4, 3, 2, 1], "x": x, "y": y, "z": [1, 0, 0, 2]}
    parquet.write_table(pa.table(table), tmp_path / "readings")
    names = {name: getattr(fs, name) for name in fs.__all__} | {"spark": spark}
    exec(source.replace('"readings"', repr(str(tmp_path / "readings"))), names)
    assert names["sites"].total() == fs.FiveSums.of(x, y)
    assert names["matrix"][0, 1] == fs.FiveSums.of(x, y).correlation().rvalue
    assert names["ordered"] == fs.Serial.of(x[::-1], y[::-1])
