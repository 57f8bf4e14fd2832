"""askhelp run"""

from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from leaderboard.cli import options, ranked
from leaderboard.errors import InputError

if TYPE_CHECKING:
    from leaderboard.settings import Setting

Texts = list[str] | None


def run(
    agent: Annotated[
        list[str],
        Option(metavar="NAME,...", help="A preset, FILE.py:FACTORY or MODULE:FACTORY."),
    ],
    track: Annotated[
        Texts, Option(metavar="NAME,...", help="A leaderboard track, or suite.")
    ] = None,
    env: Annotated[
        Texts, Option(metavar="ID,...", help="An id, MODULE:ID or FILE.py:FACTORY; needs --steps.")
    ] = None,
    teacher: Annotated[
        Texts,
        Option(metavar="NAME,...", help="A built-in teacher, FILE.py:NAME or a policy's .npz."),
    ] = None,
    query_cost: Annotated[Texts, Option(metavar="C,...", help="The price of a query.")] = None,
    teacher_p: Annotated[
        Texts, Option(metavar="P,...", help="How often the teacher is right, from 0 to 1.")
    ] = None,
    steps: Annotated[Texts, Option(metavar="N,...", help="The length of a run.")] = None,
    seeds: Annotated[
        int | None,
        Option(min=1, max=1000, metavar="N", help="How many seeds. [default: 5; 10 on the suite]"),
    ] = None,
    first_seed: options.FirstSeed = 0,
    set_: Annotated[
        Texts, Option("--set", metavar="KEY=VALUE,...", help="An agent parameter.")
    ] = None,
    env_arg: Annotated[Texts, Option(metavar="KEY=VALUE,...", help="An env keyword.")] = None,
    by: ranked.By = None,
    log: Annotated[
        str | None, Option(metavar="tensorboard", help="Write live event files under --out.")
    ] = None,
    checkpoint_every: Annotated[
        float, Option(metavar="SECONDS", help="How often a run under way is saved.")
    ] = 600,
    save_policies: Annotated[
        bool, Option("--save-policies", help="Keep each preset's final policy beside its record.")
    ] = False,
    device: options.Device = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = Path("runs"),
) -> None:
    """Run agents, and rank them.

    Comma-separated lists make a grid. Runs that the folder already holds are not repeated, and
    one that was stopped goes on where it was.

    \b
      askhelp run --agent voeq-sl,always-ask --track chain
      askhelp run --agent my_agent.py:MyAgent --track maze-quick --query-cost 0.01,0.04
      askhelp run --agent my_agent.py:MyAgent --track suite
      askhelp run --agent voeq-sl --env CartPole-v1 --teacher my.py:advise --steps 50000
    """
    from leaderboard.agents import find_agent
    from leaderboard.ranking import rank
    from leaderboard.records import RunFolder, count
    from leaderboard.settings import seeds_of
    from leaderboard.sweep import grid, sweep
    from leaderboard.tables import closing_text

    rank([], by=by)  # A slip in --by must not wait for the end of the sweep.
    folder = RunFolder(out)
    keywords = options.assignments(env_arg, "--env-arg")
    if teacher:
        keywords.setdefault("teacher", []).extend(options.items(teacher, "--teacher"))
    settings = _settings(track, env, query_cost, teacher_p, steps, keywords)
    agents = [find_agent(text) for text in options.items(agent, "--agent")]
    params = options.assignments(set_, "--set")
    if device and (device != "cpu" or any(spec.takes("device") for spec in agents)):
        params["device"] = [device]
    seeds_for = {
        setting: range(first_seed, first_seed + (seeds or len(seeds_of(setting))))
        for setting in settings
    }
    most_seeds = max(seeds_for.values(), key=len)
    runs = grid(agents, settings, most_seeds, params)
    outcome = sweep(
        (run for run in runs if run.seed in seeds_for[run.setting]),
        folder.path,
        jobs=jobs,
        scheduler=scheduler,
        log=log,
        checkpoint_every=checkpoint_every,
        save_policies=save_policies,
    )
    if rows := [row for row in folder.rows() if row.seed in seeds_for.get(row.setting, ())]:
        text = closing_text(rows, settings, most_seeds if seeds or first_seed else None, by)
        typer.echo(f"\n{text}\nEvery run: {out / folder.results.name}")
    if outcome.failures:
        failed = count(len(outcome.failures), "run")
        typer.echo(f"Error: {failed} failed, as shown above. The same command retries.", err=True)
        raise typer.Exit(1)


def _settings(
    tracks: Texts,
    envs: Texts,
    prices: Texts,
    qualities: Texts,
    lengths: Texts,
    keywords: dict[str, list[Any]],
) -> list[Setting]:
    """Each track and env under each combination of the other flags, which override a track's."""
    from leaderboard.settings import find_tracks, overridden, setting_for
    from leaderboard.sweep import check_size, combinations

    if not tracks and not envs:
        raise InputError("Give --track, or --env with --steps. askhelp list shows both.")
    if envs and not lengths:
        raise InputError("--env needs --steps, the length of a run.")
    makers = [
        *(partial(setting_for, env) for env in options.items(envs, "--env")),
        *(partial(overridden, track) for track in find_tracks(options.items(tracks, "--track"))),
    ]
    flags: dict[str, list[Any]] = {
        "query_cost": options.numbers(prices, "--query-cost"),
        "teacher_p": options.numbers(qualities, "--teacher-p"),
        "steps": options.whole_numbers(lengths, "--steps"),
    }
    flags = {name: values for name, values in flags.items() if values}
    check_size(makers, *flags.values(), *keywords.values())
    choices = product(makers, combinations(flags), combinations(keywords))
    return list(dict.fromkeys(make(env_args=extra, **chosen) for make, chosen, extra in choices))
