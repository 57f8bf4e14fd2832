import numpy as np
import pytest

from reference_agents import gp_bandit
from reference_agents.gp_bandit import ARMS, HETEROSCEDASTIC, METHODS, Bandit, Posterior, play


def textbook_posterior(arms, rewards, noise):
    """Rasmussen and Williams, equations 2.23 and 2.24, from all the samples at once."""
    kernel = np.exp(-((ARMS[:, None] - ARMS) ** 2) / (2 * 0.1**2))
    weights = np.linalg.solve(kernel[np.ix_(arms, arms)] + np.diag(noise[arms] ** 2), kernel[arms])
    return weights.T @ rewards, kernel - kernel[arms].T @ weights


@pytest.mark.parametrize("name", METHODS)
def test_the_running_posterior_is_the_textbook_one(name):
    arms, rewards, belief = play(HETEROSCEDASTIC, METHODS[name], 150, seed=3)
    mean, covariance = textbook_posterior(arms, rewards, HETEROSCEDASTIC.noise)
    assert belief.mean == pytest.approx(mean, abs=1e-5)
    assert belief.deviation == pytest.approx(np.sqrt(np.diag(covariance)), abs=1e-5)


def test_draws_have_the_posteriors_mean_and_covariance():
    arms, rewards, belief = play(HETEROSCEDASTIC, gp_bandit.ucb, 5, seed=0)
    mean, covariance = textbook_posterior(arms, rewards, HETEROSCEDASTIC.noise)
    rng = np.random.default_rng(0)
    draws = np.array([belief.draw(rng) for _ in range(5000)])
    assert draws.mean(axis=0) == pytest.approx(mean, abs=0.05)
    assert np.cov(draws.T) == pytest.approx(covariance, abs=0.07)


def test_only_ids_avoids_a_promising_arm_for_a_quiet_neighbour():
    noise = np.ones_like(ARMS)
    noise[31] = 0.1
    belief = Posterior(noise)
    belief.mean[30], belief.mean[31] = 0.02, 0.01
    rng = np.random.default_rng(0)
    assert gp_bandit.ucb(belief, rng) == 30
    assert gp_bandit.ids(belief, rng) == 31


@pytest.mark.parametrize("name", METHODS)
def test_another_machines_rounding_changes_no_choice(name, monkeypatch):
    def choices():
        return [play(HETEROSCEDASTIC, METHODS[name], 20, seed).arms.tolist() for seed in range(40)]

    here = choices()
    root = gp_bandit._PRIOR_ROOT
    rounding = np.random.default_rng(0).normal(1, 1e-15, root.shape)
    monkeypatch.setattr(gp_bandit, "_PRIOR_ROOT", root * rounding)
    assert choices() == here


def test_tied_arms_are_equally_likely():
    belief, rng = Posterior(np.ones_like(ARMS)), np.random.default_rng(0)
    belief.mean[[10, 90]] = 1
    choices = [gp_bandit.ucb(belief, rng) for _ in range(400)]
    assert set(choices) == {10, 90}
    assert choices.count(10) == pytest.approx(200, abs=30)


def test_methods_share_a_seeds_first_arm_and_noise():
    bandit, luck = HETEROSCEDASTIC, []
    for method in METHODS.values():
        arms, rewards, _ = play(bandit, method, 30, seed=7)
        luck.append([arms[0], *((rewards - bandit.reward[arms]) / bandit.noise[arms])])
    assert luck[0] == pytest.approx(luck[1])
    assert luck[0] == pytest.approx(luck[2])
    assert play(bandit, gp_bandit.ucb, 1, seed=8).rewards[0] != rewards[0]


def test_regret_counts_expected_and_not_seen_rewards():
    bandit = Bandit(np.array([1.0, 3.0, 2.5]), np.full(3, 100.0))
    assert gp_bandit.regret(bandit, np.array([[0, 1, 2], [1, 1, 0]])).tolist() == [
        [2, 2, 2.5],
        [0, 0, 2],
    ]
