"""A world that is run from the very model that it publishes, so the two can't disagree."""

from abc import abstractmethod
from typing import Any

from askhelp_envs.world import DEFAULT_DISCOUNT, World
from teachers.planning import Model


class TabularWorld[ObsType](World[ObsType]):
    """Samples its transitions from `P`.

    Attributes:
        P: `P[state][action]` lists `(probability, next_state, reward, terminated)`.
        table: The entries of `P` as `step` reads them: `P` itself, or its quicker inner store.
        s: The current state.
        default_time_limit: The episode length that `gym.make` applies unless it is given one.
    """

    default_time_limit: int

    def __init__(self, model: Model, start: int, route_length: int, render_mode: str | None):
        super().__init__(render_mode)
        self.P = self.table = model
        self.s = self.start = start
        # The teacher's horizon, 1 / (1 - discount), is never shorter than the way to the reward.
        self.default_discount = max(DEFAULT_DISCOUNT, 1 - 1 / route_length)

    @abstractmethod
    def observe(self) -> ObsType:
        """Return a new observation of the current state."""

    def prepare_episode(self, is_seeded: bool) -> None:
        """Called at each reset, once `np_random` has any new seed."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ObsType, dict[str, Any]]:
        super().reset(seed=seed)
        self.prepare_episode(is_seeded=seed is not None)
        self.s = self.start
        if self.render_mode == "human":
            self.render()
        return self.observe(), {}

    def step(self, action: int) -> tuple[ObsType, float, bool, bool, dict[str, Any]]:
        outcomes = self.table[self.s][action]
        outcome = outcomes[0]
        if len(outcomes) > 1:
            draw = self.np_random.random()
            for outcome in outcomes:
                draw -= outcome[0]
                if draw < 0:
                    break
        _, self.s, reward, terminated = outcome
        if self.render_mode == "human":
            self.render()
        return self.observe(), reward, terminated, False, {}
