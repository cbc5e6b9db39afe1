"""A figure as plain data. The page has it as SVG, from a template: matplotlib would take a third of the whole run."""

from typing import Any, NamedTuple

import numpy as np

from propriety._inputs.arrays import Floats
from propriety._inputs.odds import logit

_LETTERS = 34  # that fit along a frame
_SCALES: dict[str, Any] = {"linear": np.positive, "log": np.log, "logit": logit}


class Axis(NamedTuple):
    """One side of the frame."""

    label: str
    low: float
    high: float
    ticks: dict[float, str]
    scale: str = "linear"

    def share(self, values: Any) -> Floats:
        """Return how far along the axis some values are, from 0 to 1."""
        (low, high), scaled = (_SCALES[self.scale](np.asarray(x, float)) for x in ([self.low, self.high], values))
        return (scaled - low) / (high - low)

    def spaced(self) -> dict[float, str]:
        """Return as many of the ticks as have room for their words side by side."""
        kept, free = {}, -np.inf
        for tick, words in self.ticks.items():
            if (at := _LETTERS * float(self.share(tick))) - len(words) / 2 >= free:
                kept[tick], free = words, at + len(words) / 2 + 1
        return kept


class Mark(NamedTuple):
    """Some points. The style is "-", "--" or ":" for a line, "." or "o" for dots, or "area" for what they enclose."""

    x: Any
    y: Any
    color: str
    style: str = "-"
    label: str = ""


class Chart(NamedTuple):
    """The marks are drawn in their order."""

    across: Axis
    up: Axis
    marks: list[Mark]
    shape: float = 0.7  # the frame's height over its width

    def path(self, mark: Mark, width: float) -> str:
        """Write a mark as an SVG path, in a frame of this width. A NaN breaks a line."""
        x, y = width * self.across.share(mark.x), width * self.shape * (1 - self.up.share(mark.y))
        y = y.clip(-10 * width, 10 * width)  # browsers drop the dashes of a line that runs far out of view
        there = np.isfinite(x + y)
        joined = np.append(False, there[:-1]) & (mark.style not in (".", "o"))
        points = np.column_stack([joined, x, y])[there].tolist()
        return "".join(f"L{x:.1f} {y:.1f}" if goes_on else f"M{x:.1f} {y:.1f}h0" for goes_on, x, y in points)

    def plot(self) -> Any:
        """Draw it with matplotlib, and return the axes."""
        import matplotlib.pyplot as plt

        figure, ax = plt.subplots(figsize=(6, 1.2 + 4.8 * self.shape), layout="constrained")
        for x, y, color, style, label in self.marks:
            if style == "area":
                ax.fill(x, y, color=color, alpha=0.25, linewidth=6 * (len(x) == 2), label=label)
            else:
                ax.plot(x, y, style, color=color, markersize=10, label=label)
        for name, axis, ticks in (("x", self.across, self.across.spaced()), ("y", self.up, self.up.ticks)):
            ax.set(**{f"{name}scale": axis.scale, f"{name}label": axis.label})
            ax.set(**{f"{name}ticks": [*ticks], f"{name}ticklabels": [*ticks.values()]})
            ax.set(**{f"{name}lim": (axis.low, axis.high)})
        ax.minorticks_off()
        figure.legend(loc="outside upper center", ncols=2)
        return ax
