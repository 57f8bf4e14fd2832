"""A classifier fitted to the teacher's advice."""

from dataclasses import replace
from typing import Any

import numpy as np

from reference_agents import losses
from reference_agents.arrays import Floats
from reference_agents.interface import Step, Task
from reference_agents.networks.base import HeadGroup
from reference_agents.networks.choice import build_network
from reference_agents.observations import encoding_for
from reference_agents.replay import Replay
from reference_agents.settings import LearnerSettings


class Imitator:
    """One head on a trunk of its own, trained by cross-entropy on the learner's schedule."""

    def __init__(self, task: Task, settings: LearnerSettings, rng: np.random.Generator) -> None:
        # With no warm-up, since it has nothing else to act on while its advice waits.
        self._settings = settings = replace(settings, heads=1, mask_probability=1.0, warmup_steps=0)
        self._encoding = encoding_for(task.observation_space, settings.stacked_frames)
        self._steps = 0
        self._acting_masks = [np.ones((1, 1), np.bool_)]
        network_rng, replay_rng = rng.spawn(2)
        groups = [HeadGroup(1, settings.head_width, task.n_actions)]
        self.network = build_network(self._encoding, groups, settings, network_rng)
        self._advice = Replay(self._encoding, settings, task.steps, replay_rng)

    def logits(self, observation: Any) -> Floats:
        """The log-odds of each action being advised, shape [actions]."""
        outputs = self.network.evaluate(self._encoding.single(observation), self._acting_masks)
        logits: Floats = outputs[0][0, 0]
        return logits

    def learn(self, step: Step) -> None:
        if step.queried:
            self._advice.add(step)
        self._steps += 1
        if self._advice.advice_count and self._settings.updates_at(self._steps):
            batch = self._advice.sample_advice(self._settings.supervised_batch_size)
            logits = self.network.forward(batch.observations, [batch.masks])[0]
            self.network.apply_gradient([losses.classification(logits, batch.actions)])
