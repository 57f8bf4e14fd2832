"""What a run is measured under: an env, a price, a teacher, a length, and the seeds."""

import json
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from leaderboard.own_code import generators_kept, importing
from leaderboard.settings.making import Env, constructor, is_built_in, make_env
from leaderboard.settings.references import HASH, Code, find_code, remembered

MAX_STEPS = 100_000_000
MAX_SEED = 2**32 - 1

PER_SEED = "per-seed"
"""As the value of an env keyword: a number that each of the run's seeds derives for itself."""


def to_json(keywords: dict[str, Any]) -> str:
    """Keywords as text that is the same whenever they are."""
    return json.dumps(keywords, sort_keys=True, separators=(",", ":"), allow_nan=False)


@lru_cache(maxsize=4096)
def _normalise_json(text: str) -> str:
    try:
        keywords = json.loads(text or "{}")
    except json.JSONDecodeError, RecursionError:
        keywords = None
    if not isinstance(keywords, dict):
        raise ValueError('it should be a JSON object, such as {"length":20}')
    return to_json(keywords)


def _check_name(name: str) -> str:
    if not (0 < len(name) <= 200 and name.isprintable() and name == name.strip()):
        raise ValueError("it should be 1 to 200 printable characters, with no space at either end")
    return name


Keywords = Annotated[str, AfterValidator(_normalise_json)]
Name = Annotated[str, AfterValidator(_check_name)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


class Seeds(NamedTuple):
    """The independent seeds that a run's one seed stands for."""

    env: int
    agent: int
    layout: int

    @classmethod
    def of(cls, seed: int) -> Seeds:
        return cls(*np.random.SeedSequence(seed).generate_state(3).tolist())


def seed_for(purpose: str, number: int, seed: int) -> int:
    """The seed of a run's further env: its "copy" or its "solo" test of this number."""
    key = (("copy", "solo").index(purpose), number)
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1, np.uint64)[0])


def for_seed(env_args: dict[str, Any], seed: int) -> dict[str, Any]:
    return {k: Seeds.of(seed).layout if v == PER_SEED else v for k, v in env_args.items()}


class Setting(BaseModel):
    """Runs can be compared when they share a setting. Make one with `setting_for`.

    Attributes:
        env_args: The env's keywords that differ from its defaults, as JSON. A teacher of the
            user's own is there as `NAME@HASH`.
        query_cost: None with `offers`, which have a price each.
        teacher_p: None with `offers`, and for a teacher that takes none, such as "worst".
        env_code: A hash of the env's code, where that is the user's own.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    env: Name
    env_args: Keywords = "{}"
    query_cost: Annotated[float, Field(ge=0)] | None
    teacher_p: Annotated[float, Field(ge=0, le=1)] | None = 1.0
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)]
    env_code: Annotated[str, Field(pattern=rf"^({HASH})?$")] = ""

    @property
    def is_built_in(self) -> bool:
        """Whether the env is one of ours, whose rewards are made to be summed over a run."""
        return not self.env_code and is_built_in(self.env)

    def identity(self) -> dict[str, Any]:
        """Its fields, for naming files. One with no code of the user's keeps format 1's names."""
        return self.model_dump(exclude=None if self.env_code else {"env_code"})

    @property
    def code(self) -> tuple[Code, ...]:
        """The user's code that it names, for a worker to `remember`."""
        return remembered(self.env_code + self.env_args)

    def keywords(self, seed: int) -> dict[str, Any]:
        """All that the env is made with for this seed."""
        keywords = for_seed(json.loads(self.env_args), seed)
        if self.query_cost is not None:
            keywords["query_cost"] = self.query_cost
        if self.teacher_p not in (None, 1):
            keywords["teacher_p"] = self.teacher_p
        return keywords

    def make_env(self, seed: int, *, teachers: bool = True, **extra: Any) -> Env:
        """The env, with its query actions, not yet reset. `making.make_env` explains `teachers`."""
        source: Any = self.env
        if self.env_code or ":" in self.env:
            source = find_code(self.env, self.env_code)
        with generators_kept(), importing() as imports:
            if self.code:
                imports.seed(Seeds.of(seed).env)  # For a draw at the top of the user's file.
            return make_env(source, self.keywords(seed) | extra, teachers=teachers)

    def fast_twin(self) -> Setting:
        """A setting that gives the same rewards for the same seed and actions, as fast as can be.

        Its observations may be anything, so a price that depends on them rules it out.
        """
        if not self.is_built_in or '"price_factor"' in self.env_args:
            return self
        env, keywords = constructor(self.env)[1].fast_twin(json.loads(self.env_args))
        return self.model_copy(update={"env": env or self.env, "env_args": to_json(keywords)})
