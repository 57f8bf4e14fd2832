"""Time the runner, the command line, replays and ranking: python benchmarks/runner.py [PART]"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import askhelp, best_of, command, report, report_limit, run_afresh, run_parts

from leaderboard.agents import find_agent
from leaderboard.optimum import optimum
from leaderboard.replay import replay
from leaderboard.rows import rows_as_csv
from leaderboard.runner import Run, perform
from leaderboard.settings import setting_for
from leaderboard.sweep import grid
from leaderboard.tracks import TRACKS

MAZE = "AskHelp-Maze-v0"


def overhead():
    """A whole run of always-ask, less the same steps on the bare env."""
    setting = setting_for(MAZE, steps=50_000)
    optimum(setting, 0)  # Measured once a process, not at each step.

    def bare():
        env = setting.make_env(0)
        env.reset(seed=0)
        ask = env.action_space.n.item() - 1
        for _ in range(setting.steps):
            _, _, terminated, truncated, _ = env.step(ask)
            if terminated or truncated:
                env.reset()

    run = Run(setting, find_agent("always-ask"), 0)
    extra = best_of(3, lambda: perform(run)) - best_of(3, bare)
    report_limit("Runner and meter, a step", extra / setting.steps * 1e6, 5, "us")


def workers():
    """Two equal runs on one worker and on two, through the command, start-up included."""
    sweep = ("--agent", "voeq", "--env", MAZE, "--seeds", 2, "--steps")
    run_afresh(*sweep, 1)  # Fills numba's cache.
    one, two = (best_of(1, lambda n=n: run_afresh(*sweep, 16_000, "--jobs", n)) for n in (1, 2))
    result = f"{one / two:5.2f}x  ({two:.1f} / {one:.1f} s)"
    report("Two workers / one, the whole command", result, "1.9x", one / two >= 1.9)
    fixed = [best_of(1, lambda n=n: run_afresh(*sweep, 1, "--jobs", n)) for n in (1, 2)]
    report(
        "  less start-up, which a long sweep pays once",
        f"{(one - fixed[0]) / (two - fixed[1]):.2f}x",
    )


def start_up():
    report_limit("askhelp --help", best_of(3, lambda: askhelp("--help")), 0.3, "s")
    one_step = ("--agent", "voeq", "--env", MAZE, "--seeds", 1, "--steps", 1)
    seconds = min(seconds_to_first_result(*one_step) for _ in range(2))
    report_limit("The command to voeq's first step, numba's cache full", seconds, 2, "s")


def seconds_to_first_result(*arguments):
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        line = command("run", *arguments, "--out", out)
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            next(said for said in process.stderr if b"net reward" in said)
            seconds = time.perf_counter() - start
            process.communicate()
    return seconds


def replays():
    settings = [setting_for(env, steps=50_000) for env in (MAZE, "AskHelp-FreewayObjects-v0")]
    for run in grid([find_agent("always-ask")], settings, [0]):
        record = perform(run)
        rate = run.setting.steps / best_of(2, lambda record=record: replay(record))
        report(f"Replay of {run.setting.env}", f"{rate:,.0f} steps/s")


def ranking():
    template = perform(Run(TRACKS["chain"], find_agent("random"), 0)).row
    scores = np.random.default_rng(0).normal(4000, 1000, (20_000, 5)).round(2).tolist()
    rows = [
        template.model_copy(
            update={"agent": f"agent-{entry}", "seed": seed, "net_reward": x, "base_reward": x}
        )
        for entry, by_seed in enumerate(scores)
        for seed, x in enumerate(by_seed)
    ]
    with tempfile.TemporaryDirectory() as folder:
        board = Path(folder, "board.csv")
        board.write_text(rows_as_csv(rows), encoding="utf-8")
        seconds = best_of(1, lambda: askhelp("board", "--board", board))
    report("askhelp board, 100,000 rows of 20,000 agents", f"{seconds:.1f} s")


if __name__ == "__main__":
    run_parts(__doc__, [overhead, workers, start_up, replays, ranking])
