"""The one wrapper that sells advice."""

import operator
from typing import Any, SupportsIndex

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from askhelp_envs import checks
from askhelp_envs.advice import terms
from askhelp_envs.advice.audience import Audience
from askhelp_envs.advice.experts import default_discount
from askhelp_envs.advice.market import NOBODY, Market
from askhelp_envs.advice.notices import describe
from askhelp_envs.advice.offer import Offer
from askhelp_envs.advice.tariff import Prices
from askhelp_envs.advice.teacher_choice import Staff, always_answers, uses_base_actions
from askhelp_envs.rendering import Notice
from askhelp_envs.world import World
from teachers import Teacher
from teachers.state_draws import count_states

type StepResult[ObsType] = tuple[ObsType, float, bool, bool, dict[str, Any]]

NO_ACTION = -1

_PLAIN_UNADVISED: dict[str, Any] = {
    "queried": False,
    "advised_action": NO_ACTION,
    "query_cost": 0.0,
    "base_reward": 0.0,
}
_UNADVISED: dict[str, Any] = {
    **_PLAIN_UNADVISED,
    "executed_action": NO_ACTION,
    "offer": NOBODY,
    "bought": False,
    "prices": None,
    "action_mask": None,
}


class AskForHelp[ObsType](gym.Wrapper[ObsType, Any, ObsType, Any], RecordConstructorArgs):
    """Adds an action for each offer of help: pay its price to have its teacher's action executed.

    With `A` base actions, numbered from 0, action `A + i` takes offer `i`. Keep this wrapper
    outside any that skips frames or changes rewards, which would repeat or distort the charge.

    A query is refused if the budget is spent, or the teacher is away or declines. It is then
    free, and a uniformly drawn base action is executed.

    Every `reset` and `step` adds `queried`, `advised_action`, `query_cost` and `base_reward` to
    `info`. Unless one built-in teacher sells single steps at a fixed price, it also adds
    `executed_action`, `offer`, `bought`, and the next step's `prices` and `action_mask`.

    Args:
        env: An env with a `Discrete` action space.
        query_cost: The price of one query.
        teacher: "optimal" (the default), "adversarial" or "worst", which need an exact teacher;
            "random"; "human"; "babyai"; a function from observation to action; or a `Teacher`.
        teacher_p: The probability that the advice is right; otherwise it is a mistake.
        teacher_errors: "fresh" draws mistakes at each query, and "persistent" once per state.
        teacher_discount: What the teacher plans with: 0.99, or more in a large world.
        budget: The most purchases between two seeded resets.
        availability: The probability that the teacher is there.
        spell: Before each step, presence is drawn afresh with probability `1 / spell`.
        price_spread: The price is `query_cost * price_spread ** u`, with `u` uniform on [-1, 1].
        price_by: Whether `u` is drawn for each "step", or once per "state".
        price_factor: A function of the observation, which multiplies the price.
        takeover: How many steps of the episode one purchase covers.
        quoted: False hides the present price and presence behind `query_cost`.
        offers: In place of all the above, a list with a dict of them for each offer.
        offer_seed: Shuffles that list.

    Attributes:
        query_action: The first offer's action, `A`.
        offers: The offers, in the order of their actions.
    """

    default_query_cost = terms.DEFAULT_QUERY_COST

    def __init__(
        self, env: gym.Env[ObsType, Any], query_cost: float = default_query_cost, **keywords: Any
    ) -> None:
        # By identity, since even the default's value is an error if given beside `offers`.
        if query_cost is not self.default_query_cost:
            keywords["query_cost"] = query_cost
        RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **keywords)
        gym.Wrapper.__init__(self, env)
        checks.known_keywords(type(self).__name__, keywords, terms.TERM_DEFAULTS)
        space, base = env.action_space, env.unwrapped
        if not isinstance(space, gym.spaces.Discrete):
            raise TypeError(f"env must have a Discrete action space, got {space}")
        if env.has_wrapper_attr("query_action"):
            raise ValueError("env already has a query action: pass the keywords to gym.make")
        self.query_action, self._first_action = int(space.n), int(space.start)
        self._staff = Staff(env, self.query_action, self._first_action)
        listings = terms.read_listings(keywords, self.default_query_cost)
        self.offers = tuple(self._offer(index, each) for index, each in enumerate(listings))
        self._n_choices = self.query_action + len(self.offers)
        self.action_space = gym.spaces.Discrete(self._n_choices)
        self._market = Market(self.offers, self.query_action, base)
        first, *others = (offer.terms for offer in self.offers)
        self._is_plain = not others and first.are_plain and always_answers(first.teacher)

        is_at_risk = any(uses_base_actions(offer.terms.teacher) for offer in self.offers)
        self._audience = Audience(self, check_actions=is_at_risk)
        self._sure_teacher: Any = self.teacher
        self._first_terms = first
        self._has_reset = False
        self._observation: ObsType | None = None
        self._base_mask: Any = None
        self._take_stock()

    @property
    def teacher(self) -> Teacher:
        """The first offer's teacher."""
        return self.offers[0].teacher

    @teacher.setter
    def teacher(self, teacher: Teacher) -> None:
        self.offers[0].teacher = teacher

    @property
    def query_cost(self) -> float:
        """The first offer's listed price."""
        return self.offers[0].query_cost

    @query_cost.setter
    def query_cost(self, query_cost: float) -> None:
        self.offers[0].terms.query_cost = terms.checked_query_cost(query_cost)
        self._market.revise()

    @property
    def prices(self) -> Prices:
        """Each offer's quote for the next step, `inf` where it is known to be refused."""
        return self._market.prices

    @property
    def takeover_left(self) -> int:
        """How many of the coming steps are already paid for, and so ignore the agent."""
        return self._market.takeover_left

    @property
    def default_discount(self) -> float:
        return default_discount(self.unwrapped)

    @property
    def n_states(self) -> int:
        """The number of values of `env.unwrapped.s` if it is one index for a whole run, else 0."""
        base = self.unwrapped
        is_redrawn = isinstance(base, World) and base.is_redrawn
        has_no_state = self._has_reset and not hasattr(base, "s")
        return 0 if is_redrawn or has_no_state else count_states(base)

    def exact_teacher(self) -> Teacher | None:
        """Return a new, perfect teacher, if one is known that no inner wrapper can mislead."""
        return self._staff.exact_teacher()

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are worth taking next, as sb3-contrib's MaskablePPO asks."""
        mask = np.append(np.ones(self.query_action, bool), self.prices < np.inf)
        if self.env.has_wrapper_attr("action_masks"):
            mask[: self.query_action] = self.env.get_wrapper_attr("action_masks")()
        elif self._base_mask is not None:
            mask[: self.query_action] = self._base_mask
        return mask

    def notice(self) -> Notice:
        """Return what a frame says: who advised at the last step, and what is on offer now."""
        base = self.unwrapped
        names = base.action_names if isinstance(base, World) else ()
        offers = () if self._is_plain else self.offers
        return describe(self._market.sale, offers, self.prices, self.takeover_left, names)

    def join(self, first: AskForHelp[Any]) -> None:
        """Become a copy in `first`'s run, sharing its budgets, its draws per state and its worlds.

        Call it after both have had their seeded reset. Another seeded reset leaves the run.
        """
        if isinstance(world := self.unwrapped, World):
            assert isinstance(first.unwrapped, World)
            world.join(first.unwrapped)
        self._market.join(first._market)
        self._market.quote(self._observation)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ObsType, dict[str, Any]]:
        if self._is_watched:
            self._audience.before_reset()
        observation, info = self.env.reset(seed=seed, options=options)
        self._observation, market = observation, self._market
        if seed is not None or not self._has_reset:
            # One child whatever the terms, so that they leave the env's own draws as they were.
            market.open(self.np_random.spawn(1)[0])
        if not self._has_reset:
            self._has_reset = True
            self._take_stock()
        market.sale = None
        if self._is_plain:
            keys = _PLAIN_UNADVISED.copy()
        else:
            market.quote(observation)
            keys = {**_UNADVISED, "prices": market.prices, "action_mask": market.mask}
        if self._is_watched:
            self._audience.after_reset(observation)
            self._show()
        return observation, self._merged(info, keys) if info else keys

    def step(self, action: SupportsIndex) -> StepResult[ObsType]:
        try:
            executed = operator.index(action)
        except TypeError:
            raise TypeError(self._bad_action(action)) from None
        if self._is_quick:
            return self._plain_step(executed)
        if not self._has_reset:
            raise gym.error.ResetNeeded("call env.reset() before env.step()")
        market, is_watched = self._market, self._is_watched
        if is_watched:
            self._audience.before_asking()
        # Vector envs need every key every time, with the same Python type, in a new dict.
        keys, cost = _UNADVISED.copy(), 0.0
        if 0 <= executed < self.query_action and not market.takeover_left:
            market.sale = None
        elif 0 <= executed < self._n_choices:
            sale = market.sale = market.sell(executed - self.query_action, self._observation)
            _, offer, executed, keys["bought"], cost = sale
            if offer != NOBODY:
                keys["queried"], keys["advised_action"] = True, executed
                keys["offer"], keys["query_cost"] = offer, cost
        else:
            raise ValueError(self._bad_action(action))
        sent = executed + self._first_action
        if is_watched:
            self._audience.before_step(sent, executed if keys["queried"] else None, cost)

        observation, reward, terminated, truncated, info = self.env.step(sent)
        self._observation, base_reward = observation, float(reward)
        market.advance(observation, terminated or truncated)
        keys["base_reward"], keys["executed_action"] = base_reward, executed
        keys["prices"], keys["action_mask"] = market.prices, market.mask
        if self._is_plain:
            keys = {key: keys[key] for key in _PLAIN_UNADVISED}
        if is_watched:
            self._audience.after_step(executed, observation)
            self._show()
        if info:
            keys = self._merged(info, keys)
        return observation, base_reward - cost, terminated, truncated, keys

    def render(self) -> Any:
        if self._audience.world is not None:
            self._audience.world.notice = self.notice()
        return self.env.render()

    def _offer(self, index: int, listing: terms.Listing) -> Offer:
        with terms.blaming(listing.name):
            teacher = self._staff.teacher_for(listing.terms)
        return Offer(self.query_action + index, listing, teacher, self._take_stock)

    def _take_stock(self) -> None:
        """Find out, at a reset or with a new teacher, how much a step has to do."""
        self._audience.enlist(offer.teacher for offer in self.offers)
        self._is_watched = bool(self._audience)
        is_bare = not (self._is_watched or self._first_action or self.render_mode)
        is_sure = self._is_plain and self.teacher is self._sure_teacher
        self._is_quick = self._has_reset and is_bare and is_sure

    def _plain_step(self, executed: Any) -> StepResult[ObsType]:
        """What `step` comes to under plain terms with nobody to tell, and much quicker."""
        if 0 <= executed < self.query_action:
            advice, cost = NO_ACTION, 0.0
        elif executed == self.query_action:
            advice = executed = self._sure_teacher.advise(self._observation)
            cost = self._first_terms.query_cost
        else:
            raise ValueError(self._bad_action(executed))
        observation, reward, terminated, truncated, info = self.env.step(executed)
        self._observation, base_reward = observation, float(reward)
        keys = {
            "queried": advice != NO_ACTION,
            "advised_action": advice,
            "query_cost": cost,
            "base_reward": base_reward,
        }
        if info:
            keys = self._merged(info, keys)
        return observation, base_reward - cost, terminated, truncated, keys

    def _show(self) -> None:
        if self._audience.world is not None and self._audience.world.render_mode == "human":
            self.render()

    def _merged(self, info: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
        """Add the base env's own keys, and extend its mask to the offers."""
        merged, mask = info | keys, info.get("action_mask")
        self._base_mask = mask if mask is not None and len(mask) == self.query_action else None
        if self._base_mask is not None:
            merged["action_mask"] = np.append(self._base_mask, self.prices < np.inf).astype(np.int8)
        return merged

    def _bad_action(self, action: object) -> str:
        first, last = self.query_action, self.offers[-1].action
        asking = f"{first} asks the teacher" if first == last else f"{first} and up take the offers"
        return f"action must be an integer from 0 to {last}, where {asking}, got {action!r}"
