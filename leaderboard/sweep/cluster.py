"""Jobs on a Dask cluster, with the same events as on local workers."""

import logging
import multiprocessing
import os
import queue
import re
import signal
import threading
import time
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from leaderboard.errors import InputError, as_input_error
from leaderboard.runner import Stopped
from leaderboard.sweep.events import (
    Failure,
    Messenger,
    News,
    Note,
    StepsDone,
    Work,
    guarded,
)

# A run owns its process's global generators and imports, however many threads a worker has.
_ONE_AT_A_TIME = threading.Lock()
_TERMINATED = threading.Event()
_SECONDS_TO_SAVE = 25.0  # Slurm kills 30 seconds after its SIGTERM.
_SECONDS_OF_SILENCE = 10.0
_NO_WORKERS = (
    "The cluster has no workers, so the runs wait. If its jobs have run out of time, start more, "
    "or press Ctrl-C: the same command resumes."
)


def on_cluster[Input, Result](
    work: Work[Input, Result], jobs: Sequence[Input], scheduler: str, signals: Sequence[int]
) -> Generator[tuple[Input, Result | News | Failure]]:
    """Yield each job's news and then its outcome. Dask redoes the job of a lost worker.

    Once `signals` has one, the jobs are cancelled, and those under way save themselves.
    """
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask: run pip install ".[cluster]" in your clone of askhelp.'
        ) from error

    if not re.fullmatch(r"((tcp|tls|wss?|ucx)://)?[^/\s]+:\d+", scheduler):
        raise InputError(
            f"--scheduler takes an address such as tcp://HOST:8786, not {scheduler!r}."
        )
    with as_input_error(f"Can't reach a Dask scheduler at {scheduler}", OSError):
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    with _without_dask_logs(), client:
        events: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        topic = f"askhelp-{uuid.uuid4().hex}"
        client.subscribe_topic(topic, lambda event: events.put(_unpacked(*event[1])))
        futures = {}
        for index, job in enumerate(jobs):
            futures[index] = client.submit(_work, work, job, topic, index, key=f"{topic}-{index}")
            futures[index].add_done_callback(lambda _, index=index: events.put((index, None)))
        look_due = time.monotonic() + _SECONDS_OF_SILENCE
        while futures and not signals:
            with suppress(queue.Empty):
                index, news = events.get(timeout=0.2)
                look_due = time.monotonic() + _SECONDS_OF_SILENCE
                # News and outcomes come by different roads, and a note is worth having late.
                if index in futures or isinstance(news, Note):
                    yield jobs[index], news or _outcome(futures.pop(index))
            if time.monotonic() > look_due:
                look_due = time.monotonic() + _SECONDS_OF_SILENCE
                if client.status == "running" and not client.nthreads():
                    yield jobs[next(iter(futures))], Note(_NO_WORKERS)


@contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Dask logs a page of tracebacks for a lost scheduler, which `_outcome` puts in a line."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def _outcome(future: Any) -> Any:
    try:
        return future.result()
    except CancelledError as error:
        raise ConnectionError(
            "The Dask scheduler is gone. Finished runs are kept, and the same command resumes."
        ) from error
    except Exception as error:
        return Failure(f"The cluster could not finish it: {error!r}")


def _unpacked(index: int, news: int | str) -> tuple[int, News]:
    return index, Note(news) if isinstance(news, str) else StepsDone(news)


def _work[Input, Result](
    work: Work[Input, Result], job: Input, topic: str, index: int
) -> Result | Failure:
    from distributed import Reschedule, get_worker

    worker = get_worker()
    task = worker.state.tasks[f"{topic}-{index}"]

    def send(news: News) -> None:
        if isinstance(news, StepsDone | Note):
            worker.log_event(topic, (index, *vars(news).values()))

    def must_stop() -> bool:
        is_leaving = worker.status.name not in ("running", "paused")
        return is_leaving or task.state == "cancelled" or _TERMINATED.is_set()

    # Dask makes its workers daemons, which may not start processes.
    multiprocessing.current_process().daemon = False
    worker.loop.add_callback(_save_before_terminating)
    with _ONE_AT_A_TIME:
        outcome = guarded(work, job, Messenger(send, must_stop, interval=2.0))
    if isinstance(outcome, Stopped):
        raise Reschedule
    return outcome


@cache
def _save_before_terminating() -> None:
    def terminate() -> None:
        _ONE_AT_A_TIME.acquire(timeout=_SECONDS_TO_SAVE)
        os.kill(os.getpid(), signal.SIGTERM)

    def postpone(*_: object) -> None:
        signal.signal(signal.SIGTERM, earlier)
        if os.getpid() == worker:
            _TERMINATED.set()
            threading.Thread(target=terminate, daemon=True).start()
        else:  # A process that an agent has forked.
            signal.raise_signal(signal.SIGTERM)

    worker = os.getpid()
    if threading.current_thread() is threading.main_thread():
        earlier = signal.signal(signal.SIGTERM, postpone)
