"""The moves that have been seen: a place, an action, and where it led."""

import numpy as np

from reference_agents.arrays import Bools, Doubles, Ints
from reference_agents.compiling import in_place
from reference_agents.trust.recognition import Means

# The rows of `ends`, and of `tallies`. A start has no origin, and a termination no destination.
ORIGIN, ACTION, DESTINATION = range(3)
TIMES, WEIGHT, REWARD = range(3)
type Table = tuple[Ints, Doubles, int]

MEMORY = 0.98  # The weight that an action's earlier outcomes keep each time that it is taken.


class Moves:
    """Columns of a table, of which the first `count` are in use.

    Attributes:
        arrivals: The mean of the noisy observations that each move has led to.
    """

    def __init__(self, capacity: int, inputs: int) -> None:
        self.ends = np.zeros((3, capacity), np.int64)
        self.tallies = np.zeros((3, capacity))
        self.arrivals: Means = np.zeros((capacity, inputs), np.float32), np.zeros(capacity)
        self.count = 0

    @property
    def table(self) -> Table:
        return self.ends, self.tallies, self.count

    @property
    def is_full(self) -> bool:
        return self.count == self.ends.shape[1]

    def record(self, origin: int, action: int, destination: int, reward: float) -> int:
        """Return the move's number."""
        move = _record(self.ends, self.tallies, self.count, origin, action, destination, reward)
        if move == self.count:
            self.arrivals[1][move] = 0
            self.count += 1
        return move

    def leaving(self, place: int) -> Ints:
        return np.flatnonzero(self.ends[ORIGIN, : self.count] == place)

    def keep(self, wanted: Bools) -> None:
        kept = np.flatnonzero(wanted)
        self.count = len(kept)
        for array in (self.ends.T, self.tallies.T, *self.arrivals):
            array[: self.count] = array[kept]


@in_place
def chances(
    ends: Ints, tallies: Doubles, count: int, origin: int, action: int, by_place: Doubles
) -> None:
    """Fill `by_place` with the share of this action's outcomes that led to each place."""
    for place in range(len(by_place)):
        by_place[place] = 0
    total = 0.0
    for move in range(count):
        if ends[ORIGIN, move] == origin and ends[ACTION, move] == action:
            total += tallies[WEIGHT, move]
            if ends[DESTINATION, move] >= 0:
                by_place[ends[DESTINATION, move]] += tallies[WEIGHT, move]
    if total:
        for place in range(len(by_place)):
            by_place[place] /= total


@in_place
def _record(
    ends: Ints, tallies: Doubles, count: int, origin: int, action: int, to: int, reward: float
) -> int:
    found = count
    for move in range(count):
        if ends[ORIGIN, move] == origin and ends[ACTION, move] == action:
            tallies[WEIGHT, move] *= MEMORY
            tallies[REWARD, move] *= MEMORY
            if ends[DESTINATION, move] == to and found == count:
                found = move
    if found == count:
        ends[ORIGIN, found], ends[ACTION, found], ends[DESTINATION, found] = origin, action, to
        tallies[TIMES, found] = tallies[WEIGHT, found] = tallies[REWARD, found] = 0
    tallies[TIMES, found] += 1
    tallies[WEIGHT, found] += 1
    tallies[REWARD, found] += reward
    return found
