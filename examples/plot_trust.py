"""Draws whom `trust` follows under three teachers: python examples/plot_trust.py trust.png"""

import sys
from itertools import islice

import matplotlib.pyplot as plt
import numpy as np

from leaderboard.meter import Meter
from leaderboard.runner import interact
from leaderboard.settings import setting_for
from reference_agents.presets import PRESETS

STEPS, WINDOW, SEED = 30_000, 1_000, 1000
TEACHERS = {"A perfect teacher": 1.0, "Right three times in four": 0.75, "An adversary": 0.0}

figure, axes = plt.subplots(2, 3, sharex=True, sharey="row", figsize=(9, 4.2), layout="constrained")
for (title, teacher_p), (top, bottom) in zip(TEACHERS.items(), axes.T, strict=True):
    env = Meter(setting_for("AskHelp-Maze-v0", STEPS, teacher_p=teacher_p), SEED)
    agent = PRESETS["trust"](env.task, SEED)
    history = [
        (agent.referee.leader.offer is not None, step.queried, 1000 * step.base_reward)
        for step in islice(interact(env, agent), STEPS)
    ]
    follows, asks, reward = np.reshape(history, (-1, WINDOW, 3)).mean(axis=1).T
    steps = np.arange(WINDOW, STEPS + 1, WINDOW)
    top.plot(steps, follows, label="A pupil of the teacher leads")
    top.plot(steps, asks, label="It asks")
    top.set(title=title, ylim=(-0.05, 1.05))
    bottom.plot(steps, reward, color="black")
    bottom.set(xlabel="Step")
axes[0, 0].set(ylabel="Share of steps")
axes[1, 0].set(ylabel="Reward per 1,000 steps")
axes[0, 0].legend(frameon=False)
figure.savefig(sys.argv[1], dpi=110)
