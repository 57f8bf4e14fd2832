"""Times the agents on one core, each beside its peer in the same run.

python benchmarks/agents.py            every part but `alike`, in about five minutes
python benchmarks/agents.py shapes     one part
"""

import itertools
import resource
from typing import Any

import gymnasium as gym
import numpy as np
from timing import Stepper, best_of, compare, rates, report, report_limit, run_afresh, run_parts

from leaderboard.meter import Meter
from leaderboard.runner import interact
from leaderboard.settings import TRACKS, Setting, setting_for
from reference_agents.interface import Step, Task
from reference_agents.presets import PRESETS

MAZE = "AskHelp-Maze-v0"
DQN = "Stable-Baselines3's DQN"
FULL_RUN = 1_000_000


def learning(name: str, env: str = MAZE, batch: int = 50, **parameters: Any) -> Stepper:
    """A preset in the runner's own loop, meter included."""
    return on_track(name, setting_for(env, steps=FULL_RUN), batch, **parameters)


def on_track(name: str, setting: Setting, batch: int = 50, **parameters: Any) -> Stepper:
    meter = Meter(setting, seed=1000)
    steps = interact(meter, PRESETS[name](meter.task, 1000, **parameters))
    return lambda: sum(1 for _ in itertools.islice(steps, batch))


def sb3_dqn(batch: int = 50) -> Stepper:
    """One head of 128 x 128 with uniform replay, batches of 32 and an update every step."""
    import torch
    from stable_baselines3 import DQN
    from stable_baselines3.common.logger import Logger

    torch.set_num_threads(1)
    settings = {"learning_starts": 0, "train_freq": 1, "batch_size": 32, "device": "cpu"}
    model = DQN("MlpPolicy", gym.make(MAZE), policy_kwargs={"net_arch": [128, 128]}, **settings)
    model.set_logger(Logger(None, []))
    model.learn(10)  # The first update loads much of torch.

    def run() -> int:
        model.learn(batch, reset_num_timesteps=False)
        return batch

    return run


def advance(stepper: Stepper, steps: int) -> Stepper:
    while steps > 0:
        steps -= stepper()
    return stepper


def command() -> None:
    """`askhelp run` as typed, start-up included, against the peer's bare loop before and after."""
    peer, steps = sb3_dqn(2_500), 30_000
    arguments = ("--agent", "voeq", "--env", MAZE, "--seeds", 1, "--steps")
    run_afresh(*arguments, 1)  # Fills numba's cache.
    before = best_of(1, peer)
    ours = best_of(1, lambda: run_afresh(*arguments, steps))
    measured = {"askhelp run, voeq": [steps / ours], DQN: [5_000 / (before + best_of(1, peer))]}
    compare(measured, "askhelp run, voeq", DQN, 4)


def presets() -> None:
    steppers = {
        name: advance(learning(name), 3_000)
        for name in ("voeq", "voe", "voeq-sl", "c51-ids", "trust")
    }
    steppers["voeq on torch"] = learning("voeq", network="torch", batch=10)
    measured = rates(steppers | {DQN: sb3_dqn()})
    compare(measured, "voeq", DQN, 5)
    compare(measured, "voeq-sl", DQN)
    compare(measured, "c51-ids", "voe", round(1 / 1.5, 2))
    compare(measured, "trust", "voeq", 1)
    compare(measured, "voeq", "voeq on torch")


def suite() -> None:
    """The suite's presets beside `voeq`, on 16 inputs, on 125 and on about a thousand."""
    names = ("confidence", "ensemble-dagger", "thrifty", "air", "dqn-ask", "voeq-stable", "trust")
    for track in ("noisy", "forks", "doorkey"):
        steppers = {
            f"{name} on {track}": advance(on_track(name, TRACKS[track]), 3_000)
            for name in (*names, "voeq")
        }
        measured = rates(steppers)
        for name in names:
            compare(measured, f"{name} on {track}", f"voeq on {track}", name == "trust")


def alike() -> None:
    """One head on uniform replay, as the peers have it. It needs `pip install rejax`."""
    from rejax_dqn import rejax_dqn

    peers = {f"rejax, buffer {size:,}": rejax_dqn(size) for size in (1_000, 100_000)}
    plain = {"heads": 1, "mask_probability": 1, "priority_exponent": 0}
    ours = learning("epsilon-greedy", **plain)
    measured = rates({"one head": advance(ours, 3_000), DQN: sb3_dqn(), **peers})
    for peer, target in zip([DQN, *peers], [0, 2, 0], strict=True):
        compare(measured, "one head", peer, target)


