"""UCB and IDS from a posterior's mean and deviation, for the deep agents and the bandit alike."""

import numpy as np

from reference_agents.arrays import Doubles

GAIN_FLOOR = 1e-5


def upper_bound(mean: Doubles, deviation: Doubles, scale: float) -> Doubles:
    """Each action's upper confidence bound."""
    return mean + scale * deviation


def information_ratio(
    mean: Doubles,
    deviation: Doubles,
    noise_variance: Doubles | float,
    scale: float,
    gain_floor: float = GAIN_FLOOR,
) -> Doubles:
    """Squared regret over information gain; lower is better (Nikolov et al. 2019, eqs. 2 and 4)."""
    width = scale * deviation
    regret = (mean + width).max() - (mean - width)
    gain = np.log1p(deviation * deviation / noise_variance) + gain_floor
    ratio: Doubles = regret * regret / gain
    return ratio
