"""The learner's memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference_agents.arrays import Bools, Floats, Ints
from reference_agents.compiling import in_place, inlined
from reference_agents.interface import Step, Task
from reference_agents.learning.observations import Encoding
from reference_agents.learning.priorities import Priorities
from reference_agents.learning.settings import LearnerSettings

# The columns of an outcome. FOLLOWED: the next slot holds the episode's next transition.
REWARD, DISCOUNT, FOLLOWED, ADVISED = range(4)

_BY_SLOT = ("_frames", "_actions", "_outcomes", "_masks", "_advised")


class Batch(NamedTuple):
    slots: Ints
    observations: NDArray[Any]
    actions: Ints
    rewards: Floats
    discounts: Floats  # 0 where the episode terminated, and `next_observations` is meaningless
    next_observations: NDArray[Any]
    masks: Bools  # [batch, heads]: which heads train on each transition
    weights: Floats
    advised: Bools  # Whether the action was a teacher's


def check_action(step: Step, n_actions: int) -> None:
    """Compiled code checks no bounds."""
    if not 0 <= step.action < n_actions:
        raise ValueError(
            f"step.action must be the executed base action, from 0 to {n_actions - 1}, "
            f"not {step.action}. After a query it is info['advised_action']."
        )


class Replay:
    """A ring of frames, each stored once.

    A transition sits in the slot of its observation's newest frame, and the next slot holds its
    successor's. An episode's older first frames, and its last frame where a time limit ended it,
    take slots that hold no transition, so that no stack or successor ever crosses a reset.
    """

    def __init__(
        self, encoding: Encoding, settings: LearnerSettings, task: Task, rng: np.random.Generator
    ) -> None:
        self._encoding = encoding
        self._settings = settings
        self._rng = rng
        self._n_actions = task.n_actions
        self._slots = slots = min(settings.replay_capacity, (encoding.stack + 1) * (task.steps + 2))
        self._frames = np.zeros((slots, encoding.frame_size), encoding.dtype)
        self._actions = np.zeros(slots, np.int64)
        self._outcomes = np.zeros((slots, 4), np.float32)
        self._masks = np.zeros((slots, settings.heads), np.bool_)
        self.priorities = Priorities(slots, settings.priority_exponent, settings.priority_floor)
        self._spare_masks: list[Bools] = []
        self._newest = -1
        self._filled = 0
        self._last_seen: Any = None  # The observation that the episode has reached, if one is on.

        # The advised slots, oldest first, in a ring of their own.
        self._advised = np.zeros(slots, np.int64)
        self._advice_dropped = 0
        self.advice_count = 0

    def add(self, step: Step) -> None:
        """Store the executed action and the base reward, since the ensemble models the base MDP."""
        check_action(step, self._n_actions)
        if self._continues(step.observation):
            self._outcomes[self._newest - 1, FOLLOWED] = 1
        else:
            for frame in self._encoding.frames(step.observation):
                self._push(frame)
        slot = self._newest
        self._actions[slot] = step.action
        discount = 0.0 if step.terminated else self._settings.discount
        self._outcomes[slot] = step.base_reward, discount, 0, step.queried
        self._masks[slot] = self._new_mask()
        if not step.terminated:
            self._push(self._new_frame(step))
        self._last_seen = None if step.terminated or step.truncated else step.next_observation

        self.priorities.add(slot)
        if step.queried:
            self._advised[(self._advice_dropped + self.advice_count) % self._slots] = slot
            self.advice_count += 1

    def sample(self, count: int, importance: float) -> Batch:
        """Draw by priority, with weights that undo the share `importance` of its bias."""
        return self._gather(*self.priorities.sample(self._rng.random(count), importance))

    def sample_advice(self, count: int) -> Batch:
        """Draw uniformly from the advised transitions. The batch has no `next_observations`."""
        places = (self._rng.random(count) * self.advice_count).astype(np.int64)
        slots = self._advised.take(places + self._advice_dropped % self._slots, mode="wrap")
        return self._gather(slots, np.ones(count, np.float32), later=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {name: vars(self)[name][: self._filled] for name in _BY_SLOT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for name in _BY_SLOT:
            filled = state[name]
            vars(self)[name] = whole = np.zeros((self._slots, *filled.shape[1:]), filled.dtype)
            whole[: len(filled)] = filled

    def _new_mask(self) -> Bools:
        if not self._spare_masks:  # Drawn in bulk, since a call into NumPy costs more than a draw.
            drawn = self._rng.random((256, self._settings.heads))
            self._spare_masks = list(drawn < self._settings.mask_probability)
        return self._spare_masks.pop()

    def _continues(self, observation: Any) -> bool:
        if self._last_seen is None:
            return False
        frames = self._encoding.frames
        return observation is self._last_seen or np.array_equal(
            frames(observation), frames(self._last_seen)
        )

    def _new_frame(self, step: Step) -> NDArray[Any]:
        frames = self._encoding.frames(step.next_observation)
        if len(frames) > 1 and not np.array_equal(frames[-2], self._frames[self._newest]):
            raise ValueError(
                "The observation's four channels are not its last four frames, oldest first. "
                "Set stacked_frames=false to store each observation whole."
            )
        newest: NDArray[Any] = frames[-1]
        return newest

    def _push(self, frame: NDArray[Any]) -> None:
        self._newest = (self._newest + 1) % self._slots
        self._frames[self._newest] = frame
        if self._filled < self._slots:
            self._filled += 1
        # This transition's oldest frame is the one just overwritten.
        broken = (self._newest + self._encoding.stack - 1) % self._slots
        self.priorities.remove(broken)
        if self.advice_count and self._advised[self._advice_dropped % self._slots] == broken:
            self._advice_dropped += 1
            self.advice_count -= 1

    def _gather(self, slots: Ints, weights: Floats, later: bool = True) -> Batch:
        encoding, count = self._encoding, len(slots)
        shape = count, encoding.stack * encoding.frame_size
        now = np.empty(shape, encoding.dtype)
        following = np.empty(shape if later else (0, shape[1]), encoding.dtype)
        actions, advised = np.empty(count, np.int64), np.empty(count, np.bool_)
        masks = np.empty((count, self._masks.shape[1]), np.bool_)
        rewards, discounts = np.empty(count, np.float32), np.empty(count, np.float32)
        _transitions(
            slots,
            self._settings.lookahead,
            (self._frames, self._actions, self._outcomes, self._masks),
            (now, actions, rewards, discounts, following, masks, advised),
        )
        now, following = encoding.batch(now), encoding.batch(following)
        return Batch(slots, now, actions, rewards, discounts, following, masks, weights, advised)


@in_place
def _transitions(
    slots: Ints,
    lookahead: int,
    stored: tuple[NDArray[Any], Ints, Floats, Bools],
    batch: tuple[NDArray[Any], Ints, Floats, Floats, NDArray[Any], Bools, Bools],
) -> None:
    frames, stored_actions, outcomes, stored_masks = stored
    now, actions, rewards, discounts, following, masks, advised = batch
    for sample in range(len(slots)):
        slot = place = slots[sample]
        actions[sample], advised[sample] = stored_actions[slot], outcomes[slot, ADVISED]
        for head in range(masks.shape[1]):
            masks[sample, head] = stored_masks[slot, head]
        reward, discount = 0.0, 1.0
        for _ in range(lookahead):
            reward += discount * outcomes[place, REWARD]
            discount *= outcomes[place, DISCOUNT]
            followed = outcomes[place, FOLLOWED]
            place = place + 1 if place + 1 < len(frames) else 0
            if not followed:
                break
        rewards[sample], discounts[sample] = reward, discount
        _copy_stack(frames, slot, now[sample])
        if len(following):
            _copy_stack(frames, place, following[sample])


@inlined
def _copy_stack(frames: NDArray[Any], newest: int, target: NDArray[Any]) -> None:
    size = frames.shape[1]
    end = len(target)
    while end:  # A negative index is the ring's other end.
        frame, part = frames[newest], target[end - size : end]
        for index in range(size):  # Many times faster than numba's slice assignment.
            part[index] = frame[index]
        newest, end = newest - 1, end - size
