"""What a teacher is."""

import copy
import enum
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final

import numpy as np

if TYPE_CHECKING:
    import gymnasium as gym


class Decline(enum.Enum):
    """The type of `DECLINE`. An enum's member is still itself after pickling."""

    DECLINE = "decline"

    def __repr__(self) -> str:
        return "teachers.DECLINE"


DECLINE: Final = Decline.DECLINE
"""What a teacher answers when it has no advice. The query is then refused, and costs nothing."""

Advice = int | Decline


class NoExactTeacher(ValueError):
    """No perfect teacher is known for an env. The message gives the reason."""


class Teacher(ABC):
    """Anything that can name an action. Subclass it for a teacher with state or randomness.

    Only `advise` is required. The env calls the other methods where they are overridden.
    """

    @abstractmethod
    def advise(self, observation: Any) -> Advice:
        """Return the base action to take, given what the agent last observed, or `DECLINE`."""

    def seed(self, rng: np.random.Generator) -> None:  # noqa: B027
        """Take a private random stream. Called at the first reset and at every seeded one."""

    def on_attach(self, env: gym.Env[Any, Any]) -> None:  # noqa: B027
        """Meet the env that `AskForHelp` wraps. Called before all else, and if it changes envs."""

    def on_reset(self, observation: Any) -> None:  # noqa: B027
        """See an episode's first observation. Called after `seed`."""

    def on_step(self, action: int, observation: Any) -> None:  # noqa: B027
        """See each executed action, whoever chose it, and the observation that followed."""


class ValueTeacher(Teacher):
    """A teacher that knows each action's value, and so can tell a mistake from a tie."""

    tie_tolerance = 1e-9

    @abstractmethod
    def advise(self, observation: Any) -> int:
        """Return an optimal action."""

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

    def __init__(self, function: Callable[[Any], Advice]) -> None:
        self.function = function

    def advise(self, observation: Any) -> Advice:
        return self.function(observation)


class Relay(Teacher):
    """Stands between the env and `expert`, to which it passes everything that isn't overridden."""

    def __init__(self, expert: Teacher) -> None:
        self.expert = expert

    def advise(self, observation: Any) -> Advice:
        return self.expert.advise(observation)

    def seed(self, rng: np.random.Generator) -> None:
        self.expert.seed(rng)

    def on_attach(self, env: gym.Env[Any, Any]) -> None:
        self.expert.on_attach(env)

    def on_reset(self, observation: Any) -> None:
        self.expert.on_reset(observation)

    def on_step(self, action: int, observation: Any) -> None:
        self.expert.on_step(action, observation)


class Renumbered(Relay):
    """Numbers from 0 the actions that `expert` numbers from `first_action`."""

    def __init__(self, expert: Teacher, n_actions: int, first_action: int) -> None:
        super().__init__(expert)
        self.n_actions, self.first_action = n_actions, first_action

    def advise(self, observation: Any) -> Advice:
        advice = checked_advice(self.expert.advise(observation), self.n_actions, self.first_action)
        return advice if advice is DECLINE else advice - self.first_action

    def on_step(self, action: int, observation: Any) -> None:
        self.expert.on_step(action + self.first_action, observation)


def listener(teacher: Teacher, hook: str) -> Teacher | None:
    """Return the teacher, `teacher` or one behind it, on which `hook` must be called, if any."""
    method = getattr(type(teacher), hook, None)
    if isinstance(teacher, Relay) and method is getattr(Relay, hook):
        return listener(teacher.expert, hook)
    if isinstance(teacher, Renumbered) and listener(teacher.expert, hook) is None:
        return None
    return None if method in (None, getattr(Teacher, hook)) else teacher


def copy_sharing[AnyTeacher: Teacher](
    teacher: AnyTeacher, model: object, memo: dict[int, Any]
) -> AnyTeacher:
    """Copy all of `teacher` but its model: `gym.make` copies each keyword several times."""
    twin = memo[id(teacher)] = copy.copy(teacher)
    memo[id(model)] = model
    vars(twin).update(copy.deepcopy(vars(teacher), memo))
    return twin


def checked_advice(advice: Any, n_actions: int, first: int = 0) -> Advice:
    """Return what a teacher answered as a Python int or `DECLINE`, or refuse it."""
    try:
        action = operator.index(advice)
    except TypeError:
        if advice is DECLINE:
            return Decline.DECLINE
        raise TypeError(_bad_advice(advice, n_actions, first)) from None
    if not 0 <= action - first < n_actions:
        raise ValueError(_bad_advice(advice, n_actions, first))
    return action


def _bad_advice(advice: object, n_actions: int, first: int) -> str:
    return (
        f"teacher must return a base action, an integer from {first} to {first + n_actions - 1}, "
        f"or teachers.DECLINE, but returned {advice!r}"
    )
