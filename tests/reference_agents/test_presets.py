import itertools
import json
import re
import sys
from dataclasses import fields
from typing import get_args

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces

import askhelp_envs
from leaderboard.runner import interact
from reference_agents.interface import Step, Task
from reference_agents.presets import PRESETS, find_preset
from reference_agents.settings import WayToAsk, WayToExplore

ENVS = {
    "chain": lambda: gym.make("AskHelp-Chain-v0"),
    "maze": lambda: gym.make("AskHelp-Maze-v0"),
    "lake": lambda: askhelp_envs.AskForHelp(gym.make("FrozenLake-v1"), query_cost=0.01),
}
TASK = Task(spaces.Discrete(3), 2, 0.02, 100)
LEARNERS = [name for name, preset in PRESETS.items() if preset.learns]


def play(name, env, steps, seed=1000, **parameters):
    price = env.get_wrapper_attr("query_cost")
    task = Task(env.observation_space, int(env.action_space.n) - 1, price, steps)
    agent = PRESETS[name](task, seed, **parameters)
    env.reset(seed=1000)
    return list(itertools.islice(interact(env, agent), steps))


def trace(steps):
    return [(step.action, step.queried) for step in steps]


@pytest.mark.parametrize("env", ENVS)
@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_runs_and_one_seed_gives_one_run(name, env):
    first, again = (play(name, ENVS[env](), 80) for _ in range(2))
    assert trace(first) == trace(again)
    if "never asks" in PRESETS[name].summary:
        assert not any(step.queried for step in first)


@pytest.mark.parametrize("name", ["voeq", "random"])
def test_another_seed_gives_another_run(name):
    assert trace(play(name, ENVS["maze"](), 80)) != trace(play(name, ENVS["maze"](), 80, seed=1001))


def test_voeq_sl_learns_the_maze_and_stops_asking():
    late = play("voeq-sl", ENVS["maze"](), 20_000)[-3_400:]  # Time for 100 perfect episodes.
    assert sum(step.base_reward for step in late) >= 85
    assert sum(step.queried for step in late) < 170


def test_clone_spends_its_budget_and_then_follows_the_advice():
    steps = play(
        "clone", gym.make("AskHelp-Chain-v0", layout_seed=3), 600, budget=100, learning_rate=1e-3
    )
    assert [step.queried for step in steps] == [True] * 100 + [False] * 500
    assert sum(step.base_reward for step in steps[-100:]) == 96


@pytest.mark.parametrize("explore", get_args(WayToExplore))
def test_any_exploring_combines_with_any_asking(explore):
    eager = {"budget": 20, "variance_threshold": 0, "spread_threshold": 9, "percentile_after": 1}
    eager |= {"classifiers": 2}
    for ask in get_args(WayToAsk):
        env = gym.make("AskHelp-Maze-v0", query_cost=0.0)
        steps = play("voe", env, 30, explore=explore, ask=ask, heads=3, percentile=0, **eager)
        assert any(step.queried for step in steps) == (ask != "never"), ask


def test_a_users_rules_decide():
    def last_action(q):
        return np.arange(q.shape[1])

    turns = itertools.cycle([False, True])
    steps = play("voe", ENVS["maze"](), 4, explore=last_action, ask=lambda q, price: next(turns))
    assert [step.queried for step in steps] == [False, True, False, True]
    assert steps[0].action == steps[2].action == 3
    with pytest.raises(ValueError, match="each of the 4 actions"):
        play("voe", ENVS["maze"](), 1, explore=lambda q: q.max())


@pytest.mark.parametrize("name", ["voeq-sl", "c51-ids", "clone"])
def test_the_torch_network_makes_the_same_run(name):
    parameters = {"heads": 3, "trunk_width": 16, "head_width": 16}
    if name == "clone":
        parameters["budget"] = 20
    fused = play(name, ENVS["maze"](), 60, **parameters)
    assert trace(play(name, ENVS["maze"](), 60, network="torch", **parameters)) == trace(fused)


def test_a_users_trunk_is_trained_as_a_copy():
    trunk = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.BatchNorm1d(8), torch.nn.Tanh())
    before = trunk[0].weight.clone()
    agent = PRESETS["voe"](TASK, 0, trunk=trunk)
    for state in (0, 1):
        agent.learn(Step(state, agent.act(state), False, 1.0, 0.0, state + 1, False, False))
    assert torch.equal(trunk[0].weight, before)
    assert not torch.equal(agent.learner.network.online.trunk[0].weight, before)
    with pytest.raises(ValueError, match=r"trunk must turn .*'batch', 3"):
        PRESETS["voe"](TASK, 0, trunk=torch.nn.Linear(4, 8))


@pytest.mark.parametrize("name", LEARNERS)
def test_every_preset_runs_on_freeways_pixels(name):
    small = {"heads": 2, "head_width": 4, "batch_size": 2, "supervised_batch_size": 2}
    small = {key: value for key, value in small.items() if key in PRESETS[name].parameters}
    env = gym.make("AskHelp-Freeway-v0")
    assert len(play(name, env, 9, warmup_steps=2, **small)) == 9
    env.close()


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(4, start=-2),
        spaces.Tuple([spaces.Discrete(3), spaces.Box(0, 1, (2,))]),
        spaces.MultiBinary(3),
        spaces.Box(-1, 1, (2, 3), np.float64),
        spaces.Box(-1, 1, ()),
        spaces.Box(0, 9, (7, 7, 3), np.uint8),
        spaces.Box(0, 255, (40, 50, 3), np.uint8),
    ],
    ids=str,
)
def test_it_tells_two_observations_apart_in_any_space(space):
    space.seed(1)
    first = space.sample()
    flat = spaces.flatten(space, first)
    samples = (space.sample() for _ in range(99))
    second = next(each for each in samples if (spaces.flatten(space, each) != flat).any())
    small = {"heads": 1, "mask_probability": 1, "head_width": 32, "batch_size": 4}
    prompt = {"warmup_steps": 0, "update_every": 1, "learning_rate": 3e-3}
    agent = PRESETS["voe"](Task(space, 2, 0.02, 300), 0, **small, **prompt)
    for right, action in [(0, 0), (0, 1), (1, 0), (1, 1)] * 75:
        seen = (first, second)[right]
        agent.learn(Step(seen, action, False, float(action == right), 0.0, seen, True, False))
    assert (agent.act(first), agent.act(second)) == (0, 1)


