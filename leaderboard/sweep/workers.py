"""Jobs on local worker processes. A job that raises, or kills its worker, fails alone."""

import ctypes
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

from leaderboard.sweep.events import Failure, Messenger, News, Saving, Work, guarded

_SECONDS_TO_HEAR = 5.0
_SECONDS_TO_SAVE = 120.0
_PR_SET_PDEATHSIG = 1
# Forking would copy the caller's threads' locks and its CUDA state.
_CONTEXT = multiprocessing.get_context("spawn")


def on_workers[Input, Result](
    work: Work[Input, Result], jobs: Iterable[Input], count: int, signals: Sequence[int] = ()
) -> Generator[tuple[Input, Result | News | Failure]]:
    """Yield each job's news and then its outcome. Closing the generator ends the workers.

    A job is drawn from `jobs` only when a worker is free for it.

    Args:
        signals: Once it has one, the jobs are asked to stop, and those that don't answer in time
            are killed. A second Ctrl-C kills them all.
    """
    waiting = iter(jobs)
    workers: list[_Worker[Input]] = []
    try:
        while signals.count(signal.SIGINT) < 2:
            while not signals and sum(worker.job is not None for worker in workers) < count:
                if (job := next(waiting, None)) is None:
                    break
                if not any(worker.is_free() for worker in workers):
                    workers.append(_Worker(work))
                next(worker for worker in workers if worker.is_free()).start(job)
            busy = {worker.pipe: (worker, job) for worker in workers if (job := worker.job)}
            if not busy:
                return
            ready = wait(list(busy), timeout=0.2)
            for pipe, (worker, job) in busy.items():
                if pipe in ready or not worker.process.is_alive():
                    yield job, worker.receive()
                if signals:
                    worker.ask_to_stop()
    finally:
        for worker in workers:
            worker.pipe.close()
        for worker in workers:
            worker.stop()


class _Worker[Input]:
    def __init__(self, work: Work[Input, Any]) -> None:
        self.job: Input | None = None
        self.pipe, far_end = _CONTEXT.Pipe()
        self._must_stop = _CONTEXT.RawValue(ctypes.c_bool, False)
        self._deadline = math.inf
        self.process = _CONTEXT.Process(target=_serve, args=(work, far_end, self._must_stop))
        self.process.start()
        far_end.close()

    def is_free(self) -> bool:
        return self.job is None and self.process.is_alive() and not self._must_stop.value

    def start(self, job: Input) -> None:
        self.job = job
        with suppress(OSError):  # A worker that has just died is found out by `receive`.
            self.pipe.send(job)

    def receive(self) -> Any:
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                message = self.pipe.recv()
                if isinstance(message, Saving):
                    self._deadline = time.monotonic() + _SECONDS_TO_SAVE
                elif not isinstance(message, News):
                    self.job = None
                return message
        self.job = None
        self.stop()
        code = self.process.exitcode or 0
        how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        hint = " If memory ran out, give fewer --jobs." if code == -9 else ""
        return Failure(f"Its worker {how}.{hint}")

    def ask_to_stop(self) -> None:
        self._must_stop.value = True
        if self._deadline == math.inf:
            self._deadline = time.monotonic() + _SECONDS_TO_HEAR
        elif self.job is not None and time.monotonic() > self._deadline:
            self.stop()

    def stop(self) -> None:
        self.pipe.close()
        if self.job is None:
            self.process.join(timeout=5)  # Time to flush the logs that an agent has open.
        if self.process.is_alive():
            with suppress(psutil.Error):
                for started_by_the_agent in psutil.Process(self.process.pid).children(
                    recursive=True
                ):
                    started_by_the_agent.kill()
        self.process.kill()
        self.process.join()
        self.job = None


def _serve(work: Work[Any, Any], pipe: Connection[Any, Any], must_stop: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    # Slurm sends SIGTERM to every process of a job.
    signal.signal(signal.SIGTERM, lambda *_: setattr(must_stop, "value", True))
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    if sys.platform == "linux":  # The thread can't act while C code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while not must_stop.value:
            messenger = Messenger(pipe.send, lambda: must_stop.value, interval=0.2)
            pipe.send(guarded(work, pipe.recv(), messenger))
    if sys.modules.keys().isdisjoint({"ale_py", "triton"}):  # These list what is left as leaks.
        gc.freeze()  # Spares the exit a collection of numba's many objects.


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