def synthetic(inputs: int = 125, actions: int = 4, stored: int = 0, **parameters: Any) -> Stepper:
    """`voeq` on random transitions, after `stored` of them that it only remembers."""
    task = Task(gym.spaces.Box(-9, 9, (inputs,)), actions, 0.02, FULL_RUN)
    agent = PRESETS["voeq"](task, 0, warmup_steps=stored, **parameters)
    rng = np.random.default_rng(0)
    observations = list(rng.normal(0, 0.5, (1_000, inputs)).astype(np.float32))
    script = itertools.cycle(
        Step(
            now,
            int(rng.integers(actions)),
            False,
            float(rng.random() < 0.03),
            0.0,
            later,
            False,
            False,
        )
        for now, later in itertools.pairwise([*observations, observations[0]])
    )
    for step in itertools.islice(script, stored):
        agent.learn(step)

    def run() -> int:
        for step in itertools.islice(script, 10):
            agent.act(step.observation)
            agent.learn(step)
        return 10

    return run


def arithmetic(
    inputs: int = 125,
    actions: int = 4,
    heads: int = 10,
    trunk_width: int = 128,
    head_width: int = 128,
    batch_size: int = 32,
    **_: Any,
) -> float:
    """An update's dense multiplications, with each head on half the batch."""
    trunk = 4 * inputs * trunk_width
    return batch_size * (trunk + 5 * heads / 2 * head_width * (trunk_width + actions))


def shapes() -> None:
    cases: dict[str, dict[str, Any]] = {
        "standard": {},
        **{f"width {n}": {"trunk_width": n, "head_width": n} for n in (64, 100, 200, 256)},
        **{f"{n} heads": {"heads": n} for n in (5, 20)},
        "view=9": {"inputs": 405},
        "18 actions": {"actions": 18},
        "batches of 100": {"batch_size": 100},
        "a full replay buffer": {"stored": FULL_RUN + 1_000},
    }
    measured = rates({name: synthetic(**case) for name, case in cases.items()})
    for name, case in list(cases.items())[1:]:
        cost = np.median(np.divide(measured["standard"], measured[name]))
        expected = arithmetic(**case) / arithmetic()
        report(f"A step's cost, {name} / standard", f"{cost:5.2f}x  (arithmetic {expected:.2f}x)")


def pixels() -> None:
    """The thesis's convolutional ensemble past its warm-up, on a GPU if there is one."""
    import torch
    from plain_torch import plain_loop

    device = "cuda" if torch.cuda.is_available() else "cpu"
    ours, peer = f"voeq on pixels, {device}", "a plain PyTorch loop"
    steppers = {
        ours: learning("voeq", "AskHelp-Freeway-v0", batch=4, warmup_steps=0, device=device),
        peer: plain_loop(device).__next__,
    }
    compare(rates(steppers), ours, peer, 3 if device == "cuda" else 0)


def training() -> None:
    """A `maze-quick` run's length. Units fall silent as it learns, and we skip those."""
    ours, peer = learning("voeq", batch=2_500), sb3_dqn()
    seconds = np.array([(best_of(1, ours) / 2_500, best_of(1, peer) / 50) for _ in range(100)])
    for name, turns, target in [
        ("voeq over 250,000 steps", seconds, 4),
        ("voeq over the last 50,000", seconds[-20:], 5),
    ]:
        our_rate, peer_rate = 1 / turns.mean(axis=0)
        compare({name: [our_rate], DQN: [peer_rate]}, name, DQN, target)


def memory() -> None:
    """A million steps with few updates, which take no memory of their own."""
    run_afresh("--agent", "voeq-sl", "--track", "maze", "--seeds", 1, "--set", "update_every=100")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    report_limit("The peak memory of a million-step run's worker", peak, 1_000, "MB")


if __name__ == "__main__":
    # A child's peak counts what its parent held at the fork, so memory goes first.
    run_parts(__doc__, [memory, training, command, presets, suite, shapes, pixels], [alike])
