"""Finds its own way in a world too large for the atlas, by Q-learning."""

from typing import Any

import numpy as np

from reference_agents.interface import Step, Task
from reference_agents.learning.learner import Learner
from reference_agents.learning.replay import Batch
from reference_agents.trust.scale import Scale
from reference_agents.trust.settings import TrustSettings

PACE = 0.4  # Its share of the learning rate, which suits a classifier.
FIRST_GAINS = 10  # After them, whims have become half as frequent.
LONGEST_WHIM = 100  # Steps.


class Values:
    """The shared learner, which learns from every step, whoever chose it.

    Now and then it holds a random action for a heavy-tailed time (Dabney, Ostrovski and Barreto
    2021). Those whims and its updates both thin out as it goes on.
    """

    def __init__(
        self, task: Task, settings: TrustSettings, scale: Scale, rng: np.random.Generator
    ) -> None:
        learner_rng, self._rng = rng.spawn(2)
        self._settings, self._scale, self._n_actions = settings, scale, task.n_actions
        self.learner = Learner(task, settings, learner_rng)
        self._seen = self._gains = self._whim = self._whim_left = 0
        self._due = 1.0

    def act(self, observation: Any) -> int:
        epsilon = self._settings.epsilon / (1 + self._gains / FIRST_GAINS)
        if not self._whim_left and self._rng.random() < epsilon:
            self._whim = int(self._rng.integers(self._n_actions))
            self._whim_left = int(LONGEST_WHIM ** self._rng.random())
        if self._whim_left:
            self._whim_left -= 1
            return self._whim
        return int(self.learner.estimate(observation)[0].sum(axis=0).argmax())

    def learn(self, step: Step, is_gain: bool) -> None:
        self.learner.replay.add(step)
        self._gains += is_gain
        if self._due >= 1:
            self._due -= 1
            self.learner.tick(self._update)
        self._seen += 1
        self._due += self._pace

    @property
    def _pace(self) -> float:
        return 1 / (1 + self._seen / self._settings.slowing)

    def _update(self, batch: Batch) -> None:
        rewards = self._scale.in_units(batch.rewards, batch.discounts)
        self.learner.reinforce(batch._replace(rewards=rewards), PACE * self._pace)
