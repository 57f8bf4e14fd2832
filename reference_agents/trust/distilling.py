"""Turns an action for each place into a network, which needs no atlas and can be saved."""

import numpy as np

from reference_agents.arrays import Ints
from reference_agents.learning.classifier import Classifier
from reference_agents.learning.noise import Jitter
from reference_agents.learning.policy import Policy
from reference_agents.trust.atlas import Places

ROUNDS, MOST_UPDATES = 5, 1_000
BATCH = 32


def distilled(
    student: Classifier, places: Places, actions: Ints, noise: float, rng: np.random.Generator
) -> Policy:
    """Train `student` on the places, the more the fresher they are, until it knows them."""
    jitter, chances = Jitter(rng), places.freshness / places.freshness.sum()
    for _ in range(ROUNDS):
        guesses = student.batch_probabilities(places.inputs)[:, 0].argmax(axis=1)
        if not noise and np.array_equal(guesses, actions):
            break
        for rows in rng.choice(len(actions), (MOST_UPDATES // ROUNDS, BATCH), p=chances):
            inputs = places.inputs[rows]
            student.fit(jitter(inputs, noise) if noise else inputs, actions[rows])
    return student.policy()
