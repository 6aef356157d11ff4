"""Files and pipes to columns.

A `Source` gives bytes. A `Table` (delimited text, JSON Lines, Parquet or a sheet) finds its columns
in them and cuts its rows into blocks of cells. `batches` turns cells into numbers, times and keys.

Nothing is imported here, so that each format's library loads only when a file needs it.
"""
