"""The base of results, which is quicker to make than a Python object and cannot be changed."""

import cython


@cython.no_gc
@cython.cclass
class Snapshot:
    _moments = cython.declare(object, visibility="readonly")
    _details = cython.declare(object, visibility="readonly")

    def __cinit__(self, moments: object, details: object = None) -> None:
        self._moments = moments
        self._details = details
