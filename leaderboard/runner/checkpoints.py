"""Saves a run under way, and takes it up again.

A checkpoint is a pickle, which can run code. So it is signed with a key that only its maker has,
and one that came with someone else's folder is never opened.
"""

import hashlib
import hmac
import math
import os
import pickle
import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

import cloudpickle
import gymnasium as gym
import typer

from leaderboard.meter import Meter, Workspace
from leaderboard.own_code import OUR_PACKAGES, GlobalState, Imports
from leaderboard.records import RunFiles, drafting, lock_for
from leaderboard.runner.job import Options, Run, Supervisor
from reference_agents.interface import Agent

_SIGNATURE_BYTES = hashlib.sha256().digest_size
_SECONDS_RUN_PER_SECOND_SAVING = 60


def own_key() -> bytes:
    """This user's key, which is made on first use."""
    path = Path(typer.get_app_dir("askhelp"), "checkpoint.key")
    path.parent.mkdir(parents=True, exist_ok=True)
    with lock_for(path):
        path.touch(mode=0o600)
        if not path.read_bytes():
            path.write_text(secrets.token_hex())
        return path.read_bytes()


class Checkpoints:
    """One run's. The file holds two pickles and then their signature."""

    def __init__(
        self,
        run: Run,
        files: RunFiles | None,
        options: Options,
        workspace: Workspace,
        imports: Imports,
        supervisor: Supervisor,
    ) -> None:
        self._run, self._options = run, options
        self._path = files.checkpoint if files and options.key else None
        self._workspace, self._imports, self._supervisor = workspace, imports, supervisor
        self._due = time.monotonic() + options.checkpoint_every

    def is_due(self) -> bool:
        return self._path is not None and time.monotonic() >= self._due

    def save(self, meter: Meter, agent: Agent) -> bool:
        """Replace the last checkpoint, all at once. Returns whether the run can go on from it."""
        if self._path is None:
            return False
        started = time.monotonic()
        self._due = math.inf
        try:
            self._write(*self._parts(meter, agent))
        except OSError as error:
            self._supervisor.note(f"Can't save a checkpoint: {error.strerror}.")
        except Exception as error:
            reason = f"{self._run.agent.name} or its teacher doesn't pickle ({error})"
            self._supervisor.note(f"A run that is stopped will start again, because {reason}.")
            with suppress(OSError):
                self._write(reason, None, ())
            return False
        now = time.monotonic()
        pause = _SECONDS_RUN_PER_SECOND_SAVING * (now - started)
        self._due = now + max(self._options.checkpoint_every, pause)
        return self._path.exists()

    def load(self) -> tuple[Meter, Agent] | None:
        """The run as it was last saved. If it must start again, the user is told why."""
        if self._path is None or not self._path.exists():
            return None
        try:
            with self._path.open("rb") as file:
                self._verify(file)
                meter, agent = self._read(file)
        except Exception as error:
            self._supervisor.note(f"{self._run} starts again, because {error}.")
            return None
        self._supervisor.note(f"{self._run} goes on from step {meter.totals.steps:,}.")
        return meter, agent

    def _parts(self, meter: Meter, agent: Agent) -> tuple[Any, Any, Sequence[Any]]:
        """How to rebuild the env, all the rest, and what is only to be referred to."""
        if self._run.setting.is_built_in:
            history, kept, shared = None, meter, [self._workspace]
        else:
            # Box2D's and ALE's envs pickle as new ones, so any env but ours is played up to here.
            history = meter.ledger.actions, meter.ledger.advice
            kept = meter.ledger, [offer.teacher for offer in meter.outside_offers]  # type: ignore[assignment]
            shared = [self._workspace, *_layers(meter)]
        state = GlobalState.of(self._imports.modules)
        variables = [each for each in state.variables if _pickles(each[2], shared)]
        return history, (kept, agent, state._replace(variables=variables)), shared

    def _write(self, history: Any, rest: Any, shared: Sequence[Any]) -> None:
        assert self._path is not None
        signature = self._signature()
        with drafting(self._path) as file:
            signed = _Tee(file, signature)
            pickle.dump(history, signed)
            _Pickler(signed, shared).dump(rest)
            file.write(signature.digest())

    def _read(self, file: IO[bytes]) -> tuple[Meter, Agent]:
        run, history = self._run, pickle.load(file)
        if isinstance(history, str):
            raise ValueError(history)
        run.agent.load_code()
        for code in run.setting.code:
            if not isinstance(code, bytes):
                self._imports.module(code)
        if history is None:
            meter, agent, state = _Unpickler(file, [self._workspace]).load()
        else:
            with ExitStack() as on_failure:
                advice = iter(history[1])
                meter = Meter(run.setting, run.seed, advice=advice, workspace=self._workspace)
                on_failure.enter_context(closing(meter))
                meter.play(history[0])
                shared = [self._workspace, *_layers(meter)]
                (ledger, teachers), agent, state = _Unpickler(file, shared).load()
                if (ledger.totals, ledger.episodes) != (meter.totals, meter.ledger.episodes):
                    raise ValueError("its env doesn't give the same again for the same actions")
                on_failure.pop_all()
            meter.ledger = ledger
            for offer, teacher in zip(meter.outside_offers, teachers, strict=True):
                offer.teacher = teacher
        state.restore()
        return meter, agent

    def _verify(self, file: IO[bytes]) -> None:
        signature = self._signature()
        left = os.fstat(file.fileno()).st_size - _SIGNATURE_BYTES
        while left > 0 and (block := file.read(min(left, 2**22))):
            signature.update(block)
            left -= len(block)
        if not hmac.compare_digest(signature.digest(), file.read()):
            raise ValueError("its checkpoint is damaged, someone else's, or another askhelp's")
        file.seek(0)

    def _signature(self) -> hmac.HMAC:
        """It also covers which run this is, and the code whose objects the checkpoint holds."""
        assert self._path is not None
        assert self._options.key is not None
        return hmac.new(self._options.key, self._path.name.encode() + _our_code(), "sha256")


class _Tee:
    def __init__(self, file: IO[bytes] | None, signature: hmac.HMAC | None) -> None:
        self._file, self._signature = file, signature

    def write(self, block: Any) -> None:
        if self._file and self._signature:
            block = block.raw() if isinstance(block, pickle.PickleBuffer) else block
            self._signature.update(block)
            self._file.write(block)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Refers to each of `shared` by its place, for the `_Unpickler` to put a new one there."""

    def __init__(self, file: _Tee, shared: Sequence[Any]) -> None:
        super().__init__(file)
        self._places = {id(thing): place for place, thing in enumerate(shared)}

    def persistent_id(self, thing: Any) -> int | None:
        return self._places.get(id(thing))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], shared: Sequence[Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, place: int) -> Any:
        return self._shared[place]


def _pickles(value: Any, shared: Sequence[Any]) -> bool:
    """A module's open file or lock is made anew when the module is imported."""
    with suppress(Exception):
        _Pickler(_Tee(None, None), shared).dump(value)
        return True
    return False


def _layers(env: gym.Env[Any, Any]) -> list[Any]:
    return [env, *_layers(env.env)] if isinstance(env, gym.Wrapper) else [env]


@cache
def _our_code() -> bytes:
    root = Path(__file__).parents[2]
    paths = sorted(path for package in OUR_PACKAGES for path in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).digest()
