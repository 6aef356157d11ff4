"""Makes a fork wait for the libraries that fivesums loads on first use.

A child forked while another thread is importing a module would wait for that module for ever.
"""

import importlib
import os
from contextlib import suppress

_LOADED_LATE = ("fivesums", "fractions", "numpy", "pyarrow", "scipy")


def _finish_imports() -> None:
    # Only this private table shows an import that has not yet reached sys.modules.
    under_way = getattr(getattr(importlib, "_bootstrap", None), "_module_locks", {})
    for name in list(under_way):
        if name.partition(".")[0] in _LOADED_LATE:
            with suppress(ImportError, RuntimeError):
                importlib.import_module(name)


os.register_at_fork(before=_finish_imports)
