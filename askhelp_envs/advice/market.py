"""Quotes and sells an env's offers, step by step."""

from collections.abc import Sequence
from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askhelp_envs.advice.offer import Offer, Ration
from askhelp_envs.advice.tariff import Prices, Tariff
from askhelp_envs.advice.terms import blaming
from teachers import DECLINE
from teachers.base import checked_advice

Mask = NDArray[np.int8]
Sale = tuple[int, int, int, bool, float]
"""The offer that was asked, the one that advised or `NOBODY`, the action, if bought, the charge."""

NOBODY = -1

_FIRST_BLOCK_STEPS, _MAX_BLOCK_STEPS = 64, 1024
_GUESSES_PER_BLOCK = 256
_MAX_BLOCK_CELLS = 2**18
_PURPOSES = ("teacher", "prices", "presence", "refusals")
# Far beyond the children that a teacher will ever spawn from the same root.
_FIRST_SPAWN_KEY = 2**31


def _stream(root: np.random.Generator, place: int, purpose: str) -> np.random.Generator:
    """Return a stream for the offer that was listed at `place`, leaving `root` as it is."""
    if (place, purpose) == (0, "teacher"):
        return root
    seeds = root.bit_generator.seed_seq
    assert isinstance(seeds, np.random.SeedSequence)
    key = (*seeds.spawn_key, _FIRST_SPAWN_KEY + _PURPOSES.index(purpose), place)
    return np.random.default_rng(np.random.SeedSequence(seeds.entropy, spawn_key=key))


