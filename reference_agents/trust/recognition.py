"""Which place a noisy observation shows.

One observation can't tell two similar places apart. The mean of all that one move has led to can,
so as a move is repeated, it is filed anew under the place that its mean fits.
"""

import math

import numpy as np

from reference_agents.arrays import Doubles, Floats
from reference_agents.compiling import in_place, vectorised

# Each one's mean observation, and how many observations that is of; 0 where there is none.
type Means = tuple[Floats, Doubles]

NOWHERE = -1
TOLERANCE = 3.0  # In standard deviations of the squared distance that noise alone would give.
EXPECTED_TOLERANCE = 5.0  # For a place that the same move has led to before.
EXPECTED_LOG_ODDS = 6.0
# In full, the charge for a vague mean would starve a new place that lies near an old one.
VAGUENESS = 0.5


@vectorised
def best_fit(
    mean: Floats, count: float, places: Means, expected: Doubles, variance: float
) -> tuple[int, float]:
    """The likeliest place for a mean of `count` observations, or NOWHERE if none is near enough.

    Args:
        expected: For each place, the chance that the move leads there.
        variance: That of each input's noise.

    Returns:
        Also the least variance at which the nearest place would be a typical fit.
    """
    means, counts = places
    inputs = len(mean)
    deviation = math.sqrt(2 / inputs)
    best, best_score, least = NOWHERE, -math.inf, 1e30
    for place in range(len(counts)):
        if not counts[place]:
            continue
        distance = np.float32(0)
        for index in range(inputs):
            difference = mean[index] - means[place, index]
            distance += difference * difference
        spread = 1 / count + 1 / counts[place]
        implied = distance / (spread * inputs)
        least = min(least, implied)
        tolerance = EXPECTED_TOLERANCE if expected[place] else TOLERANCE
        if implied < variance * (1 + tolerance * deviation):
            misfit = inputs / 2 * (implied / variance + VAGUENESS * math.log(spread))
            score = EXPECTED_LOG_ODDS * expected[place] - misfit
            if score > best_score:
                best, best_score = place, score
    return best, least


@in_place
def blend(among: Means, row: int, mean: Floats, count: float) -> None:
    """Add `count` observations to one mean. A negative count takes them out again."""
    means, counts = among
    counts[row] += count
    if counts[row]:
        weight = np.float32(count / counts[row])
        for index in range(len(mean)):
            means[row, index] += weight * (mean[index] - means[row, index])
