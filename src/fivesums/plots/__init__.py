"""Results as figures. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from fivesums.plots.matrix import correlations
from fivesums.plots.pairs import bland_altman, scatter
from fivesums.plots.points import MOST_POINTS
from fivesums.plots.series import history

__all__ = ["MOST_POINTS", "bland_altman", "correlations", "history", "scatter"]
