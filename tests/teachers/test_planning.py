from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teachers import TabularTeacher, optimal_action_values


def random_model(seed, n_states, n_actions):
    rng = np.random.default_rng(seed)

    def outcomes():
        return [
            (chance, int(rng.integers(n_states)), rng.normal(), bool(rng.random() < 0.2))
            for chance in rng.dirichlet(np.ones(3))
        ]

    return {s: {a: outcomes() for a in range(n_actions)} for s in range(n_states)}


models = st.builds(random_model, st.integers(0, 10**6), st.integers(1, 7), st.integers(1, 4))
discounts = st.floats(0, 0.999)


def bellman_residual(model, q, discount):
    return max(
        abs(
            q[s, a]
            - sum(p * (r + (0 if done else discount * q[n].max())) for p, n, r, done in outcomes)
        )
        for s, actions in model.items()
        for a, outcomes in actions.items()
    )


def with_query_action(model, cost, discount):
    """The thesis's M': one more action, which acts as the teacher's advice does, less the cost."""
    advice = TabularTeacher(SimpleNamespace(P=model), discount).policy
    return {
        s: {**actions, len(actions): [(p, n, r - cost, end) for p, n, r, end in actions[advice[s]]]}
        for s, actions in model.items()
    }


def optimal_sets(q):
    return q >= q.max(axis=1, keepdims=True) - 1e-7


def test_values_worked_by_hand():
    # State 1 pays 1 for ever, which is worth 2 at a discount of a half. The decoy: its other
    # action pays more at once, but ends the episode although it "leads" to state 1.
    model = {
        0: {0: [(1.0, 0, 0.1, False)], 1: [(0.5, 1, 0.0, False), (0.5, 0, -0.2, True)]},
        1: {0: [(1.0, 1, 1.0, False)], 1: [(1.0, 1, 1.5, True)]},
    }
    assert optimal_action_values(model, 0.5) == pytest.approx(np.array([[0.3, 0.4], [2, 1.5]]))


@given(models, discounts)
def test_values_satisfy_the_bellman_optimality_equation(model, discount):
    assert bellman_residual(model, optimal_action_values(model, discount), discount) < 1e-8


@given(models, discounts)
def test_a_guess_never_changes_the_result(model, discount):
    q = optimal_action_values(model, discount)
    worst = q.argmin(axis=1).tolist()
    assert optimal_action_values(model, discount, guess=worst) == pytest.approx(q, abs=1e-7)


def test_a_model_too_large_for_the_dense_solver():
    model = random_model(0, 700, 3)
    assert bellman_residual(model, optimal_action_values(model, 0.99), 0.99) < 1e-9


def test_a_model_in_which_everything_terminates():
    model = {0: {0: [(1.0, 0, -1.0, True)], 1: [(1.0, 0, 3.0, True)]}}
    assert optimal_action_values(model, 0.9).tolist() == [[-1, 3]]


@given(models, discounts, st.floats(1e-3, 10))
def test_theorem_1_a_priced_query_changes_no_optimal_policy(model, discount, cost):
    alone = optimal_sets(optimal_action_values(model, discount))
    helped = optimal_sets(optimal_action_values(with_query_action(model, cost, discount), discount))
    assert not helped[:, -1].any()
    assert (helped[:, :-1] == alone).all()


@given(models, discounts)
def test_theorem_2_a_free_query_is_optimal_everywhere(model, discount):
    alone = optimal_sets(optimal_action_values(model, discount))
    helped = optimal_sets(optimal_action_values(with_query_action(model, 0, discount), discount))
    assert helped[:, -1].all()
    assert (helped[:, :-1] == alone).all()


@pytest.mark.parametrize(("lead", "advice"), [(1e-10, 1), (1e-8, 2)])
def test_values_within_the_tolerance_tie_and_the_lowest_index_wins(lead, advice):
    model = {0: {a: [(1.0, 0, reward, True)] for a, reward in enumerate([0, 1, 1 + lead])}}
    assert TabularTeacher(SimpleNamespace(P=model, s=0)).advise(None) == advice


@pytest.mark.parametrize(
    ("outcome", "discount", "message"),
    [
        ((1.0, 0, 0.0, False), 1.0, "discount must be at least 0 and below 1"),
        ((0.7, 0, 0.0, False), 0.9, "must add up to 1"),
        ((1.0, 0, float("nan"), False), 0.9, "finite"),
    ],
)
def test_unsolvable_input_is_refused(outcome, discount, message):
    with pytest.raises(ValueError, match=message):
        optimal_action_values({0: {0: [outcome]}}, discount)
