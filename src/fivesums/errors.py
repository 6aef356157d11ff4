"""The exceptions that fivesums raises."""


class FiveSumsError(ValueError):
    """Base of every error that fivesums raises."""


class InputError(FiveSumsError):
    """A value, column, file or setting cannot be used."""


class MergeError(FiveSumsError):
    """Two states cannot be merged or subtracted."""


class StateError(FiveSumsError):
    """Saved bytes are damaged, impossible, too new or too large."""
