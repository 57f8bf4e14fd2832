"""The small types that agents and the runner share."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from gymnasium.spaces import Space


@dataclass(frozen=True)
class Task:
    """All that an agent is told before a run.

    Attributes:
        observation_space: The space of the env's observations.
        n_actions: The number of base actions, which are 0 to `n_actions - 1`.
        query_cost: The price of one query.
        steps: The length of the run.
    """

    observation_space: Space[Any]
    n_actions: int
    query_cost: float
    steps: int

    @property
    def query_action(self) -> int:
        """The action that asks the teacher."""
        return self.n_actions


class Step(NamedTuple):
    """One transition.

    Attributes:
        action: The base action that was executed: after a query, the teacher's advice.
        base_reward: The reward before any charge.
        query_cost: What this step was charged: 0.0 without a query.
        next_observation: The true successor, also where the episode ended.
    """

    observation: Any
    action: int
    queried: bool
    base_reward: float
    query_cost: float
    next_observation: Any
    terminated: bool
    truncated: bool


class Agent(Protocol):
    """Built as `factory(task, seed)`; then `act` and `learn` are called in turn, once a step."""

    def act(self, observation: Any) -> int:
        """Return a base action, or `task.query_action` to ask."""

    def learn(self, step: Step) -> None:
        """Take in what the last action led to."""