class Market:
    """Knows what each offer costs at the next step, and what the agent is told of that.

    Making two small arrays takes as long as a step of the maze. So prices and masks are tabulated
    for a block of steps, and each step is handed a row that no other step gets.

    Attributes:
        prices: The quotes for the next step, `inf` where a query is known to be refused.
        mask: 1 for each base action, and for each offer with a finite quote.
        takeover_left: How many coming steps a purchase has already covered.
        sale: The last step's, unless the agent acted alone.
    """

    prices: Prices
    mask: Mask

    def __init__(self, offers: Sequence[Offer], n_actions: int, base: Any) -> None:
        self._offers, self._n_actions = offers, n_actions
        self._tariffs = []
        for offer in offers:
            with blaming(offer.name):
                self._tariffs.append(Tariff(offer.terms, offer.name, base))
        self._by_state = [
            (index, tariff, offers[index].terms.quoted)
            for index, tariff in enumerate(self._tariffs)
            if tariff.follows_state
        ]
        self._multipliers = [1.0] * len(offers)
        self._longest_block = min(
            _MAX_BLOCK_STEPS, 1 + _MAX_BLOCK_CELLS // (n_actions + len(offers))
        )
        self.sale: Sale | None = None
        self.takeover_left = self._row = 0
        self._guesses: list[int] = []
        self._multiples = np.ones((1, len(offers)))
        self.revise()

    def open(self, root: np.random.Generator) -> None:
        """Seed the teachers, prices and absences, and refill the budgets. `quote` comes next."""
        self._root, self._guesses = root, []
        self._refusal_rng: np.random.Generator | None = None
        for offer, tariff in zip(self._offers, self._tariffs, strict=True):
            offer.teacher.seed(_stream(root, offer.place, "teacher"))
            tariff.seed(partial(_stream, root, offer.place))
            self._share(offer, Ration(offer.budget))
        if not all(offer.terms.are_plain for offer in self._offers):
            self._draw_block(_FIRST_BLOCK_STEPS)

    def join(self, first: Market) -> None:
        """Share the budgets and the draws per state of `first`. `quote` comes next."""
        for offer, theirs in zip(self._offers, first._offers, strict=True):
            self._share(offer, theirs.ration)
            if offer.misconceptions and theirs.misconceptions:
                offer.misconceptions.join(theirs.misconceptions)
        for tariff, other in zip(self._tariffs, first._tariffs, strict=True):
            if tariff.state_draws and other.state_draws:
                tariff.state_draws.join(other.state_draws)
        self._tabulate()

    def sell(self, index: int, observation: Any) -> Sale:
        """Choose the action of a step that asks for offer `index`, or that a takeover covers."""
        if is_covered := self.takeover_left:
            assert self.sale is not None
            index, price = self.sale[0], 0.0
        elif (price := self._true_prices[index][self._row]) == inf:
            return self._refuse(index)
        offer = self._offers[index]
        advice = offer.teacher.advise(observation)
        if type(advice) is not int or not 0 <= advice < self._n_actions:
            advice = checked_advice(advice, self._n_actions)
            if advice is DECLINE:
                return self._refuse(index)
        if is_covered:
            self.takeover_left -= 1
            return index, index, advice, False, 0.0
        terms = offer.terms
        self.takeover_left = terms.takeover - 1
        if terms.budget is not None:
            offer.ration.spend()
        return index, index, advice, True, price * self._multipliers[index]

    def advance(self, observation: Any, is_last: bool) -> None:
        """Move on by one step of the world, and quote the next."""
        row = self._row = self._row + 1
        if row == self._rows:
            self._draw_block(4 * row)
            row = 0
        if self.takeover_left:
            if not is_last:
                self.prices, self.mask = self._closed_prices[row], self._closed_masks[row]
                return
            self.takeover_left = 0
        self.prices, self.mask = self._open_prices[row], self._open_masks[row]
        if self._by_state:
            self._follow_state(observation)

    def quote(self, observation: Any) -> None:
        """Quote the next step anew, for a new episode. The draws move on only with steps."""
        self.takeover_left = 0
        self.prices, self.mask = self._fresh_row()
        self._follow_state(observation)

    def revise(self) -> None:
        """Take in a change to a budget or a `query_cost`, also for the next step."""
        self._tabulate()
        self.prices, self.mask = self._fresh_row()
        for index, _, is_quoted in self._by_state:
            if is_quoted and self.prices[index] != inf:
                self.prices[index] *= self._multipliers[index]
        if self.takeover_left:
            self.prices, self.mask = self._closed_prices[self._row], self._closed_masks[self._row]

    def _follow_state(self, observation: Any) -> None:
        for index, tariff, is_quoted in self._by_state:
            multiplier = self._multipliers[index] = tariff.multiplier(observation)
            if is_quoted and (price := self._true_prices[index][self._row]) != inf:
                self.prices[index] = price * multiplier

    def _fresh_row(self) -> tuple[Prices, Mask]:
        return self._quotes[self._row].copy(), self._masks[self._row].copy()

    def _refuse(self, index: int) -> Sale:
        if not self._guesses:
            self._refusal_rng = self._refusal_rng or _stream(self._root, 0, "refusals")
            draws = self._refusal_rng.random(_GUESSES_PER_BLOCK) * self._n_actions
            self._guesses = draws.astype(int).tolist()
        self.takeover_left = 0
        return index, NOBODY, self._guesses.pop(), False, 0.0

    def _share(self, offer: Offer, ration: Ration) -> None:
        if self.revise in offer.ration.when_spent:
            offer.ration.when_spent.remove(self.revise)
        offer.ration = ration
        ration.when_spent.append(self.revise)

    def _draw_block(self, steps: int) -> None:
        """Blocks grow, so that a seeded reset stays cheap. Their length changes no draw."""
        steps = min(steps, self._longest_block)
        self._multiples = np.column_stack([tariff.draw(steps) for tariff in self._tariffs])
        self._row = 0
        self._tabulate()

    def _tabulate(self) -> None:
        """Fill the tables. All but `_true_prices` have a row for each step."""
        listed = np.array(
            [each.query_cost if each.ration.left else np.nan for each in self._offers]
        )
        is_quoted = np.array([offer.terms.quoted for offer in self._offers], dtype=bool)
        prices = listed * self._multiples
        self._rows = len(prices)
        # `fmin` passes over NaN, which has stood for a refusal because 0 * inf is no price.
        self._true_prices: list[list[float]] = np.fmin(prices, inf).T.tolist()
        self._quotes: Prices = np.fmin(np.where(is_quoted, prices, listed), inf)
        self._closed_prices = np.full_like(prices, inf)
        self._closed_masks: Mask = np.ones((self._rows, self._n_actions + len(listed)), np.int8)
        self._closed_masks[:, self._n_actions :] = 0
        self._masks = self._closed_masks.copy()
        self._masks[:, self._n_actions :] = self._quotes < inf
        # What is handed out may be written to, so it is never read again.
        self._open_prices, self._open_masks = self._quotes.copy(), self._masks.copy()
