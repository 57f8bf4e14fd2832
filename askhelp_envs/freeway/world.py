"""The task that both Freeway envs share: random skips, sticky actions, episodes and games."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from askhelp_envs import checks
from askhelp_envs.advice.built_in import BuiltInEnv
from askhelp_envs.world import World
from teachers.freeway import FreewayTeacher, rules
from teachers.freeway.rules import ACTIONS, FRAME_SKIPS, GAME_FRAMES, STAY, STICKINESS, Situation

MAX_NOOP_FRAMES = 30
# A crossing takes some 60 steps. Below this discount, its value at the kerb is lost in ties.
MIN_DISCOUNT = 0.9

_DRAWS_PER_BLOCK = 256
_PIXELS_PER_CHARACTER = 4


def _equally_likely_steps(last: int, action: int) -> list[tuple[int, ...]]:
    """List the frames' actions in a step, each as often as its probability requires.

    The last action repeats until the first frame that obeys; after that the two are the same.
    """
    shares = round(STICKINESS ** -max(FRAME_SKIPS))
    steps = []
    for skip in FRAME_SKIPS:
        variants = [(last,) * stuck + (action,) * (skip - stuck) for stuck in range(skip + 1)]
        for share in range(shares):
            stuck = sum(share < shares * STICKINESS**frames for frames in range(1, skip + 1))
            steps.append(variants[stuck])
    return steps


_STEPS = {(last, new): _equally_likely_steps(last, new) for last in ACTIONS for new in ACTIONS}
_N_VARIANTS = len(_STEPS[STAY, STAY])


class FreewayWorld[ObsType](World[ObsType]):
    """Draws all the randomness, so that the emulator and the model agree seed for seed.

    Attributes:
        age: The frames played in this game.
    """

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 20}  # noqa: RUF012
    action_names = ("stay", "up", "down")
    keys: ClassVar = {"up": 1, "down": 2, "space": 0}
    briefing = (
        "You are the chicken A. Go up, across ten lanes of traffic, without being hit. "
        "The cars > drive to the right, and the cars < to the left."
    )

    def __init__(self, mode: int, difficulty: int, render_mode: str | None) -> None:
        if (mode, difficulty) != (0, 1):
            raise ValueError(
                "Freeway's teacher knows only mode=0 with difficulty=1, "
                f"got mode={mode!r} and difficulty={difficulty!r}"
            )
        super().__init__(render_mode)
        self.age = GAME_FRAMES
        self._last_action = STAY
        self._is_mid_episode = False
        self._draws: list[int] = []

    @abstractmethod
    def situation(self) -> Situation:
        """Return the true state, for the teacher."""

    @abstractmethod
    def _restart(self) -> None:
        """Go back to frame 0."""

    @abstractmethod
    def _play(self, actions: tuple[int, ...]) -> tuple[float, bool]:
        """Play a frame per action from `age` on; return the reward and whether a car hit."""

    @abstractmethod
    def _observe(self, new_episode: bool) -> ObsType: ...

    def optimal_teacher(self, discount: float) -> FreewayTeacher:
        return FreewayTeacher(self, checks.number("teacher_discount", discount, MIN_DISCOUNT, 1))

    def text(self) -> str:
        cars = rules.car_x(np.array([self.age]))[0]
        columns = rules.ROAD_WIDTH // _PIXELS_PER_CHARACTER
        rows = {lane: ["="] * columns for lane in rules.LANES_AND_KERBS}
        for lane, direction in enumerate(rules.DIRECTIONS):
            rows[lane] = ["."] * columns
            rows[lane][cars[lane] // _PIXELS_PER_CHARACTER] = ">" if direction > 0 else "<"
        lane, _ = rules.CHICKENS[self.situation()[1]].lane_and_depth()
        rows[lane][rules.CHICKEN_X // _PIXELS_PER_CHARACTER] = "A"
        return "\n".join("".join(row) for row in reversed(rows.values()))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ObsType, dict[str, Any]]:
        super().reset(seed=seed)
        # Only a hit puts the chicken back on the kerb, from where the game can carry on.
        if seed is not None or self._is_mid_episode or self.age == GAME_FRAMES:
            self._is_mid_episode = False
            self._restart()
            self.age, self._last_action, self._draws = 0, STAY, []
            noops = 1 + int(self.np_random.random() * MAX_NOOP_FRAMES)
            self._play((STAY,) * noops)
            self.age = noops
        if self.render_mode == "human":
            self.render()
        return self._observe(new_episode=True), {}

    def step(self, action: int) -> tuple[ObsType, float, bool, bool, dict[str, Any]]:
        if not self._draws:
            draws = self.np_random.random(_DRAWS_PER_BLOCK) * _N_VARIANTS
            self._draws = draws.astype(int).tolist()
        actions = _STEPS[self._last_action, action][self._draws.pop()]
        self._last_action = actions[-1]
        actions = actions[: GAME_FRAMES - self.age]
        reward, hit = self._play(actions)
        self.age += len(actions)
        self._is_mid_episode = not hit
        if self.render_mode == "human":
            self.render()
        return self._observe(False), reward, hit, self.age == GAME_FRAMES, {}


class FreewayEnv[ObsType](BuiltInEnv[ObsType]):
    """The keywords of both Freeway envs, which differ only in their `world_class`."""

    metadata = FreewayWorld.metadata
    world_class: type[FreewayWorld[ObsType]]

    def __init__(
        self,
        *,
        mode: int = 0,
        difficulty: int = 1,
        query_cost: float = 0.005,
        render_mode: str | None = None,
        **teaching: Any,
    ) -> None:
        super().__init__(self.world_class(mode, difficulty, render_mode), query_cost, **teaching)
