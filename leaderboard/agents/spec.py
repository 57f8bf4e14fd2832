"""Which agent a run is of: a preset or a user's own, with its parameters."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gymnasium import spaces
from pydantic import TypeAdapter

from askhelp_envs.signatures import signature_of
from leaderboard.errors import InputError, as_input_error, suggestion
from leaderboard.own_code import Imports, OwnCode, importing, is_code, read_named, text_for
from leaderboard.records import Entry
from leaderboard.settings import Name, Setting, to_json
from reference_agents import seal
from reference_agents.interface import Agent, Task
from reference_agents.presets import find_preset

_OWN_AGENT_BYTES = 2**30


@dataclass(frozen=True)
class AgentSpec:
    """All that a worker needs to build an agent. Make one with `find_agent`.

    Attributes:
        params: As JSON.
        accepts: The names of its parameters; None if it takes any.
        code: None for a preset.
    """

    name: str
    params: str
    fingerprint: str
    accepts: frozenset[str] | None
    code: OwnCode | None = None

    @property
    def keywords(self) -> dict[str, Any]:
        return dict(json.loads(self.params))

    @property
    def is_learning_preset(self) -> bool:
        return self.code is None and find_preset(self.name).learns

    def takes(self, parameter: str) -> bool:
        return self.accepts is None or parameter in self.accepts

    def with_params(self, params: dict[str, Any]) -> AgentSpec:
        """The same agent with these parameters, checked, in place of its present ones."""
        if self.code is None:
            preset = find_preset(self.name)
            with as_input_error(self.name):
                changes = preset.changes(params)
            return replace(self, params=to_json(changes), fingerprint=preset.fingerprint)
        for name in params:
            if not self.takes(name):
                hint = suggestion(name, self.accepts or ())
                raise InputError(f"{self.name} has no parameter {name!r}. {hint}")
        with as_input_error(f"The parameters of {self.name} must be JSON values", TypeError):
            return replace(self, params=to_json(params))

    def entry(self, setting: Setting) -> Entry:
        return Entry(setting, self.name, self.params, self.fingerprint)

    def memory(self, task: Task) -> int:
        """An estimate of a run's bytes. A user's agent is taken to keep a replay buffer."""
        if self.code is None:
            return find_preset(self.name).memory(task, self.keywords)
        return _OWN_AGENT_BYTES + min(task.steps, 10**6) * _bytes_of(task.observation_space)

    @contextmanager
    def built(self, task: Task, seed: int) -> Iterator[Agent]:
        """The agent, for as long as its modules stay imported."""
        with importing() as imports:
            imports.seed(seed)  # For a draw at the top of the agent's file.
            factory = self.load_code()
            imports.seed(seed)
            if self.code is not None:
                agent = factory(task, seed, **self.keywords)
            else:
                with as_input_error(self.name, ModuleNotFoundError):
                    agent = factory(task, seed, **self.keywords)
            yield agent

    def load_code(self) -> Any:
        """The factory. Call it within `importing`, for its modules to stay imported."""
        if self.code is not None:
            with importing() as imports:
                return imports.load(self.code)
        if self.with_params(self.keywords) != self or seal.edit_now() != seal.edit():
            raise InputError(
                f"{self.name} is not the same on this worker: askhelp was edited since this "
                "process began, or the worker has another release."
            )
        return find_preset(self.name)

    def grown(self, imports: Imports) -> AgentSpec:
        """This agent itself, unless more of the user's code has run than its snapshot has."""
        if self.code is None or not (strays := imports.strays()):
            return self
        code = self.code.grown(strays)
        return replace(self, code=code, fingerprint=code.digest)


def find_agent(text: Any, /, **params: Any) -> AgentSpec:
    """Look up `preset`, `[NAME=]file.py:factory` or `[NAME=]package.module:factory`.

    A class or a function at the top level of an imported module can stand for its name.
    """
    text = text if isinstance(text, str) else text_for(text, "agent")
    if not is_code(text):
        with as_input_error():
            accepts = find_preset(text).parameters
        return AgentSpec(text, "{}", "", accepts).with_params(params)
    name, code = read_named(text, "agent")
    # It is imported now, so that a mistake stops the sweep before it starts.
    with importing() as imports:
        accepts_own = _parameters(imports.load(code), code.attribute)
        code = code.grown(imports.strays())
    return AgentSpec(checked_name(name), "{}", code.digest, accepts_own, code).with_params(params)


def checked_name(name: str) -> str:
    with as_input_error(f"{name!r} can't be an agent's name"):
        return TypeAdapter(Name).validate_python(name)


def _parameters(factory: Any, name: str) -> frozenset[str] | None:
    with as_input_error(f"{name} must take (task, seed)", TypeError):
        signature = signature_of(factory)
        taken = signature.bind_partial("task", 0).arguments
    if any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values()):
        return None
    return frozenset(signature.parameters.keys() - taken)


def _bytes_of(space: spaces.Space[Any]) -> int:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return sum(map(_bytes_of, space.values() if isinstance(space, spaces.Dict) else space))
    return int(np.prod(space.shape or ())) * np.dtype(space.dtype).itemsize
