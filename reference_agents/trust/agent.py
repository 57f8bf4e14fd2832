"""Plays in whichever of four ways earns most: asking, studying, planning or by its own values."""

import copy
import math
from typing import Any

import numpy as np

from reference_agents.arrays import Doubles
from reference_agents.interface import Step, Task
from reference_agents.learning.classifier import Classifier
from reference_agents.learning.policy import Policy
from reference_agents.learning.recent import RecentMeans
from reference_agents.learning.replay import check_action
from reference_agents.trust.asking import Buyer
from reference_agents.trust.atlas import Atlas
from reference_agents.trust.distilling import distilled
from reference_agents.trust.planner import Planner
from reference_agents.trust.pupil import Pupil
from reference_agents.trust.recognition import NOWHERE
from reference_agents.trust.referee import Player, Referee
from reference_agents.trust.scale import Scale
from reference_agents.trust.settings import TrustSettings
from reference_agents.trust.trail import Trail
from reference_agents.trust.values import Values


class TrustAgent:
    def __init__(self, task: Task, seed: int, settings: TrustSettings) -> None:
        self._task, self._seed, self._settings = task, seed, settings
        planner_rng, values_rng, *rngs = np.random.default_rng(seed).spawn(2 + len(task.offers))
        self._scale = scale = Scale(settings.discount)
        self._atlas = atlas = Atlas(task, settings)
        self._trail = Trail(atlas)
        self._pupils = [Pupil(task, settings, atlas, *each) for each in enumerate(rngs)]
        self._buyers = [
            Buyer(offer, settings, scale, rng) for offer, rng in zip(task.offers, rngs, strict=True)
        ]
        self._planner = Planner(task, settings, atlas, planner_rng)
        self._values = Values(task, settings, scale, values_rng)

        self._asking = [Player(offer) for offer in range(len(task.offers))]
        self._studying, self._planning, self._valuing = Player(0), Player(), Player()
        dearest = max(offer.query_cost for offer in task.offers)
        self.referee = Referee(settings, scale, self._asking[0], dearest)
        self._steps = 0
        self._was_alone = False
        self._recent = RecentMeans("doubt")

    def act(self, observation: Any, prices: Doubles | None = None) -> int:
        if self._atlas.here == NOWHERE:
            self._atlas.start(observation)
        player = self.referee.player
        self._was_alone = False
        if player is self._planning:
            return self._planner.act()
        if player.offer is None:
            return self._values.act(observation)

        offer, buyer = self._task.offers[player.offer], self._buyers[player.offer]
        action, doubt = self._pupils[player.offer].guess(observation)
        self._recent.figures.append((doubt,))
        price = offer.query_cost if prices is None else float(prices[player.offer])
        if price == math.inf:
            self._was_alone = True
            return action
        if player is self._studying:
            asks = buyer.teaches(doubt, price)
        else:
            asks = buyer.pays(doubt, price * self._own_share(player.offer))
        if asks:
            buyer.count_purchase()
        return offer.action if asks else action

    def learn(self, step: Step) -> None:
        check_action(step, self._task.n_actions)
        atlas, player = self._atlas, self.referee.player
        if atlas.here == NOWHERE:
            atlas.start(step.observation)
        self._steps += 1
        is_gain = self._scale.watch(step) > 0
        own_share = 0.0
        if step.queried:
            offer = max(step.offer, 0)
            self._pupils[offer].learn(step)
            own_share = self._own_share(offer)

        lessons = self._trail.extend(step, is_gain, self._was_alone and not step.queried)
        if lessons and player.offer is not None:
            self._pupils[player.offer].clone.imitate_itself(lessons)
        if atlas.is_crowded or self.referee.leader is self._valuing:
            self._values.learn(step, is_gain)
        atlas.follow(step)
        if self.referee.watch(step, is_gain, own_share):
            self._next_turn()

    def metrics(self) -> dict[str, float]:
        referee, best = self.referee, self._best_asking()
        players = {
            "asking_rate": best,
            "studying_rate": self._studying,
            "own_rate": self._explorer(),
        }
        return {
            **self._values.learner.metrics(),
            **self._pupils[self._asking.index(best)].clone.classifier.metrics(),
            **self._recent.by_name(),
            **{name: float(referee.rate(each)) for name, each in players.items() if each.turns},
            "follows_teacher": float(referee.leader.offer is not None),
            "noise": self._atlas.noise,
        }

    def policy(self) -> Policy:
        """The leader's. What that knows from the atlas is taught to a network first."""
        leader, places = self.referee.leader, self._atlas.places()
        if leader is self._valuing:
            return self._values.learner.policy()
        rng = np.random.default_rng([self._seed, self._steps])
        if leader.offer is None:
            student = Classifier(self._task, self._settings, rng)
            actions = self._planner.values[places.numbers].argmax(axis=1)
        else:
            pupil = self._pupils[leader.offer]
            clone = pupil.clone.classifier
            if self._atlas.is_crowded or clone.encoding.pixels or not pupil.answers:
                return clone.policy()
            student, actions = copy.deepcopy(clone), pupil.habits(places)
        return distilled(student, places, actions, self._atlas.noise, rng)

    def _own_share(self, offer: int) -> float:
        steps_left = self._task.steps - self._steps
        return self._buyers[offer].own_share(steps_left, self._pupils[offer].answers)

    def _best_asking(self) -> Player:
        """That of the teacher whose advice earns most, whatever it costs."""
        return max(self._asking, key=self.referee.gross_rate)

    def _explorer(self) -> Player:
        return self._valuing if self._atlas.is_crowded else self._planning

    def _next_turn(self) -> None:
        self.referee.next_turn([*self._asking, self._studying], self._explorer())
        self._studying.offer = self._best_asking().offer
