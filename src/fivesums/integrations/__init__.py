"""Adapters for Dask, Spark and Prometheus. Each needs the extra of its name."""
