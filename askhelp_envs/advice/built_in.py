"""The class of env that a built-in id makes."""

from typing import Any

from gymnasium.utils import RecordConstructorArgs

from askhelp_envs import checks
from askhelp_envs.advice.terms import TERM_DEFAULTS
from askhelp_envs.advice.wrapper import AskForHelp
from askhelp_envs.signatures import signature_of
from askhelp_envs.world import World


class BuiltInEnv[ObsType](AskForHelp[ObsType]):
    """A world with its offers. A subclass's signature gives the default `query_cost`.

    `gym.make` records the keywords in the spec. The wrapper records none of its own, because
    those are compared with `==` when a spec is remade, which a teacher object would fail.
    """

    def __init__(self, world: World[ObsType], query_cost: float, **teaching: Any) -> None:
        RecordConstructorArgs.__init__(self)
        parameters = signature_of(type(self)).parameters
        own = [each.name for each in parameters.values() if each.kind is each.KEYWORD_ONLY]
        checks.known_keywords(type(self).__name__, teaching, dict.fromkeys([*own, *TERM_DEFAULTS]))
        self.default_query_cost = parameters["query_cost"].default
        super().__init__(world, query_cost, **teaching)

    @classmethod
    def fast_twin(cls, keywords: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
        """Return the id, or None for this one, and the keywords of the quickest equal env.

        For the same seed and actions it gives the same rewards, episode ends, states and built-in
        advice as this env with `keywords`, but its observations may be anything.
        """
        return None, keywords

    def implied_keywords(self) -> dict[str, Any]:
        """Return what could be given, to no effect, for the keywords whose default is None."""
        return {}
