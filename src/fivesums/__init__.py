"""Exact, mergeable streaming statistics."""

from fivesums.errors import FiveSumsError, InputError, MergeError, StateError

__all__ = ["FiveSumsError", "InputError", "MergeError", "StateError"]
