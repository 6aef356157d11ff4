"""States as bytes and as files."""

from fivesums.persistence.checkpoints import load, save
from fivesums.persistence.states import combine, from_bytes

__all__ = ["combine", "from_bytes", "load", "save"]
