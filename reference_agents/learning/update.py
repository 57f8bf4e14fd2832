"""The temporal-difference update's gradient for any network, and all of it for the fused one."""

from typing import Any

import numpy as np

from reference_agents.arrays import Bools, Floats, Ints
from reference_agents.compiling import compiled
from reference_agents.learning import losses
from reference_agents.networks.fused.backward import update_heads, update_trunk
from reference_agents.networks.fused.forward import forward

# A batch's actions, rewards, discounts, masks, weights and advised; then `agree_on_next_action`,
# whether the loss is Huber's, and `advice_lead`. numba is slow to take a named tuple.
type Lesson = tuple[Ints, Floats, Floats, Bools, Floats, Bools, bool, bool, float]
# What `losses.temporal_difference` returns.
type Errors = tuple[Floats, Floats, tuple[float, float]]


@compiled
def value_gradient(q: Floats, next_q: Floats, next_target_q: Floats, lesson: Lesson) -> Errors:
    actions, rewards, discounts, masks, weights, advised, agree, huber, lead = lesson
    if agree:
        targets = losses.agreed_targets(next_q, next_target_q, masks, rewards, discounts)
    else:
        targets = losses.double_q_targets(next_q, next_target_q, rewards, discounts)
    gradient, errors, figures = losses.temporal_difference(
        q, actions, targets, masks, weights, huber
    )
    if lead:
        losses.add_advice_cap(gradient, q, actions, masks, weights, advised, lead)
    return gradient, errors, figures


@compiled
def fused_update(
    now: Floats, later: Floats, lesson: Lesson, pace: float, network: tuple[Any, ...]
) -> tuple[Floats, tuple[float, float]]:
    """`Learner.reinforce`'s passes and step in one call, on `FusedMlp.memory`.

    Each pass evicts the interpreter from the caches, so coming back between them is slow.
    """
    actions, target, (first_group, online, trunk_units, hidden, batch), heads, trunk = network
    masks = lesson[3]
    outputs = np.zeros((3, len(masks), masks.shape[1], actions), np.float32)
    q, next_q, next_target_q = outputs[0], outputs[1], outputs[2]
    forward(later, masks, next_target_q, first_group, target, trunk_units, hidden[:1], batch)
    forward(later, masks, next_q, first_group, online, trunk_units, hidden[:1], batch)
    forward(now, masks, q, first_group, online, trunk_units, hidden, batch)
    gradient, errors, figures = value_gradient(q, next_q, next_target_q, lesson)
    update_heads(gradient, pace, *heads)
    update_trunk(pace, *trunk)
    return errors, figures
