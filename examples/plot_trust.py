"""Draws how far `trust` follows two teachers: python examples/plot_trust.py trust.png"""

import sys
from itertools import islice

import matplotlib.pyplot as plt
import numpy as np

from leaderboard.meter import Meter
from leaderboard.runner import interact
from leaderboard.settings import setting_for
from reference_agents.presets import PRESETS

STEPS, WINDOW, SEED = 100_000, 2_500, 1000
TEACHERS = {"A teacher right half the time": 0.5, "An adversary": 0.0}

figure, axes = plt.subplots(2, 2, sharex=True, sharey="row", figsize=(8, 4.4), layout="constrained")
for (title, teacher_p), (top, bottom) in zip(TEACHERS.items(), axes.T, strict=True):
    env = Meter(setting_for("AskHelp-Maze-v0", STEPS, teacher_p=teacher_p), SEED)
    agent = PRESETS["trust"](env.task, SEED)
    referee = agent.referee
    history = [
        (referee.follows_clone, 1000 * referee.clone.rate, 1000 * referee.own.rate)
        for _ in islice(interact(env, agent), STEPS)
    ]
    followed, clone, own = np.reshape(history, (-1, WINDOW, 3)).mean(axis=1).T
    steps = np.arange(WINDOW, STEPS + 1, WINDOW)
    top.plot(steps, followed, color="black")
    top.set(title=title, ylim=(-0.05, 1.05))
    bottom.plot(steps, clone, label="The teacher's clone")
    bottom.plot(steps, own, label="Its own policy")
    bottom.set(xlabel="Step")
axes[0, 0].set(ylabel="Share of steps that\nfollow the clone")
axes[1, 0].set(ylabel="Recent reward\nper 1,000 steps")
axes[1, 0].legend(frameon=False)
figure.savefig(sys.argv[1], dpi=110)
