"""LunarLander, taught by the heuristic that comes with Gymnasium.

It needs a C++ compiler: `pip install swig setuptools && pip install --no-build-isolation box2d-py`

askhelp run --agent clone --steps 50000 --query-cost 0.1 \\
    --env examples/lunar_lander.py:make_env --teacher examples/lunar_lander.py:advise
"""

from types import SimpleNamespace

import gymnasium as gym
from gymnasium.envs.box2d.lunar_lander import heuristic

# All that the heuristic asks of its env is which kind of action to return.
DISCRETE = SimpleNamespace(unwrapped=SimpleNamespace(continuous=False))


def make_env(render_mode=None):
    return gym.make("LunarLander-v3", render_mode=render_mode)


def advise(observation):
    return heuristic(DISCRETE, observation)
