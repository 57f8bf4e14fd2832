"""The whole agent, on seeds and settings that no track has."""

from itertools import islice

import gymnasium as gym
import numpy as np
import pytest

from askhelp_envs import AskForHelp
from leaderboard.runner import interact
from reference_agents.interface import Offer, Task
from reference_agents.presets import PRESETS, load_policy

SEED = 1000


def play(env, steps, **parameters):
    env.reset(seed=SEED)
    offers = env.get_wrapper_attr("offers")
    told = tuple(Offer(o.action, o.query_cost, o.budget, o.takeover) for o in offers)
    task = Task(env.observation_space, told[0].action, told[0].query_cost, steps, told)
    agent = PRESETS["trust"](task, SEED, **parameters)
    return agent, list(islice(interact(env, agent), steps))


def maze(**keywords):
    return gym.make("AskHelp-Maze-v0", **keywords)


def share_of_optimum(steps):
    return sum(step.base_reward for step in steps) * 34 / len(steps)


def solo_return(agent, env):
    policy, (observation, _) = load_policy(agent.policy().to_bytes()), env.reset()
    total, over = 0.0, False
    while not over:
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        total, over = total + reward, terminated or truncated
    return total


def test_it_outdoes_a_teacher_that_is_wrong_half_the_time():
    agent, steps = play(env := maze(teacher_p=0.5), 20_000)
    assert share_of_optimum(steps[-5_000:]) > 0.65
    assert np.median([solo_return(agent, env) for _ in range(5)]) == 1


def test_it_leaves_an_adversary_and_finds_the_way_alone():
    agent, steps = play(env := maze(teacher_p=0.0), 20_000)
    assert not agent.metrics()["follows_teacher"]
    assert share_of_optimum(steps[-5_000:]) > 0.7
    assert sum(step.queried for step in steps) < 1_000
    assert np.median([solo_return(agent, env) for _ in range(5)]) == 1


def test_it_finds_the_good_teacher_behind_a_bad_one():
    offers = [{"query_cost": 0.05, "teacher_p": 0}, {"query_cost": 0.05}]
    agent, steps = play(maze(offers=offers), 5_000)
    assert agent.referee.leader.offer == 1
    assert share_of_optimum(steps[-1_000:]) > 0.9


def test_it_asks_again_when_the_maze_changes():
    _, steps = play(maze(layout_seed=3, redraw_every=3_000, query_cost=0.1), 6_000)
    asked = [sum(step.queried for step in steps[at : at + 500]) for at in (2_500, 3_000)]
    assert asked[1] > 10 + 3 * asked[0]
    assert sum(step.base_reward for step in steps[-1_000:]) > 10


def test_it_asks_less_as_the_price_rises():
    counts = [sum(s.queried for s in play(maze(query_cost=c), 2_000)[1]) for c in (0, 0.1, 5)]
    assert counts[0] > counts[1] > counts[2] == 34  # One episode shows what the reward is.


@pytest.mark.parametrize("world", ["AskHelp-Maze-v0", "AskHelp-Forks-v0"])
@pytest.mark.parametrize("teacher_p", [0, 0.7])
def test_the_unit_of_reward_changes_no_action(world, teacher_p):
    def actions(factor):
        env = gym.make(world, teacher_p=teacher_p, query_cost=0.03 * factor)
        env.reset(seed=SEED)
        agent = PRESETS["trust"](Task(env.observation_space, 4, 0.03 * factor, 9_000), 0, places=64)
        learn = agent.learn
        agent.learn = lambda step: learn(step._replace(base_reward=step.base_reward * factor))
        return [(step.action, step.queried) for step in islice(interact(env, agent), 2_000)]

    assert actions(1 / 128) == actions(1) == actions(128)  # Powers of two round alike.


@pytest.mark.parametrize(("teacher_p", "discount"), [(1, 0.98), (0, 0.98), (0, 1)])
def test_it_learns_where_every_step_costs(teacher_p, discount):
    cliff = gym.make("CliffWalking-v1", max_episode_steps=200)
    env = AskForHelp(cliff, query_cost=0.5, teacher_p=teacher_p)
    agent, _ = play(env, 5_000, discount=discount)
    assert solo_return(agent, env) == -13


def test_it_learns_where_every_step_pays():
    def balance(state):
        return int(state @ [0.02, 0.1, 1, 0.5] > 0)

    env = AskForHelp(gym.make("CartPole-v1"), query_cost=0.1, teacher=balance)
    agent, _ = play(env, 5_000)
    assert solo_return(agent, env) > 400
