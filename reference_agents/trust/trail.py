"""The steps since the last gain. A good route comes to no place twice."""

from reference_agents.interface import Step
from reference_agents.trust.atlas import Atlas

FAILURE_MEMORY = 0.5  # The weight that tries keep when an episode ends with no gain.
ROUTE_MEMORY = 0.8


class Trail:
    """Keeps the atlas's `tried` and `travelled`, and this episode's route without its loops."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._route: dict[int, tuple[int, Step | None]] = {}

    def extend(self, step: Step, is_gain: bool, is_lesson: bool) -> list[Step]:
        """At a gain, return the steps of the route to it that were marked as lessons."""
        place, tried, route = self._atlas.here, self._atlas.tried, self._route
        tried[place, step.action] += 1
        while place in route:
            route.popitem()
        route[place] = step.action, step if is_lesson else None

        lessons = []
        if is_gain:
            lessons = [lesson for _, lesson in route.values() if lesson]
            places, actions = list(route), [action for action, _ in route.values()]
            self._atlas.travelled[places] *= ROUTE_MEMORY
            self._atlas.travelled[places, actions] += 1
        if is_gain or step.terminated or step.truncated:
            tried *= 0.0 if is_gain else FAILURE_MEMORY
            route.clear()
        return lessons
