"""The hyperparameters of `trust` beyond the learner's: one set for every env and teacher."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from reference_agents.learning.settings import LearnerSettings
from reference_agents.parameters import Count, NonNegative, Share, Whole


@dataclass(frozen=True)
class TrustSettings(LearnerSettings):
    stake: NonNegative = 0.25
    reuse: NonNegative = 7.5
    advice_spend: NonNegative = 12.0
    reserve: Share = 0.6

    rehearsals: Annotated[Whole, Field(le=1_000)] = 2
    jitter: NonNegative = 1.5
    calibration_rate: NonNegative = 0.3
    self_imitation: Share = 0.2

    places: Annotated[Count, Field(ge=16, le=16_384)] = 1_024
    refile: bool = True
    curiosity: NonNegative = 0.06

    epsilon: Share = 0.01
    slowing: Count = 100_000

    trial_allowance: NonNegative = 0.04
