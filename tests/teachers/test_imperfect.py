from types import SimpleNamespace

import numpy as np
import pytest

from teachers import (
    FunctionTeacher,
    MisconceivedTeacher,
    NoisyTeacher,
    RandomTeacher,
    TabularTeacher,
    WorstTeacher,
)

DRAWS = 20_000
FOUR_SIGMA = 4 * 0.5 / DRAWS**0.5


def expert_of(values, n_states=1):
    actions = {action: [(1.0, 0, value, True)] for action, value in enumerate(values)}
    return TabularTeacher(SimpleNamespace(P=dict.fromkeys(range(n_states), actions), s=0))


def frequencies(teacher):
    teacher.seed(np.random.default_rng(0))
    return np.bincount([teacher.advise(None) for _ in range(DRAWS)], minlength=4) / DRAWS


@pytest.mark.parametrize(
    ("values", "p", "expected"),
    [
        ([0, 3, 1, 2], 0.7, [0.1, 0.7, 0.1, 0.1]),
        ([0, 3, 1, 2], 0.25, [0.25] * 4),
        ([0, 3, 1, 2], 0, [1 / 3, 0, 1 / 3, 1 / 3]),
        ([0, 3, 1, 2], 1, [0, 1, 0, 0]),
        ([0, 3, 1, 3], 0.5, [0.25, 0.5, 0.25, 0]),  # The other optimal action is no mistake.
        ([1, 1, 1, 1], 0, [1, 0, 0, 0]),
    ],
)
def test_noisy_teacher_frequencies(values, p, expected):
    seen = frequencies(NoisyTeacher(expert_of(values), 4, p))
    assert seen == pytest.approx(expected, abs=FOUR_SIGMA)
    assert (seen == 0).tolist() == [share == 0 for share in expected]


def test_a_functions_advice_counts_as_the_optimal_action():
    teacher = NoisyTeacher(FunctionTeacher(lambda _: 2), 4, 0.4)
    assert frequencies(teacher) == pytest.approx([0.2, 0.2, 0.4, 0.2], abs=FOUR_SIGMA)


def test_noise_never_hides_an_experts_nonsense():
    with pytest.raises(ValueError, match="returned 7"):
        NoisyTeacher(FunctionTeacher(lambda _: 7), 4, 0).advise(None)


def test_p_must_be_a_probability():
    with pytest.raises(ValueError, match="p must be a probability"):
        NoisyTeacher(RandomTeacher(4), 4, 75)


def test_random_teacher_is_uniform():
    assert frequencies(RandomTeacher(4)) == pytest.approx([0.25] * 4, abs=FOUR_SIGMA)


def test_worst_teacher_advises_the_lowest_value():
    assert WorstTeacher(expert_of([0, 3, -1, 2])).advise(None) == 2


def test_misconceptions_are_drawn_per_state_and_per_seed():
    expert = expert_of([0, 3, 1, 2], n_states=DRAWS)
    teacher = MisconceivedTeacher(expert, 4, 0.7, expert.env)

    def advice_by_state():
        advice = []
        for state in range(DRAWS):
            expert.env.s = state
            advice.append(teacher.advise(None))
        return advice

    teacher.seed(np.random.default_rng(0))
    first = advice_by_state()
    assert np.bincount(first) / DRAWS == pytest.approx([0.1, 0.7, 0.1, 0.1], abs=FOUR_SIGMA)
    assert advice_by_state() == first
    teacher.seed(np.random.default_rng(1))
    assert advice_by_state() != first
