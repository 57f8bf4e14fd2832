"""Rough figures for the time and memory that a learning preset takes."""

import math
from typing import NamedTuple

import numpy as np

from reference_agents.interface import Task
from reference_agents.learning.observations import Encoding, encoding_for
from reference_agents.learning.settings import LearnerSettings
from reference_agents.settings import Settings
from reference_agents.trust.settings import TrustSettings

# A process with its libraries loaded and its kernels compiled, in bytes.
PLAIN_PROCESS = 150 * 10**6
NUMBA_PROCESS = 350 * 10**6
TORCH_PROCESS = 900 * 10**6

# Seconds on one core: for a call of a network, and for a product within it.
PLAIN_STEP = 1e-6
FUSED_CALL, FUSED_PRODUCT = 1.5e-5, 1.8e-11
TORCH_CALL, TORCH_PRODUCT = 2e-4, 3e-11
ADAM_PRODUCTS = 20  # What updating a weight costs.
ASKING = 0.15  # The share of steps that an agent is taken to ask at.
PRODUCTS_PER_PIXEL, FEATURES_PER_PIXEL = 1_300, 0.44  # In the convolutions.


class _Model(NamedTuple):
    """A network, the samples that an update passes through it, and its updates a step."""

    heads: int
    passes: int
    updates: float


def memory(task: Task, settings: LearnerSettings) -> int:
    encoding = encoding_for(task.observation_space, settings.stacked_frames)
    frame = encoding.frame_size * np.dtype(encoding.dtype).itemsize
    slot = sum(frame + model.heads + 48 for model in _models(task, settings))
    process = TORCH_PROCESS if settings.needs_torch(encoding.pixels) else NUMBA_PROCESS
    return int(process + slot * min(settings.replay_capacity, task.steps))


def seconds_per_step(task: Task, settings: LearnerSettings) -> float:
    encoding = encoding_for(task.observation_space, settings.stacked_frames)
    torch = settings.needs_torch(encoding.pixels)
    call, product = (TORCH_CALL, TORCH_PRODUCT) if torch else (FUSED_CALL, FUSED_PRODUCT)
    trunk, features = _trunk(encoding, settings)
    seconds = 0.0
    for heads, passes, updates in _models(task, settings):
        weights = heads * features * settings.head_width
        trained = weights * (settings.mask_probability if heads > 1 else 1)
        update = passes * (trunk + trained) + ADAM_PRODUCTS * (trunk + weights)
        seconds += call + product * (trunk + weights) + updates * (4 * call + product * update)
    return seconds


def _trunk(encoding: Encoding, settings: LearnerSettings) -> tuple[float, float]:
    """Its products for one sample, and its outputs."""
    if encoding.pixels:
        area = math.prod(encoding.shape[1:])
        return PRODUCTS_PER_PIXEL * area, FEATURES_PER_PIXEL * area
    return math.prod(encoding.shape) * settings.trunk_width, settings.trunk_width


def _models(task: Task, settings: LearnerSettings) -> list[_Model]:
    updates = max(1 - settings.warmup_steps / task.steps, 0) / settings.update_every
    labelled, replayed = 3 * settings.supervised_batch_size, 5 * settings.batch_size
    values = _Model(settings.heads, replayed + settings.supervised * labelled, updates)
    if isinstance(settings, TrustSettings):
        clones = [_Model(1, labelled, ASKING * settings.rehearsals / len(task.offers))]
        return [values, *clones * len(task.offers)]
    if not isinstance(settings, Settings):
        return [values]
    rehearsals = ASKING * settings.rehearsals if settings.rehearsals else 1 / settings.update_every
    return (
        [values] * settings.reads_values
        + [_Model(settings.classifiers, labelled, rehearsals)] * settings.reads_clone
        + [_Model(1, replayed, updates)] * (settings.ask == "thrifty")
    )
