"""What a worker, here or on a cluster, says about its job."""

import os
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from leaderboard.errors import InputError
from leaderboard.runner import Supervisor

type Work[Input, Result] = Callable[[Input, Supervisor], Result]

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)


@dataclass(frozen=True)
class StepsDone:
    steps: int


@dataclass(frozen=True)
class Note:
    """Something that the user should know."""

    text: str


@dataclass(frozen=True)
class Saving:
    """The job has heard that it must stop, and needs time to save."""


@dataclass(frozen=True)
class Failure:
    """Why a job gave no result: its traceback, a user's mistake, or how its worker died."""

    reason: str


News = StepsDone | Note | Saving
"""Anything else that comes from a job is its last word."""


class Messenger(Supervisor):
    """Sends a job's news on, and its progress at most every `interval` seconds."""

    def __init__(
        self, send: Callable[[News], None], must_stop: Callable[[], bool], interval: float
    ) -> None:
        self._send, self._must_stop, self._interval = send, must_stop, interval
        self._due = 0.0

    def progress(self, steps: int) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + self._interval
            self._send(StepsDone(steps))

    def note(self, text: str) -> None:
        self._send(Note(text))

    def wants_stop(self) -> bool:
        return self._must_stop()

    def stopping(self) -> None:
        self._send(Saving())


def guarded[Input, Result](
    work: Work[Input, Result], job: Input, supervisor: Supervisor
) -> Result | Failure:
    """Do a job on one thread, and make whatever it raises its outcome."""
    # The variables bind the libraries that are yet to load, and the limit those that have.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    try:
        with threadpool_limits(1):
            return work(job, supervisor)
    except InputError as error:
        return Failure(str(error))
    except Exception, SystemExit:
        return Failure(traceback.format_exc())
