"""Matplotlib figures as inline SVG that follows the page into light or dark."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, LogFormatterMathtext

from neuron_path.teaching.markup import Html

# The light values in theme.css. `render` swaps each for its variable.
INK, MUTED, LINE = "#1c2430", "#535f70", "#c5cdd8"
BLUE, TEAL, ORANGE, VIOLET, RED = "#1f5fbf", "#0b7268", "#a84b00", "#6b3fc4", "#b3261e"
_VARIABLES = {
    INK: "ink",
    MUTED: "muted",
    LINE: "line",
    BLUE: "blue",
    TEAL: "teal",
    ORANGE: "orange",
    VIOLET: "violet",
    RED: "red",
}
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": LINE,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": f"cycler(color={[BLUE, ORANGE, TEAL, VIOLET, RED]})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "grid.alpha": 0.5,
    "grid.color": LINE,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


@contextmanager
def drawing(width: float = 7, height: float = 2.8) -> Iterator[Figure]:
    """A figure in the course's style. Draw on it and `render` it inside the block."""
    with mpl.rc_context(_STYLE):
        yield Figure(figsize=(width, height), layout="constrained")


def render(figure: Figure, description: str) -> Html:
    """`description` says what the figure shows, for readers who cannot see it."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # A log axis writes its labels in TeX, which is off so that a dollar sign stays one.
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter("{x:,.12g}")
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(LogFormatter())
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", transparent=True, metadata={"Date": None})
    svg = "<svg" + buffer.getvalue().split("<svg", 1)[1]
    # Matplotlib's style sheet has a `*` rule, which inline would reach the whole page.
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg, flags=re.DOTALL)
    for colour, name in _VARIABLES.items():
        svg = svg.replace(f": {colour}", f": var(--np-{name}, {colour})")
    label = f'<svg role="img" aria-label="{escape(description)}" stroke-linejoin="round"'
    return Html(svg.replace("<svg", label, 1), description)
