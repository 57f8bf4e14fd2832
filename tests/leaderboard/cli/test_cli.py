import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from leaderboard import sweep
from leaderboard.cli.options import assignments
from leaderboard.records import rows_as_csv
from leaderboard.settings import SUITE, TRACKS
from reference_agents.presets import PRESETS


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("k=1e-3, .5,2", [0.001, 0.5, 2]),
        ("k=False,true,None", [False, True, None]),
        ("k=8x8,per-seed,cuda:0,nan", ["8x8", "per-seed", "cuda:0", "nan"]),
        ("k=[64,64],(2,4)", [[64, 64], [2, 4]]),
        ('k="a,b",{"x":1,"y":2}', ["a,b", {"x": 1, "y": 2}]),
    ],
)
def test_values_are_read_as_users_type_them(text, values):
    assert assignments([text], "--set") == {"k": values}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --agent random", "--track"),
        ("run --agent random --env FrozenLake-v1", "--steps"),
        ("run --agent random --track mazes", "Did you mean 'maze'"),
        ("run --agent random --track chain --steps 50,000", "a comma separates"),
        ("run --agent random --track chain --query-cost 0,02", "a comma separates"),
        ("run --agent random --track chain --steps 1.5", "whole numbers"),
        ("run --agent random --track chain --teacher-p 75%", "'75%' is not"),
        ("run --agent random --track chain --query-cost -1", "query_cost"),
        ("run --agent random --track chain --first-seed 4294967295", "Seeds go from"),
        ("run --agent random --track chain --device cuda", "'device'"),
        ("run --agent voeq --track chain --set heads", "KEY=VALUE"),
        ("run --agent voeq --track chain --set heads=-1", "heads"),
        ("run --agent voeq --track chain --set heads=2,width=3", "its own --set"),
        ("run --agent random --track chain --by luck", "solo_rate"),
        ("run --agent random --track chain --log wandb", "tensorboard"),
        ("run --agent random --track chain --checkpoint-every 0", "above 0"),
        ("run --agent random --track chain --teacher human", "askhelp play"),
        ("submit nowhere --board b.csv", "no file or folder nowhere"),
        ("submit . --board b.csv", "holds no records"),
        ("board --board nowhere.csv", "no board nowhere.csv"),
        ("board --format html", "markdown"),
        ("board --seeds 5000", "1000"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(askhelp, arguments, message):
    result = askhelp(arguments)
    assert result.status != 0
    assert message in result.err
    assert not list(Path().iterdir())


def test_board_shows_the_chosen_track_seeds_and_format(askhelp, rows_of):
    rows = [*rows_of("a", [1] * 5 + [3] * 5), *rows_of("b", [5] * 5, setting=TRACKS["chain"])]
    Path("b.csv").write_text(rows_as_csv(rows))
    both = askhelp("board --board b.csv").out
    assert both.index("chain:") < both.index("maze:")
    _, line = askhelp("board --board b.csv --track maze --seeds 10 --format csv").out.splitlines()
    assert line.startswith("maze,AskHelp-Maze-v0,{},0.02,1,1000000,1,a,{},,2,")
    assert "no runs on freeway" in askhelp("board --board b.csv --track freeway").err


def test_a_name_that_the_terminal_cannot_show_is_no_error(launch, rows_of):
    Path("b.csv").write_text(rows_as_csv(rows_of("\N{ROBOT FACE}", [1])), encoding="utf-8")
    process = launch(
        "leaderboard board --board b.csv", env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "\\U0001f916" in process.communicate()[0]


def test_the_suite_runs_its_twelve_tracks_on_ten_seeds(askhelp, monkeypatch):
    asked = []
    monkeypatch.setattr(
        sweep, "sweep", lambda runs, *_, **__: asked.extend(runs) or sweep.SweepResult()
    )
    askhelp("run --agent random --track suite,chain")
    seeds = Counter(run.setting for run in asked)
    assert seeds == {TRACKS[name]: 10 for name in SUITE} | {TRACKS["chain"]: 5}
    assert len(seeds) == 13


def test_the_version_is_the_changelogs_latest(askhelp):
    changelog = (Path(__file__).parents[3] / "CHANGELOG.md").read_text(encoding="utf-8")
    release = re.search(r"^## (\d\S+)", changelog, re.MULTILINE)[1]
    assert askhelp("--version").out == f"askhelp {release}\n"


def test_list_names_everything(askhelp):
    lines = [line.split() for line in askhelp("list").out.splitlines() if line.startswith(" ")]
    described = {words[0] for words in lines if len(words) > 1}
    assert {*PRESETS, *TRACKS, *(track.env for track in TRACKS.values())} <= described


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("leaderboard.cli", "numpy gymnasium pydantic"),
        ("leaderboard.sweep.running", "numba torch pandas"),
    ],
)
def test_start_up_loads_nothing_heavy(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(unwanted.split()) & set(loaded)


ANNOTATED = """
from typing import TYPE_CHECKING

import gymnasium as gym

if TYPE_CHECKING:
    from nowhere import Unknown

def make_env(scale: Unknown = 1) -> Unknown:
    return gym.make("CartPole-v1")

def advise(observation: Unknown) -> Unknown:
    return 0

class Agent:
    def __init__(self, task: Unknown, seed: Unknown):
        self.task = task

    def act(self, observation: Unknown, prices: Unknown):
        return self.task.query_action

    def learn(self, step: Unknown):
        pass

    def metrics(self) -> Unknown:
        return {}
"""


def test_annotations_may_name_what_only_a_type_checker_imports(askhelp):
    Path("typed.py").write_text(ANNOTATED)
    code = "--agent typed.py:Agent --env typed.py:make_env --teacher typed.py:advise"
    result = askhelp(f"run {code} --steps 50 --seeds 1")
    assert not result.status, result.err


def test_a_worker_that_ran_the_emulator_leaves_quietly(launch):
    run = "leaderboard run --agent random --env AskHelp-Freeway-v0 --steps 5 --seeds 1"
    out, err = launch(run).communicate()
    assert "random" in out
    assert "leaked" not in err
