import pytest

from reference_agents.interface import Step
from reference_agents.trust.referee import Player, Referee
from reference_agents.trust.scale import Scale
from reference_agents.trust.settings import TrustSettings


class Match:
    """A pupil and an explorer play episodes of 100 steps, which pay at their end."""

    def __init__(self):
        self.pupil, self.explorer = Player(offer=0), Player()
        self.scale = Scale(0.98)
        self.referee = Referee(TrustSettings(), self.scale, self.pupil, price=0.02)

    def watch(self, reward=0.0, cost=0.0, ends=False):
        step = Step(0, 0, cost > 0, reward, cost, 0, ends, False)
        return self.referee.watch(step, self.scale.watch(step) > 0, own_share=1.0)

    def play(self, turns, *, pupil, explorer, cost=0.0):
        """Return whether each turn was the pupil's."""
        played = []
        for _ in range(turns):
            played.append(is_pupil := self.referee.player is self.pupil)
            for _ in range(99):
                self.watch(cost=cost * is_pupil)
            assert self.watch(pupil if is_pupil else explorer, ends=True)
            self.referee.next_turn([self.pupil], self.explorer)
        return played


def test_trials_of_the_worse_player_cost_no_more_than_the_allowance():
    played = Match().play(400, pupil=1, explorer=0.5)
    # The allowance reaches 0.04 * sqrt(60,000) = 9.8, less 1 at risk. At 0.5 a trial, the 18th
    # uses that up.
    assert played.count(False) == 18


def test_the_lead_is_lost_and_regained():
    match = Match()
    for pupil, leads in [(1, True), (0, False), (2, True)]:
        match.play(300, pupil=pupil, explorer=0.7)
        assert (match.referee.leader is match.pupil) == leads


def test_a_fall_in_the_leaders_reward_reopens_the_trials():
    match = Match()
    assert match.play(90, pupil=1, explorer=0.1)[-60:].count(False) <= 2
    assert match.play(60, pupil=0.2, explorer=0.1).count(False) > 10


def test_advice_is_judged_net_of_its_price():
    match = Match()
    match.play(50, pupil=1, explorer=0.5, cost=0.01)
    assert match.referee.leader is match.explorer


def test_a_pupil_that_idles_does_not_outrank_an_explorer_that_falls():
    assert sum(Match().play(600, pupil=0, explorer=-1)[-200:]) < 10


@pytest.mark.parametrize(("first_reward", "steps"), [(1.0, 400), (0.0, 2_000)])
def test_turns_end_also_where_episodes_do_not(first_reward, steps):
    match = Match()
    over = [match.watch(first_reward), *(match.watch() for _ in range(2_500))]
    assert over.index(True) == steps - 1
