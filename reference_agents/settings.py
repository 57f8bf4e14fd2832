"""Every hyperparameter of the reference agents. The defaults are the thesis's, for its maze."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reference_agents.parameters import choice, declare, flag, number, whole

# Named here, apart from their functions, so that checking a name needn't load numba.
WAYS_TO_EXPLORE = (
    *("voe", "voi", "ucb", "ids", "greedy", "epsilon-greedy"),
    *("thompson", "episodic-thompson", "clone"),
)
WAYS_TO_ASK = (
    "never",
    "early",
    "voeq",
    "voeq-chosen",
    "pi-query",
    "rcmp",
    "q-spread",
    "percentile",
)

# What differs where the observations are images (Vandenhof 2020, table 4.2).
PIXEL_DEFAULTS = {
    "head_width": 512,
    "warmup_steps": 80_000,
    "update_every": 4,
    "target_every": 30_000,
    "epsilon_steps": 1_000_000,
    "value_min": -10.0,
    "value_max": 10.0,
}

MAX_HEAD_WEIGHTS = 200_000_000


def _device(value: Any) -> str | None:
    return str(value) if re.fullmatch(r"(cpu|cuda|mps)(:\d+)?", str(value)) else None


def _module(value: Any) -> Any:
    return value if hasattr(value, "state_dict") else None


@dataclass(frozen=True)
class LearnerSettings:
    """How the ensemble is built and trained."""

    heads: int = whole(10, high=1_000)
    trunk_width: int = whole(128, high=8_192)
    head_width: int = whole(128, high=8_192)
    dueling: float = number(0.0)
    network: str = choice("auto", ["auto", "torch"])
    device: str = declare("cpu", "cpu, cuda, cuda:N or mps", _device)
    trunk: Any = declare(None, "a torch.nn.Module", _module)

    discount: float = number(0.99, "[0, 1]")
    lookahead: int = whole(1, high=1_000)
    loss: str = choice("squared", ["squared", "huber"])
    average_loss: bool = flag(False)
    trunk_gradient: float = number(1.0)
    learning_rate: float = number(1e-4, "(0, 1]")
    adam_beta1: float = number(0.9, "[0, 1)")
    adam_beta2: float = number(0.999, "(0, 1)")
    adam_eps: float = number(1e-8, "[1e-12, inf)")
    batch_size: int = whole(32, high=65_536)
    warmup_steps: int = whole(0, low=0)
    update_every: int = whole(1)
    target_every: int = whole(1_000)

    replay_capacity: int = whole(1_000_000, low=16, high=10**8)
    stacked_frames: bool = flag(True)
    mask_probability: float = number(0.5, "(0, 1]")
    priority_exponent: float = number(0.5, "[0, 1]")
    priority_floor: float = number(1e-6, "(0, inf)")
    importance_start: float = number(0.4, "[0, 1]")
    importance_end: float = number(1.0, "[0, 1]")

    supervised: bool = flag(False)
    supervised_batch_size: int = whole(32, high=65_536)
    margin: float = number(1e-6)

    distributional: bool = flag(False)
    atoms: int = whole(51, low=2, high=1_001)
    value_min: float = number(-2.0, "(-inf, inf)")
    value_max: float = number(2.0, "(-inf, inf)")

    def __post_init__(self) -> None:
        if self.heads * self.trunk_width * self.head_width > MAX_HEAD_WEIGHTS:
            raise ValueError(
                f"heads * trunk_width * head_width must be at most {MAX_HEAD_WEIGHTS:,}."
            )
        if self.value_min >= self.value_max:
            raise ValueError(
                f"value_min ({self.value_min}) must be below value_max ({self.value_max})."
            )

    def updates_at(self, step: int) -> bool:
        """Whether an update follows the run's `step`th step, counting from 1."""
        return step > self.warmup_steps and step % self.update_every == 0

    def needs_torch(self, pixels: bool) -> bool:
        return pixels or self.network == "torch" or self.device != "cpu" or self.trunk is not None


@dataclass(frozen=True)
class Settings(LearnerSettings):
    """A learner, a way of exploring and a way of asking."""

    explore: str | Callable[..., Any] = choice("voe", WAYS_TO_EXPLORE, or_function=True)
    ucb_scale: float = number(2.0)
    ids_scale: float = number(0.1)
    ids_noise_floor: float = number(0.25, "(0, inf)")
    ids_variance_floor: float = number(1e-5, "(0, inf)")
    ids_gain_floor: float = number(1e-5, "(0, inf)")
    epsilon_start: float = number(1.0, "[0, 1]")
    epsilon_end: float = number(0.01, "[0, 1]")
    epsilon_steps: int = whole(100_000)

    ask: str | Callable[..., Any] = choice("never", WAYS_TO_ASK, or_function=True)
    budget: int | None = whole(None, low=0)
    variance_threshold: float = number(1e-3)
    spread_threshold: float = number(1e-2)
    percentile: float = number(70.0, "[0, 100]")
    percentile_window: int = whole(10_000, high=10**6)
    percentile_after: int = whole(200)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ask in ("pi-query", "early", "percentile") and self.budget is None:
            raise ValueError(f"ask={self.ask} needs a budget: the number of queries to spend.")


@dataclass(frozen=True)
class NoSettings:
    """For agents with nothing to set."""


@dataclass(frozen=True)
class ConstantSettings:
    action: int = whole(1, low=0)
