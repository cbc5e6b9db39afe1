"""What the plots share."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes


def read_axes(ax: Any) -> Axes:
    """Return the caller's axes, or those of a new figure."""
    if ax is None:
        return plt.subplots()[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    return ax


def as_text(name: Any) -> str:
    """Escape a user's words, so that matplotlib does not typeset what lies between two dollar signs."""
    return str(name).replace("$", r"\$")
