"""What the built-in base envs share: an optimal teacher, and showing the last advice."""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

import gymnasium as gym

from askhelp_envs import checks
from askhelp_envs.rendering import Frame, Notice
from teachers import ValueTeacher
from teachers.keyboard import question

if TYPE_CHECKING:
    from askhelp_envs.rendering.window import Window


DEFAULT_DISCOUNT = 0.99


class World[ObsType](gym.Env[ObsType, Any], ABC):
    """A base env, which has no query action until `AskForHelp` wraps it.

    Attributes:
        action_names: What each action is called in a frame.
        keys: The action of each key, for a human teacher.
        briefing: The task and the legend of `text()`, for a language model.
        default_discount: The teacher's discount unless the user gives one.
        generation: Goes up whenever the states change their meaning, as with each new maze.
        is_redrawn: Whether that can happen between two seeded resets.
        last_advice: The advice that led to this state, or None if the agent acted alone.
            The wrapper keeps it up to date when there is a render mode.
        notice: What a frame says under the picture. The wrapper sets it before each frame.
    """

    action_names: ClassVar[tuple[str, ...]]
    keys: ClassVar[dict[str, int]]
    briefing = ""
    default_discount = DEFAULT_DISCOUNT
    generation = 0
    is_redrawn = False

    def __init__(self, render_mode: str | None) -> None:
        checks.one_of("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        self.render_mode = render_mode
        if render_mode is not None:
            os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        self.action_space = gym.spaces.Discrete(len(self.action_names))
        self.last_advice: int | None = None
        self.notice = Notice()
        self._is_mid_step = False
        self._window: Window | None = None

    @abstractmethod
    def optimal_teacher(self, discount: float) -> ValueTeacher:
        """Return the optimal teacher, or refuse a discount at which it would not solve the task."""

    @abstractmethod
    def picture(self) -> Frame:
        """Draw the current state, shape [height, width, 3]."""

    @abstractmethod
    def text(self) -> str:
        """Draw the current state in characters."""

    def join(self, first: Self) -> None:
        """Become a copy in `first`'s run: share its count of steps and its succession of worlds."""

    def hold(self, other: Self) -> None:
        """From the next reset on, be the world that `other` now is, and never be redrawn."""

    def begin_step(self, advice: int | None) -> None:
        """Hold back the window, since the next quotes are known only after the step or reset."""
        self.last_advice, self._is_mid_step = advice, True

    def end_step(self) -> None:
        self._is_mid_step = False

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return f"{self.text()}\n{self.notice}\n"
        if self.render_mode is None:
            gym.logger.warn('render() does nothing without a render_mode such as "rgb_array"')
            return None
        if self.render_mode == "human" and self._is_mid_step:
            return None
        return self._present(self.notice)

    def prompt(self) -> None:
        """Tell the person at the window that the agent is waiting for advice."""
        self.last_advice = None
        self._present(self.notice._replace(caption=question(self.keys), highlight=True))

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_window": None}

    def _present(self, notice: Notice) -> Frame | None:
        from askhelp_envs.rendering.drawing import captioned
        from askhelp_envs.rendering.window import Window

        frame = captioned(self.picture(), notice)
        if self.render_mode == "rgb_array":
            return frame
        if self._window is None:
            self._window = Window(self.spec.id if self.spec else "askhelp")
        self._window.show(frame, self.metadata["render_fps"])
        return None
