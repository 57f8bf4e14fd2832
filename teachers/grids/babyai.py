"""BabyAI's own bot as a teacher."""

from typing import Any

from teachers.base import DECLINE, Advice, Teacher


class BabyAITeacher(Teacher):
    """Advises as `minigrid.utils.baby_ai_bot` does: well, but not always by a shortest way.

    The bot explores as an agent would, so it is told of every step. Once it gives up, as it does
    when the agent opens a box, it declines until the episode ends.

    Args:
        env: An unwrapped BabyAI env.
    """

    def __init__(self, env: Any) -> None:
        if not hasattr(env, "gen_mission"):
            raise ValueError(
                f'teacher="babyai" needs a BabyAI level, such as BabyAI-GoToLocal-v0, '
                f"and got {type(env).__name__}"
            )
        self.env = env
        self._bot: Any = None
        self._advice: Advice = DECLINE

    def on_reset(self, observation: Any) -> None:
        from minigrid.utils.baby_ai_bot import BabyAIBot

        self._bot = BabyAIBot(self.env)  # type: ignore[no-untyped-call]
        self._replan(None)

    def on_step(self, action: int, observation: Any) -> None:
        if self._bot is not None:
            self._replan(action)

    def advise(self, observation: Any) -> Advice:
        return self._advice

    def _replan(self, action: int | None) -> None:
        from minigrid.utils.baby_ai_bot import DisappearedBoxError

        try:
            self._advice = int(self._bot.replan(action))
        except AssertionError, DisappearedBoxError:
            self._bot, self._advice = None, DECLINE
