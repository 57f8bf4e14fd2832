"""The files in ../format_1 were written by release 0.1.0. Never regenerate them."""

import shutil
from pathlib import Path

import pytest

from leaderboard.errors import InputError
from leaderboard.records import read_board, read_record
from leaderboard.settings import TRACKS
from leaderboard.submission import verified

DATA = Path(__file__).parents[1] / "format_1"
PLAIN = """class Agent:
    def __init__(self, task, seed):
        self.task = task

    def act(self, observation):
        return self.task.query_action

    def learn(self, step):
        pass
"""
REACHING = """import importlib


class Agent:
    def __init__(self, task, seed):
        self.choice = importlib.import_module("choice")

    def act(self, observation):
        return self.choice.ACTION

    def learn(self, step):
        pass
"""


def test_a_record_and_a_board_open_and_replay(askhelp, save):
    (path,) = DATA.glob("*.npz")
    record = read_record(path)
    assert (record.row.setting, record.row.agent) == (TRACKS["chain"], "tabular")
    assert (record.row.net_reward, record.queries_per_state.tolist()) == (8098, [1] * 20)
    assert (record.row.spent, record.curve.net_reward(0.1)[-1]) == (2, 8098)
    assert verified(path) == record.row
    assert save([record])[0].name == path.name
    assert record.row in read_board(DATA / "board.csv")
    assert "8,098" in askhelp("board --board", DATA / "board.csv").out


def test_a_folder_resumes_with_nothing_run_again_but_a_snapshot_that_has_grown(askhelp):
    shutil.copytree(DATA / "folder", "runs")
    before = read_board(Path("runs/results.csv"))
    Path("plain.py").write_text(PLAIN)
    Path("reaching.py").write_text(REACHING)
    Path("choice.py").write_text("ACTION = 0")
    command = "run --set action=1 --env AskHelp-Chain-v0 --steps 200 --seeds 1 --agent"
    assert "3 runs, 3 done before" in askhelp(command, "plain.py:Agent,always-ask,constant").err
    assert read_board(Path("runs/results.csv")) == before

    assert "2 runs, 1 done before" in askhelp(command, "reaching.py:Agent,constant").err
    (new,) = set(read_board(Path("runs/results.csv"))) - set(before)
    assert (new.agent, new.net_reward) == ("reaching.py:Agent", 2)


def test_submit_computes_the_optimum_anew(askhelp):
    (path,) = DATA.glob("changed/*Chain*")
    assert read_record(path).row.optimum < 90_001
    askhelp("submit --off-track --board board.csv", path)
    (row,) = read_board(Path("board.csv"))
    assert row.net_reward == row.optimum == 100_000 - 9_999


def test_replace_brings_the_row_of_a_repeated_run_up_to_date(askhelp):
    shutil.copy(DATA / "board.csv", "board.csv")
    askhelp("run --agent always-ask --track chain --seeds 1")
    for flag, version in [("", 1), ("--replace", 2)]:
        askhelp(f"submit runs --board board.csv {flag}")
        rows = read_board(Path("board.csv"))
        (row,) = (each for each in rows if (each.agent, each.seed) == ("always-ask", 0))
        assert row.format == version


def test_a_freeway_record_that_the_new_reset_changes_is_refused_with_the_reason():
    with pytest.raises(InputError, match="chicken in mid-road"):
        verified(*DATA.glob("changed/*Freeway*"))
