"""The hyperparameters of `trust` beyond the learner's: one set for every env and teacher."""

from dataclasses import dataclass

from reference_agents.parameters import flag, number, whole
from reference_agents.settings import LearnerSettings


@dataclass(frozen=True)
class TrustSettings(LearnerSettings):
    trial_allowance: float = number(0.1)
    jitter: float = number(2.0)
    advice_spend: float = number(15.0)

    curiosity: float = number(0.15)
    curiosity_fade: float = number(5.0, "(0, inf)")
    epsilon: float = number(0.05, "[0, 1]")
    settling: float = number(1_500.0, "(0, inf)")
    distil: bool = flag(True)
    slowing: int = whole(100_000)
