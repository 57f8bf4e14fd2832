"""Rewrite the manual's tables and figures, and the package's curves, from the shipped runs.

This is `make tables`. A page holds what it generates between a recipe and `<!-- end -->`:

    <!-- askhelp COMMAND -->            The command's tables
    <!-- top 5 of askhelp COMMAND -->   The first five lines of each
    <!-- table NAME -->                 One of `TABLES`
    <!-- figure NAME: ALT TEXT -->      A report's or a study's figure, kept in docs/images/
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.ranking import Standing, rank, rank_overall
from leaderboard.records import SHIPPED_BOARD, SUFFIX, read_record
from leaderboard.report.document import Section
from leaderboard.report.page import render
from leaderboard.report.results import Results
from leaderboard.report.summing_up import overall_section
from leaderboard.report.traces import write_shipped_curves
from leaderboard.settings import PROTOCOL_SEEDS, find_tracks
from leaderboard.studies import bandit
from leaderboard.studies.catalogue import BANDIT, SUMMARIES, find_study, with_stable_agents
from leaderboard.studies.experiment import Experiment
from leaderboard.studies.summary import study_section
from leaderboard.tables import TEXT_FORMATS, Table

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
BOARDS = (SHIPPED_BOARD, ROOT / "docs/results/studies.csv")
RECORDS = sorted((ROOT / "results").rglob(f"*{SUFFIX}"))
BLOCK = re.compile(
    r"^<!-- (?P<recipe>(top (?P<lines>\d+) of )?(?P<kind>askhelp|table|figure) (?P<what>.+)) -->\n"
    r"(?s:.*?)<!-- end -->",
    re.MULTILINE,
)
NO_RUNS = "The board has no such runs yet."

_STABLE_POINTS = {
    "price": ("price 0.00125", "price 0.005", "price 0.02", "price 0.08"),
    "teacher-quality": ("p 0.75", "p 0.5", "voe"),
}
_HEADING_LINES = 2


def stable_table() -> Table:
    lines = []
    for name, labels in _STABLE_POINTS.items():
        published, stable = _pair(name)
        twins = zip(published.study.points, stable.study.points, strict=True)
        points = {point.label: (point, twin) for point, twin in twins}
        for point, twin in map(points.get, labels):
            old, new = _standings(published).get(point.label), _standings(stable).get(twin.label)
            case = "Never asking" if point.agent == "voe" else point.label.capitalize()
            lowest = f"{min(new.scores):,.0f}" if new else "-"
            thesis = f"{point.published.net_reward:,.0f}"
            lines.append(
                [case.replace("P ", "teacher_p "), _median(old), _median(new), lowest, thesis]
            )
    return Table(("Case", "As published", "Stable", "Its lowest seed", "Thesis"), lines, {0})


def verdicts_table() -> Table:
    lines = []
    for name in SUMMARIES.keys() - {BANDIT}:
        columns = []
        for experiment in _pair(name):
            runs = {label: standing.rows for label, standing in _standings(experiment).items()}
            columns.append([claim.judge(runs) for claim in experiment.study.claims])
        lines += [[name, old.claim, str(old), str(new)] for old, new in zip(*columns, strict=True)]
    lines.sort(key=lambda line: list(SUMMARIES).index(line[0]))
    return Table(("Study", "Claim", "As published", "Stable"), lines, range(4))


def ablation_table() -> Table:
    runs = pd.read_csv(ROOT / "benchmarks/ablate_trust.csv")
    whole = runs[runs.without == "Nothing"].groupby("track").share

    def spread(shares: pd.Series) -> str:
        return f"{100 * shares.mean():.0f} ({100 * shares.min():.0f} to {100 * shares.max():.0f})"

    lines = []
    cases = runs[runs.without != "Nothing"].groupby(["without", "parameters", "track"], sort=False)
    for (part, parameters, track), shares in cases.share:
        ((name, value),) = json.loads(parameters).items()
        change = f"{name}={value:g}" if type(value) is float else f"{name}={json.dumps(value)}"
        lines.append([part, change, track, spread(whole.get_group(track)), spread(shares)])
    return Table(("Part", "Turned off by", "Track", "With it", "Without"), lines, range(3))


TABLES = {
    "ablation": ablation_table,
    "stable": stable_table,
    "verdicts": verdicts_table,
    BANDIT: lambda: _bandit().tables[0],
}


def refreshed(block: re.Match[str], page: Path) -> str:
    """The block, with what its recipe gives today."""
    if block["kind"] == "figure":
        name, _, words = block["what"].partition(": ")
        image = ROOT / f"docs/images/{name}.svg"
        link = image.relative_to(page.parent).as_posix()
        parts = [f"![{words}]({link})"] if image.exists() else []
    else:
        if block["kind"] == "table":
            markdown = TEXT_FORMATS["markdown"]([TABLES[block["what"]]()], "", "")
        else:
            markdown = _printed(block["what"].split())
        parts = _tables_of(markdown, block["lines"] and int(block["lines"])) or [NO_RUNS]
    return "\n\n".join([f"<!-- {block['recipe']} -->", *parts, "<!-- end -->"])


def _printed(arguments: list[str]) -> str:
    if arguments[0] == "reproduce":
        arguments += [f"--seeds={len(PROTOCOL_SEEDS)}", *(f"--from={path}" for path in BOARDS)]
    result = CliRunner().invoke(app, [*arguments, "--format=markdown"], catch_exceptions=False)
    if result.exit_code:
        raise SystemExit(result.output)
    return result.stdout


def _tables_of(markdown: str, lines: int | None) -> list[str]:
    """Its tables, and what the marks beside their ranks mean."""
    tables = [
        "\n".join(paragraph.splitlines()[: lines and _HEADING_LINES + lines])
        for paragraph in markdown.split("\n\n")
        if paragraph.startswith("|")
    ]
    marks = tuple(re.findall(r"^\| +(\\~|\?)", "\n".join(tables), re.MULTILINE))
    return tables + [line for line in markdown.splitlines() if line.startswith(marks)]


def _pair(name: str) -> tuple[Experiment, Experiment]:
    study = find_study(name)
    return Experiment(study, PROTOCOL_SEEDS), Experiment(with_stable_agents(study), PROTOCOL_SEEDS)


def _standings(experiment: Experiment) -> Mapping[str, Standing]:
    return experiment.standings(_results(*BOARDS).rows)


def _median(standing: Standing | None) -> str:
    if standing is None:
        return "not run"
    seeds = f" ({len(standing.rows)} of {len(PROTOCOL_SEEDS)} seeds)" * standing.provisional
    return f"{standing.median:,.0f}{seeds}"


@cache
def _results(*sources: Path) -> Results:
    return Results(sources)


@cache
def _bandit() -> Section:
    return bandit.bandit_section(range(bandit.SEEDS), bandit.SAMPLES)


def _sections() -> Iterator[Section]:
    results = _results(*BOARDS, *RECORDS)
    if overall := rank_overall(rank(results.rows), find_tracks(["suite"])):
        yield overall_section(overall, results, {})
    for name in SUMMARIES.keys() - {BANDIT}:
        yield from (study_section(each, results, plates=True) for each in _pair(name))
    yield _bandit()


def _draw_figures() -> None:
    blocks = (block for page in PAGES for block in BLOCK.finditer(page.read_text("utf-8")))
    wanted = {block["what"].partition(": ")[0] for block in blocks if block["kind"] == "figure"}
    for section in _sections():
        for plate in section.plates:
            if (name := f"{section.name}-{plate.name}") in wanted:
                (ROOT / f"docs/images/{name}.svg").write_bytes(render(plate)["svg"])


def main() -> None:
    write_shipped_curves(record for record in map(read_record, RECORDS) if record.row.track)
    _draw_figures()
    for page in PAGES:
        text = BLOCK.sub(lambda block, page=page: refreshed(block, page), page.read_text("utf-8"))
        page.write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
