"""askhelp reproduce"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from leaderboard.cli import options
from leaderboard.errors import InputError, suggestion

if TYPE_CHECKING:
    from leaderboard.records import Row
    from leaderboard.studies.experiment import Experiment


def reproduce(
    studies: Annotated[
        list[str], Argument(metavar="STUDY...", help="See askhelp list, or give all.")
    ],
    seeds: Annotated[
        int | None,
        Option(min=1, max=1000, metavar="N", help="How many seeds. [default: 10; gp-bandit 200]"),
    ] = None,
    first_seed: options.FirstSeed = 0,
    steps: Annotated[
        int | None, Option(min=1, metavar="N", help="The length of a run. [default: the paper's]")
    ] = None,
    points: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="Run only these agents, prices or values of p."),
    ] = None,
    env: Annotated[
        str | None, Option(metavar="ID", help="For exploration: either Freeway env.")
    ] = None,
    stable: Annotated[
        bool, Option("--stable", help="Swap in voeq-stable for voeq, and voe-stable for voe.")
    ] = False,
    from_: Annotated[
        list[Path] | None,
        Option("--from", metavar="PATH", help="Run nothing: read this run folder or board."),
    ] = None,
    reuse: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Take the runs of this board or run folder as done."),
    ] = None,
    format_: Annotated[str, Option("--format", metavar="table|markdown")] = "table",
    figures: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="For STUDY.html. [default: --out; none with --from]"),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say how long it would take, and stop.")
    ] = False,
    device: options.Device = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = Path("runs"),
) -> None:
    """Repeat a paper's experiment, and judge its claims.

    Runs that the folder already holds, from any study or track, are not repeated.

    \b
      askhelp reproduce gp-bandit
      askhelp reproduce price --seeds 5 --steps 250000 --points 0,0.02,0.08
      askhelp reproduce supervised --stable --reuse board.csv
      askhelp reproduce asking price --from runs --from board.csv --format markdown
    """
    from leaderboard.records import SUFFIX
    from leaderboard.report.page import check_destination, write_page
    from leaderboard.report.results import Results
    from leaderboard.studies import bandit, thesis
    from leaderboard.studies.catalogue import BANDIT, SUMMARIES, find_study, with_stable_agents
    from leaderboard.studies.experiment import Experiment
    from leaderboard.studies.summary import study_section
    from leaderboard.tables import TEXT_FORMATS

    if format_.lower() not in TEXT_FORMATS:
        raise InputError(f"There is no format {format_!r}. {suggestion(format_, TEXT_FORMATS)}")
    names = list(dict.fromkeys(options.items(studies, "STUDY")))
    if "all" in names:
        names = [name for name in SUMMARIES if name != BANDIT or not (from_ or steps or stable)]
    if from_ and (points or dry_run or BANDIT in names):
        raise InputError(
            f"--from runs nothing, so it can't go with --points, --dry-run or {BANDIT}."
        )
    if names == [BANDIT] and (points or env or stable):
        raise InputError(f"{BANDIT} takes none of --points, --env and --stable.")
    chosen_seeds = range(first_seed, first_seed + (seeds or thesis.SEEDS))
    found = {name: find_study(name, env) for name in names if name != BANDIT}
    experiments = {
        name: Experiment(
            with_stable_agents(study) if stable else study, chosen_seeds, steps, device
        )
        for name, study in found.items()
    }
    stems = {name: experiments[name].study.name if name in found else name for name in names}
    folder = figures or (None if from_ else out)
    pages = {name: folder / f"{stem}.html" for name, stem in stems.items()} if folder else {}
    for page in pages.values():
        check_destination(page)

    bandit_size = range(first_seed, first_seed + (seeds or bandit.SEEDS)), steps or bandit.SAMPLES
    if BANDIT in names:
        typer.echo(bandit.forecast(*bandit_size), err=True)
    failures = 0
    if experiments and not from_:
        keys = _point_keys(points, list(experiments.values()))
        reused = Results(reuse or ()).rows
        failures = _run(list(experiments.values()), keys, reused, out, jobs, scheduler, dry_run)
    if dry_run:
        return

    sources = from_ or (out.glob(f"[!.]*{SUFFIX}") if experiments else ())
    results = Results([*sources, *(reuse or ())])
    for name in names:
        if name == BANDIT:
            section = bandit.bandit_section(*bandit_size)
        else:
            section = study_section(experiments[name], results, plates=name in pages)
        typer.echo(TEXT_FORMATS[format_.lower()](section.tables, section.title, section.summary))
        if name in pages:
            write_page(pages[name], f"askhelp reproduce {name}", SUMMARIES[name], [section])
            typer.echo(f"Figures: {pages[name]}", err=True)
    if failures:
        typer.echo("Error: some runs failed, as shown above. The same command retries.", err=True)
        raise typer.Exit(1)


def _point_keys(texts: list[str] | None, experiments: Sequence[Experiment]) -> set[str]:
    from leaderboard.records import exactly

    known = {point.key for experiment in experiments for point in experiment.study.points}
    swaps = {old: new for each in experiments for old, new in each.study.swaps.items()}
    keys = set()
    for item in options.items(texts, "--points"):
        value = options.value(item)
        key = exactly(value) if isinstance(value, float) else swaps.get(item, item)
        if key not in known:
            raise InputError(
                f"There is no point {item!r}. Choose from: {', '.join(sorted(known))}."
            )
        keys.add(key)
    return keys


def _run(
    experiments: Sequence[Experiment],
    keys: set[str],
    reused: Sequence[Row],
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    dry_run: bool,
) -> int:
    """Say how long it will take, then do what is missing. Returns how many runs failed."""
    from leaderboard.records import RunFolder
    from leaderboard.studies.experiment import rounds
    from leaderboard.sweep import default_jobs, forecast, sweep

    folder = RunFolder(out)
    elsewhere = {(row.entry, row.seed): row for row in reused}

    def finished() -> list[Row]:
        return [*(elsewhere | {(row.entry, row.seed): row for row in folder.rows()}).values()]

    # A sweep forecasts itself, but a study in which some runs wait for others takes two sweeps.
    if dry_run or any(point.budget_of for each in experiments for point in each.points(keys)):
        rows = finished()
        missing = [run for each in experiments for run in each.missing(each.points(keys), rows)]
        workers = jobs or (default_jobs(missing) if missing and not scheduler else None)
        typer.echo(forecast(missing, workers), err=True)
    for runs in () if dry_run else rounds(experiments, keys, finished):
        own = [run for run in runs if (run.entry, run.seed) not in elsewhere]
        if own and (failures := sweep(own, out, jobs=jobs, scheduler=scheduler).failures):
            return len(failures)
    return 0
