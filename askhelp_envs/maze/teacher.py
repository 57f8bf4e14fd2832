"""The maze's optimal teacher, which needs no linear solve and so keeps up with new mazes.

A step beside a hole is worth at most -0.5 + 0.5 = 0, and a slide no more than its best landing.
So wherever a goal is `d` risk-free steps away, the optimal value is `discount ** (d - 1)`. Only
the few other cells need value iteration, and only once an action's value is asked for.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from askhelp_envs.maze.layout import EMPTY, GOAL, NO_ROUTE, START, Layout
from askhelp_envs.maze.rules import ACTIONS, FALL_PROBABILITY, MazeModel, slides
from teachers import ValueTeacher
from teachers.planning import Values

_CONVERGED = 1e-16


class InMaze(Protocol):
    """An env with its present maze's model in `P` and its state in `s`."""

    @property
    def P(self) -> MazeModel: ...

    @property
    def s(self) -> int: ...


class MazeTeacher(ValueTeacher):
    """Advises an optimal action in the env's present maze; among ties, the one of lowest index."""

    def __init__(self, env: InMaze, discount: float) -> None:
        self.env = env
        self.discount = discount
        self._solution = Solution(env.P, discount)

    @property
    def solution(self) -> Solution:
        """That of the present maze."""
        if self._solution.model is not self.env.P:
            self._solution = Solution(self.env.P, self.discount)
        return self._solution

    @property
    def q(self) -> Values:
        """The optimal values, shape [states, actions]."""
        return self.solution.q

    @property
    def policy(self) -> list[int]:
        """The advice in each state."""
        return self.solution.policy

    def advise(self, observation: Any) -> int:
        return self.solution.advice(self.env.s)

    def action_values(self, observation: Any) -> Sequence[float]:
        return self.solution.action_values(self.env.s)


class Solution:
    """One maze's optimal actions and values, each worked out when it is first wanted."""

    def __init__(self, model: MazeModel, discount: float) -> None:
        self.model = model
        self._layout = model.layout
        self._discount = discount
        self._advice: dict[int, int] = {}
        self._action_values: dict[int, tuple[float, ...]] = {}

    @cached_property
    def q(self) -> Values:
        return np.array([self.action_values(state) for state in self.model])

    @cached_property
    def policy(self) -> list[int]:
        return [self.advice(state) for state in self.model]

    def advice(self, state: int) -> int:
        advice = self._advice.get(state)
        if advice is None:
            advice = self._advice[state] = self._choose(state)
        return advice

    def action_values(self, state: int) -> tuple[float, ...]:
        values = self._action_values.get(state)
        if values is None:
            values = self._action_values[state] = tuple(
                sum(
                    chance * (reward if ends else reward + self._discount * self._value(landing))
                    for chance, landing, reward, ends in self.model.table[state][action]
                )
                for action in ACTIONS
            )
        return values

    def reaches_goal(self) -> bool:
        """Whether following the advice from the start can end in a goal."""
        seen, unexplored = {self._layout.start}, [self._layout.start]
        while unexplored:
            state = unexplored.pop()
            outcomes = self.model.table[state][self.advice(state)]
            successors = {outcome[1] for outcome in outcomes} - seen
            seen |= successors
            unexplored += successors
        return any(self._layout.cells[state] == GOAL for state in seen)

    def _choose(self, state: int) -> int:
        safe_steps = self._layout.safe_steps
        nearer = safe_steps[state] - 1
        if nearer < 0 or not sees_goal(safe_steps[state], self._discount):
            values = self.action_values(state)
            threshold = max(values) - MazeTeacher.tie_tolerance
            return next(action for action in ACTIONS if values[action] >= threshold)
        targets = self._layout.neighbours(state)
        best = [cell for cell in targets if cell is not None and safe_steps[cell] == nearer]
        # Where every way out leads nearer, so does a move into a wall.
        return 0 if len(best) + targets.count(None) == len(targets) else targets.index(best[0])

    def _value(self, state: int) -> float:
        steps = self._layout.safe_steps[state]
        return self._unsafe_values[state] if steps == NO_ROUTE else self._discount ** (steps - 1)

    @cached_property
    def _unsafe_values(self) -> dict[int, float]:
        return _values_without_safe_route(self._layout, self._discount)


def sees_goal(steps: int, discount: float) -> bool:
    """Whether, this far from a goal, one wasted step costs clearly more than a tie allows."""
    return discount**steps * (1 - discount) >= 10 * MazeTeacher.tie_tolerance


def _values_without_safe_route(layout: Layout, discount: float) -> dict[int, float]:
    """Iterate down from 0. An error shrinks at each risky cell, and no other cycle changes."""
    floor = layout.find(EMPTY) + layout.find(START)
    values = {state: 0.0 for state in floor if layout.safe_steps[state] == NO_ROUTE}
    landings = {state: slides(layout, state) for state in values}
    stale = set(values)
    while stale:
        state = stale.pop()
        value = max(
            discount * values[cell] if cell in values else discount ** layout.safe_steps[cell]
            for cell in landings[state]
        )
        if state in layout.risky:
            value = (1 - FALL_PROBABILITY) * value - FALL_PROBABILITY
        if abs(value - values[state]) > _CONVERGED:
            values[state] = value
            stale.update(cell for cell in landings[state] if cell in values)
    return values
