"""The real graphs against the CPU. These run only where there is a GPU."""

import cloudpickle
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box

from reference_agents.interface import Step, Task
from reference_agents.presets import PRESETS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TASK = Task(Box(0, 255, (4, 84, 84), np.uint8), 3, 0.01, 1_000)
FRAMES = np.random.default_rng(0).integers(256, size=(44, 84, 84), dtype=np.uint8)
SCRIPT = [
    Step(FRAMES[i : i + 4], i % 3, i % 2 == 0, i % 5 == 0, 0.0, FRAMES[i + 1 : i + 5], False, False)
    for i in range(40)
]


def learner(name, device):
    hurried = {"warmup_steps": 0, "target_every": 16, "head_width": 64, "priority_exponent": 0}
    return PRESETS[name](TASK, 0, device=device, **hurried).learner


def values(learner, steps=SCRIPT):
    seen = []
    for step in steps:
        seen.append(learner.estimate(step.observation)[0])
        learner.learn(step)
    return np.array(seen)


@pytest.mark.parametrize("name", ["voeq", "voeq-sl", "c51-ids"])
def test_two_runs_in_one_process_agree_with_each_other_and_with_the_cpu(name):
    on_cpu, first, second = (values(learner(name, device)) for device in ("cpu", "cuda", "cuda"))
    np.testing.assert_array_equal(first, second)
    learned = np.abs(on_cpu[-1] - learner(name, "cpu").estimate(SCRIPT[-1].observation)[0]).mean()
    print(name, "learned", learned, "differs", np.abs(first - on_cpu)[[0, -1]].mean(axis=(1, 2)))
    assert np.abs(first - on_cpu)[-1].mean() < learned / 20


def test_a_pickled_learner_goes_on_alike():
    original = learner("voeq-sl", "cuda")
    values(original, SCRIPT[:20])
    copy = cloudpickle.loads(cloudpickle.dumps(original))
    np.testing.assert_array_equal(values(copy, SCRIPT[20:]), values(original, SCRIPT[20:]))
