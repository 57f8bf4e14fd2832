"""Policies learned from labels."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference_agents.arrays import Bools, Floats, Ints
from reference_agents.interface import Step, Task
from reference_agents.learning import losses
from reference_agents.learning.noise import Jitter, noise_in
from reference_agents.learning.observations import encoding_for
from reference_agents.learning.policy import Policy
from reference_agents.learning.recent import RecentMeans
from reference_agents.learning.replay import Replay
from reference_agents.learning.settings import LearnerSettings
from reference_agents.networks.base import HeadGroup, every_head
from reference_agents.networks.choice import build_network

NOISE_LASTS = 1_000  # The most updates between two estimates of the observations' noise.


class Classifier:
    """Heads on a trunk of their own, trained by cross-entropy.

    Methods that take `observations` take a batch's, as replay gives them.
    """

    def __init__(
        self, task: Task, settings: LearnerSettings, rng: np.random.Generator, heads: int = 1
    ) -> None:
        self.encoding = encoding_for(task.observation_space, settings.stacked_frames)
        self.heads = heads
        groups = [HeadGroup(heads, settings.head_width, task.n_actions)]
        self._network = build_network(self.encoding, groups, settings, rng)
        self._acting_masks = [every_head(1, heads)]
        self._recent = RecentMeans("classifier_loss", "classifier_accuracy")

    def head_logits(self, observation: Any) -> Floats:
        """Each head's log-odds of each action, shape [heads, actions]."""
        outputs = self._network.evaluate(self.encoding.single(observation), self._acting_masks)
        logits: Floats = outputs[0][0]
        return logits

    def logits(self, observation: Any) -> Floats:
        """The log-odds of each action, averaged over the heads; shape [actions]."""
        each = self.head_logits(observation)
        logits: Floats = each[0] if self.heads == 1 else each.sum(axis=0) / np.float32(self.heads)
        return logits

    def probabilities(self, observation: Any) -> Floats:
        """Shape [heads, actions]."""
        return losses.softmax(self.head_logits(observation))

    def batch_probabilities(self, observations: NDArray[Any]) -> Floats:
        """Shape [batch, heads, actions]."""
        masks = [every_head(len(observations), self.heads)]
        return losses.softmax(self._network.evaluate(observations, masks)[0])

    def fit(
        self,
        observations: NDArray[Any],
        labels: Ints,
        pace: float = 1.0,
        masks: Bools | None = None,
    ) -> None:
        """One update, with the learning rate multiplied by `pace`.

        Args:
            masks: Which heads train on each sample, shape [batch, heads]; by default all.
        """
        if masks is None:
            masks = every_head(len(labels), self.heads)
        (logits,) = self._network.forward(observations, [masks])
        gradient, figures = losses.classification(logits, labels, masks)
        self._recent.figures.append(figures)
        self._network.apply_gradient([gradient], pace)

    def metrics(self) -> dict[str, float]:
        """The cross-entropy and the share of right labels, over the last updates' batches."""
        return self._recent.by_name()

    def policy(self) -> Policy:
        """The action of highest `logits`, as they are now."""
        return Policy(self.encoding, self._network.frozen())


class Imitator(Classifier):
    """A classifier that keeps the advice, and is fitted to it on the learner's schedule.

    With several heads, each learns from its own share `mask_probability` of the advice.

    Args:
        jitter: The noise added to each batch, as a multiple of the observations' own.
    """

    def __init__(
        self,
        task: Task,
        settings: LearnerSettings,
        rng: np.random.Generator,
        heads: int = 1,
        jitter: float = 0.0,
    ) -> None:
        network_rng, replay_rng, jitter_rng = rng.spawn(3)
        super().__init__(task, settings, network_rng, heads)
        # With no warm-up, since it has nothing else to act on while its advice waits.
        self._settings = replace(settings, heads=heads, warmup_steps=0)
        self.advice = Replay(self.encoding, self._settings, task, replay_rng)
        self._steps = self._updates = 0
        self._jitter, self._jitter_scale = (
            Jitter(jitter_rng),
            0.0 if self.encoding.pixels else jitter,
        )
        self._noise = 0.0

    def learn(self, step: Step) -> None:
        if step.queried:
            self.advice.add(step)
        self._steps += 1
        if self.advice.advice_count and self._settings.updates_at(self._steps):
            self.rehearse()

    def rehearse(self) -> None:
        """One update on a batch of the advice, of which there must be some."""
        batch = self.advice.sample_advice(self._settings.supervised_batch_size)
        observations = (
            self._jittered(batch.observations) if self._jitter_scale else batch.observations
        )
        self.fit(observations, batch.actions, masks=batch.masks if self.heads > 1 else None)

    def _jittered(self, observations: NDArray[Any]) -> NDArray[Any]:
        self._updates += 1
        if self._updates % NOISE_LASTS == 0 or self._updates.bit_count() == 1:
            self._noise = noise_in(self.advice)
        return self._jitter(observations, self._jitter_scale * self._noise)
