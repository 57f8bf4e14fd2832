"""Metered envs for libraries that own the training loop."""

import gc
import os
import traceback
import warnings
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, SupportsFloat

from filelock import Timeout
from pydantic import TypeAdapter

from leaderboard.agents import checked_name
from leaderboard.errors import InputError, as_input_error
from leaderboard.meter.meter import Meter
from leaderboard.meter.solo import Policy, SoloEnv, solo_points
from leaderboard.meter.workspace import Workspace
from leaderboard.records import Entry, Row, RunFiles, RunFolder, count, describe_run
from leaderboard.settings import Seed, Setting, find_track, optimum, to_json, track_of

MAX_COPIES = 64
MAX_COPIES_ON_A_TRACK = 8

_VECTOR_WORKERS = ("subproc_vec_env.py", "async_vector_env.py")
_ONE_PROCESS = (
    "A run is kept in one process. For several envs, give the factories of "
    "leaderboard.make_copies to SyncVectorEnv or DummyVecEnv."
)
_unfinished: weakref.WeakSet[Recording] = weakref.WeakSet()


class Recording:
    """One run: it takes the solo tests when they are due, and writes the record at the last step.

    Attributes:
        row: The result, once the run is over.
    """

    def __init__(self, entry: Entry, seed: int, copies: int, folder: RunFolder) -> None:
        self.entry, self.seed = entry, seed
        self.row: Row | None = None
        self.policy: Policy | None = None
        self.meters: list[Meter] = []
        self.files = RunFiles(folder.path_of(entry, seed))
        self._folder = folder
        self._solo_points = set(solo_points(entry.setting.steps))
        self._refuse_rivals(copies)
        optimum(entry.setting, seed)  # Now, so that an error in it can't cost a whole run.
        self._lock = self.files.lock()
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise RuntimeError(f"Another process is making {self}. {_ONE_PROCESS}") from None
        _unfinished.add(self)

    def __str__(self) -> str:
        return describe_run(self.entry, self.seed)

    def after_step(self) -> None:
        first = self.meters[0]
        steps = len(first.ledger.actions)
        if self.policy is not None and steps in self._solo_points and self.row is None:
            first.test_solo(self.policy)
        if steps == first.task.steps and self in _unfinished:
            record = first.record(self.entry)
            self.row = self._folder.save(record)
            self._end()
            self.files.tidy_up()
            if said := self._folder.write_results():
                warnings.warn(said, stacklevel=3)
            if self.row != record.row:
                raise self._taken()

    def close(self) -> None:
        if self in _unfinished:
            self._end()
            left, steps = self.meters[0].steps_left, self.entry.setting.steps
            if left < steps:
                short = f"the run was {count(left, 'step')} short of its {steps:,}"
                warnings.warn(f"Nothing was recorded: {short}.", stacklevel=3)

    def _end(self) -> None:
        _unfinished.discard(self)
        self._lock.release()

    def _refuse_rivals(self, copies: int) -> None:
        if self._folder.find(self.entry, self.seed):
            raise self._taken()
        if _unfinished:
            gc.collect()  # An env that nothing refers to will never finish.
        if rival := next(iter(_unfinished), None):
            raise RuntimeError(
                f"This process has an unfinished recorded env, of {rival}. Finish or close it "
                "first. To evaluate, use leaderboard.make_solo_env, and to train on several envs "
                "at once, leaderboard.make_copies."
            )
        # One learner fed by five such workers would otherwise pass for five runs.
        if any(frame.filename.endswith(_VECTOR_WORKERS) for frame in traceback.extract_stack()):
            raise RuntimeError(_ONE_PROCESS)
        others = {row.copies for row in self._folder.rows() if row.entry == self.entry} - {copies}
        if others:
            raise InputError(
                f"{self._folder.path} has runs of {self.entry.agent} on {others.pop()} copies of "
                f"the env, and this one has {copies}. Give it another agent name or params."
            )

    def _taken(self) -> FileExistsError:
        return FileExistsError(
            f"{self._folder.path} already holds {self}. "
            "Give another agent name, params or folder, or delete that record."
        )


