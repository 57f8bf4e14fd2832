"""Q-learning that asks the teacher a few times in each state, and takes the advice to heart.

askhelp run --agent examples/tabular_agent.py:TabularAgent --track chain --set asks=0,1,3
"""

import numpy as np


class TabularAgent:
    def __init__(self, task, seed, asks=1, step_size=0.5, discount=0.99):
        self.task, self.step_size, self.discount = task, step_size, discount
        self.rng = np.random.default_rng(seed)
        self.values = np.zeros((task.observation_space.n, task.n_actions))
        self.votes = np.zeros_like(self.values)
        self.asks = asks

    def act(self, state):
        if self.votes[state].sum() < self.asks:
            return self.task.query_action
        # The most advised actions come first, and the learned values choose among them.
        advised = self.votes[state] == self.votes[state].max()
        values = np.where(advised, self.values[state], -np.inf)
        return self.rng.choice(np.flatnonzero(values == values.max()))

    def learn(self, step):
        taken = step.observation, step.action
        self.votes[taken] += step.queried
        future = 0.0 if step.terminated else self.values[step.next_observation].max()
        target = step.base_reward + self.discount * future
        self.values[taken] += self.step_size * (target - self.values[taken])
