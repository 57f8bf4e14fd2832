"""A preset's version fixes its defaults and the actions of some short runs.

If a change fails here, it changed an algorithm or a default: raise the preset's `version`. Then,
and after adding a preset or a parameter, run this file with Python. That adds what `pinned.jsonl`
lacks, and alters nothing that it holds.

Rounding differs between processors and kernels, and now and then tips a choice, after which that
one run goes its own way. A real change tips nearly all runs. So most runs must agree, not all.
"""

import json
import pkgutil
import zlib
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

import askhelp_envs  # noqa: F401 (registers the ids)
from leaderboard.runner import interact
from reference_agents import trust
from reference_agents.interface import Offer, Task
from reference_agents.presets import PRESETS

FILE = Path(__file__).with_name("pinned.jsonl")
PINS = {
    (pin["preset"], pin["version"]): pin
    for pin in map(json.loads, FILE.read_text("utf-8").splitlines())
}
SEEDS = range(1000, 1005)
ENOUGH = 3
IMAGES = Box(0, 255, (4, 36, 36), np.uint8)

# Small and hurried, so that a short run meets every stage of a long one.
HURRIED = {
    "trunk_width": 16,
    "head_width": 16,
    "learning_rate": 3e-3,
    "batch_size": 4,
    "supervised_batch_size": 4,
    "warmup_steps": 2,
    "update_every": 1,
    "target_every": 15,
    "replay_capacity": 64,
    "epsilon_steps": 60,
    "variance_threshold": 0.025,
    "spread_threshold": 0.15,
    "percentile_after": 10,
    "percentile_window": 30,
    "advice_spend": 2,
    "trial_allowance": 0.03,
    "places": 24,
    "slowing": 2_000,
    "first_steps": 20,
}
TERMS = [
    {"query_cost": 0.05, "price_spread": 4, "availability": 0.7, "takeover": 2, "teacher_p": 0.6},
    {"query_cost": 0.1, "budget": 20},
]
STEPS = {"trust": 1_500}  # Its turns take 100 steps each.
# Some of these act only in long runs, so they are pinned as defaults are.
CONSTANTS_IN = {"trust": [each.name for each in pkgutil.iter_modules(trust.__path__)]}


def as_images(env):
    def image(observation):
        return np.resize(observation > 0.5, IMAGES.shape).astype(np.uint8) * 255

    return gym.wrappers.TransformObservation(env, image, IMAGES)


def run(name, seed, pixels=False, on_terms=False):
    """A checksum of what was done, and whether on advice, at each step."""
    preset, steps = PRESETS[name], 40 if pixels else STEPS.get(name, 250)
    maze = {"layout": ["S...", ".#..", "..#O", "#G.."], "view": 3, "max_episode_steps": 7}
    terms = {"offers": TERMS} if on_terms else {"teacher_p": 0.6, "query_cost": 0.1}
    env = gym.make("AskHelp-Maze-v0", **maze, **terms)
    env = as_images(env) if pixels else env
    env.reset(seed=seed)
    parameters = {key: value for key, value in HURRIED.items() if key in preset.parameters}
    if "budget" in preset.values:
        parameters["budget"] = 30
    if "first_queries" in preset.values:
        parameters["first_queries"] = 10
    if pixels:
        parameters["stacked_frames"] = False
    offers = env.get_wrapper_attr("offers")
    told = tuple(Offer(o.action, o.query_cost, o.budget, o.takeover) for o in offers)
    task = Task(env.observation_space, 4, told[0].query_cost, steps, told)
    player = preset(task, seed, **parameters)
    played = islice(interact(env, player), steps)
    return zlib.crc32(bytes(2 * step.action + step.queried for step in played))


def defaults(name):
    """Each parameter's value, and under `pixels.` what it is instead for images."""
    flat, pixels = (
        asdict(PRESETS[name].settings(Task(space, 4, 0.1, 100), {}))
        for space in (Discrete(2), IMAGES)
    )
    values = flat | {f"pixels.{key}": value for key, value in pixels.items() if value != flat[key]}
    for module in CONSTANTS_IN.get(name, ()):
        names = vars(pkgutil.resolve_name(f"reference_agents.{name}.{module}"))
        values |= {f"{module}.{key}": value for key, value in names.items() if key.isupper()}
    return json.loads(json.dumps(values))


def pin_of(name):
    key = name, PRESETS[name].version
    assert key in PINS, f"This version has no pin yet. Run: python {__file__}"
    return PINS[key]


def most_agree(name, checksums, **keywords):
    runs = zip(SEEDS, checksums, strict=True)
    agreeing = (seed for seed, checksum in runs if run(name, seed, **keywords) == checksum)
    return len(list(islice(agreeing, ENOUGH))) == ENOUGH


@pytest.mark.parametrize("name", PRESETS)
def test_a_version_keeps_its_defaults(name):
    assert defaults(name) == pin_of(name)["defaults"]


@pytest.mark.parametrize("name", PRESETS)
def test_a_version_keeps_its_actions(name):
    assert most_agree(name, pin_of(name)["runs"])


@pytest.mark.parametrize("name", PRESETS)
def test_a_version_keeps_its_actions_on_terms(name):
    assert most_agree(name, pin_of(name)["runs_on_terms"], on_terms=True)


def test_a_version_keeps_its_actions_on_images():
    assert most_agree("voeq", pin_of("voeq")["pixel_runs"], pixels=True)


def completed(name, version):
    pin = PINS.get((name, version), {"preset": name, "version": version})
    if "runs" not in pin:
        pin["runs"] = [run(name, seed) for seed in SEEDS]
        if name == "voeq":
            pin["pixel_runs"] = [run(name, seed, pixels=True) for seed in SEEDS]
    if "runs_on_terms" not in pin:
        pin["runs_on_terms"] = [run(name, seed, on_terms=True) for seed in SEEDS]
    known = pin.get("defaults", {})
    new = {k: v for k, v in defaults(name).items() if k.removeprefix("pixels.") not in known}
    return pin | {"defaults": known | new}


if __name__ == "__main__":
    pins = [completed(name, preset.version) for name, preset in PRESETS.items()]
    FILE.write_text("".join(json.dumps(pin) + "\n" for pin in pins), "utf-8")
