"""A language model as the teacher."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from teachers.base import DECLINE, Advice, Teacher, copy_sharing


class TextTeacher(Teacher):
    """Puts the state to `complete` in words, and advises the action that the reply names.

    It declines if the reply names no action. Of a reply that names several, the last line that
    names any must name just one.

    Args:
        complete: A function from prompt to reply.
        task: What the prompt says first. The default is a built-in world's own briefing.
        describe: A function from observation to text. The default is the base env's `text()`,
            MiniGrid's grid and mission, an "ansi" frame, or an observation that is text.
        action_names: A name for each action. The default is the base env's `action_names`,
            Atari's action meanings or MiniGrid's actions.
    """

    def __init__(
        self,
        complete: Callable[[str], str],
        *,
        task: str | None = None,
        describe: Callable[[Any], str] | None = None,
        action_names: Sequence[str] | None = None,
    ) -> None:
        if not callable(complete):
            raise TypeError(f"complete must be a function from prompt to reply, got {complete!r}")
        self.complete = complete
        self.task, self.describe, self.action_names = task, describe, action_names
        self._env: Any = None

    def on_attach(self, env: Any) -> None:
        names = list(_names_in(env.unwrapped) if self.action_names is None else self.action_names)
        distinct = {str(name).strip().lower() for name in names} - {""}
        if not len(distinct) == len(names) == env.action_space.n:
            raise ValueError(
                f"TextTeacher needs a different name for each of the env's {env.action_space.n} "
                f"actions, and has {names}: pass action_names=[...]"
            )
        if self.describe is None and _describer(env) is None:
            raise ValueError(
                f"TextTeacher finds no text for {type(env.unwrapped).__name__}: pass describe=a "
                'function from observation to text, or make the env with render_mode="ansi"'
            )
        self._env, self._names = env, [str(name).strip() for name in names]
        # The longest first, so that "up left" is read as neither "up" nor "left".
        self._by_length = sorted(range(len(names)), key=lambda index: -len(self._names[index]))
        groups = "|".join(f"({re.escape(self._names[index])})" for index in self._by_length)
        self._pattern = re.compile(rf"(?<![^\W_])(?:{groups})(?![^\W_])", re.IGNORECASE)

    def prompt(self, observation: Any) -> str:
        """Return what `complete` is given in the present state."""
        if self._env is None:
            raise RuntimeError("TextTeacher has no env yet: pass it as an env's teacher")
        describe = self.describe or _describer(self._env)
        assert describe is not None
        task = getattr(self._env.unwrapped, "briefing", "") if self.task is None else self.task
        return (
            f"{task}\n\nThe state:\n{describe(observation).rstrip()}\n\n"
            f"The actions: {', '.join(self._names)}.\n"
            "Which action is best? Reply with its name alone."
        ).lstrip()

    def advise(self, observation: Any) -> Advice:
        reply = self.complete(self.prompt(observation))
        if not isinstance(reply, str):
            raise TypeError(f"complete must return the reply as a str, but returned {reply!r}")
        for line in reversed(reply.splitlines()):
            if named := {match.lastindex or 0 for match in self._pattern.finditer(line)}:
                first_action = int(self._env.action_space.start)
                return DECLINE if len(named) > 1 else first_action + self._by_length[min(named) - 1]
        return DECLINE

    def __deepcopy__(self, memo: dict[int, Any]) -> TextTeacher:
        return copy_sharing(self, self.complete, memo)

    def __repr__(self) -> str:
        return "TextTeacher(...)"


def _names_in(base: Any) -> Sequence[str]:
    if hasattr(base, "action_names"):
        return list(base.action_names)
    if hasattr(base, "get_action_meanings"):
        return [meaning.lower() for meaning in base.get_action_meanings()]
    if hasattr(base, "pprint_grid"):
        return [action.name for action in base.actions]
    return []


def _describer(env: Any) -> Callable[[Any], str] | None:
    from gymnasium.spaces import Text

    base = env.unwrapped
    if callable(getattr(base, "text", None)):
        return lambda _: base.text()
    if hasattr(base, "pprint_grid"):
        return lambda _: f"{base.pprint_grid()}\nMission: {base.mission}"
    if env.render_mode == "ansi":
        return lambda _: re.sub(r"\x1b\[[\d;]*m([^\x1b]*)\x1b\[0m", _marked, env.render())
    return str if isinstance(env.observation_space, Text) else None


def _marked(coloured: re.Match[str]) -> str:
    """Toy-text envs show the agent by colour alone, which means nothing to a model."""
    return f"[{coloured[1]}]"
