"""The error for an adapter whose library is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"fivesums.integrations.{extra} needs {error.name}: pip install 'fivesums[{extra}]'",
            name=error.name,
        ) from error
