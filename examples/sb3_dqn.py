"""Stable-Baselines3's DQN on a track. To it, asking is one more action.

python examples/sb3_dqn.py --track chain --seeds 5
askhelp board --board runs
"""

import argparse

from stable_baselines3 import DQN

import leaderboard

PARAMS = {"learning_rate": 1e-3, "train_freq": 8, "target_update_interval": 500}


def train(track, seed, out):
    try:
        env = leaderboard.make(track, agent="sb3-dqn", params=PARAMS, seed=seed, out=out)
    except FileExistsError:
        print(f"Seed {seed} is done already.")
        return
    with env:
        DQN("MlpPolicy", env, seed=seed, **PARAMS).learn(env.task.steps)
    print(f"Seed {seed}: net reward {env.row.net_reward:,.2f}, queries {env.row.queries:,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train Stable-Baselines3's DQN on a track.")
    parser.add_argument("--track", default="chain")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--out", default="runs")
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        train(arguments.track, seed, arguments.out)
