"""One lasting random number for each state of a world."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Draws = NDArray[np.float64]


def count_states(env: Any) -> int:
    """Return how many values `env.s` can now take, or 0 where `env` has no such index."""
    return int(env.n_states) if hasattr(env, "n_states") else len(getattr(env, "P", ()))


class StateDraws:
    """Draws uniformly from [0, 1) per state, and anew whenever the env's `generation` changes.

    Args:
        convert: Turns all the draws into what `current` is to give.
    """

    _draws: list[float]

    def __init__(self, env: Any, convert: Callable[[Draws], Draws] = np.asarray) -> None:
        self._env, self._convert = env, convert
        self.seed(np.random.default_rng())

    def seed(self, rng: np.random.Generator) -> None:
        self._first_generation = self._generation = getattr(self._env, "generation", 0)
        self._draw(rng)
        self._key = int(rng.integers(2**63))

    def join(self, first: StateDraws) -> None:
        """From now on give what `first` gives, in every generation."""
        self._first_generation, self._generation = first._first_generation, first._generation
        self._draws, self._key = first._draws, first._key

    def current(self) -> float:
        """Return the draw of the env's present state."""
        generation = getattr(self._env, "generation", 0)
        if generation != self._generation:
            # Copies of a world reach a generation at different times, so no one stream will do.
            rng = np.random.default_rng([self._key, abs(generation - self._first_generation)])
            self._draw(rng)
            self._generation = generation
        draw: float = self._draws[self._env.s]
        return draw

    def _draw(self, rng: np.random.Generator) -> None:
        self._draws = self._convert(rng.random(count_states(self._env))).tolist()
