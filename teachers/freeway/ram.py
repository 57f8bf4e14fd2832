"""Reads the state of a game of Freeway from the Atari's 128 bytes of RAM."""

from teachers.freeway.rules import DOWN, STAY, UP, Situation, chicken_index

CLOCK_LOW, CLOCK_HIGH = 1, 105
JOYSTICK = 4
CHICKEN_Y = 14
TIMER = 106
FAST_CAR_X = 113

_JOYSTICK_ACTIONS = {15: STAY, 14: UP, 13: DOWN}


def read_ram(ram: bytes) -> Situation:
    """Return the situation in a running game, given `ale.getRAM().tobytes()`.

    After some of the emulator's resets the clock runs one frame ahead of the traffic. A car that
    moves a pixel every frame shows whether it does.
    """
    phase = (ram[CLOCK_LOW] + ram[FAST_CAR_X]) & 1
    age = 256 * ram[CLOCK_HIGH] + ram[CLOCK_LOW] - phase
    return age, chicken_index(ram[CHICKEN_Y], ram[TIMER]), _JOYSTICK_ACTIONS[ram[JOYSTICK]]
