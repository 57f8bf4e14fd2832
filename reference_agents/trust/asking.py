"""Two reasons to ask: that the answer is worth its price, or that there is more to learn."""

import math

import numpy as np

from reference_agents.interface import Offer
from reference_agents.trust.scale import Scale
from reference_agents.trust.settings import TrustSettings

FIRST_ANSWERS = 2_000  # Up to about here, answers teach about equally much.
RECENT_DOUBTS = 1_000


class Buyer:
    """Weighs one offer's prices against a pupil's doubts."""

    def __init__(
        self, offer: Offer, settings: TrustSettings, scale: Scale, rng: np.random.Generator
    ) -> None:
        self._offer, self._settings, self._scale, self._rng = offer, settings, scale, rng
        self._bought = self._study_steps = 0
        self._usual_doubt = 0.0

    def count_purchase(self) -> None:
        self._bought += 1

    def own_share(self, steps_left: int, answers: int) -> float:
        """The share of a price that its own step must earn back. Later steps bear the rest.

        Errors are taken to fall as 1 / sqrt(answers), at each of the steps that are left.
        """
        later = self._settings.reuse * max(steps_left, 0) / math.pow(FIRST_ANSWERS + answers, 1.5)
        return 1 / (1 + later)

    def pays(self, doubt: float, price: float) -> bool:
        """Whether the chance of being wrong, times what that would cost, is above the price."""
        return self._settings.stake * (doubt - self._reserved()) > self._cost(price)

    def teaches(self, doubt: float, price: float) -> bool:
        """Draw whether to ask, in proportion to the doubt, at a share of steps that thins out.

        Noisy advice never ends the doubt, and so the spending has to end by itself.
        """
        self._study_steps += 1
        self._usual_doubt += (doubt - self._usual_doubt) / min(self._study_steps, RECENT_DOUBTS)
        cost, spend = self._cost(price), self._settings.advice_spend
        if not spend or doubt - self._reserved() <= cost:
            return False
        share = spend / max(cost * self._study_steps, spend)
        return share == 1 or self._rng.random() * self._usual_doubt < share * doubt

    def _cost(self, price: float) -> float:
        """In units, for each step of advice. Until a reward shows what a unit is, nothing."""
        return price / self._offer.takeover / self._scale.unit if self._scale.unit else 0.0

    def _reserved(self) -> float:
        """A budget is a price that rises as it is spent, in doubt."""
        budget = self._offer.budget
        return self._settings.reserve * self._bought / budget if budget else 0.0
