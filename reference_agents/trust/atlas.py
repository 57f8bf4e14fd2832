"""The places that the agent has been to, and what it has noted at each."""

import hashlib
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference_agents.arrays import Doubles, Floats, Ints
from reference_agents.compiling import in_place
from reference_agents.interface import Step, Task
from reference_agents.learning.observations import encoding_for
from reference_agents.trust.moves import DESTINATION, ORIGIN, Moves, chances
from reference_agents.trust.recognition import NOWHERE, best_fit, blend
from reference_agents.trust.settings import TrustSettings
from reference_agents.window import SlidingWindow

MOVES_PER_PLACE = 4
FIRST_FITS, RECENT_FITS = 24, 128  # The noise is unknown before the first.
LOWER_QUARTILE = 0.67  # In standard deviations under the mean.
FRESH_FOR = 500  # Steps. Advice at a place that was last seen longer ago may be another world's.
CROWDED_FOR = 15_000  # Steps.


class Places(NamedTuple):
    numbers: Ints
    inputs: NDArray[Any]  # As a network takes them.
    freshness: Doubles  # 1 for one that was just seen.


class Atlas:
    """Observations of whole numbers are places as they are; others are grouped within the noise.

    When it is full, it forgets the half of the places that were seen longest ago.

    Attributes:
        here: The present place; NOWHERE between episodes.
        advice: For each place, offer and action, how much of the latest advice was that.
        tried: For each place and action, how often it was taken since the last gain.
        travelled: For each place and action, its part in the latest routes to a gain.
        variance: That of each input's noise.
    """

    def __init__(self, task: Task, settings: TrustSettings) -> None:
        self._encoding = encoding = encoding_for(task.observation_space, settings.stacked_frames)
        self._refiles = settings.refile
        self._may_be_noisy = encoding.dtype == np.float32
        size, inputs = settings.places, encoding.stack * encoding.frame_size
        self._means, self._counts = np.zeros((size, inputs), encoding.dtype), np.zeros(size)
        self._last_seen = np.zeros(size, np.int64)
        self._expected = np.zeros(size)
        self._exact: dict[bytes, int] = {}
        self._fits = SlidingWindow(RECENT_FITS)
        self._steps = self._noisy_steps = self._crowded_until = 0

        self.moves = Moves(MOVES_PER_PLACE * size, inputs * self._may_be_noisy)
        self.advice = np.zeros((size, len(task.offers), task.n_actions))
        self.tried, self.travelled = np.zeros((2, size, task.n_actions))
        self.here = NOWHERE
        self.variance = 0.0

    @property
    def is_crowded(self) -> bool:
        """Whether it has lately been full, so that the world seems too large or too changeful."""
        return self._steps < self._crowded_until

    @property
    def noise(self) -> float:
        return math.sqrt(self.variance)

    def places(self) -> Places:
        numbers = np.flatnonzero(self._counts)
        freshness = 1 / (1 + (self._steps - self._last_seen[numbers]) / FRESH_FOR)
        return Places(numbers, self._encoding.batch(self._means[numbers]), freshness)

    def start(self, observation: Any) -> None:
        self._arrive(observation, 0, 0.0)

    def follow(self, step: Step) -> None:
        self._steps += 1
        if step.terminated:
            self.moves.record(self.here, step.action, NOWHERE, step.base_reward)
        else:
            self._arrive(step.next_observation, step.action, step.base_reward)
        if step.terminated or step.truncated:
            self.here = NOWHERE
            self._make_room()

    def _arrive(self, observation: Any, action: int, reward: float) -> None:
        frames = self._encoding.frames(observation).ravel()
        if self._may_be_noisy and not _is_whole(frames):
            place = self._recognise(frames, action, reward)
        else:
            place = self._look_up(frames)
            self.moves.record(self.here, action, place, reward)

        absence = self._steps - self._last_seen[place]
        if absence > FRESH_FOR / 4:
            self.advice[place] /= 1 + absence / FRESH_FOR
        self._last_seen[place] = self._steps
        self.here = place
        self._make_room()

    def _look_up(self, frames: NDArray[Any]) -> int:
        key = hashlib.sha1(frames.data, usedforsecurity=False).digest()
        if (place := self._exact.get(key)) is None:
            place = self._exact[key] = self._new_place()
            self._means[place], self._counts[place] = frames, 1
        return place

    def _recognise(self, frames: Floats, action: int, reward: float) -> int:
        places = self._means, self._counts
        chances(*self.moves.table, self.here, action, self._expected)
        place, fit = best_fit(frames, 1.0, places, self._expected, self.variance)
        self._measure_noise(fit)
        if place == NOWHERE:
            place = self._new_place()
        blend(places, place, frames, 1.0)

        move = self.moves.record(self.here, action, place, reward)
        blend(self.moves.arrivals, move, frames, 1.0)
        count = int(self.moves.arrivals[1][move])
        is_due = count > 1 and count % (1 if count < 8 else 4 if count < 64 else 64) == 0
        return self._refile(move, place) if is_due and self._refiles else place

    def _measure_noise(self, fit: float) -> None:
        """From the lower quartile of the best fits, since some observations are of new places."""
        self._fits.add(fit)
        self._noisy_steps += 1
        if self._noisy_steps >= FIRST_FITS:
            # At first most are new, and the quartile is no underestimate.
            shortfall = LOWER_QUARTILE * min(self._noisy_steps / RECENT_FITS, 1)
            deviation = math.sqrt(2 / self._means.shape[1])
            self.variance = self._fits.percentile(25) * (1 + shortfall * deviation)

    def _refile(self, move: int, old: int) -> int:
        """Move all of a move's observations to the place that their mean fits, and return that."""
        moves, places = self.moves, (self._means, self._counts)
        mean, count = moves.arrivals[0][move], moves.arrivals[1][move]
        blend(places, old, mean, -count)
        left = self._counts[old]
        self._expected[:] = 0
        self._expected[old] = 1e-9
        new, _ = best_fit(mean, count, places, self._expected, self.variance)
        if new == NOWHERE:
            new = self._new_place() if left else old
        blend(places, new, mean, count)

        if new != old:
            moves.ends[DESTINATION, move] = new
            if not left:
                moves.ends[ORIGIN, moves.leaving(old)] = new
                self.advice[new] += self.advice[old]
            elif left < 4 * count:  # Much of what was noted there was of this other place.
                moves.tallies[:, moves.leaving(old)] *= 0.01
                self.advice[old] /= 2
        return new

    def _new_place(self) -> int:
        place = int(self._counts.argmin())
        self._means[place] = self.advice[place] = self.tried[place] = self.travelled[place] = 0
        self._last_seen[place] = self._steps
        return place

    def _make_room(self) -> None:
        """For the next arrival: one move, and two places."""
        moves, counts = self.moves, self._counts
        if not moves.is_full and np.count_nonzero(counts) + 2 <= len(counts):
            return
        self._crowded_until = self._steps + CROWDED_FOR
        by_age = np.argsort(np.where(counts > 0, self._last_seen, -1), kind="stable")
        forgotten = by_age[: len(counts) - np.count_nonzero(counts) // 2]
        counts[forgotten[forgotten != self.here]] = 0
        self._exact = {key: place for key, place in self._exact.items() if counts[place]}
        is_known = np.append(counts > 0, True)  # The last is NOWHERE's.
        origins, _, destinations = moves.ends[:, : moves.count]
        wanted = is_known[origins] & is_known[destinations]
        wanted[: moves.count // 4] &= wanted.sum() < 3 * moves.ends.shape[1] // 4
        moves.keep(wanted)


@in_place
def _is_whole(numbers: Floats) -> bool:
    for number in numbers:  # noqa: SIM110 (numba compiles no generator)
        if number != np.floor(number):
            return False
    return True
