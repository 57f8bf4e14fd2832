"""Finds its own way, by value iteration on the atlas."""

import math

import numpy as np

from reference_agents.arrays import Doubles, Ints
from reference_agents.compiling import compiled
from reference_agents.interface import Task
from reference_agents.trust.atlas import Atlas
from reference_agents.trust.moves import ACTION, DESTINATION, ORIGIN, REWARD, TIMES, WEIGHT
from reference_agents.trust.scale import horizon
from reference_agents.trust.settings import TrustSettings

PATIENCE = 20_000  # Steps. After them curiosity grows, so that no way stays untried for good.
SWEEPS = 5  # The most at one step.
SETTLED = 1e-4  # The change, as a share of the hope, that ends them early.


class Planner:
    """An action that was tried n times may, with a chance `curiosity / n**2`, beat all others.

    Attributes:
        values: Of each place and action, as of the last plan.
    """

    def __init__(
        self, task: Task, settings: TrustSettings, atlas: Atlas, rng: np.random.Generator
    ) -> None:
        self._settings, self._atlas, self._rng = settings, atlas, rng
        self.values = np.zeros((settings.places, task.n_actions))
        self._steps = 0
        self._best = np.zeros(settings.places)

    def act(self) -> int:
        settings = self._settings
        self._steps += 1
        iterate(
            *self._atlas.moves.table,
            self.values,
            self._best,
            settings.discount,
            horizon(settings.discount),
            settings.curiosity * math.sqrt(1 + self._steps / PATIENCE),
        )
        return _any_best(self.values[self._atlas.here], self._rng.random())


@compiled
def iterate(
    ends: Ints,
    tallies: Doubles,
    count: int,
    values: Doubles,
    best: Doubles,
    discount: float,
    lifetime: float,
    curiosity: float,
) -> None:
    """Improve `values` [places, actions], and their maxima `best`, by a few sweeps."""
    places, hope, largest = 0, 0.0, 0.0
    for move in range(count):
        places = max(places, ends[ORIGIN, move] + 1, ends[DESTINATION, move] + 1)
        if tallies[WEIGHT, move] > 1e-6:
            reward = tallies[REWARD, move] / tallies[WEIGHT, move]
            for_ever = ends[DESTINATION, move] >= 0
            hope = max(hope, 2 * reward * lifetime if for_ever else 2 * reward)
            largest = max(largest, abs(reward))
    hope = hope or largest or 1.0

    actions = values.shape[1]
    times, weights, rewards = np.zeros((3, places, actions))
    for move in range(count):
        origin, action = ends[ORIGIN, move], ends[ACTION, move]
        if origin >= 0:
            times[origin, action] += tallies[TIMES, move]
            weights[origin, action] += tallies[WEIGHT, move]
            rewards[origin, action] += tallies[REWARD, move]
    for place in range(places):
        for action in range(actions):
            tries = times[place, action]
            doubt = min(curiosity / tries**2, 1.0) if tries > 0.5 else 1.0
            weights[place, action] = (1 - doubt) / (weights[place, action] + 1e-30)
            rewards[place, action] = weights[place, action] * rewards[place, action] + doubt * hope

    for _ in range(SWEEPS):
        for place in range(places):
            for action in range(actions):
                values[place, action] = rewards[place, action]
        for move in range(count):
            origin, action = ends[ORIGIN, move], ends[ACTION, move]
            destination = ends[DESTINATION, move]
            if origin >= 0 and destination >= 0:
                chance = weights[origin, action] * tallies[WEIGHT, move]
                values[origin, action] += discount * chance * best[destination]
        change = 0.0
        for place in range(places):
            highest = -np.inf
            for action in range(actions):
                highest = max(highest, values[place, action])
            change = max(change, abs(highest - best[place]))
            best[place] = highest
        if change < SETTLED * hope:
            break


@compiled
def _any_best(values: Doubles, draw: float) -> int:
    tied = np.flatnonzero(values == values.max())
    return int(tied[int(draw * len(tied))])
