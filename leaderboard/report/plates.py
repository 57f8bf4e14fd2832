"""The figures of one setting, each with its data and its caption."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from leaderboard.ranking import FEWEST_SEEDS, NET_REWARD, Standing
from leaderboard.records import count
from leaderboard.report import series
from leaderboard.report.document import Plate
from leaderboard.report.drawing.dots import Strip, draw_strips
from leaderboard.report.drawing.heat_map import draw_query_maps
from leaderboard.report.drawing.lines import Band, Chart, Line, draw_lines, draw_panels
from leaderboard.report.drawing.shares import draw_shares
from leaderboard.report.drawing.style import COLOURS, Colours, colours_for
from leaderboard.report.results import Results
from leaderboard.report.traces import Trace, windows
from leaderboard.tables import RATE_STEPS, SHOWN

MOST_DRAWN = 40
_MOST_METRICS = 24
_SHIPPED_RIVALS = 5

ESTIMATE = f"the interquartile mean over seeds, with its 95% interval from {FEWEST_SEEDS} seeds up"
ABOUT_RIVALS = "Bold lines are these runs, and thin ones the best shipped agents."


@dataclass(frozen=True)
class Cast:
    """Who is drawn in a section's figures, by label.

    Attributes:
        featured: Those that get lines, best first: the user's own, and the best shipped ones.
        bold: The user's own, if they stand beside shipped ones.
    """

    featured: Sequence[str]
    bold: frozenset[str]
    colours: Colours

    @classmethod
    def of(cls, is_borrowed: Mapping[str, bool], preferred: Colours | None = None) -> Cast:
        own = [label for label, borrowed in is_borrowed.items() if not borrowed][:MOST_DRAWN]
        rivals = [label for label, borrowed in is_borrowed.items() if borrowed][:_SHIPPED_RIVALS]
        featured = [label for label in is_borrowed if label in own or label in rivals]
        colours = colours_for([*own, *rivals, *is_borrowed], preferred)
        return cls(featured, frozenset(own if rivals else ()), colours)

    def first(self, labels: Sequence[str], most: int) -> list[str]:
        """The first `most` of these, in their order, but leaving out a bold one last of all."""
        kept = set(sorted(labels, key=lambda label: label not in self.bold)[:most])
        return [label for label in labels if label in kept]

    def lines(self, bands: Mapping[str, Band]) -> list[Line]:
        return [Line(name, self.colours[name], b, name in self.bold) for name, b in bands.items()]

    def plate(self, name: str, caption: str, bands: Mapping[str, Band], chart: Chart) -> Plate:
        if 0 < len(self.bold.intersection(bands)) < len(bands):
            caption += f" {ABOUT_RIVALS}"
        return Plate(name, caption, partial(draw_lines, self.lines(bands), chart))


def cast_of(
    standings: Sequence[Standing], results: Results, preferred: Colours | None = None
) -> Cast:
    return Cast.of({each.label: each.entry in results.borrowed for each in standings}, preferred)


def run_plates(standings: Sequence[Standing], results: Results, cast: Cast) -> list[Plate]:
    """Scores, and where there are records, all that happened on the way to them.

    The standings are of equally long runs in one env.
    """
    by_label = {standing.label: standing for standing in standings}
    traces = {
        name: found for name in cast.featured if (found := results.traces(by_label[name].rows))
    }
    plates = [_scores(by_label, cast, without_curves=len(cast.featured) - len(traces))]
    if traces:
        askers = {name: found for name, found in traces.items() if by_label[name].queries}
        steps = standings[0].entry.setting.steps
        optimum = RATE_STEPS * standings[0].optimum / steps
        plates += _earning(traces, cast, steps, optimum)
        plates += _asking(askers, cast, steps, some_never_ask=len(askers) < len(traces))
        plates += _metrics(traces, cast, steps)
    return plates


def _scores(by_label: Mapping[str, Standing], cast: Cast, without_curves: int) -> Plate:
    scored = [label for label, standing in by_label.items() if standing.has_score]
    drawn = [by_label[label] for label in cast.first(scored, MOST_DRAWN)]
    shown = SHOWN[drawn[0].by]
    strips = [
        Strip(
            each.label,
            cast.colours[each.label],
            shown.scale * each.iqm,
            (shown.scale * each.interval[0], shown.scale * each.interval[1]),
            [shown.scale * score for score in each.scores],
        )
        for each in drawn
    ]
    caption = f"Each dot is one seed. The line and the bar are {ESTIMATE}."
    if len(drawn) < len(scored):
        caption += f" Figures show the first {MOST_DRAWN} of {len(scored):,} entries."
    if without_curves:
        missing = count(without_curves, "agent")
        caption += f" A board has scores only, so there are no curves for {missing}."
    optimum = drawn[0].optimum if drawn[0].by == NET_REWARD else math.nan
    return Plate("scores", caption, partial(draw_strips, strips, shown.axis, optimum, "optimum"))


Traces = Mapping[str, Sequence[Trace]]


def _earning(traces: Traces, cast: Cast, steps: int, optimum: float) -> Iterator[Plate]:
    if bands := _bands(traces, series.episode_return):
        caption = f"The net return of the episodes that end, {_in_windows(steps)}: {ESTIMATE}."
        yield cast.plate("returns", caption, bands, Chart("Step", SHOWN["episode_return"].axis))
    dotted = "" if math.isnan(optimum) else " The dotted line is what free optimal advice earns."
    caption = f"Reward less the price of queries, {_in_windows(steps)}: {ESTIMATE}.{dotted}"
    chart = Chart("Step", f"Net reward per {RATE_STEPS:,} steps", optimum)
    yield cast.plate("learning", caption, _bands(traces, series.reward_rate), chart)
    if bands := _bands(traces, series.solo_rate):
        caption = f"What each agent's policy earns in tests with no teacher: {ESTIMATE}.{dotted}"
        yield cast.plate("solo", caption, bands, Chart("Step", SHOWN["solo_rate"].axis, optimum))


def _asking(askers: Traces, cast: Cast, steps: int, some_never_ask: bool) -> Iterator[Plate]:
    if not askers:
        return
    one_query = 10 ** math.floor(-math.log10(steps / windows(steps)))
    caption = (
        f"How often agents ask, {_in_windows(steps)}: {ESTIMATE}. "
        "The axis is logarithmic, with 0 added at its foot."
    )
    if some_never_ask:
        caption += " Agents that never ask are left out."
    chart = Chart("Step", "Queries per step", log_y=one_query)
    yield cast.plate("query-rate", caption, _bands(askers, series.query_rate), chart)
    if shares := {name: found for name in askers if (found := series.offer_shares(askers[name]))}:
        caption = (
            f"Each offer's share of the queries that all seeds made, {_in_windows(steps)}. "
            "A gap is a window with none. Offers are named by the terms that set them apart."
        )
        yield Plate("offers", caption, partial(draw_shares, shares, "Share of queries"))
    if maps := {name: heat for name in askers if (heat := series.query_map(askers[name]))}:
        caption = (
            "Where agents ask, averaged over the seeds that share the first seed's maze. "
            "The square is the start, the star the goal, and discs are holes."
        )
        yield Plate("query-map", caption, partial(draw_query_maps, maps))


def _metrics(traces: Traces, cast: Cast, steps: int) -> Iterator[Plate]:
    reporters = [label for label, found in traces.items() if found[0].metrics]
    drawn = {label: traces[label] for label in cast.first(reporters, len(COLOURS))}
    names = dict.fromkeys(name for found in drawn.values() for name in found[0].metrics)
    panels = {
        name: cast.lines(bands)
        for name in islice(names, _MOST_METRICS)
        if (bands := _bands(drawn, partial(series.metric, name=name)))
    }
    if panels:
        caption = f"The agents' own figures, averaged {_in_windows(steps)}: {ESTIMATE}."
        if len(names) > _MOST_METRICS or len(drawn) < len(reporters):
            caption += f" It shows up to {_MOST_METRICS} figures of up to {len(COLOURS)} agents."
        yield Plate("metrics", caption, partial(draw_panels, panels, Chart("Step", "")))


def _bands(traces: Traces, band_of: Callable[[Sequence[Trace]], Band | None]) -> dict[str, Band]:
    return {label: band for label, found in traces.items() if (band := band_of(found))}


def _in_windows(steps: int) -> str:
    return f"in windows of {steps / windows(steps):,.0f} steps"