class RecordedEnv(Meter):
    """A meter whose run writes its own record."""

    def __init__(self, recording: Recording, render_mode: str | None) -> None:
        keywords: dict[str, Any] = {"render_mode": render_mode} if render_mode else {}
        super().__init__(
            recording.entry.setting,
            recording.seed,
            first=next(iter(recording.meters), None),
            workspace=Workspace(recording.files.folder),
            **keywords,
        )
        self._recording = recording
        recording.meters.append(self)

    @property
    def row(self) -> Row | None:
        """The result, once the run is over."""
        return self._recording.row

    def set_policy(self, policy: Any) -> None:
        """Hand in what the solo tests play: a function of the observation, or a model."""
        self._recording.policy = partial(_predict, policy) if hasattr(policy, "predict") else policy

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        outcome = super().step(action)
        self._recording.after_step()
        return outcome

    def close(self) -> None:
        super().close()
        self._recording.close()

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError(f"A recorded env can't be copied or pickled. {_ONE_PROCESS}")


class Copies(list[Callable[[], RecordedEnv]]):
    """A factory for each copy of one run's env. `task`, `row` and `set_policy` are the run's."""

    def __init__(self, envs: list[RecordedEnv]) -> None:
        super().__init__(partial(_hand_out, [env], os.getpid()) for env in envs)
        self._first = envs[0]
        self.task, self.set_policy = self._first.task, self._first.set_policy

    @property
    def row(self) -> Row | None:
        return self._first.row

    @property
    def steps_left(self) -> int:
        return self._first.steps_left


def make(
    track: str | Setting,
    *,
    agent: str,
    seed: int,
    out: str | Path = "runs",
    params: dict[str, Any] | None = None,
    render_mode: str | None = None,
) -> RecordedEnv:
    """A Gymnasium env that records its first `env.task.steps` steps as one run.

    Args:
        track: A track's name, or any setting from `leaderboard.settings.setting_for`.
        agent: The name to list the run under.
        seed: The run's seed. Seed your library with it too.
        out: The run folder.
        params: JSON values that tell this variant of the agent from others.

    Raises:
        FileExistsError: `out` holds this run already. Results are never overwritten.
        RuntimeError: This run, or another of this process, is open and unfinished.
    """
    options: dict[str, Any] = {"out": out, "params": params, "render_mode": render_mode}
    return make_copies(track, 1, agent=agent, seed=seed, **options)[0]()


def make_copies(
    track: str | Setting,
    copies: int,
    *,
    agent: str,
    seed: int,
    out: str | Path = "runs",
    params: dict[str, Any] | None = None,
    render_mode: str | None = None,
) -> Copies:
    """Env factories for `SyncVectorEnv` or `DummyVecEnv`, which together are one run.

    The copies share one count of steps, one budget and one record. The rest is as for `make`.
    """
    setting, seed = _checked(track, seed)
    check_copies(copies, setting)
    with as_input_error("params must be JSON values", TypeError):
        entry = Entry(setting, checked_name(agent), to_json(dict(params or {})), "")
    folder = RunFolder(Path(out))
    folder.prepare()
    recording = Recording(entry, seed, copies, folder)
    return Copies([RecordedEnv(recording, render_mode) for _ in range(copies)])


def make_solo_env(track: str | Setting, *, seed: int, render_mode: str | None = None) -> SoloEnv:
    """An unrecorded env for evaluation: that run's world, with other chances and no teacher.

    Make it after the run's own env, and it follows that env's world where that changes.
    """
    setting, seed = _checked(track, seed)
    runs = [each for each in _unfinished if (each.entry.setting, each.seed) == (setting, seed)]
    keywords = {"render_mode": render_mode} if render_mode else {}
    return SoloEnv(setting, seed, runs[0].meters[0].env if runs else None, **keywords)


def check_copies(copies: int, setting: Setting) -> None:
    limit, place = (
        (MAX_COPIES_ON_A_TRACK, "a track") if track_of(setting) else (MAX_COPIES, "a run")
    )
    if copies not in range(1, limit + 1):
        raise InputError(f"copies is {copies!r}, but {place} allows 1 to {limit}.")


def _checked(track: str | Setting, seed: int) -> tuple[Setting, int]:
    with as_input_error(f"The seed is {seed!r}"):
        seed = TypeAdapter(Seed).validate_python(seed)
    return find_track(track) if isinstance(track, str) else track, seed


def _hand_out(unclaimed: list[RecordedEnv], process: int) -> RecordedEnv:
    if not unclaimed or os.getpid() != process:
        raise RuntimeError(f"Each factory makes its env once. {_ONE_PROCESS}")
    return unclaimed.pop()


def _predict(model: Any, observation: Any) -> Any:
    return model.predict(observation, deterministic=True)[0]
