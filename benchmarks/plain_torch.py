"""The pixel learner's peer: the ensemble as it is usually written, with a module for each head.

It does less than ours: it acts greedily, and replays uniformly.
"""

import copy
import random
from collections.abc import Iterator

import gymnasium as gym
import numpy as np
import torch
from torch import nn

HEADS, ACTIONS, BATCH, STEPS_PER_UPDATE = 10, 3, 32, 4


class Ensemble(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers = [nn.Conv2d(4, 32, 8, 4), nn.Conv2d(32, 64, 4, 2), nn.Conv2d(64, 64, 3)]
        self.trunk = nn.Sequential(*(nn.Sequential(layer, nn.ReLU()) for layer in layers))
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(3136, 512), nn.ReLU(), nn.Linear(512, ACTIONS))
            for _ in range(HEADS)
        )

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        features = self.trunk(pixels / 255).flatten(1)
        return torch.stack([head(features) for head in self.heads], 1)


def plain_loop(device: str) -> Iterator[int]:
    """Yield the number of steps taken, after each update."""
    env, online = gym.make("askhelp_envs:AskHelp-Freeway-v0"), Ensemble().to(device)
    target, optimiser = copy.deepcopy(online), torch.optim.Adam(online.parameters(), 1e-4)
    observation, replay = env.reset(seed=0)[0], []
    while True:
        for _ in range(STEPS_PER_UPDATE):
            with torch.no_grad():
                action = int(
                    online(torch.tensor(observation[None], device=device)).mean(1).argmax()
                )
            later, reward, terminated, truncated, _ = env.step(action)
            mask, discount = np.random.default_rng().random(HEADS) < 0.5, 0.99 * (not terminated)
            replay.append(
                (observation, action, np.float32(reward), np.float32(discount), later, mask)
            )
            observation = env.reset()[0] if terminated or truncated else later

        now, actions, rewards, discounts, later, masks = (
            torch.tensor(np.stack(column), device=device)
            for column in zip(*random.choices(replay, k=BATCH), strict=True)
        )
        with torch.no_grad():
            values = target(later).gather(2, online(later).argmax(2, keepdim=True))[..., 0]
        errors = (
            online(now)[range(BATCH), :, actions] - rewards[:, None] - discounts[:, None] * values
        )
        optimiser.zero_grad()
        (masks * errors**2).sum().backward()
        optimiser.step()
        yield STEPS_PER_UPDATE
