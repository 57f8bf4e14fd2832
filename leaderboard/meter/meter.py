"""The meter: the env says what happened at each step, and this adds it up."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, SupportsFloat

import gymnasium as gym

from askhelp_envs.advice.stand_ins import Reciting, Witnessed
from leaderboard.meter.ledger import Ledger, Totals
from leaderboard.meter.solo import Policy, SoloEnv
from leaderboard.meter.workspace import Workspace
from leaderboard.own_code import generators_kept
from leaderboard.records import Entry, Record
from leaderboard.settings import Seeds, Setting, optimum, seed_for
from reference_agents.interface import Offer, Task

_ABOUT_THE_NEXT_STEP = ("prices", "action_mask")


class Meter(gym.Wrapper[Any, Any, Any, Any]):
    """A setting's env for one run. The actions alone decide what happens in it.

    It ignores the seed and options of `reset`, and a reset before the episode's end only repeats
    the current observation. Steps past the run's last are played but not counted.

    Args:
        first: Makes this a further copy of that meter's env, in the same run.
        advice: A record's stored answers, to be given in place of the user's teachers'.
        env_keywords: For what doesn't touch the score, such as `render_mode`.
    """

    def __init__(
        self,
        setting: Setting,
        seed: int,
        *,
        first: Meter | None = None,
        advice: Iterator[int] | None = None,
        workspace: Workspace | None = None,
        **env_keywords: Any,
    ) -> None:
        super().__init__(setting.make_env(seed, teachers=advice is None, **env_keywords))
        self.ledger: Ledger = first.ledger if first else Ledger(setting, seed, self.env)
        self._copy = self.ledger.copies
        self.ledger.copies += 1
        self.workspace = workspace or Workspace()

        offers = self.env.get_wrapper_attr("offers")
        terms = tuple(Offer(o.action, o.query_cost, o.budget, o.takeover) for o in offers)
        n_actions, price = terms[0].action, terms[0].query_cost
        self.task = Task(
            self.observation_space, n_actions, price, setting.steps, terms, self.workspace
        )
        self.outside_offers = [offer for offer in offers if not offer.built_in]
        for offer in self.outside_offers:
            teacher = offer.teacher if advice is None else Reciting(advice)
            offer.teacher = Witnessed(teacher, n_actions, self.ledger.advice)

        env_seed = seed_for("copy", self._copy, seed) if first else Seeds.of(seed).env
        self._observation, self._reset_info = self.env.reset(seed=env_seed)
        if first:
            self.env.get_wrapper_attr("join")(first.env.get_wrapper_attr("join").__self__)
        self._info = self._reset_info
        self._episode_over = self._has_reset_ahead = False
        self._return = 0.0
        self._world: Any = self.unwrapped if self.ledger.queries_per_state else None
        self._solo_env: SoloEnv | None = None

    @property
    def steps_left(self) -> int:
        return self.task.steps - len(self.ledger.actions)

    @property
    def totals(self) -> Totals:
        return self.ledger.totals

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if not self._episode_over:
            now = {key: self._info[key] for key in _ABOUT_THE_NEXT_STEP if key in self._info}
            return copy.deepcopy(self._observation), self._reset_info | now
        if not self._has_reset_ahead:
            self._begin_episode()
        self._episode_over = self._has_reset_ahead = False
        return self._observation, dict(self._reset_info)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._episode_over:
            raise gym.error.ResetNeeded("The episode has ended. Call reset() before step().")
        state = None if self._world is None else self._world.s
        outcome = self.env.step(action)
        self._observation, _, terminated, truncated, info = outcome
        self._info = info
        self._episode_over = terminated or truncated
        ledger = self.ledger
        if ledger.next_mark:
            ledger.actions.append(int(action))
            ledger.base_reward += info["base_reward"]
            self._return += info["base_reward"] - info["query_cost"]
            if info["queried"] and info.get("bought", True):
                ledger.charges.append(info["query_cost"])
                ledger.queries_per_offer[info.get("offer", 0)] += 1
                if state is not None:
                    ledger.queries_per_state[state] += 1
            if self._episode_over:
                ledger.episodes += 1
                ledger.episode_returns += self._return
                self._return = 0.0
            if ledger.copies > 1:
                ledger.turns.append(self._copy)
            if len(ledger.actions) == ledger.next_mark:
                ledger.mark()
        if self._episode_over and ledger.copies > 1:
            # Now, so that the steps which other copies take until it is asked for don't matter.
            outcome = copy.deepcopy(outcome)
            self._begin_episode()
            self._has_reset_ahead = True
        return outcome

    def play(self, actions: Iterable[int]) -> None:
        """Take these steps. The reset after each episode waits for the next, as in a run."""
        for action in actions:
            if self._episode_over:
                self.reset()
            self.step(action)

    def test_solo(self, policy: Policy) -> None:
        """Take the solo test that is due now. The run goes on as if there had been none."""
        ledger, step = self.ledger, len(self.ledger.actions)
        with generators_kept():
            self._solo_env = self._solo_env or SoloEnv(ledger.setting, ledger.seed, None)
            self._solo_env.training = self.env
            ledger.solo.append((step, *self._solo_env.test(policy, step)))

    def record(self, entry: Entry) -> Record:
        """The finished run, credited to `entry`."""
        if self.steps_left:
            raise RuntimeError(f"The run has {self.steps_left:,} steps to go.")
        return self.ledger.record(entry, optimum(self.ledger.setting, self.ledger.seed))

    def close(self) -> None:
        super().close()
        self.workspace.close()
        if self._solo_env:
            self._solo_env.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_solo_env": None}

    def _begin_episode(self) -> None:
        self._observation, self._reset_info = self.env.reset()
        self._info = self._reset_info
