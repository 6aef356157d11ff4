"""The `fivesums` command: options in, tables out."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from fivesums.cli.arguments import UsageError, parse
from fivesums.cli.terminal import tell, tolerate_any_encoding
from fivesums.errors import FiveSumsError

__all__ = ["main", "run"]


def main() -> int:
    """Run the command as this process's whole job."""
    _start_lean()
    tolerate_any_encoding()
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader has gone, as `head` does; the flush at exit must not complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    finally:
        gc.freeze()  # Spares the interpreter a last walk through every module's objects.


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    try:
        options = parse(arguments)
        from fivesums.cli.command import execute

        execute(options)
    except UsageError as error:
        tell(str(error))
        return 2
    except FiveSumsError as error:
        tell(str(error))
        return 1
    except BrokenPipeError:
        raise
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    return 0


def _start_lean() -> None:
    """Most of a small job's time goes on imports, so do without what it does not need."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if "pandas" not in sys.modules:
        sys.meta_path.insert(0, _WithoutPandas())


class _WithoutPandas:
    """pyarrow imports pandas wherever it is installed, which takes longer than the job itself."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line does not use pandas", name=name)
