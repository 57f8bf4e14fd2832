"""Decides which way of playing has the next turn."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field

from reference_agents.interface import Step
from reference_agents.trust.scale import Scale
from reference_agents.trust.settings import TrustSettings

# A turn lasts whole episodes where it can, so that a reward goes to the player that earned it.
SHORTEST_TURN = 100
LONGEST_TURN = 400
LONGEST_SEARCH = 2_000  # For a turn before the first reward.
LEAST_MEMORY, MEMORY_SHARE = 4, 0.15  # A form spans so many turns, and this share of all its turns.
FORGIVING = 0.9  # What a debt is multiplied by at each turn in the lead.
IDLING = 0.002  # The units that a trial's step costs in any case, so that idle trials end.
HEAD_START = 20_000  # Steps' worth of allowance.
FIRST_UNIT = 50  # In prices, until a reward shows what a unit is.
LEAST_GAINS = 0.1  # A form with fewer has gained nothing lately.


@dataclass(slots=True)
class Tally:
    """Sums over steps. `charges` is the part of `spent` that those steps must earn back."""

    steps: float = 0.0
    reward: float = 0.0
    terminations: float = 0.0
    gains: float = 0.0
    spent: float = 0.0
    charges: float = 0.0

    def faded_and(self, weight: float, later: Tally) -> Tally:
        pairs = zip(astuple(self), astuple(later), strict=True)
        return Tally(*(weight * old + new for old, new in pairs))


@dataclass(eq=False)
class Player:
    """A way of playing, and its record.

    Attributes:
        offer: Whose pupil it follows, if anyone's.
        form: Its recent turns.
        trial_steps, trial_loss: Its trials' length, and what they cost less what they earned.
    """

    offer: int | None = None
    form: Tally = field(default_factory=Tally)
    turns: int = 0
    trial_steps: float = 0.0
    trial_loss: float = 0.0


class Referee:
    """The player that has lately earned most leads. The others are tried while they have credit.

    Attributes:
        player: Whose turn it is.
    """

    def __init__(self, settings: TrustSettings, scale: Scale, first: Player, price: float) -> None:
        self._settings, self._scale, self._first_unit = settings, scale, FIRST_UNIT * price
        self.player = self.leader = first
        self._turn = Tally()
        self._steps = 0

    def gross_rate(self, player: Player) -> float:
        """Its recent events a step."""
        form = player.form
        return self._events(form) / form.steps if form.steps else -math.inf

    def rate(self, player: Player) -> float:
        return self.gross_rate(player) - player.form.charges / (player.form.steps or 1)

    def watch(self, step: Step, is_gain: bool, own_share: float) -> bool:
        """Return whether the turn is over."""
        turn = self._turn
        turn.steps += 1
        turn.reward += step.base_reward
        turn.terminations += step.terminated
        turn.gains += is_gain or step.base_reward > 0
        turn.spent += step.query_cost
        turn.charges += own_share * step.query_cost
        episode_over = step.terminated or step.truncated
        longest = LONGEST_TURN if self._scale.unit else LONGEST_SEARCH
        return turn.steps >= (SHORTEST_TURN if episode_over else longest)

    def next_turn(self, others: Sequence[Player], explorer: Player) -> None:
        """Book the last turn, and give out the next.

        Args:
            explorer: It leads while nobody gains, or idling would beat exploring.
        """
        was_trial = self.player is not self.leader
        self._book(was_trial)
        players = dict.fromkeys([*others, explorer, self.leader])
        gaining = [each for each in players if each.form.gains > LEAST_GAINS]
        self.player = self.leader = max(gaining, key=self.rate, default=explorer)

        if not was_trial:
            del players[self.leader]
            challenger = min(players, key=self._debt)
            if self._debt(challenger) <= self._allowance():
                self.player = challenger

    def _debt(self, player: Player) -> float:
        """What its trials would cost at the leader's present rate, so a fall reopens them."""
        return player.trial_loss + max(self.rate(self.leader), 0.0) * player.trial_steps

    def _events(self, tally: Tally) -> float:
        return self._scale.events(tally.reward, tally.steps, tally.terminations)

    def _book(self, was_trial: bool) -> None:
        player, turn = self.player, self._turn
        if was_trial:
            losing = min(self.rate(self.leader), 0.0) if self.leader.turns else 0.0
            lost = losing * turn.steps - self._events(turn)
            player.trial_steps += turn.steps
            if turn.gains:
                player.trial_loss += lost + turn.charges
            else:  # Its advice was no investment, and falling less often is no success.
                idling = IDLING * self._scale.unit * turn.steps
                player.trial_loss += max(lost, 0.0) + turn.spent + idling
        else:
            player.trial_loss *= FORGIVING
            player.trial_steps *= FORGIVING
        player.turns += 1
        memory = LEAST_MEMORY + MEMORY_SHARE * player.turns
        player.form = player.form.faded_and(1 - 1 / memory, turn)
        self._steps += int(turn.steps)
        self._turn = Tally()

    def _allowance(self) -> float:
        """The debt under which one more trial can be afforded, even if it earns nothing."""
        units = self._settings.trial_allowance * math.sqrt(HEAD_START + self._steps)
        at_risk = SHORTEST_TURN * max(self.rate(self.leader), 0.0)
        return units * (self._scale.unit or self._first_unit) - at_risk
