"""What a teacher is."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class Teacher(ABC):
    """Anything that can name an action. Subclass it for a teacher with state or randomness."""

    @abstractmethod
    def advise(self, observation: Any) -> int:
        """Return the base action to take, given what the agent last observed."""

    def seed(self, rng: np.random.Generator) -> None:  # noqa: B027 (optional to override)
        """Take a private random stream. Called at the first reset and at every seeded one."""


class ValueTeacher(Teacher):
    """A teacher that knows each action's value, and so can tell a mistake from a tie."""

    tie_tolerance = 1e-9

    @abstractmethod
    def action_values(self, observation: Any) -> Sequence[float]:
        """Return the optimal value of each base action in the current state."""

    def suboptimal_actions(self, observation: Any) -> list[int]:
        """Return the actions that are worse than the best by more than `tie_tolerance`."""
        values = self.action_values(observation)
        threshold = max(values) - self.tie_tolerance
        return [action for action, value in enumerate(values) if value < threshold]


class FunctionTeacher(Teacher):
    """Advises whatever `function(observation)` returns."""

    def __init__(self, function: Callable[[Any], int]) -> None:
        self.function = function

    def advise(self, observation: Any) -> int:
        return self.function(observation)


def checked_advice(teacher: Teacher, observation: Any, n_actions: int) -> int:
    """Ask `teacher`, and return its advice as a Python int, or refuse it."""
    advice = teacher.advise(observation)
    try:
        action = operator.index(advice)
    except TypeError:
        raise TypeError(_bad_advice(advice, n_actions)) from None
    if not 0 <= action < n_actions:
        raise ValueError(_bad_advice(advice, n_actions))
    return int(action)


def _bad_advice(advice: object, n_actions: int) -> str:
    return (
        f"teacher must return a base action, an integer from 0 to {n_actions - 1}, "
        f"but returned {advice!r}"
    )
