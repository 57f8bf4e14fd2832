"""Estimates over seeds, and their intervals. The last axis of an array of scores is the seed.

A plain percentile bootstrap is too narrow at the few seeds that RL can afford. Every interval here
is Hesterberg's (2015) expanded one, whose percentiles lie as far out as Student's interval does.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

CONFIDENCE = 0.95
# Even the whole range of four seeds holds their true middle only 87.5% of the time.
FEWEST_SEEDS = 5
RESAMPLES = 4000
_ENTRIES_PER_BATCH = 500


def interquartile_mean(scores: Scores) -> Scores:
    """The mean without the lowest and highest quarter, rounded down (Agarwal et al. 2021)."""
    return np.where(np.isnan(scores).any(axis=-1), np.nan, _middle_half(scores).mean(axis=-1))


def bootstrap_interval(scores: Scores) -> Scores:
    """The interval of each entry's interquartile mean: [entries, seeds] -> [entries, 2].

    Every entry gets the same seeded resamples, so that its interval depends on its own scores
    alone. Both ends are NaN where the seeds are too few.
    """
    entries, seeds = scores.shape
    if seeds < FEWEST_SEEDS:
        return np.full((entries, 2), np.nan)
    if seeds == FEWEST_SEEDS:
        # The percentiles then lie so far out that they are the lowest and the highest score.
        return np.column_stack([scores.min(axis=1), scores.max(axis=1)])
    # Once scores are sorted, a resample's interquartile mean is a fixed weighting of them.
    weights = _weights(_middle_half(_draws(seeds, np.random.default_rng(0))), seeds)
    return _percentiles(np.sort(scores), weights, np.full(entries, _tail_for(seeds)))


def stratified_mean(strata: Sequence[Scores]) -> Scores:
    """The mean over seeds and then over strata, each [entries, its seeds] -> [entries]."""
    return np.asarray(np.mean([stratum.mean(axis=1) for stratum in strata], axis=0))


def stratified_interval(strata: Sequence[Scores]) -> Scores:
    """The interval of `stratified_mean`, resampling the seeds within each stratum: [entries, 2]."""
    seeds = np.array([stratum.shape[1] for stratum in strata])
    if seeds.min() < FEWEST_SEEDS:
        return np.full((len(strata[0]), 2), np.nan)
    weights = _stratified_weights(tuple(seeds.tolist()))
    # Each stratum's part in the variance of the mean. The addend keeps constant scores from 0 / 0.
    parts = np.column_stack([each.var(axis=1, ddof=1) for each in strata]) / seeds + 1e-30
    parts /= parts.sum(axis=1, keepdims=True)
    freedom = 1 / (parts**2 / (seeds - 1)).sum(axis=1)  # Welch and Satterthwaite's
    tails = map(_tail, freedom, parts @ ((seeds - 1) / seeds), strict=True)
    return _percentiles(np.hstack([np.sort(each) for each in strata]), weights, np.array([*tails]))


def area_under(x: Scores, scores: Scores) -> tuple[float, float, float]:
    """The area under the interquartile means of scores [len(x), seeds], and its interval.

    A seed is resampled at all `x` at once, since its runs share their world.
    """
    area, seeds = float(np.trapezoid(interquartile_mean(scores), x)), scores.shape[1]
    if seeds < FEWEST_SEEDS:
        return area, np.nan, np.nan
    draws = _draws(seeds, np.random.default_rng(0))
    areas = np.trapezoid([interquartile_mean(point[draws]) for point in scores], x, axis=0)
    low, high = _ends(np.array([areas]), np.array([_tail_for(seeds)]))[0].tolist()
    return area, low, high


def student_quantile(freedom: float) -> float:
    """Student's 97.5% point, to 0.05% from 4 degrees up (Abramowitz and Stegun, 26.7.5).

    Importing scipy for it would add a third to the time that `askhelp board` takes.
    """
    terms = (1.95996, 2.37227, 2.8225, 2.55585, 1.58953)
    return sum(term / freedom**power for power, term in enumerate(terms))


def _tail(freedom: float, shrinkage: float) -> float:
    """The share of resamples to cut at each end, if they have `shrinkage` of the true variance."""
    return NormalDist().cdf(-student_quantile(freedom) / shrinkage**0.5)


def _tail_for(seeds: int) -> float:
    return _tail(seeds - 1, (seeds - 1) / seeds)


def _middle_half(values: NDArray[Any]) -> NDArray[Any]:
    size = values.shape[-1]
    return np.sort(values)[..., size // 4 : size - size // 4]


def _draws(seeds: int, rng: np.random.Generator) -> NDArray[np.int64]:
    return rng.integers(seeds, size=(RESAMPLES, seeds))


def _weights(draws: NDArray[np.int64], seeds: int) -> Scores:
    """Each seed's weight in the mean of each resample, shape [seeds, resamples]."""
    cells = draws + seeds * np.arange(RESAMPLES)[:, None]
    counts = np.bincount(cells.ravel(), minlength=RESAMPLES * seeds)
    return counts.reshape(RESAMPLES, seeds).T / len(draws[0])


@lru_cache(maxsize=8)
def _stratified_weights(seeds: tuple[int, ...]) -> Scores:
    rng = np.random.default_rng(0)
    return np.concatenate([_weights(_draws(size, rng), size) for size in seeds]) / len(seeds)


def _percentiles(scores: Scores, weights: Scores, tails: Scores) -> Scores:
    return np.concatenate([_ends(scores[at] @ weights, tails[at]) for at in _batches(len(scores))])


def _batches(entries: int) -> Iterator[slice]:
    return (slice(at, at + _ENTRIES_PER_BATCH) for at in range(0, entries, _ENTRIES_PER_BATCH))


def _ends(resampled: Scores, tails: Scores) -> Scores:
    cut = (tails * RESAMPLES).astype(int)
    return np.take_along_axis(np.sort(resampled), np.column_stack([cut, -1 - cut]), axis=1)
