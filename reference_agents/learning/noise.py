"""How noisy the observations are, and more of that noise for training."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference_agents.learning.replay import Replay

COUNT = 256
CLOSEST_SHARE = 0.1
NOISE_DRAWS = 2**18


def noise_in(replay: Replay) -> float:
    """Each input's standard deviation, if a sample's closest pairs differ by noise alone."""
    sample = replay.sample(COUNT, 0.0)
    _, distinct = np.unique(sample.slots, return_index=True)
    points = sample.observations[distinct].astype(np.float32)
    squares = np.vecdot(points, points)

    distances = squares - points @ np.ascontiguousarray(2 * points.T)
    if len(points) > 1:
        np.fill_diagonal(distances, np.inf)
    nearest = np.sort(np.maximum(distances.min(axis=1) + squares, 0))
    closest = nearest[int(CLOSEST_SHARE * len(nearest))]
    return float(np.sqrt(closest / (2 * points.shape[1])))


class Jitter:
    """Fresh noise on top of a batch, so that a classifier can't tell samples apart by their own."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._noise = np.empty(0, np.float32)

    def __call__(self, observations: NDArray[Any], deviation: float) -> NDArray[Any]:
        size = observations.size
        if len(self._noise) <= size:  # A stretch of one long draw costs a tenth of a new draw.
            self._noise = self._rng.standard_normal(size + NOISE_DRAWS, np.float32)
        start = int(self._rng.random() * (len(self._noise) - size))
        noise = self._noise[start : start + size].reshape(observations.shape)
        noisy: NDArray[Any] = observations + deviation * noise
        return noisy
