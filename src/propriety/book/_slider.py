"""A figure with a slider, shown three ways: in the site, in JupyterLab and in print.

Every position is computed in advance, so the page needs no server.
"""

import base64
import html
import io
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any, Literal

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from propriety._style import NEUTRAL
from propriety.plot._axes import as_text

_MATPLOTLIB = {"solid": "-", "dash": "--", "dot": ":", "points": "o"}
_ALERT, _INK = "#b3261e", "#222222"


@dataclass(frozen=True)
class Curve:
    """One line, or one set of points, in a figure with a slider.

    Parameters
    ----------
    name : str
        Its entry in the legend, and what identifies it from one position of the slider to the next. A name that
        starts with an underscore stays out of the legend.
    x, y : array_like
        A NaN breaks the line.
    color, style : str
        Any colour that plotly and matplotlib share, and one of "solid", "dash", "dot" and "points".
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    color: str = NEUTRAL
    style: Literal["solid", "dash", "dot", "points"] = "solid"


class Alert(str):
    """A slider's readout that the reader must not miss, such as "Infeasible". It is shown in red."""


@dataclass(frozen=True)
class _Frame:
    setting: str
    readout: str
    curves: Sequence[Curve]

    @property
    def ink(self) -> str:
        return _ALERT if isinstance(self.readout, Alert) else _INK


def slider(
    draw: Callable[[float], tuple[str, Sequence[Curve]]],
    values: Iterable[float],
    *,
    name: str,
    start: float,
    xlabel: str,
    ylabel: str,
    xlim: tuple[float, float],
    ylim: tuple[float, float],
) -> None:
    """Display, in a notebook, a figure that changes with one slider. It needs plotly and IPython.

    Parameters
    ----------
    draw : callable
        Given a position of the slider, returns a sentence that reads out the result, and a list of `Curve`.
        The sentence may be an `Alert`.
    values : iterable of float
        The positions.
    name : str
        What the slider sets.
    start : float
        The figure opens, and is printed, at the position nearest to this.
    xlabel, ylabel, xlim, ylim
        Each axis's name, and its two ends.
    """
    from IPython.display import display

    positions = [float(value) for value in values]
    if not positions:
        raise ValueError("values is empty. Give the slider at least one position.")
    frames = [_Frame(f"{value:.4g}", *draw(value)) for value in positions]
    first = int(np.argmin(np.abs(np.subtract(positions, start))))
    axes = {"xlabel": xlabel, "ylabel": ylabel, "xlim": xlim, "ylim": ylim}
    traces, layout = _traces(frames), _layout(**axes)
    bundle = {
        "text/html": _for_site(frames, traces, layout, name, first),
        "application/vnd.plotly.v1+json": _for_lab(frames, traces, layout, name, first),
        "application/pdf": _for_print(frames[first], name, axes),  # JupyterLab would show a PNG instead of the slider
        "text/plain": f"<Figure with a slider for {name}>",
    }
    display(bundle, raw=True)


def _traces(frames: list[_Frame]) -> list[list[dict[str, Any]]]:
    """Give every frame the same traces in the same order, as plotly's animation needs, leaving absent ones empty."""
    blank = {curve.name: replace(curve, x=[], y=[]) for frame in frames for curve in frame.curves}
    return [[_trace(curve) for curve in (blank | {c.name: c for c in frame.curves}).values()] for frame in frames]


def _trace(curve: Curve) -> dict[str, Any]:
    x, y = ([float(f"{v:.5g}") if np.isfinite(v) else None for v in np.ravel(axis)] for axis in (curve.x, curve.y))
    trace: dict[str, Any] = {"type": "scatter", "x": x, "y": y, "name": _escape(curve.name), "hoverinfo": "x+y"}
    trace["showlegend"] = not curve.name.startswith("_")
    if curve.style == "points":
        return trace | {"mode": "markers", "marker": {"color": curve.color, "size": 11}}
    width = 3 if curve.style == "solid" else 2
    return trace | {"mode": "lines", "line": {"color": curve.color, "dash": curve.style, "width": width}}


def _layout(xlabel: Any, ylabel: Any, xlim: Any, ylim: Any) -> dict[str, Any]:
    axis = {"fixedrange": True, "showgrid": False, "zeroline": False, "showline": True, "ticks": "outside"}
    return {
        "xaxis": axis | {"title": {"text": _escape(xlabel)}, "range": [float(end) for end in xlim]},
        "yaxis": axis | {"title": {"text": _escape(ylabel)}, "range": [float(end) for end in ylim]},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 58, "r": 12, "t": 40, "b": 52},
        "font": {"size": 13, "color": _INK},
        "height": 410,
        "dragmode": False,  # or the chart swallows a swipe that was meant to scroll the page
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
    }


def _for_site(frames: list[_Frame], traces: list[Any], layout: dict[str, Any], name: str, first: int) -> str:
    """The browser's own slider works from a keyboard and on a phone, and its readout wraps."""
    from plotly.io.json import to_json_plotly  # it escapes whatever could close a script element

    texts = [[frame.setting, frame.readout, isinstance(frame.readout, Alert)] for frame in frames]
    data = to_json_plotly({"texts": texts, "traces": traces, "layout": layout})
    template = resources.files(__package__).joinpath("slider.html").read_text(encoding="utf-8")
    return template.format(name=html.escape(name), last=len(frames) - 1, first=first, data=data)


def _for_lab(frames: list[_Frame], traces: list[Any], layout: dict[str, Any], name: str, first: int) -> dict[str, Any]:
    def title(frame: _Frame) -> dict[str, Any]:
        words = "<br>".join(map(_escape, textwrap.wrap(frame.readout, 90)))
        return {"title": {"text": words, "font": {"size": 14, "color": frame.ink}, "y": 0.95}}

    jump = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}
    steps = [{"label": frame.setting, "method": "animate", "args": [[str(i)], jump]} for i, frame in enumerate(frames)]
    control = {"active": first, "steps": steps, "currentvalue": {"prefix": f"{_escape(name)}: "}, "pad": {"t": 55}}
    room = {"height": 560, "margin": layout["margin"] | {"t": 110}}
    return {
        "data": traces[first],
        "layout": layout | title(frames[first]) | room | {"sliders": [control]},
        "frames": [{"name": str(i), "data": traces[i], "layout": title(frame)} for i, frame in enumerate(frames)],
    }


def _for_print(frame: _Frame, name: str, axes: dict[str, Any]) -> str:
    figure = Figure(figsize=(6, 4.2), layout="constrained")
    ax = figure.subplots()
    for curve in frame.curves:
        ax.plot(curve.x, curve.y, _MATPLOTLIB[curve.style], color=curve.color, label=as_text(curve.name))
    ax.set(**{key: as_text(value) if key.endswith("label") else value for key, value in axes.items()})
    ax.set_title(as_text(f"{name}: {frame.setting}\n{textwrap.fill(frame.readout, 72)}"), fontsize=10, color=frame.ink)
    figure.legend(loc="outside lower center", ncols=3, fontsize=9)
    picture = io.BytesIO()
    figure.savefig(picture, format="pdf")
    return base64.b64encode(picture.getvalue()).decode()


def _escape(text: str) -> str:
    return html.escape(text, quote=False).replace("$", "&#36;")
