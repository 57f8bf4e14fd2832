import re
import runpy
import shlex
from pathlib import Path

import pytest

from leaderboard.agents import find_agent
from leaderboard.errors import InputError
from leaderboard.records import read_rows, record_paths
from leaderboard.runner import Run, perform
from leaderboard.settings import TRACKS, setting_for
from leaderboard.submission import verified

EXAMPLES = Path(__file__).parents[3] / "examples"
SHORT = setting_for("AskHelp-Chain-v0", 50)

FOLLOWER = """
class Agent:
    def __init__(self, task, seed): pass
    def act(self, observation):
        {import_line}
        return choice.ACTION
    def learn(self, step): pass
"""


def actions(agent, seed=0):
    return perform(Run(SHORT, agent, seed)).actions.tolist()


@pytest.mark.parametrize(
    ("text", "import_line", "helper"),
    [
        ("mine/agent.py:Agent", "import choice", "mine/choice.py"),
        ("mine/agent.py:Agent", "from parts import choice", "mine/parts/choice.py"),
        ("mine.agent:Agent", "from . import choice", "mine/choice.py"),
    ],
)
def test_an_agent_is_its_code_and_its_helpers_as_they_were(in_tmp, text, import_line, helper):
    (in_tmp / helper).parent.mkdir(parents=True)
    (in_tmp / "mine/agent.py").write_text(FOLLOWER.format(import_line=import_line))
    (in_tmp / helper).write_text("ACTION = 0")
    before = find_agent(text)
    (in_tmp / helper).write_text("ACTION = 1")
    after = find_agent(text)
    assert before.fingerprint != after.fingerprint
    assert (actions(before), actions(after)) == ([0] * 50, [1] * 50)


def test_the_fingerprint_ignores_place_line_endings_and_unrelated_files(write_agent):
    here, there = write_agent(), write_agent(name="elsewhere/agent.py")
    there.write_bytes(b"\xef\xbb\xbf" + there.read_bytes().replace(b"\n", b"\r\n"))
    write_agent(name="elsewhere/unrelated.py")
    one, other = find_agent(f"{here}:Agent"), find_agent(f"{there}:Agent")
    assert one.entry(SHORT) == other.entry(SHORT)
    assert one.name == "agent.py:Agent"
    assert find_agent("mine=agent.py:Agent").name == "mine"


def test_an_installed_module_can_be_an_agent(write_agent, monkeypatch):
    monkeypatch.syspath_prepend(write_agent(name="site/installed_agent.py").parent)
    assert actions(find_agent("installed_agent:Agent")) == [2] * 50


def test_global_state_does_not_leak_from_one_run_to_the_next(in_tmp):
    (in_tmp / "random.py").write_text(
        "import random, numpy\n"
        "calls = []\n"
        "class Agent:\n"
        "    def __init__(self, task, seed): calls.append(seed)\n"
        "    def act(self, observation):\n"
        "        return (len(calls) + random.randrange(3) + numpy.random.randint(3)) % 3\n"
        "    def learn(self, step): pass\n"
    )
    agent = find_agent("random.py:Agent")
    assert actions(agent) == actions(agent) != actions(agent, seed=1)


@pytest.mark.parametrize(
    ("source", "text", "message"),
    [
        ("", "missing.py:Agent", "no agent file missing.py"),
        ("", "missing.module:Agent", "no module 'missing.module'"),
        ("", "a.py", "a.py:MyAgent"),
        ("", "voqe", "voe"),
        ("class Agent: pass", "a.py:Agnet", "Did you mean 'Agent'"),
        ("def Agent(task): pass", "a.py:Agent", r"must take \(task, seed\)"),
        ("def Agent(:", "a.py:Agent", "line 1"),
        ("\nimport no_such_package", "a.py:Agent", "no_such_package.* line 2 of a.py"),
    ],
)
def test_a_wrong_agent_is_refused_before_any_run(in_tmp, source, text, message):
    (in_tmp / "a.py").write_text(source)
    with pytest.raises(InputError, match=message):
        find_agent(text)


