"""Draws lines with intervals, and every seed as a dot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from leaderboard.ranking import Standing
from leaderboard.report import style
from leaderboard.report.series import Band

_MOST_TICKS = 9


class Line(NamedTuple):
    label: str
    colour: str
    band: Band


@dataclass(frozen=True)
class Chart:
    """The axes on which lines are drawn.

    Attributes:
        optimum: The height of a dotted line, unless it is NaN.
        discrete: The lines join separate experiments, so each point gets a marker and a bar.
        log_x: Make the axis logarithmic above this value, and linear from there to 0.
    """

    x_label: str
    y_label: str
    optimum: float = math.nan
    discrete: bool = False
    log_x: float | None = None
    log_y: float | None = None


def draw_lines(lines: Sequence[Line], chart: Chart) -> Figure:
    """All on one pair of axes while colours last, and otherwise a panel for each."""
    if len(lines) > len(style.COLOURS):
        return _draw_apart(lines, chart)
    figure = style.new_figure(3.4)
    axes = figure.subplots()
    legend = [(_draw_line(axes, line, chart), style.fitted(line.label)) for line in lines]
    legend += [(dotted, "optimum") for dotted in _finish(axes, lines, chart, _MOST_TICKS)]
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    figure.legend(*zip(*legend, strict=True), loc="outside right upper")
    return figure


def draw_seeds(standings: Sequence[Standing], colours: Mapping[str, str]) -> Figure:
    """A row for each standing: its interval, its interquartile mean and each seed's score."""
    labels = [style.fitted(standing.label) for standing in standings]
    text_lines = max(label.count("\n") for label in labels) + 1
    figure = style.new_figure(0.9 + len(standings) * (0.16 + 0.13 * text_lines))
    axes = figure.subplots()
    axes.use_sticky_edges = False  # Or a dot at the end of a bar is cut in half.
    for place, standing in enumerate(standings):
        colour, (low, high) = colours[standing.label], standing.interval
        if not math.isnan(low):
            axes.barh(place, high - low, 0.62, low, color=colour, alpha=0.2, linewidth=0)
        axes.vlines(standing.iqm, place - 0.36, place + 0.36, color=style.INK, linewidth=1.3)
        # Each seed has a height of its own, so that equal scores don't hide each other.
        heights = place + np.linspace(-0.3, 0.3, len(standing.rows) + 2)[1:-1]
        axes.plot(standing.scores, heights, "o", color=colour, ms=4.5, mec="white", mew=0.4)
    if not math.isnan(optimum := standings[0].optimum):
        axes.axvline(optimum, color=style.INK, linestyle=":", linewidth=1)
        axes.text(optimum, 1.0, "optimum", ha="center", va="bottom", color=style.MUTED).set(
            transform=axes.get_xaxis_transform()
        )
    axes.set_yticks(range(len(standings)), labels, color=style.INK)
    axes.set(ylim=(len(standings) - 0.4, -0.6), xlabel="Net reward over the run")
    axes.xaxis.set_major_formatter(style.tick_label)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", visible=False)
    axes.spines["left"].set_visible(False)
    return figure


def _draw_apart(lines: Sequence[Line], chart: Chart) -> Figure:
    figure, grid = style.panels(len(lines), aspect=0.72, sharex=True, sharey=True)
    for axes, line in zip(grid, lines, strict=True):
        _draw_line(axes, line, chart)
        axes.set_title(style.fitted(line.label), fontsize=8)
        axes.tick_params(labelsize=7.5)
    # The panels share their limits, which can be fixed only once all are drawn.
    for axes in grid:
        _finish(axes, lines, chart, ticks=4)
    figure.supxlabel(chart.x_label)
    figure.supylabel(chart.y_label)
    return figure


def _draw_line(axes: Axes, line: Line, chart: Chart) -> Artist:
    x, middle, low, high = line.band
    if chart.discrete:
        axes.vlines(x, low, high, color=line.colour, alpha=0.3, linewidth=5)
    else:
        axes.fill_between(x, low, high, color=line.colour, alpha=0.15, linewidth=0)
    marker = "o" if chart.discrete or len(x) == 1 else ""
    return axes.plot(x, middle, color=line.colour, marker=marker, markersize=4)[0]


def _finish(axes: Axes, lines: Sequence[Line], chart: Chart, ticks: int) -> list[Artist]:
    """Scale and mark the axes. Returns the optimum's line, if there is one."""
    if chart.log_x:
        axes.set_xscale("symlog", linthresh=chart.log_x, linscale=0.4)
        axes.minorticks_off()
    if chart.log_y:
        axes.set_yscale("symlog", linthresh=chart.log_y, linscale=0.4)
        axes.set_ylim(-0.2 * chart.log_y, 1.4)
    if chart.discrete:
        points = np.unique(np.concatenate([line.band.x for line in lines]))
        axes.set_xticks(points[:: math.ceil(len(points) / ticks)])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
        axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(style.short_tick_label)
    axes.yaxis.set_major_formatter(style.tick_label)
    if math.isnan(chart.optimum):
        return []
    return [axes.axhline(chart.optimum, color=style.INK, linestyle=":", linewidth=1)]
