"""Settings for the whole process. Most of a small job's time goes on imports that it never uses."""

import ctypes
import gc
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from typing import Any

# pyarrow imports these wherever they are installed, and works without them.
_UNUSED = ("pandas", "cloudpickle")
# scipy.special touches every submodule of numpy, and so loads even these.
_DEFERRED = ("numpy.f2py", "numpy.testing")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def start_lean() -> None:
    """Call this only where the command line is the process's whole job."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _Finder())
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """glibc returns each block of text to the system, and then faults the next in page by page."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt:
        mallopt(_M_TRIM_THRESHOLD, 32 << 20)
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in _UNUSED:
            raise ModuleNotFoundError(f"the command line does not use {name}", name=name)
        spec = PathFinder.find_spec(name, path) if name in _DEFERRED else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec
