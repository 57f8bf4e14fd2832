"""The small vector that `AskHelp-FreewayObjects-v0` observes, as the sum of two table rows."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from teachers.freeway import rules

Features = NDArray[np.float32]

NEARBY_LANES = (-1, 0, 1, 2, 3)
"""The lanes in view, counted upwards from the chicken's own."""
TIME_SCALE = 24
"""An event this many frames away has a nearness of 1/e."""

N_CHICKEN_FEATURES = 3 + len(rules.ACTIONS)
N_FEATURES = N_CHICKEN_FEATURES + 2 * len(NEARBY_LANES)


@cache
def chicken_features() -> list[list[tuple[int, Features]]]:
    """`table[last_action][chicken]`: its lane's index in `traffic_features`, and its own part."""
    table: list[list[tuple[int, Features]]] = [[] for _ in rules.ACTIONS]
    for last_action in rules.ACTIONS:
        for chicken in rules.CHICKENS:
            lane, depth = chicken.lane_and_depth()
            row = np.zeros(N_FEATURES, dtype=np.float32)
            row[0] = (chicken.y - rules.KERB_Y) / (rules.FINISH_Y - rules.KERB_Y)
            row[1] = depth / rules.LANE_HEIGHT
            row[2] = _ticks_left(chicken.timer) / len(rules.HIT_TIMERS)
            row[3 + last_action] = 1
            table[last_action].append((rules.LANES_AND_KERBS.index(lane), row))
    return table


@cache
def traffic_features() -> Features:
    """The cars' part, shape [age, chicken's lane, features]."""
    n_ages = rules.GAME_FRAMES + 1
    longest_lap = rules.ROAD_WIDTH * max(rules.FRAMES_PER_PIXEL)
    cars = rules.car_x(np.arange(n_ages + longest_lap))
    in_column = (cars >= rules.CONTACT_XS.start) & (cars < rules.CONTACT_XS.stop)
    about_to_leave = in_column & ~np.roll(in_column, -1, axis=0)
    waits = np.stack([_frames_until(in_column), _frames_until(about_to_leave)], axis=-1)
    nearness = np.exp(-waits[:n_ages] / TIME_SCALE)
    # Rounding keeps a processor's own exp() out of the result, and denormals out of networks.
    nearness = nearness.round(4)

    table = np.zeros((n_ages, len(rules.LANES_AND_KERBS), N_FEATURES), dtype=np.float32)
    for index, own_lane in enumerate(rules.LANES_AND_KERBS):
        for slot, offset in enumerate(NEARBY_LANES):
            if 0 <= own_lane + offset < rules.N_LANES:
                first = N_CHICKEN_FEATURES + 2 * slot
                table[:, index, first : first + 2] = nearness[:, own_lane + offset]
    return table


def _ticks_left(timer: int) -> int:
    for timers in (rules.HIT_TIMERS, rules.CROSSING_TIMERS):
        if timer in timers:
            return timer - timers.stop
    return 0


def _frames_until(event: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Count the rows from each to the next in which `event` holds, itself included."""
    rows = np.arange(len(event))[:, None]
    upcoming = np.minimum.accumulate(np.where(event, rows, len(event))[::-1])[::-1]
    waits: NDArray[np.intp] = upcoming - rows
    return waits
