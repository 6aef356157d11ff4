"""The `fivesums` command: options in, tables out."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from fivesums.cli.arguments import UsageError, parse
from fivesums.cli.startup import start_lean
from fivesums.cli.terminal import tell, tolerate_any_encoding
from fivesums.errors import FiveSumsError

__all__ = ["main", "run"]


def main() -> int:
    """Run the command as this process's whole job."""
    start_lean()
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
