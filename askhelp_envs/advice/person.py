"""A person as the teacher, at a window that is not the env's own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from askhelp_envs.world import World
from teachers import Teacher
from teachers.keyboard import (
    MAX_DIGIT_KEYS,
    NoScreen,
    digit_keys,
    key_name,
    question,
    wait_for_action,
)

if TYPE_CHECKING:
    from pygame.event import Event

__all__ = ["NoScreen", "Person", "key_name"]


class Person(Teacher):
    """Waits for one of a built-in world's keys, or in any other env for an action's digit.

    Args:
        ask: Shows the question.
        react: Is given every event that is no answer.
    """

    def __init__(self, ask: Callable[[str], None], react: Callable[[Event], None]) -> None:
        self._ask, self._react = ask, react

    def on_attach(self, env: Any) -> None:
        base, space = env.unwrapped, env.action_space
        digits = digit_keys(min(int(space.n), MAX_DIGIT_KEYS))
        self._keys = base.keys if isinstance(base, World) else digits
        self._first_action = int(space.start)

    def advise(self, observation: Any) -> int:
        action = wait_for_action(self._keys, lambda: self._ask(question(self._keys)), self._react)
        return self._first_action + action
