import math

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from reference_agents.interface import Offer, Step, Task
from reference_agents.trust.asking import Buyer
from reference_agents.trust.atlas import Atlas
from reference_agents.trust.planner import Planner
from reference_agents.trust.pupil import Pupil
from reference_agents.trust.scale import Scale
from reference_agents.trust.settings import TrustSettings
from reference_agents.trust.trail import Trail


def step(now=0, action=0, reward=0.0, later=0, ends=False, queried=False):
    return Step(now, action, queried, reward, 0.0, later, ends, False)


def test_a_cost_for_each_step_is_a_prize_for_ending():
    scale = Scale(0.98)
    events = [scale.watch(step(reward=-1.0, ends=ends)) for ends in (False, False, True)]
    assert events == pytest.approx([0, 0, 49])  # Of the 50 that it would have cost, it paid 1.
    assert scale.unit == pytest.approx(50)


def buyer(budget=None, takeover=1, **parameters):
    scale = Scale(0.98)
    scale.watch(step(reward=2.0, ends=True))
    offer = Offer(2, 0.1, budget, takeover)
    return Buyer(offer, TrustSettings(**parameters), scale, np.random.default_rng(0))


@pytest.mark.parametrize(("takeover", "least_doubt"), [(1, 0.2), (4, 0.05)])
def test_advice_pays_where_doubt_times_stake_passes_the_price(takeover, least_doubt):
    pays = buyer(takeover=takeover).pays  # A stake of 0.25 units of 2, against 0.1.
    assert pays(least_doubt + 0.01, 0.1)
    assert not pays(least_doubt - 0.01, 0.1)


def test_a_budget_gets_dearer_as_it_is_spent():
    rationed = buyer(budget=10)
    for _ in range(5):
        rationed.count_purchase()
    assert rationed.pays(0.31, 0.0)
    assert not rationed.pays(0.29, 0.0)


def test_the_last_answer_must_pay_for_itself():
    assert buyer().own_share(steps_left=0, answers=500) == 1
    assert buyer().own_share(steps_left=50_000, answers=500) == pytest.approx(1 / 4)


def test_endless_doubt_costs_only_the_logarithm_of_time():
    teaches = buyer(advice_spend=10).teaches
    asked = sum(teaches(0.5, 0.1) for _ in range(50_000))
    assert asked == pytest.approx(200 * (1 + math.log(50_000 / 200)), rel=0.1)


def walk(atlas, steps):
    for each in steps:
        if atlas.here < 0:
            atlas.start(each.observation)
        yield atlas.here
        atlas.follow(each)


def test_noisy_observations_are_grouped_by_their_true_states():
    rng = np.random.default_rng(0)
    looks = rng.integers(2, size=(20, 100))
    states = np.arange(2_001) % 20
    seen = (looks[states] + rng.normal(0, 0.3, (len(states), 100))).astype(np.float32)
    atlas = Atlas(Task(Box(-9, 9, (100,)), 1, 0.1, 2_000), TrustSettings())
    places = list(walk(atlas, (step(seen[i], later=seen[i + 1]) for i in range(2_000))))
    assert len(set(places[-500:])) == len(set(zip(places[-500:], states, strict=False))) == 20
    assert atlas.noise == pytest.approx(0.3, rel=0.1)


def test_a_full_atlas_forgets_the_oldest_places():
    atlas = Atlas(Task(Discrete(200), 1, 0.1, 100), TrustSettings(places=16))
    list(walk(atlas, (step(state, later=state + 1) for state in range(100))))
    kept = set(atlas.places().inputs.argmax(axis=1))
    assert atlas.is_crowded
    assert set(range(95, 101)) <= kept <= set(range(85, 101))


def test_the_planners_values_are_the_discounted_reward():
    task, settings = Task(Discrete(3), 2, 0.1, 100), TrustSettings(discount=0.9, curiosity=0)
    atlas = Atlas(task, settings)
    # Action 0 stays, and action 1 goes on, out of the third state with a reward of 1.
    script = [step(s, a, s + a == 3, s + a, s + a == 3) for s in range(3) for a in range(2)]
    list(walk(atlas, script))
    atlas.start(0)
    planner = Planner(task, settings, atlas, np.random.default_rng(0))
    assert planner.act() == 1
    assert planner.values[:3] == pytest.approx(np.array([[0.729, 0.81], [0.81, 0.9], [0.9, 1]]))


def test_a_route_has_its_loops_cut_out():
    atlas = Atlas(Task(Discrete(4), 2, 0.1, 100), TrustSettings())
    trail = Trail(atlas)
    script = [step(0, 0, later=1), step(1, 0, later=2), step(2, 0, later=1), step(1, 1, 1, 3, True)]
    for _, each in zip(walk(atlas, script), script, strict=True):
        lessons = trail.extend(each, is_gain=each.terminated, is_lesson=True)
    assert lessons == [script[0], script[3]]
    assert atlas.travelled[:3].tolist() == [[1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize("errors", [0.0, 0.3])
def test_a_pupils_doubt_is_the_share_of_advice_that_it_misses(errors):
    rng = np.random.default_rng(0)
    task, settings = Task(Discrete(10), 2, 0.1, 3_000), TrustSettings(heads=1, head_width=16)
    atlas = Atlas(task, settings)
    pupil = Pupil(task, settings, atlas, 0, rng)
    advice = (np.arange(3_000) + (rng.random(3_000) < errors)) % 2
    script = [step(i % 10, int(a), later=(i + 1) % 10, queried=True) for i, a in enumerate(advice)]
    doubts = []
    for _, each in zip(walk(atlas, script), script, strict=True):
        doubts.append(pupil.guess(each.observation)[1])
        pupil.learn(each)
    assert np.mean(doubts[-1_000:]) == pytest.approx(errors, abs=0.04)
