"""An agent acts and learns in an env."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym

from askhelp_envs.signatures import signature_of
from reference_agents.interface import Agent, Step


def interact(env: gym.Env[Any, Any], agent: Agent) -> Iterator[Step]:
    """Let the agent act and learn, episode after episode, and yield each step."""
    acting: Any = agent
    takes_prices = "prices" in signature_of(agent.act).parameters
    observation, info = env.reset()
    has_terms = "executed_action" in info
    prices = env.get_wrapper_attr("prices")
    while True:
        if takes_prices:
            action = acting.act(observation, prices=info["prices"] if has_terms else prices)
        else:
            action = agent.act(observation)
        next_observation, _, terminated, truncated, info = env.step(action)
        queried = info["queried"]
        if has_terms:
            executed, offer = info["executed_action"], info["offer"]
        else:
            executed, offer = (info["advised_action"], 0) if queried else (int(action), -1)
        step = Step(
            observation,
            executed,
            queried,
            info["base_reward"],
            info["query_cost"],
            next_observation,
            terminated,
            truncated,
            offer,
        )
        agent.learn(step)
        yield step
        observation = next_observation
        if terminated or truncated:
            observation, info = env.reset()
