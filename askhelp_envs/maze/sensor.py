"""What the agent sees: a noisy one-hot window around itself."""

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from askhelp_envs import checks
from askhelp_envs.maze.layout import EMPTY, GOAL, HOLE, START, WALL, Layout

Observation = NDArray[np.float32]

FEATURES = {EMPTY: 0, START: 0, WALL: 1, GOAL: 3, HOLE: 4}
AGENT_FEATURE = 2
N_FEATURES = 5

MAX_VIEW = 101
MAX_NOISE = 1_000
# NumPy's float32 normal draws can't pass 8.3, so the space can be finite with no clipping.
_NOISE_BOUND = 10
_NOISE_BLOCK_FLOATS = 8_192
_CACHE_FLOATS = 4_000_000


class Sensor:
    """Turns a state into `[feature, row, column]`, flattened, plus Gaussian noise."""

    def __init__(self, layout: Layout, view: int, noise: float) -> None:
        self.view = view = checks.integer("view", view, 1, MAX_VIEW)
        if view % 2 == 0:
            raise ValueError(f"view must be odd, to have the agent at its centre, got {view}")
        self.noise = noise = checks.number("noise", noise, 0, MAX_NOISE)
        self._size = N_FEATURES * view * view
        margin = _NOISE_BOUND * noise
        self.space = Box(np.float32(-margin), np.float32(1 + margin), (self._size,), np.float32)
        self._width = layout.width
        features = [[FEATURES[cell] for cell in row] for row in layout.rows]
        self._features = np.pad(features, view // 2, constant_values=FEATURES[WALL])
        self._clean: dict[int, Observation] = {}
        self.seed(np.random.default_rng())

    def seed(self, rng: np.random.Generator) -> None:
        """Draw all further noise from `rng`."""
        self._rng = rng
        self._noise_rows: list[Observation] = []

    def observe(self, state: int) -> Observation:
        """Return a new array."""
        clean = self._clean.get(state)
        if clean is None:
            if len(self._clean) * self._size > _CACHE_FLOATS:
                self._clean.clear()
            clean = self._clean[state] = self._one_hot(state)
        if not self.noise:
            return clean.copy()
        if not self._noise_rows:
            # One call for many steps: its overhead would otherwise outweigh the draws.
            shape = (1 + _NOISE_BLOCK_FLOATS // self._size, self._size)
            block = self._rng.standard_normal(shape, dtype=np.float32)
            block *= self.noise
            self._noise_rows = list(block[::-1])
        return clean + self._noise_rows.pop()

    def _one_hot(self, state: int) -> Observation:
        row, column = divmod(state, self._width)
        window = self._features[row : row + self.view, column : column + self.view].flatten()
        window[window.size // 2] = AGENT_FEATURE
        one_hot: Observation = np.equal.outer(np.arange(N_FEATURES), window).astype(np.float32)
        return one_hot.ravel()
