"""Many runs into one folder: only those that are missing, each saved as soon as it ends."""

import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from leaderboard.errors import InputError
from leaderboard.policies import policy_path
from leaderboard.records import Row, RunFiles, RunFolder, count, write_atomically
from leaderboard.runner import (
    CHECKPOINT_SECONDS,
    Built,
    Busy,
    Finished,
    Job,
    Options,
    Run,
    Stopped,
    attempt,
    check_tensorboard,
    own_key,
)
from leaderboard.settings import MAX_SEED
from leaderboard.sweep.cluster import on_cluster
from leaderboard.sweep.events import Failure, Note, StepsDone
from leaderboard.sweep.planning import (
    check_workers_can_make,
    default_jobs,
    forecast,
    is_foreseeable,
    observation_notes,
)
from leaderboard.sweep.progress import Display
from leaderboard.sweep.signals import postponing_signals
from leaderboard.sweep.workers import on_workers

_SECONDS_BETWEEN_RESULTS = 2.0
_TERMINATED = Failure("Its worker was sent SIGTERM.")


@dataclass
class SweepResult:
    """What became of a sweep's runs, whether done now or found done.

    Attributes:
        notes: What the user was told, or would have been but for `quiet`.
    """

    rows: list[Row] = field(default_factory=list)
    failures: list[tuple[Run, Failure]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sweep(
    runs: Iterable[Run],
    out: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
    log: str | None = None,
    checkpoint_every: float = CHECKPOINT_SECONDS,
    save_policies: bool = False,
) -> SweepResult:
    """Do the runs that `out` lacks. Call it under `if __name__ == "__main__":`.

    Ctrl-C and SIGTERM take effect once the runs under way have saved themselves.

    Args:
        jobs: The number of worker processes; by default, as many as cores and memory allow.
        scheduler: The address of a Dask scheduler, to use in place of local workers.
        quiet: Show no progress. Failures are returned either way.
        log: "tensorboard" writes event files under `out`.
        checkpoint_every: The seconds between two saves of a run under way.
        save_policies: Keep each preset's final policy beside its record.
    """
    wanted = list({(run.entry, run.seed): run for run in runs}.values())
    if any(not 0 <= run.seed <= MAX_SEED for run in wanted):
        raise InputError(f"Seeds go from 0 to {MAX_SEED}.")
    if not checkpoint_every > 0:
        raise InputError(f"--checkpoint-every takes seconds above 0, not {checkpoint_every}.")
    if log is not None:
        check_tensorboard(log)
    check_workers_can_make({run.setting for run in wanted})
    folder = RunFolder(Path(out))
    notes = observation_notes([run for run in wanted if not folder.find(run.entry, run.seed)])
    folder.prepare()
    options = Options(log is not None, save_policies, checkpoint_every)
    with postponing_signals() as signals, Display(quiet) as display:
        for note in notes:
            display.note(note)
        state = _Sweep(wanted, folder, display, signals, jobs, scheduler)
        try:
            state.complete(options)
        finally:
            for run in state.started:
                RunFiles(folder.path_of(run.entry, run.seed)).clear_lock()
            display.note(folder.write_results())
        if signals:
            display.say("Stopped. The same command goes on from here.")
    rows = [row for run in state.wanted if (row := folder.find(run.entry, run.seed))]
    return SweepResult(rows, state.failures, display.notes)


class _Sweep:
    """A sweep under way.

    Attributes:
        wanted: Its runs, each with as much of the user's code as it is known to reach.
    """

    def __init__(
        self,
        wanted: list[Run],
        folder: RunFolder,
        display: Display,
        signals: Sequence[int],
        jobs: int | None,
        scheduler: str | None,
    ) -> None:
        self.wanted = wanted
        self.started: list[Run] = []
        self.failures: list[tuple[Run, Failure]] = []
        self._folder, self._display, self._signals = folder, display, signals
        self._workers, self._scheduler = jobs, scheduler
        self._results_due = 0.0

    def complete(self, options: Options) -> None:
        display = self._display
        self._complete_old_snapshots()
        missing = {i: run for i, run in enumerate(self.wanted) if not self._is_done(run)}
        for reason in self._folder.damaged.values():
            display.note(f"{reason}. It will be set aside and run again.")
        done = len(self.wanted) - len(missing)
        display.say(f"{count(len(self.wanted), 'run')}, {done:,} done before.")
        if options.save_policy:
            display.note(self._lacking_policies())
        if runs := list(missing.values()):
            if not self._scheduler:
                self._workers = self._workers or default_jobs(runs)
            display.say(forecast(runs, None if self._scheduler else self._workers))
            steps = sum(run.setting.steps for run in runs)
            display.begin(steps, len(runs), tell_pace=not all(map(is_foreseeable, runs)))
            with self._marker() as marker:
                options = replace(options, key=self._key(), marker=marker)
                places = list(missing)
                while places and not self._signals:
                    places = self._round(places, options)
                    self._wait_for_any(places)

    def _round(self, places: list[int], options: Options) -> list[int]:
        """Try these of the wanted runs. Returns those to try again."""
        display, again = self._display, []
        place_of: dict[int, int] = {}

        def jobs() -> Iterator[Job]:
            for place in places:
                run = self.wanted[place]
                if self._is_done(run):
                    display.finish(place, run.setting.steps, f"{run}: done already")
                else:
                    place_of[id(run)] = place
                    self.started.append(run)
                    yield Job(run, run.setting.code, self._files(run), options)

        with closing(self._events(jobs())) as events:
            for job, event in events:
                run, place = job.run, place_of[id(job.run)]
                match event:
                    case StepsDone(steps):
                        display.advance(place, steps)
                    case Note(text):
                        display.note(text)
                    case Finished():
                        display.finish(place, run.setting.steps, f"{run}: {self._save(run, event)}")
                    case Built(agent):
                        self._files(run).tidy_up()
                        self.wanted[place] = replace(run, agent=agent)
                        again.append(place)
                    case Busy():
                        again.append(place)
                    case Failure() | Stopped() if not self._signals:
                        failure = event if isinstance(event, Failure) else _TERMINATED
                        self.failures.append((run, failure))
                        display.finish(place, run.setting.steps, f"{run}: FAILED\n{failure.reason}")
        return again

    def _events(self, jobs: Iterable[Job]) -> Generator[tuple[Job, Any]]:
        if self._scheduler:
            return on_cluster(attempt, list(jobs), self._scheduler, self._signals)
        return on_workers(attempt, jobs, self._workers or 1, self._signals)

    def _save(self, run: Run, finished: Finished) -> str:
        files = self._files(run)
        if finished.policy:  # First, since a run with a record is never done again.
            write_atomically(policy_path(files.record), finished.policy)
        row = self._folder.save(finished.record)
        files.tidy_up()
        if time.monotonic() >= self._results_due:
            with suppress(PermissionError):  # Excel locks a file that it has open.
                self._display.note(self._folder.write_results())
            self._results_due = time.monotonic() + _SECONDS_BETWEEN_RESULTS
        return f"net reward {row.net_reward:,.2f}, queries {row.queries:,}"

    def _complete_old_snapshots(self) -> None:
        """Format 1 missed code that an agent reaches only as it is built, so build one to see."""
        old = {
            run.entry: Job(run, run.setting.code, only_build=True)
            for run in self.wanted
            if run.agent.code
            and (row := self._folder.find(run.entry, run.seed))
            and row.format == 1
        }
        if old:
            with closing(self._events(old.values())) as events:
                whole = {job.run.entry: e.agent for job, e in events if isinstance(e, Built)}
            self.wanted = [
                replace(run, agent=whole.get(run.entry, run.agent)) for run in self.wanted
            ]

    def _wait_for_any(self, places: list[int]) -> None:
        while places and not self._signals:
            if any(self._files(self.wanted[place]).clear_lock() for place in places):
                return
            self._display.note("Waiting for runs that another process is doing.")
            time.sleep(0.5)

    def _lacking_policies(self) -> str:
        done = (run for run in self.wanted if run.agent.is_learning_preset and self._is_done(run))
        lacking = sum(not policy_path(self._files(run).record).exists() for run in done)
        said = f"No policy was saved for {count(lacking, 'run')} done before. Give another --out."
        return said if lacking else ""

    def _key(self) -> bytes | None:
        try:
            return own_key()
        except OSError as error:
            self._display.note(f"There will be no checkpoints, for want of a key: {error}.")
            return None

    @contextmanager
    def _marker(self) -> Iterator[Path | None]:
        if not self._scheduler:
            yield None
            return
        marker = self._folder.path / f".{uuid.uuid4().hex}.marker"
        marker.touch()
        try:
            yield marker
        finally:
            marker.unlink(missing_ok=True)

    def _is_done(self, run: Run) -> bool:
        return self._folder.find(run.entry, run.seed) is not None

    def _files(self, run: Run) -> RunFiles:
        return RunFiles(self._folder.path_of(run.entry, run.seed))
