"""The reference agents by name. Reading this table loads neither numba nor torch."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from reference_agents import forecast, seal
from reference_agents.interface import Agent, Task
from reference_agents.learning.observations import observation_note as observation_note
from reference_agents.learning.parts import is_image as is_image
from reference_agents.learning.settings import PIXEL_DEFAULTS, LearnerSettings
from reference_agents.parameters import checked
from reference_agents.settings import ConstantSettings, DqnAskSettings, NoSettings, Settings
from reference_agents.spelling import suggestion
from reference_agents.trust.settings import TrustSettings

if TYPE_CHECKING:
    from reference_agents.learning.policy import Policy


@dataclass(frozen=True)
class Preset:
    """An agent's factory: `preset(task, seed, **parameters)`.

    Attributes:
        values: The parameters in which the preset differs from its schema's defaults.
        for_pixels: Those in which it differs again where the observations are images.
        schema: The dataclass that declares its parameters.
        agent: Where the agent's class is, to be imported when one is built.
        version: Goes up with any change to the algorithm or to a default, but not to rounding.
    """

    summary: str
    values: Mapping[str, Any] = field(default_factory=dict)
    schema: type[Any] = Settings
    agent: str = "reference_agents.choosing.agent:RuleAgent"
    version: int = 1
    for_pixels: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, task: Task, seed: int, **parameters: Any) -> Agent:
        settings = self.settings(task, parameters)
        agent: Agent = pkgutil.resolve_name(self.agent)(task, seed, settings)
        return agent

    @property
    def learns(self) -> bool:
        return issubclass(self.schema, LearnerSettings)

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset(each.name for each in fields(self.schema))

    def settings(self, task: Task, parameters: Mapping[str, Any]) -> Any:
        """Every parameter's value for this task."""
        values = self.values
        if is_image(task.observation_space):
            shared = {k: v for k, v in PIXEL_DEFAULTS.items() if k in self.parameters}
            values = {**shared, **values, **self.for_pixels}
        return self.schema(**{**values, **checked(self.schema, parameters)})

    def changes(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Check `parameters`, and return canonically those that may differ from the preset."""
        given = checked(self.schema, parameters)
        self.schema(**{**self.values, **given})  # Some parameters constrain each other.
        own = self.schema(**self.values)
        return {
            name: value
            for name, value in sorted(given.items())
            if value != getattr(own, name) or name in PIXEL_DEFAULTS or name in self.for_pixels
        }

    @property
    def fingerprint(self) -> str:
        """With its name and the parameters given, this is the identity of its runs."""
        return f"v{self.version}{seal.edit()}"

    def memory(self, task: Task, parameters: Mapping[str, Any]) -> int:
        """About the most bytes that a process running this agent takes."""
        if not self.learns:
            return forecast.PLAIN_PROCESS
        return forecast.memory(task, self.settings(task, parameters))

    def seconds_per_step(self, task: Task, parameters: Mapping[str, Any]) -> float:
        """A rough figure for one core, without the env."""
        if not self.learns:
            return forecast.PLAIN_STEP
        return forecast.seconds_per_step(task, self.settings(task, parameters))


def _baseline(summary: str, name: str, schema: type[Any] = NoSettings) -> Preset:
    return Preset(summary, schema=schema, agent=f"reference_agents.baselines:{name}")


_STABLE = {"paired_bonus": True, "agree_on_next_action": True}
# The rivals' values are those that won in benchmarks/tune_rivals.py.
_SMALL = {"head_width": 64, "learning_rate": 1e-3, "update_every": 4}
_CLONING = {**_SMALL, "explore": "clone", "rehearsals": 2, "jitter": 1.0}
_ENSEMBLE = {**_CLONING, "classifiers": 5, "first_queries": 50, "disagreement_threshold": 0.003}
_ONE_HEAD = {**_SMALL, "heads": 1, "mask_probability": 1.0, "target_every": 200}
_DQN = {**_ONE_HEAD, "dueling": 0.5, "epsilon_start": 0.02, "epsilon_steps": 20_000}

PRESETS = {
    # Vandenhof 2020.
    "voeq": Preset("VOE/Q: asks when the advice is worth its price", {"ask": "voeq"}),
    "voeq-sl": Preset("VOE/Q that also imitates the advice", {"ask": "voeq", "supervised": True}),
    "voe": Preset("Value of exploration; never asks"),
    "voi": Preset("Value of information; never asks", {"explore": "voi"}),
    "ucb": Preset("Upper confidence bound; never asks", {"explore": "ucb"}),
    "epsilon-greedy": Preset("Epsilon-greedy; never asks", {"explore": "epsilon-greedy"}),
    "thompson": Preset("Follows a head drawn each step; never asks", {"explore": "thompson"}),
    "episodic-thompson": Preset(
        "Follows a head drawn each episode; never asks", {"explore": "episodic-thompson"}
    ),
    "epsilon-voeq": Preset(
        "Draws an epsilon-greedy action, and asks if that is worth more",
        {"explore": "epsilon-greedy", "ask": "voeq-chosen"},
    ),
    "voeq-epsilon": Preset(
        "Asks as VOE/Q does, and is else epsilon-greedy",
        {"explore": "epsilon-greedy", "ask": "voeq"},
    ),
    "pi-query": Preset(
        "VOE that asks at random, ever less often", {"ask": "pi-query", "budget": 7_157}
    ),
    # The same with changes of ours.
    "voeq-stable": Preset(
        "VOE/Q with three changes that steady it", {"ask": "voeq", **_STABLE, "advice_lead": 0.01}
    ),
    "voe-stable": Preset("VOE with the two of those that need no advice; never asks", _STABLE),
    # Nikolov, Kirschner, Berkenkamp and Krause 2019.
    "dqn-ids": Preset(
        "Information-directed sampling; never asks", {"explore": "ids", "ids_scale": 1.0}
    ),
    "c51-ids": Preset(
        "Information-directed sampling that avoids noisy returns; never asks",
        {"explore": "ids", "ids_scale": 1.0, "distributional": True},
    ),
    # Rivals: each way of asking cites its source.
    "rcmp": Preset(
        "VOE that asks when the heads disagree", {"ask": "rcmp", "variance_threshold": 3e-4}
    ),
    "q-spread": Preset(
        "VOE that asks when the actions look alike", {"ask": "q-spread", "spread_threshold": 0.01}
    ),
    "percentile": Preset(
        "VOE that asks when the heads disagree unusually", {"ask": "percentile", "budget": 5_000}
    ),
    "early": Preset("VOE that spends its budget at once", {"ask": "early", "budget": 15_000}),
    "clone": Preset(
        "Spends its budget at once, then follows a classifier of the advice",
        {"explore": "clone", "ask": "early", "budget": 10_000},
    ),
    "confidence": Preset(
        "Follows a classifier of the advice, and asks when that is unsure",
        {**_CLONING, "ask": "confidence", "confidence_threshold": 0.95},
        # Frames look so alike at first that a few equal answers would make it sure of all.
        for_pixels={
            "first_queries": 10_000,
            "confidence_threshold": 0.85,
            "rehearsals": 1,
            "head_width": 256,
            "learning_rate": 3e-4,
        },
    ),
    "ensemble-dagger": Preset(
        "Follows several classifiers, and asks when they disagree", {**_ENSEMBLE, "ask": "ensemble"}
    ),
    "thrifty": Preset(
        "Follows several classifiers, and hands over in novel or risky states",
        {
            **_ENSEMBLE,
            **_ONE_HEAD,
            "ask": "thrifty",
            "rehearsals": 3,
            "percentile": 75.0,
            "risk_percentile": 0.2,
            "return_percentile": 5.0,
            "safe_chance": 0.2,
            "discount": 0.999,
            "lookahead": 10,
            "update_every": 16,
            "priority_exponent": 0.0,
        },
    ),
    "air": Preset(
        "A DQN that asks where its classifiers are unsure, and reuses what they know",
        {
            **_ENSEMBLE,
            **_DQN,
            "explore": "air",
            "ask": "air",
            "percentile": 90.0,
            "disagreement_threshold": 0.001,
            "first_queries": 300,
            "budget": 20_000,
            "discount": 0.98,
            "lookahead": 3,
            "supervised": True,
            "margin": 0.02,
        },
    ),
    "dqn-ask": Preset(
        "A DQN on the net reward, to which each offer is another action",
        {**_DQN, "first_steps": 2_000, "lookahead": 8, "learning_rate": 3e-4},
        schema=DqnAskSettings,
        agent="reference_agents.dqn_ask:DqnAsk",
    ),
    "trust": Preset(
        "Finds out how far to trust its teacher (ours)",
        {
            "heads": 1,
            "head_width": 64,
            "dueling": 0.5,
            "discount": 0.98,
            "lookahead": 3,
            "learning_rate": 1e-3,
            "update_every": 4,
            "target_every": 200,
            "replay_capacity": 50_000,
            "mask_probability": 1.0,
            "priority_exponent": 0.6,
            "importance_end": 0.4,
        },
        schema=TrustSettings,
        agent="reference_agents.trust.agent:TrustAgent",
        version=2,
    ),
    "always-ask": _baseline("Asks at every step", "AlwaysAsk"),
    "random": _baseline("Acts uniformly at random; never asks", "Random"),
    "constant": _baseline("Repeats one action; never asks", "Constant", ConstantSettings),
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise ValueError(f"Unknown agent {name!r}. {suggestion(name, PRESETS)}")
    return PRESETS[name]


def load_policy(data: bytes) -> Policy:
    """The policy whose `to_bytes` gave `data`. Anything else raises ValueError."""
    from reference_agents.learning.policy import Policy

    return Policy.from_bytes(data)
