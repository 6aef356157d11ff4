"""r over a frame that is already in a local cluster's memory, against each engine's own `corr`."""

import os
import sys

import numpy as np

import harness
from fivesums import FiveSums

TITLE = "Dask and Spark"
DASK_ROWS = 32_000_000
SPARK_ROWS = 16_000_000
PARTITIONS = 16
WORKERS = 2


def partition(number, rows):
    import pandas as pd

    rng = np.random.default_rng(number)
    x = rng.normal(100, 10, rows)
    return pd.DataFrame({"x": x, "y": x + rng.normal(0, 10, rows)})


def on_dask(total_rows, partitions, target):
    import dask.dataframe as dd
    from distributed import Client, LocalCluster, wait

    from fivesums.integrations.dask import accumulate

    rows = total_rows // partitions
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster),
    ):
        frame = dd.from_map(partition, range(partitions), rows=rows).persist()
        wait(frame)
        return harness.race(
            f"r of {rows * partitions:,} rows in {partitions} partitions, {WORKERS} Dask workers",
            lambda: accumulate(FiveSums(), frame.x, frame.y).compute().correlation().rvalue,
            {
                "Dask Series.corr": lambda: frame.x.corr(frame.y).compute(),
                "Dask DataFrame.corr": lambda: frame.corr().compute().iloc[0, 1],
            },
            target=target,
        )


def on_spark():
    from pyspark.sql import SparkSession, functions

    from fivesums.integrations.spark import accumulate

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
    }
    rows = harness.scaled(SPARK_ROWS)
    with (
        SparkSession.builder.master(f"local[{WORKERS}]").config(map=settings).getOrCreate() as spark
    ):
        frame = spark.range(rows, numPartitions=PARTITIONS).select(functions.randn(1).alias("x"))
        frame = frame.withColumn("y", frame.x + functions.randn(1000)).cache()
        frame.count()
        yield harness.race(
            f"r of {rows:,} rows in {PARTITIONS} partitions, Spark on {WORKERS} cores",
            lambda: accumulate(FiveSums(), frame, "x", "y").correlation().rvalue,
            {
                "Spark corr": lambda: frame.agg(functions.corr("x", "y")).collect()[0][0],
                "Spark stat.corr": lambda: frame.stat.corr("x", "y"),
            },
        )
        handing_over = frame.mapInArrow(discard, frame.schema).collect
        yield harness.Row(
            "Spark handing those rows to a Python function that drops them",
            note=harness.shown_time(harness.best_times({0: handing_over})[0]),
        )


def discard(batches):
    return (batch for batch in batches if not batch.num_rows)


def run():
    yield on_dask(100, 2, 1)
    yield on_dask(100_000, 2, 1)
    yield on_dask(harness.scaled(DASK_ROWS), PARTITIONS, 2)
    yield from on_spark()


if __name__ == "__main__":
    harness.main(TITLE, run)
