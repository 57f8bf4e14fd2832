"""Every preset under terms, while it is watched, and across a pickle."""

import math
from itertools import islice

import cloudpickle
import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

import askhelp_envs  # noqa: F401 (registers the ids)
from reference_agents.interface import Offer, Step, Task
from reference_agents.presets import PRESETS, load_policy, observation_note

LEARNERS = [name for name, preset in PRESETS.items() if preset.learns]
SMALL = {"trunk_width": 16, "head_width": 16, "batch_size": 4, "learning_rate": 3e-3}
HARD_TERMS = [
    {"query_cost": 0.001, "budget": 9, "availability": 0.6, "price_spread": 3, "takeover": 3},
    {"query_cost": 0.01, "teacher_p": 0.5, "availability": 0.5},
]


class Game:
    def __init__(self, name, terms=None, **parameters):
        self.env = gym.make("AskHelp-Maze-v0", view=3, max_episode_steps=20, **(terms or {}))
        self.observation, _ = self.env.reset(seed=1000)
        offers = self.env.get_wrapper_attr("offers")
        told = tuple(Offer(o.action, o.query_cost, o.budget, o.takeover) for o in offers)
        task = Task(self.env.observation_space, 4, told[0].query_cost, 1_000, told)
        small = SMALL if PRESETS[name].learns else {}
        self.agent = PRESETS[name](task, 1000, **small | parameters)

    def __iter__(self):
        """Each step's quotes, the agent's choice and the env's info."""
        while True:
            prices = self.env.get_wrapper_attr("prices")
            choice = self.agent.act(self.observation, prices=prices)
            seen, _, terminated, truncated, info = self.env.step(choice)
            queried = info["queried"]
            action = info.get("executed_action", info["advised_action"] if queried else choice)
            outcome = queried, info["base_reward"], info["query_cost"], seen, terminated, truncated
            self.agent.learn(Step(self.observation, action, *outcome, info.get("offer", -1)))
            self.observation = self.env.reset()[0] if terminated or truncated else seen
            yield prices, choice, info

    def choices(self, steps):
        return [choice for _, choice, _ in islice(self, steps)]


@pytest.mark.parametrize("name", PRESETS)
def test_only_always_ask_asks_for_what_is_not_on_sale(name):
    steps = list(islice(Game(name, {"offers": HARD_TERMS}), 120))
    asked = [(choice - 4, prices[choice - 4]) for prices, choice, _ in steps if choice >= 4]
    assert any(price == math.inf for _, price in asked) == (name == "always-ask")
    assert all(offer == 0 for offer, _ in asked) or name == "dqn-ask"


@pytest.mark.parametrize("name", PRESETS)
def test_a_hidden_absence_is_survived(name):
    steps = list(islice(Game(name, {"query_cost": 0, "availability": 0.3, "quoted": False}), 60))
    assert any(choice == 4 and not info["queried"] for _, choice, info in steps) == any(
        choice == 4 for _, choice, _ in steps
    )


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize("name", ["early", "clone"])
def test_a_budget_counts_purchases_and_neither_refusals_nor_steps_taken_over(name, quoted):
    terms = {"takeover": 3, "availability": 0.5, "quoted": quoted}
    infos = [info for *_, info in islice(Game(name, terms, budget=15), 200)]
    assert sum(info["bought"] for info in infos) == 15
    assert sum(info["queried"] for info in infos) > 35


@pytest.mark.parametrize("name", ["voeq", "voeq-stable", "epsilon-voeq", "trust"])
def test_the_quoted_price_is_weighed_and_not_the_usual_one(name):
    def asks(usual, quote):
        agent = PRESETS[name](Task(spaces.Discrete(3), 2, usual, 10), 0)
        agent.learn(Step(1, 0, False, 1.0, 0.0, 1, True, False))
        return agent.act(0, np.array([quote])) == 2

    assert asks(usual=9.0, quote=0.0)
    assert not asks(usual=0.0, quote=9.0)


