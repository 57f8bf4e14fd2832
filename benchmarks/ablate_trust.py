"""What each part of `trust` is worth: python benchmarks/ablate_trust.py

It does the runs that `ablate_trust.csv` lacks, in one process. `make tables` prints the file.
"""

import json
from itertools import product
from pathlib import Path

import pandas as pd

from leaderboard.agents import find_agent
from leaderboard.runner import Run, perform
from leaderboard.settings import TRACKS

FILE = Path(__file__).with_suffix(".csv")
FIRST_SEED, USUAL_SEEDS = 1000, 3
SEEDS = {"misled": 8}  # Its mazes differ most.
KEY = ["without", "parameters", "track", "seed"]

# Each part, what turns it off, and the cases that it is there for.
PARTS = {
    "Asking": ({"stake": 0}, ["forks"]),
    "Counting on reuse": ({"reuse": 0}, ["frugal"]),
    "Studying": ({"advice_spend": 0}, ["noisy"]),
    "Rationing": ({"reserve": 0}, ["budget"]),
    "Calibration": ({"calibration_rate": 0}, ["shifting"]),
    "Jitter": ({"jitter": 0}, ["forks"]),
    "Self-imitation": ({"self_imitation": 0}, ["budget"]),
    "The atlas": ({"places": 16}, ["shifting", "adversary"]),
    "Refiling": ({"refile": False}, ["misled"]),
    "Curiosity": ({"curiosity": 0}, ["misled"]),
    "Whims": ({"epsilon": 0}, ["noisy at teacher_p 0"]),
    "The limit on trials": ({"trial_allowance": 1e9}, ["adversary"]),
}
SETTINGS = {**TRACKS, "noisy at teacher_p 0": TRACKS["noisy"].model_copy(update={"teacher_p": 0.0})}


def share(parameters: str, track: str, seed: int) -> float:
    row = perform(Run(SETTINGS[track], find_agent("trust", **json.loads(parameters)), seed)).row
    assert row.optimum is not None
    return round(row.net_reward / row.optimum, 4)


def main() -> None:
    done = set(pd.read_csv(FILE)[KEY].itertuples(index=False)) if FILE.exists() else set()
    for part, (parameters, tracks) in PARTS.items():
        cases = [("Nothing", "{}"), (part, json.dumps(parameters))]
        runs = [(t, FIRST_SEED + n) for t in tracks for n in range(SEEDS.get(t, USUAL_SEEDS))]
        for case, (track, seed) in product(cases, runs):
            if (key := (*case, track, seed)) not in done:
                row = pd.DataFrame([(*key, share(*key[1:]))], columns=[*KEY, "share"])
                row.to_csv(FILE, mode="a", header=not FILE.exists(), index=False)
                done.add(key)


if __name__ == "__main__":
    main()
