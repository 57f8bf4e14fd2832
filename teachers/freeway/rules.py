"""Atari Freeway (mode 0, difficulty 1) frame by frame, as tables for the planner and the model.

Traffic depends only on the game's age in frames. The chicken is in one of 215 states: free at
some height, or frozen at the kerb while a timer runs down after a hit or a crossing.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ACTIONS = STAY, UP, DOWN = 0, 1, 2

GAME_FRAMES = 8192
FRAME_SKIPS = (2, 3, 4)
STICKINESS = 0.25
"""The chance, in each frame, that the last executed action repeats."""

KERB_Y, FINISH_Y = 6, 178
HIT_TIMERS = range(92, 64, -1)
CROSSING_TIMERS = range(143, 128, -1)

ROAD_WIDTH = 160
FIRST_LANE_Y, LANE_HEIGHT = 13, 16
FRAMES_PER_PIXEL = (5, 4, 3, 2, 1, 1, 2, 3, 4, 5)
DIRECTIONS = (1, 1, 1, 1, 1, -1, -1, -1, -1, -1)
N_LANES = len(DIRECTIONS)
LANES_AND_KERBS = range(-1, N_LANES + 1)

# By direction and by the chicken's depth into the lane, the first and last x at which a car's
# sprite overlaps the chicken's, and the gaps within that range.
_FIRST_CONTACT_X = {
    +1: (45, 45, 44, 41, 41, 40, 40, 40, 40, 40, 40, 40, 41, 41, 42, 43, 44),
    -1: (45, 44, 44, 41, 40, 40, 40, 40, 40, 40, 40, 40, 40, 41, 41, 43, 44),
}
_LAST_CONTACT_X = {
    +1: (50, 51, 52, 53, 53, 53, 53, 52, 52, 52, 51, 51, 51, 51, 50, 51, 50),
    -1: (50, 51, 51, 53, 53, 53, 53, 52, 52, 51, 51, 51, 51, 50, 50, 50, 50),
}
_CONTACT_GAPS = ((0, 47), (0, 48), (16, 47))
CONTACT_XS = range(40, 54)
"""Every x at which a car can touch the chicken."""
CHICKEN_X = 46


class Chicken(NamedTuple):
    y: int
    timer: int

    def lane_and_depth(self) -> tuple[int, int]:
        """Return the lane, where the two kerbs are -1 and 10, and how far into it `y` is."""
        return divmod(self.y - FIRST_LANE_Y, LANE_HEIGHT)


CHICKENS = (
    *(Chicken(y, 0) for y in range(KERB_Y, FINISH_Y)),
    *(Chicken(KERB_Y, timer) for timer in (*HIT_TIMERS, *CROSSING_TIMERS)),
)
"""The chicken's states. A game starts in the first."""
_INDEX = {chicken: index for index, chicken in enumerate(CHICKENS)}

Situation = tuple[int, int, int]
"""All that the future depends on: age, index into `CHICKENS`, and last executed action."""


def chicken_index(y: int, timer: int) -> int:
    """Return the state of a chicken. A frozen one is at the kerb before it can move again."""
    return _INDEX[Chicken(KERB_Y, timer)] if timer else y - KERB_Y


def advance(chicken: int, action: int, frame: int, hit: bool) -> tuple[int, bool]:
    """Play frame number `frame`; return the chicken's next state and whether it scored."""
    y, timer = CHICKENS[chicken]
    if timer == 0:
        y = max(KERB_Y, y + (action == UP) - (action == DOWN))
    scored = y == FINISH_Y
    if scored:
        timer = CROSSING_TIMERS[0]
    if hit:
        timer = HIT_TIMERS[0]
    if timer and frame % 2 == 0:
        timer -= 1
        if timer not in HIT_TIMERS and timer not in CROSSING_TIMERS:
            y, timer = KERB_Y, 0
    return chicken_index(y, timer), scored


def car_x(ages: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return where each lane's car collides at these ages, shape [ages, lanes]."""
    pace = np.array(FRAMES_PER_PIXEL)
    travelled = (ages[:, None] + pace - 2) // pace
    positions: NDArray[np.intp] = np.array(DIRECTIONS) * travelled % ROAD_WIDTH
    return positions


@cache
def touching() -> NDArray[np.bool_]:
    """Whether a car touches the chicken, so that the next frame is a hit; shape [age, chicken]."""
    table = np.zeros((GAME_FRAMES + 1, len(CHICKENS)), dtype=np.bool_)
    cars = car_x(np.arange(GAME_FRAMES + 1))
    xs = np.arange(ROAD_WIDTH)[:, None]
    for lane, direction in enumerate(DIRECTIONS):
        contact = (xs >= _FIRST_CONTACT_X[direction]) & (xs <= _LAST_CONTACT_X[direction])
        for depth, x in _CONTACT_GAPS:
            contact[x, depth] = False
        edge = chicken_index(FIRST_LANE_Y + LANE_HEIGHT * lane, timer=0)
        table[:, edge : edge + contact.shape[1]] |= contact[cars[:, lane]]
    table.flags.writeable = False
    return table


@cache
def transitions() -> list[list[list[tuple[int, bool]]]]:
    """`advance` without a hit, as `table[frame % 2][action][chicken]`."""
    return [
        [
            [advance(chicken, action, parity, hit=False) for chicken in range(len(CHICKENS))]
            for action in ACTIONS
        ]
        for parity in (0, 1)
    ]
