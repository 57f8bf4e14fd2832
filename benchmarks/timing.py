"""What the benchmarks share: timing in turns, and reporting against a target."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

ROUNDS = 15
SECONDS_PER_TURN = 0.05
FRESH_PROCESSES = 3

Stepper = Callable[[], int]
"""Takes a batch of steps, and returns how many."""


def rates(steppers: dict[str, Stepper]) -> dict[str, list[float]]:
    """Steps a second in each round. Taking turns spreads the machine's moods over all alike."""
    measured: dict[str, list[float]] = {name: [] for name in steppers}
    for run in steppers.values():
        run()
    for _ in range(ROUNDS):
        for name, run in steppers.items():
            steps, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < SECONDS_PER_TURN:
                steps += run()
            measured[name].append(steps / elapsed)
    return measured


def report(what: str, result: str, target: str = "", met: bool = True) -> None:
    verdict = f"target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{what:<52} {result:<42} {verdict}".rstrip(), flush=True)


def compare(measured: dict[str, list[float]], ours: str, peer: str, target: float = 0) -> None:
    ratio = statistics.median(np.divide(measured[ours], measured[peer]))
    speeds = " / ".join(f"{statistics.median(measured[name]):,.0f}" for name in (ours, peer))
    goal = f"{target:g}x" if target else ""
    report(f"{ours} / {peer}", f"{ratio:5.2f}x  ({speeds} steps/s)", goal, ratio >= target)


def report_limit(what: str, value: float, limit: float, unit: str) -> None:
    report(what, f"{value:.3g} {unit}", f"under {limit:g} {unit}", value < limit)


def in_fresh_processes(setup: str, timed: str) -> tuple[float, float]:
    """Return the median seconds that `timed` takes, and the median peak memory in MB."""
    code = (
        f"import time; {setup}; start = time.perf_counter(); {timed}\n"
        "seconds = time.perf_counter() - start\n"
        "status = open('/proc/self/status').read()\n"
        "print(seconds, int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e6)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code]) for _ in range(FRESH_PROCESSES)]
    seconds, megabytes = np.median([[float(word) for word in run.split()] for run in runs], axis=0)
    return seconds, megabytes


def best_of(repeats: int, function: Callable[[], object]) -> float:
    """The shortest time, in seconds: the one least disturbed by other processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "leaderboard", *map(str, arguments)]


def askhelp(*arguments: object) -> None:
    subprocess.run(command(*arguments), check=True, capture_output=True)


def run_afresh(*arguments: object) -> None:
    with tempfile.TemporaryDirectory() as out:
        askhelp("run", *arguments, "--out", out)


Part = Callable[[], None]


def run_parts(manual: str | None, usual: Sequence[Part], on_request: Sequence[Part] = ()) -> None:
    """Run the parts that the command line names, or else the usual ones, on one thread."""
    parts = {part.__name__: part for part in [*usual, *on_request]}
    parser = argparse.ArgumentParser(
        description=manual, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=parts)
    name = parser.parse_args().part
    with threadpool_limits(1):
        for part in [parts[name]] if name else usual:
            part()