def test_the_tabular_example_asks_once_a_state_and_is_then_optimal():
    row = perform(
        Run(TRACKS["chain"], find_agent(f"{EXAMPLES}/tabular_agent.py:TabularAgent"), 0)
    ).row
    assert (row.queries, row.net_reward) == (20, 8100 - 20 * 0.1)


def test_the_stable_baselines3_example_makes_a_record_that_replays(in_tmp, capsys):
    train = runpy.run_path(str(EXAMPLES / "sb3_dqn.py"))["train"]
    setting = setting_for("AskHelp-Maze-v0", 301)  # DQN plays on to a multiple of its train_freq.
    train(setting, 0, in_tmp)
    train(setting, 0, in_tmp)
    (row,) = read_rows(in_tmp)
    assert row.agent == "sb3-dqn"
    assert 0 < row.queries < 301
    assert verified(*record_paths(in_tmp))
    assert "done already" in capsys.readouterr().out


def python_blocks(page):
    text = (EXAMPLES.with_name("docs") / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def test_the_manuals_code_runs(askhelp, in_tmp, capsys):
    (in_tmp / "my_agent.py").write_text(python_blocks("own-agents.md")[0])
    assert "8,098.0" in askhelp("run --agent my_agent.py:MyAgent --track chain --seeds 1").out
    exec(python_blocks("protocol.md")[0], {})
    assert capsys.readouterr().out == "my_agent.py:MyAgent 0 8098.0\n"
    exec(python_blocks("sweeps.md")[-1], {"__name__": "__main__"})
    assert "1,920.0" in capsys.readouterr().out  # Twenty episodes of 96.


def test_the_manuals_first_agent_runs_on_the_suite_as_the_readme_says(askhelp, in_tmp):
    (in_tmp / "my_agent.py").write_text(python_blocks("own-agents.md")[0])
    askhelp("run --agent my_agent.py:MyAgent --track suite --steps 20 --seeds 1 --jobs 1")
    assert [row.queries > 0 for row in read_rows(in_tmp / "runs")] == [True] * 12


def test_the_manuals_pytorch_agent_learns_and_reports(in_tmp):
    (in_tmp / "cloner.py").write_text(python_blocks("own-agents.md")[1])
    record = perform(Run(setting_for("AskHelp-Chain-v0", 1000), find_agent("cloner.py:Cloner"), 0))
    assert record.row.solo_rate == 0.6  # Four steps to the end, and six there.
    assert record.metrics["lessons"][-1] == record.row.queries < 500


def test_the_manuals_env_and_teacher_reach_a_ranked_board(askhelp, in_tmp):
    (in_tmp / "my.py").write_text(python_blocks("own-envs.md")[0])
    page = (EXAMPLES.with_name("docs") / "own-envs.md").read_text(encoding="utf-8")
    lines = re.findall(r"^askhelp (.*)", page.replace("\\\n", ""), re.MULTILINE)
    shortened = [shlex.split(line.replace("5000", "400 --seeds 1 --jobs 1")) for line in lines]
    results = [askhelp("", *words) for words in shortened]
    assert [result.status for result in results] == [0] * 4
    assert results[2].out.index("always-ask") < results[2].out.index("random")


def test_the_manuals_own_loops_run(in_tmp, monkeypatch):
    monkeypatch.setitem(TRACKS, "chain", setting_for("AskHelp-Chain-v0", 256))
    code = "\n".join(python_blocks("own-loops.md")).replace("eval_freq=500", "eval_freq=32")
    exec(code.replace("env, seed=0", "env, n_steps=256, seed=0"), {})
    assert [
        row.copies for row in sorted(read_rows(in_tmp / "runs"), key=lambda row: row.agent)
    ] == [1, 8]
