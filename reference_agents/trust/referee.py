"""Decides whose turn it is: the teacher's clone's, or that of the agent's own policy."""

import math
from dataclasses import dataclass

from reference_agents.interface import Step

# A turn lasts whole episodes where it can, so that a reward goes to the policy that earned it.
SHORTEST_TURN = 100
LONGEST_TURN = 400
MEMORY = 0.85  # The weight that a policy's record keeps at each of its turns.
# What a step is taken to be worth before anything earns, so that idle trials aren't free.
LEAST_RATE = 0.002
HEAD_START = 50_000  # Steps' worth of allowance, since a noisy teacher takes a while to clone.


@dataclass
class Form:
    """A policy's recent turns."""

    reward: float = 0.0
    steps: float = 0.0

    def add(self, reward: float, steps: int) -> None:
        self.reward = MEMORY * self.reward + reward
        self.steps = MEMORY * self.steps + steps

    @property
    def rate(self) -> float:
        """Reward a step. Losses count as nothing, or idling would beat exploring."""
        return max(self.reward / self.steps, 0.0) if self.steps else 0.0


class Referee:
    """The policy that has lately earned more leads, and the other is tried every second turn.

    Trials pause while the reward that they have forgone is above `allowance * sqrt(steps)`.

    Attributes:
        follows_clone: Whose turn it is.
    """

    def __init__(self, allowance: float) -> None:
        self.follows_clone = True
        self.clone, self.own = Form(), Form()
        self._allowance = allowance
        self._forgone = 0.0
        self._steps = self._turn_steps = 0
        self._turn_reward = 0.0

    @property
    def trusts_clone(self) -> bool:
        return self.clone.rate > self.own.rate

    def watch(self, step: Step) -> None:
        self._turn_steps += 1
        self._turn_reward += step.base_reward
        episode_over = step.terminated or step.truncated
        if self._turn_steps >= (SHORTEST_TURN if episode_over else LONGEST_TURN):
            self._end_turn(self._turn_reward, self._turn_steps)
            self._turn_reward, self._turn_steps = 0.0, 0

    def _end_turn(self, reward: float, steps: int) -> None:
        was_trial = self.follows_clone != self.trusts_clone
        if was_trial:
            self._forgone += max(self.clone.rate, self.own.rate, LEAST_RATE) * steps - reward
        (self.clone if self.follows_clone else self.own).add(reward, steps)
        self._steps += steps

        can_afford = self._forgone < self._allowance * math.sqrt(HEAD_START + self._steps)
        trial_is_next = can_afford and not was_trial
        self.follows_clone = self.trusts_clone != trial_is_next
