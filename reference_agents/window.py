"""Percentiles of a stream."""

from bisect import bisect_left, insort
from collections import deque


class SlidingWindow:
    """The last `size` numbers, kept in order."""

    def __init__(self, size: int) -> None:
        self._arrivals: deque[float] = deque(maxlen=size)
        self._ordered: list[float] = []

    def add(self, value: float) -> None:
        if len(self._arrivals) == self._arrivals.maxlen:
            del self._ordered[bisect_left(self._ordered, self._arrivals[0])]
        self._arrivals.append(value)
        insort(self._ordered, value)

    def percentile(self, percent: float) -> float:
        """The highest value that is not past the percentile."""
        return self._ordered[int(percent / 100 * (len(self._ordered) - 1))]
