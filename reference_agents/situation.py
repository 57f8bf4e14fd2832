"""What the ways of exploring and asking can see."""

from bisect import bisect_left, insort
from collections import deque

import numpy as np

from reference_agents.arrays import Doubles, Floats
from reference_agents.interface import Task
from reference_agents.settings import Settings


class SlidingWindow:
    """The last `size` numbers, kept in order."""

    def __init__(self, size: int) -> None:
        self._arrivals: deque[float] = deque(maxlen=size)
        self._ordered: list[float] = []

    def add(self, value: float) -> None:
        if len(self._arrivals) == self._arrivals.maxlen:
            del self._ordered[bisect_left(self._ordered, self._arrivals[0])]
        self._arrivals.append(value)
        insort(self._ordered, value)

    def percentile(self, percent: float) -> float:
        """The highest value that is not past the percentile."""
        return self._ordered[int(percent / 100 * (len(self._ordered) - 1))]


class Situation:
    """The agent's state at the step that it is choosing for."""

    q: Doubles  # [heads, actions]
    return_variance: Doubles | None  # [actions], where there is a distributional head
    expected_advice: Floats  # [actions]: logits, where there is a classifier

    def __init__(self, task: Task, settings: Settings, rng: np.random.Generator) -> None:
        self.task = task
        self.settings = settings
        self.rng = rng
        self.step = 0
        self.queries = 0
        self.recent_variances = SlidingWindow(settings.percentile_window)
        self.start_episode()

    def start_episode(self) -> None:
        self.episode_head = int(self.rng.integers(self.settings.heads))

    @property
    def within_budget(self) -> bool:
        return self.settings.budget is None or self.queries < self.settings.budget
