"""The optimal teacher of any env that publishes its model as Gymnasium's toy-text envs do."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from teachers.base import ValueTeacher

Outcome = tuple[float, int, float, bool]
"""Probability, next state, reward, terminated."""
Model = Mapping[int, Mapping[int, Sequence[Outcome]]]
"""`model[state][action]` lists the outcomes."""
Values = NDArray[np.float64]

# Up to here a dense solve takes less time than importing SciPy's sparse one.
_MAX_DENSE_STATES = 600


class Tabular(Protocol):
    """An env with its model in `P` and its current state in `s`."""

    @property
    def P(self) -> Model: ...

    @property
    def s(self) -> int: ...


class TabularTeacher(ValueTeacher):
    """Advises an optimal action in `env.s`; among ties, the one of lowest index.

    Attributes:
        q: The optimal values, shape [states, actions].
        policy: The advice in each state.
    """

    def __init__(
        self, env: Tabular, discount: float = 0.99, guess: Sequence[int] | None = None
    ) -> None:
        self.env = env
        self.q = optimal_action_values(env.P, discount, guess)
        is_optimal = self.q >= self.q.max(axis=1, keepdims=True) - self.tie_tolerance
        self.policy: list[int] = is_optimal.argmax(axis=1).tolist()

    def advise(self, observation: Any) -> int:
        return self.policy[self.env.s]

    def action_values(self, observation: Any) -> Sequence[float]:
        values: list[float] = self.q[self.env.s].tolist()
        return values


def optimal_action_values(
    model: Model, discount: float, guess: Sequence[int] | None = None
) -> Values:
    """Solve `model` by policy iteration, and return Q*, shape [states, actions].

    Plain policy iteration carries news of a distant reward one state further per linear solve.
    Here each improvement looks twice as far ahead as the last, so a long route takes few solves.

    Args:
        guess: A policy to start from. A good one saves time, and none changes the result.
    """
    if not 0 <= discount < 1:
        raise ValueError(f"discount must be at least 0 and below 1, got {discount!r}")
    bellman = _Bellman(model, discount)
    policy = bellman.rewards.argmax(axis=0) if guess is None else np.array(guess)
    lookahead = 8
    while True:
        values = bellman.evaluate(policy)
        q = bellman.backup(values)
        rounding = 1e-14 * np.abs(values).max() / (1 - discount)
        if (q.max(axis=0) - values).max() <= rounding:
            return np.ascontiguousarray(q.T)
        for _ in range(lookahead):
            q = bellman.backup(q.max(axis=0))
        policy = q.argmax(axis=0)
        lookahead = min(2 * lookahead, len(model))


class _Bellman:
    """A model as flat arrays. Action values are [actions, states], which NumPy reduces fastest."""

    def __init__(self, model: Model, discount: float) -> None:
        n_states, n_actions = len(model), len(model[0])
        table = np.array(
            [
                (state, action, *outcome)
                for state in range(n_states)
                for action in range(n_actions)
                for outcome in model[state][action]
            ],
            dtype=np.float64,
        )
        if not np.isfinite(table).all():
            raise ValueError("the model P must hold only finite probabilities and rewards")
        states, actions, next_states = table[:, [0, 1, 3]].T.astype(np.intp)
        probabilities, rewards, continues = table[:, 2], table[:, 4], table[:, 5] == 0
        pairs = actions * n_states + states
        totals = np.bincount(pairs, probabilities, n_actions * n_states)
        if (probabilities < 0).any() or not np.allclose(totals, 1):
            raise ValueError("the probabilities in each P[state][action] must add up to 1")
        expected = np.bincount(pairs, probabilities * rewards, n_actions * n_states)
        self.rewards: Values = expected.astype(np.float64).reshape(n_actions, n_states)
        self._pairs = pairs[continues]
        self._next_states = next_states[continues]
        self._weights = discount * probabilities[continues]

    def backup(self, values: Values) -> Values:
        """Return the value of each action when `values` follow it."""
        flows = self._weights * values[self._next_states]
        future = np.bincount(self._pairs, flows, self.rewards.size)
        return self.rewards + future.reshape(self.rewards.shape)

    def evaluate(self, policy: NDArray[np.intp]) -> Values:
        """Return each state's exact value under `policy`: solve (I - discount * P) v = r."""
        n_states = len(policy)
        actions, states = np.divmod(self._pairs, n_states)
        taken = actions == policy[states]
        entries, weights = (states[taken], self._next_states[taken]), self._weights[taken]
        rewards = self.rewards[policy, np.arange(n_states)]
        if n_states <= _MAX_DENSE_STATES:
            system = np.eye(n_states)
            np.subtract.at(system, entries, weights)
            return np.asarray(np.linalg.solve(system, rewards), dtype=np.float64)

        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import spsolve

        transitions = csc_array((weights, entries), shape=(n_states, n_states))
        solution = spsolve(eye_array(n_states, format="csc") - transitions, rewards)
        return np.asarray(solution, dtype=np.float64)
