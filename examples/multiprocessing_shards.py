"""Fit one line to shards that several processes read. Only the states come back."""

from multiprocessing import Pool

import numpy as np

from fivesums import FiveSums, combine

SHARDS = range(8)


def read_shard(number):
    """Stands in for reading a file."""
    rng = np.random.default_rng(number)
    x = rng.uniform(0, 100, 100_000)
    return x, 2.5 * x + 7 + rng.normal(size=len(x))


def summarise(number):
    return FiveSums.of(*read_shard(number)).to_bytes()


def in_parallel():
    with Pool() as pool:
        return combine(pool.imap_unordered(summarise, SHARDS))  # any order gives the same bytes


if __name__ == "__main__":
    total = in_parallel()
    one_pass = FiveSums.of(*np.hstack([read_shard(number) for number in SHARDS]))
    print(total.fit())
    print("The same bytes as one pass:", total.to_bytes() == one_pass.to_bytes())
