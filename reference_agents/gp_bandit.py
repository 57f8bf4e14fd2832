"""A bandit whose noise varies from arm to arm, played with a Gaussian process that knows it.

It is the example with which Nikolov, Kirschner, Berkenkamp and Krause (2019) motivate
information-directed sampling. Their poster gives no set-up, so this one is ours.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from reference_agents.arrays import Doubles, Ints
from reference_agents.confidence import information_ratio, upper_bound

LENGTH_SCALE = 0.1
CONFIDENCE_SCALE = 2.0
TIE_TOLERANCE = 1e-6
ARMS: Doubles = np.linspace(0.0, 1.0, 101)


class Bandit(NamedTuple):
    """Each arm's mean reward, and the standard deviation of its Gaussian noise."""

    reward: Doubles
    noise: Doubles


def _bump(centre: float, width: float) -> Doubles:
    return np.exp(-(((ARMS - centre) / width) ** 2))


# Two hills, noisy at their tops and quiet on their slopes.
HETEROSCEDASTIC = Bandit(
    reward=0.7 * _bump(0.25, 0.15) + _bump(0.7, 0.15),
    noise=0.1 + 0.9 * (_bump(0.25, 0.06) + _bump(0.7, 0.06)),
)
# The control: the same hills, with the same mean noise spread evenly.
HOMOSCEDASTIC = HETEROSCEDASTIC._replace(noise=np.full_like(ARMS, HETEROSCEDASTIC.noise.mean()))

# The squared-exponential kernel is an integral over bumps, and these 35 give it to within 1e-7.
# Unlike a factorisation of that nearly singular matrix, they are the same on every machine.
_CENTRES = np.linspace(-0.35, 1.35, 35)
_PRIOR_ROOT = np.column_stack([_bump(centre, LENGTH_SCALE) for centre in _CENTRES])
_PRIOR_ROOT /= np.linalg.norm(_PRIOR_ROOT, axis=1, keepdims=True)


class Posterior:
    """A Gaussian process over the arms, from a prior of mean 0 and variance 1.

    It keeps a square root of the covariance, so that neither an update nor a draw factorises it.
    """

    def __init__(self, noise: Doubles) -> None:
        self.noise_variance = noise * noise
        self.mean: Doubles = np.zeros_like(ARMS)
        self._root = _PRIOR_ROOT.copy()

    @property
    def deviation(self) -> Doubles:
        variance: Doubles = np.einsum("ij,ij->i", self._root, self._root)
        return np.sqrt(variance)

    def draw(self, rng: np.random.Generator) -> Doubles:
        return self.mean + self._root @ rng.standard_normal(len(_CENTRES))

    def observe(self, arm: int, reward: float) -> None:
        """Condition on one reward, by Potter's square-root form of the Kalman update."""
        covariance = self._root @ self._root[arm]
        variance = covariance[arm] + self.noise_variance[arm]
        self.mean += covariance * ((reward - self.mean[arm]) / variance)
        shrink = covariance / (variance + np.sqrt(variance * self.noise_variance[arm]))
        self._root -= np.outer(shrink, self._root[arm])


Method = Callable[[Posterior, np.random.Generator], int]


def _best(utilities: Doubles, rng: np.random.Generator) -> int:
    """Arms far from every sample tie, and rounding, which varies by machine, must not choose."""
    (tied,) = (utilities >= utilities.max() - TIE_TOLERANCE).nonzero()
    return int(tied[int(rng.random() * len(tied))])


def ucb(belief: Posterior, rng: np.random.Generator, scale: float = CONFIDENCE_SCALE) -> int:
    return _best(upper_bound(belief.mean, belief.deviation, scale), rng)


def thompson(belief: Posterior, rng: np.random.Generator) -> int:
    return int(belief.draw(rng).argmax())


def ids(belief: Posterior, rng: np.random.Generator, scale: float = CONFIDENCE_SCALE) -> int:
    noise = belief.noise_variance
    return _best(-information_ratio(belief.mean, belief.deviation, noise, scale), rng)


METHODS: dict[str, Method] = {"UCB": ucb, "Thompson sampling": thompson, "IDS": ids}
# Of the scales 0.1, 0.25, 0.5, 1, 1.5, 2 and 3, these had the least regret on seeds 1000 to 1099.
TUNED: dict[str, Method] = {
    "tuned UCB": partial(ucb, scale=1.5),
    "tuned IDS": partial(ids, scale=0.5),
}


class History(NamedTuple):
    """The arms that were pulled, what they paid, and the belief after the last."""

    arms: Ints
    rewards: Doubles
    belief: Posterior


def play(bandit: Bandit, method: Method, samples: int, seed: int) -> History:
    """With one seed, all methods start at one random arm and meet the same standardised noise."""
    world, own = np.random.default_rng(seed).spawn(2)
    belief = Posterior(bandit.noise)
    arms, rewards = np.empty(samples, np.int64), np.empty(samples)
    for step in range(samples):
        arms[step] = arm = method(belief, own) if step else int(world.integers(len(ARMS)))
        rewards[step] = bandit.reward[arm] + bandit.noise[arm] * world.standard_normal()
        belief.observe(arm, rewards[step])
    return History(arms, rewards, belief)


def regret(bandit: Bandit, arms: Ints) -> Doubles:
    """The expected reward lost so far, after each pull along the last axis."""
    lost: Doubles = np.cumsum(bandit.reward.max() - bandit.reward[arms], axis=-1)
    return lost
