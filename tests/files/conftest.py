import math
from collections import Counter
from dataclasses import dataclass

import pytest

from fivesums.files import names
from fivesums.files.reader import Reader, Selection
from fivesums.files.source import Source
from fivesums.files.table import Settings


@dataclass
class Read:
    names: list
    rows: list
    keys: list
    times: list
    omitted: dict


def _plain(value):
    return None if value is None or math.isnan(value) else value


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads columns from a file with this content. Missing values come back as None."""
    scratch = tmp_path_factory.mktemp("files") / "log.csv"

    def read(content, *columns, key=None, time=(), hint=True, **settings):
        path = content
        if isinstance(content, str | bytes):
            path = scratch
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        wanted = (*columns, *time) if hint else ()
        reader = Reader(Source(path.name, path), Settings(wanted=wanted, **settings))

        def index(column):
            return names.require(column, reader.table.names, path.name)

        selection = Selection([*map(index, columns)], key and index(key), [*map(index, time)])
        found = Read(reader.table.names, [], [], [], Counter())
        batches = []
        reader.read(selection, batches.append)
        for batch in batches:
            found.rows += zip(*(map(_plain, each.tolist()) for each in batch.values), strict=True)
            found.keys += batch.keys.to_pylist() if key else []
            found.times += [str(t).rstrip("0").rstrip(".") for t in batch.times] if time else []
            found.omitted.update(omission.reason for omission in batch.omissions)
        return found

    return read