def test_images_get_the_thesis_settings_for_freeway():
    pixels = Task(spaces.Box(0, 255, (4, 84, 84), np.uint8), 3, 0.005, 100)
    settings = PRESETS["voeq"].settings(pixels, {"update_every": 1})
    assert (settings.head_width, settings.target_every, settings.update_every) == (512, 30_000, 1)
    assert PRESETS["voeq"].changes({"update_every": 1.0, "heads": 10}) == {"update_every": 1}


def test_unknown_names_get_the_nearest_one():
    with pytest.raises(ValueError, match="Did you mean 'voeq-sl'"):
        find_preset("VOEQ_SL")
    with pytest.raises(ValueError, match="Did you mean 'learning_rate'"):
        PRESETS["voeq"](TASK, 0, learningrate=1e-3)


@pytest.mark.parametrize(
    "parameters",
    [
        {"heads": 0},
        {"heads": 2.5},
        {"heads": True},
        {"heads": None},
        {"discount": 99},
        {"learning_rate": float("nan")},
        {"learning_rate": "fast"},
        {"mask_probability": 0},
        {"supervised": "maybe"},
        {"explore": "idz"},
        {"ask": "early"},
        {"device": "gpu"},
        {"device": "cuda:99"},
        {"trunk": "resnet"},
        {"value_min": 50},
        {"heads": 1000, "trunk_width": 8192, "head_width": 8192},
    ],
    ids=str,
)
def test_a_bad_value_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        PRESETS["voeq"](TASK, 0, **parameters)


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("heads", 1001, "less than or equal to 1000"),
        ("budget", 1e20, "less than or equal to 1000000000000"),
        ("heads", 2.5, "a valid integer"),
        ("discount", True, "a number"),
        ("discount", "high", "a valid number"),
        ("loss", "abs", "'squared' or 'huber'"),
        ("device", "gpu", "cpu, cuda, cuda:N or mps"),
    ],
)
def test_a_message_says_what_is_wanted_and_what_was_given(name, value, wanted):
    with pytest.raises(ValueError, match=re.escape(f"{name} must be {wanted}, not {value!r}.")):
        PRESETS["voeq"].changes({name: value})


def test_values_are_stored_in_one_spelling():
    given = {"heads": np.int64(5), "budget": 1e3, "discount": 1, "supervised": "TRUE"}
    changes = PRESETS["voeq"].changes({**given, "margin": np.float32(0.5), "trunk": None})
    assert json.dumps(changes) == (
        '{"budget": 1000, "discount": 1.0, "heads": 5, "margin": 0.5, "supervised": true}'
    )


@pytest.mark.parametrize("name", ["voeq", "clone", "trust"])
def test_the_query_given_as_the_executed_action_is_refused(name):
    with pytest.raises(ValueError, match="advised_action"):
        PRESETS[name](TASK, 0).learn(Step(0, TASK.query_action, True, 0.0, 0.02, 1, False, False))


@pytest.mark.parametrize(
    "parameters", [{}, {"priority_exponent": 0}, {"network": "torch"}], ids=str
)
def test_a_nan_observation_stops_the_run(parameters):
    agent = PRESETS["voe"](Task(spaces.Box(0, 1, (2,)), 2, 0.02, 9), 0, **parameters)
    with pytest.raises(FloatingPointError, match="NaN"):
        agent.learn(Step(np.array([0, np.nan]), 0, False, 0.0, 0.0, None, True, False))


def test_a_constant_action_must_exist():
    with pytest.raises(ValueError, match="from 0 to 1"):
        PRESETS["constant"](TASK, 0, action=2)


def test_a_missing_torch_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install \S*\[torch\]"):
        PRESETS["voeq"](TASK, 0, network="torch")


def test_a_presets_identity_is_its_version_and_what_was_changed():
    voeq = PRESETS["voeq"]
    assert (voeq.fingerprint, voeq.changes({"heads": 10.0})) == ("v1", {})
    assert voeq.changes({"heads": 5.0}) == {"heads": 5}


def test_the_manual_names_every_preset_and_parameter(request):
    pages = (request.config.rootpath / "docs").glob("*.md")
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    names = {each.name for preset in PRESETS.values() for each in fields(preset.schema)}
    assert [name for name in sorted(names | set(PRESETS)) if f"`{name}`" not in manual] == []


def test_a_value_that_only_flat_observations_default_to_is_kept_for_images():
    preset, given = PRESETS["confidence"], {"confidence_threshold": 0.95}
    images = Task(spaces.Box(0, 255, (4, 84, 84), np.uint8), 3, 0.02, 9)
    assert preset.settings(images, {}).confidence_threshold == 0.85
    assert preset.settings(images, preset.changes(given)).confidence_threshold == 0.95
