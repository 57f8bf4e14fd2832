"""The look that all figures share."""

import math
import textwrap
from collections.abc import Iterable
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, MUTED, FAINT = "#1e273a", "#66718a", "#dfe3ec"
# Okabe and Ito's colours, which the colour-blind can tell apart, less their pale yellow.
_DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
COLOURS = (*_DISTINCT, "#5d3a9b", "#8c6d31", "#3b3b3b", "#a6b61e")
WIDTH = 8.0  # inches

SETTINGS: dict[Any, Any] = {
    # An agent's name may hold a dollar sign, which must not start a formula.
    "text.parse_math": False,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "figure.labelsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "askhelp",
}

_LINE_LENGTH, _LONGEST_LABEL = 28, 80


def colours_for(labels: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(labels), cycle(COLOURS)))


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def panels(number: int, aspect: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """A grid of up to four panels a row, each `aspect` times as high as it is wide."""
    rows = math.ceil(number / 4)
    columns = math.ceil(number / rows)
    side = WIDTH / max(columns, 2.5)
    figure = new_figure(rows * side * aspect + 0.5, min(WIDTH, columns * side + 1))
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for place in range(number, len(grid)):
        grid[place].remove()
        grid[place - columns].tick_params(labelbottom=True)
    return figure, grid[:number]


def fitted(label: str) -> str:
    """Wrap a label. A very long one loses its middle, since its two ends tell it from others."""
    if len(label) > _LONGEST_LABEL:
        label = f"{label[: _LONGEST_LABEL // 2]}…{label[-_LONGEST_LABEL // 2 :]}"
    parts = label.replace(":", ":\n", 1).splitlines() if len(label) > _LINE_LENGTH else [label]
    return "\n".join(textwrap.fill(part, _LINE_LENGTH, break_on_hyphens=False) for part in parts)


def tick_label(value: float, _position: object = None) -> str:
    return f"{round(value, 10):z,.10g}".replace("-", "\N{MINUS SIGN}")


def short_tick_label(value: float, _position: object = None) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return tick_label(value / size) + letter
    return tick_label(value)
