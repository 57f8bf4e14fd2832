"""What one teacher would say here, and how sure that is."""

import math
from typing import Any

import numpy as np

from reference_agents.arrays import Doubles, Floats, Ints
from reference_agents.compiling import in_place
from reference_agents.interface import Step, Task
from reference_agents.trust.atlas import Atlas, Places
from reference_agents.trust.clone import Clone
from reference_agents.trust.settings import TrustSettings

# The kinds of evidence for an action: the clone's logit, the advice given at this place, having
# tried the action here in vain, and each further time.
FIRST_WEIGHTS = (1.0, 2.0, -0.5, -1.0)
PACES = (0.5, 1.7, 1.0, 1.0)
MOST_TRIES = 6.0
ADVICE_MEMORY = 0.7  # The weight that a place's earlier advice keeps at each new one.


class Pupil:
    """A softmax of weighed evidence. Each answer tests the weights before it trains the clone.

    So they are fitted to advice that the clone has not seen, and its doubts are calibrated.
    """

    def __init__(
        self,
        task: Task,
        settings: TrustSettings,
        atlas: Atlas,
        offer: int,
        rng: np.random.Generator,
    ) -> None:
        self._rate, self._atlas, self._offer = settings.calibration_rate, atlas, offer
        self.clone = Clone(task, settings, atlas, rng)
        self.weights = np.array(FIRST_WEIGHTS)
        self.answers = 0
        self._squared_slopes = np.ones(len(FIRST_WEIGHTS))
        self._evidence = np.zeros((len(FIRST_WEIGHTS), task.n_actions))
        self._chances = np.zeros(task.n_actions)

    def guess(self, observation: Any) -> tuple[int, float]:
        """The likeliest advice at the present place, and the chance that it would be another."""
        atlas = self._atlas
        return weigh(
            self.clone.classifier.logits(observation),
            atlas.advice[atlas.here, self._offer],
            atlas.tried[atlas.here],
            self.weights,
            self.answers,
            self._evidence,
            self._chances,
        )

    def habits(self, places: Places) -> Ints:
        """The action that has led to gains from each, or else the likeliest advice."""
        chances = self.clone.classifier.batch_probabilities(places.inputs)[:, 0]
        advice = self._atlas.advice[places.numbers, self._offer]
        scores = self.weights[0] * np.log(chances + 1e-30) + self.weights[1] * advice
        travelled = self._atlas.travelled[places.numbers]
        known = travelled.any(axis=1, keepdims=True)
        actions: Ints = np.where(known, travelled, scores).argmax(axis=1)
        return actions

    def learn(self, step: Step) -> None:
        """From an answer at the present place."""
        self.guess(step.observation)
        fitted = self.weights, self._squared_slopes
        _calibrate(*fitted, self._evidence, self._chances, step.action, self._rate)
        advice = self._atlas.advice[self._atlas.here, self._offer]
        advice *= ADVICE_MEMORY
        advice[step.action] += 1
        self.answers += 1
        self.clone.learn(step)


@in_place
def weigh(
    logits: Floats,
    advice: Doubles,
    tried: Doubles,
    weights: Doubles,
    answers: int,
    evidence: Doubles,
    chances: Doubles,
) -> tuple[int, float]:
    """Fill `evidence` [kinds, actions] and `chances`; return the likeliest action and the doubt."""
    least_tried, advised, best = math.inf, 0.0, 0
    for action in range(len(logits)):
        least_tried = min(least_tried, tried[action])
        advised += advice[action]
    for action in range(len(logits)):
        tries = tried[action] - least_tried
        evidence[0, action], evidence[1, action] = logits[action], advice[action]
        evidence[2, action] = min(tries, 1.0)
        evidence[3, action] = min(max(tries - 1, 0.0), MOST_TRIES)
        chances[action] = 0
        for kind in range(len(weights)):
            chances[action] += weights[kind] * evidence[kind, action]
        if chances[action] > chances[best]:
            best = action

    highest, total = chances[best], 0.0
    for action in range(len(logits)):
        chances[action] = math.exp(chances[action] - highest)
        total += chances[action]
    for action in range(len(logits)):
        chances[action] /= total
    # However alike all answers so far have been, one from elsewhere may differ.
    return best, max(1 - chances[best], 0.0 if advised else 1 / (1 + answers))


@in_place
def _calibrate(
    weights: Doubles,
    squared_slopes: Doubles,
    evidence: Doubles,
    chances: Doubles,
    advice: int,
    rate: float,
) -> None:
    """A step of AdaGrad, which slowly forgets, up the advice's log-likelihood."""
    for kind in range(len(weights)):
        slope = evidence[kind, advice]
        for action in range(len(chances)):
            slope -= chances[action] * evidence[kind, action]
        squared_slopes[kind] = 0.999 * squared_slopes[kind] + 0.001 + slope * slope
        weights[kind] += rate * PACES[kind] * slope / math.sqrt(squared_slopes[kind])