def test_a_users_rule_is_given_the_quote_and_is_not_asked_about_what_is_not_on_sale():
    quotes = []
    agent = PRESETS["voe"](Task(spaces.Discrete(3), 2, 1, 10), 0, ask=lambda q, c: quotes.append(c))
    for quote in (0.5, math.inf, 2.0):
        agent.act(0, np.array([quote]))
    assert quotes == [0.5, 2.0]


def test_voeq_stable_takes_free_advice_at_every_step():
    assert set(Game("voeq-stable", {"query_cost": 0}).choices(1_000)) == {4}


@pytest.mark.parametrize("name", PRESETS)
def test_neither_watching_nor_pickling_changes_what_comes_next(name):
    undisturbed, game = (Game(name, {"offers": HARD_TERMS}) for _ in range(2))
    choices = []
    for _ in range(4):
        assert all(type(v) is float and math.isfinite(v) for v in game.agent.metrics().values())
        if name in LEARNERS:
            assert game.agent.policy()(game.observation) in range(4)
        game.agent = cloudpickle.loads(cloudpickle.dumps(game.agent))
        choices += game.choices(40)
    assert choices == undisturbed.choices(160)
    assert game.agent.metrics() == undisturbed.agent.metrics()


def test_a_preset_on_torch_goes_on_from_a_pickle():
    game = Game("voeq-sl", network="torch", heads=2)
    game.choices(20)
    copy = cloudpickle.loads(cloudpickle.dumps(game))
    assert copy.choices(30) == game.choices(30)
    assert copy.agent.metrics() == game.agent.metrics()


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("voeq", {"loss", "value", "uncertainty"}),
        ("clone", {"classifier_loss", "classifier_confidence"}),
        ("trust", {"classifier_loss", "doubt", "follows_teacher", "noise"}),
    ],
)
def test_metrics_hold_loss_values_and_uncertainty(name, figures):
    game = Game(name)
    game.choices(20)
    assert game.agent.metrics().keys() >= figures


def test_uncertainty_is_the_heads_deviation():
    game = Game("voe", heads=2)
    (first, second), _ = game.agent.learner.estimate(game.observation)
    game.agent.act(game.observation)
    assert game.agent.metrics()["uncertainty"] == pytest.approx(np.abs(first - second).mean() / 2)


@pytest.mark.parametrize("name", ["voeq-sl", "clone", "trust", "ensemble-dagger"])
def test_a_saved_policy_plays_what_was_learned(name):
    agent = PRESETS[name](Task(spaces.Discrete(3), 3, 0.01, 600), 0, **SMALL)
    for state in [0, 1, 2] * 200:
        asked = (choice := agent.act(state)) == 3
        action = 2 - state if asked else choice
        agent.learn(Step(state, action, asked, float(action == 2 - state), 0.0, state, True, False))
    policy = load_policy(agent.policy().to_bytes())
    assert [policy(state) for state in range(3)] == [2, 1, 0]


def test_the_note_names_the_text_that_is_left_out():
    assert observation_note(spaces.Discrete(2)) is None
    assert "goal" in observation_note(spaces.Dict(seen=spaces.Discrete(2), goal=spaces.Text(9)))


def test_forecasts_follow_the_work():
    flat = Task(spaces.Box(0, 1, (125,)), 4, 0.02, 10**6)
    pixels = Task(spaces.Box(0, 255, (4, 84, 84), np.uint8), 3, 0.02, 10**6)
    cases = [("random", flat), ("confidence", flat), ("voeq", flat), ("voeq", pixels)]
    seconds = [PRESETS[name].seconds_per_step(task, {}) for name, task in cases]
    assert seconds == sorted(set(seconds))
    assert PRESETS["voeq"].seconds_per_step(flat, {"update_every": 4}) < seconds[2] / 2
