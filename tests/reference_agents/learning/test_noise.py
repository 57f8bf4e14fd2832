import numpy as np
import pytest
from gymnasium.spaces import Box

from reference_agents.interface import Step, Task
from reference_agents.learning.noise import noise_in
from reference_agents.learning.observations import encoding_for
from reference_agents.learning.replay import Replay
from reference_agents.learning.settings import LearnerSettings


@pytest.mark.parametrize("noise", [0.0, 0.1, 0.3])
def test_the_noise_is_measured(noise):
    rng = np.random.default_rng(0)
    states = rng.integers(2, size=(20, 100))
    task = Task(Box(-9, 9, (100,)), 1, 0.02, 500)
    replay = Replay(encoding_for(task.observation_space), LearnerSettings(), task, rng)
    for state in rng.integers(20, size=500):
        seen = (states[state] + rng.normal(0, noise, 100)).astype(np.float32)
        replay.add(Step(seen, 0, False, 0.0, 0.0, None, True, False))
    assert noise_in(replay) == pytest.approx(noise, rel=0.25, abs=1e-3)
