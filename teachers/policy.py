"""A trained model as the teacher."""

from typing import Any

import numpy as np

from teachers.base import Teacher, copy_sharing


def from_policy(model: Any) -> Teacher:
    """Return a teacher that advises the best action of a model, or of its policy.

    Args:
        model: Anything with Stable-Baselines3's `predict`, trained on the base env.
    """
    if not callable(getattr(model, "predict", None)) or isinstance(model, type):
        raise TypeError(
            f"model must be an object with predict(observation, deterministic=...), got {model!r}"
        )
    is_recurrent = hasattr(getattr(model, "policy", model), "lstm_actor")
    return RecurrentPolicyTeacher(model) if is_recurrent else PolicyTeacher(model)


class PolicyTeacher(Teacher):
    def __init__(self, model: Any) -> None:
        self.model = model

    def advise(self, observation: Any) -> Any:
        action, _ = self.model.predict(observation, deterministic=True)
        return _scalar(action)

    def __deepcopy__(self, memo: dict[int, Any]) -> PolicyTeacher:
        return copy_sharing(self, self.model, memo)


class RecurrentPolicyTeacher(PolicyTeacher):
    """Before it answers, shows the model the episode's observations that it has not yet seen."""

    def on_reset(self, observation: Any) -> None:
        self._unseen, self._memory = [observation], None

    def on_step(self, action: int, observation: Any) -> None:
        self._unseen.append(observation)

    def advise(self, observation: Any) -> Any:
        for unseen in self._unseen:
            self._action, self._memory = self.model.predict(
                unseen, state=self._memory, deterministic=True
            )
        self._unseen = []
        return _scalar(self._action)


def _scalar(action: Any) -> Any:
    """Anything but one number is left for the env to refuse."""
    return np.asarray(action).item() if np.size(action) == 1 else action
