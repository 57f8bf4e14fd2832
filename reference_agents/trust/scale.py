"""Puts any world's rewards on one scale."""

from collections import deque
from statistics import median_low

from reference_agents.arrays import Floats
from reference_agents.interface import Step

STRETCH = 256  # Steps.
LONGEST_HORIZON = 1_000


def horizon(discount: float) -> float:
    """What a reward of 1 at every step comes to."""
    return 1 / max(1 - discount, 1 / LONGEST_HORIZON)


class Scale:
    """Under discounting, a cost for each step is the same as a prize for ending the episode.

    So the usual reward is taken off every step, and all that it would come to off the last. What
    is left are the events that matter, as in a maze.

    Attributes:
        usual: Of the median rewards of stretches of steps, the one nearest to 0.
        unit: The largest event so far; 0 before the first.
    """

    def __init__(self, discount: float) -> None:
        self._horizon = horizon(discount)
        self._recent: deque[float] = deque(maxlen=STRETCH)
        self._seen = 0
        self._largest = 0.0
        self._ends = False
        self.usual = self.unit = 0.0

    def watch(self, step: Step) -> float:
        """Return the step's event."""
        self._largest = max(self._largest, abs(step.base_reward))
        if step.terminated:
            self._ends = True
        else:
            self._recent.append(step.base_reward)
            self._seen += 1
            if self._seen == 1:
                self.usual = step.base_reward
            elif self._seen % STRETCH == 0 or self._seen.bit_count() == 1:
                self.usual = min(self.usual, median_low(self._recent), key=abs)
        self.unit = max(self._largest, self._ends * abs(self.usual) * self._horizon)
        return self.events(step.base_reward, 1, step.terminated)

    def events(self, reward: float, steps: float, terminations: float) -> float:
        """What is left of a sum of rewards."""
        return reward - self.usual * (steps + (self._horizon - 1) * terminations)

    def in_units(self, rewards: Floats, discounts: Floats) -> Floats:
        """The same for discounted sums, each followed by a value at this discount."""
        events = rewards - self.usual * self._horizon * (1 - discounts)
        return (events / (self.unit or 1.0)).astype(rewards.dtype, copy=False)
