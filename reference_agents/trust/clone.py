"""A classifier of one teacher's advice, and the lessons that it rehearses."""

import math
from dataclasses import replace

import numpy as np

from reference_agents.interface import Step, Task
from reference_agents.learning.classifier import Classifier
from reference_agents.learning.noise import Jitter
from reference_agents.learning.replay import Replay
from reference_agents.trust.atlas import Atlas
from reference_agents.trust.settings import TrustSettings

# Adam moves each weight alike, so a unit with more inputs moves more, and needs a lower rate.
USUAL_INPUTS, FASTEST = 256, 4.0
SETTLING = 10_000  # The updates after which the rate has halved.


class Clone:
    """It trains on jittered observations, or it would tell wrong labels apart by their noise."""

    def __init__(
        self, task: Task, settings: TrustSettings, atlas: Atlas, rng: np.random.Generator
    ) -> None:
        network_rng, replay_rng, self._rng = rng.spawn(3)
        self._settings, self._atlas = settings, atlas
        self.classifier = Classifier(task, settings, network_rng)
        encoding = self.classifier.encoding
        self._lessons = Replay(encoding, replace(settings, heads=1), task, replay_rng)
        self._jitter = Jitter(self._rng)
        self._pace = min(math.sqrt(USUAL_INPUTS / math.prod(encoding.shape)), FASTEST)
        self._updates = 0

    def learn(self, step: Step) -> None:
        """From an answer."""
        self._lessons.add(step)
        for _ in range(self._settings.rehearsals):
            self._rehearse()

    def imitate_itself(self, steps: list[Step]) -> None:
        """From steps that led to a gain while there was nobody to ask."""
        for step in steps if self._settings.self_imitation else ():
            self._lessons.add(step._replace(queried=True))
            if self._rng.random() < self._settings.self_imitation:
                self._rehearse()

    def _rehearse(self) -> None:
        batch = self._lessons.sample_advice(self._settings.supervised_batch_size)
        observations = batch.observations
        if deviation := self._settings.jitter * self._atlas.noise:
            observations = self._jitter(observations, deviation)
        self._updates += 1
        pace = self._pace / (1 + self._updates / SETTLING)
        self.classifier.fit(observations, batch.actions, pace)
