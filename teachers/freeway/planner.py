"""The exact Freeway teacher: backward induction over every frame of a game."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from teachers.base import ValueTeacher
from teachers.freeway import rules
from teachers.freeway.rules import DOWN, STAY, UP, Situation


class Observable(Protocol):
    """A game of Freeway, emulated or modelled."""

    def situation(self) -> Situation: ...


class FreewayTeacher(ValueTeacher):
    """Advises an optimal action in `game`; among ties it prefers up, then stay.

    The table of values is built at the first query, and shared by every teacher in the process.
    """

    tie_tolerance = 1e-6

    def __init__(self, game: Observable, discount: float = 0.99) -> None:
        self.game = game
        self.discount = discount

    def action_values(self, observation: Any) -> Sequence[float]:
        age, chicken, last_action = self.game.situation()
        values: list[float] = freeway_values(self.discount)[age, last_action, :, chicken].tolist()
        return values

    def advise(self, observation: Any) -> int:
        values = self.action_values(observation)
        threshold = max(values) - self.tie_tolerance
        if values[UP] >= threshold:
            return UP
        return STAY if values[STAY] >= threshold else DOWN


@lru_cache(maxsize=4)
def freeway_values(discount: float) -> NDArray[np.float32]:
    """Return Q*, shape [age, last executed action, action, chicken]: 63 MB.

    The discount applies per agent step, a hit is worth 0 from then on, and the sticky actions
    and the random frame skip are taken in expectation.
    """
    n_actions, n_chickens = len(rules.ACTIONS), len(rules.CHICKENS)
    longest = max(rules.FRAME_SKIPS)
    q = np.zeros((rules.GAME_FRAMES + 1, n_actions, n_actions, n_chickens), dtype=np.float32)

    moves = np.array(rules.transitions())  # [parity, executed, chicken, (successor, scored)]
    successors = moves[..., 0] + n_chickens * np.arange(n_actions)[:, None]
    scoring = np.nonzero(moves[0, :, :, 1])
    touching = rules.touching()
    skip_chances = np.bincount(rules.FRAME_SKIPS)[1:] / len(rules.FRAME_SKIPS)

    # value[k, a, p, s]: with k frames left of a step that commanded a, when p was executed last.
    value = np.zeros((longest + 1, n_actions, n_actions, n_chickens))
    by_successor = value[:-1].reshape(longest, n_actions, -1)
    mid_step = value[1:]
    # outcome[k, a, e, s]: the same with k + 1 frames left, given that this frame executes e.
    outcome = np.empty_like(mid_step)
    obeyed = np.einsum("kaas->kas", outcome)[:, :, None]
    for age in reversed(range(rules.GAME_FRAMES)):
        by_successor.take(successors[(age + 1) % 2], axis=2, out=outcome, mode="clip")
        for executed, chicken in zip(*scoring, strict=True):
            outcome[:, :, executed, chicken] += 1
        np.multiply(outcome, rules.STICKINESS, out=mid_step)
        mid_step += (1 - rules.STICKINESS) * obeyed
        mid_step[..., touching[age]] = 0
        step_values = (skip_chances @ mid_step.reshape(longest, -1)).reshape(q.shape[1:])
        q[age] = step_values.swapaxes(0, 1)
        value[0] = discount * step_values.max(axis=0)
    q.flags.writeable = False
    return q
