from types import SimpleNamespace

import numpy as np
import pytest

from askhelp_envs.freeway.pixels import JOYSTICK, load_emulator
from teachers.freeway import FreewayTeacher, ram, read_ram, rules
from teachers.freeway.planner import freeway_values


def test_check_values():
    q = freeway_values(0.99)
    assert q[0, rules.STAY, :, 0] == pytest.approx([1.0063561, 1.0120785, 1.0063561], abs=2e-7)
    midway = q[1000, rules.UP, :, rules.chicken_index(100, timer=0)]
    assert midway == pytest.approx([1.4741223, 1.4864004, 1.4556463], abs=2e-7)
    assert rules.touching()[1:].sum() == 93_330


def test_the_table_is_built_once():
    assert freeway_values(0.99) is freeway_values(0.99)


def test_ties_go_to_up():
    at_the_last_frame = SimpleNamespace(situation=lambda: (8191, 50, rules.DOWN))
    teacher = FreewayTeacher(at_the_last_frame)
    assert teacher.action_values(None) == [0, 0, 0]
    assert teacher.advise(None) == rules.UP


def test_no_play_beats_34_crossings():
    """An exhaustive search with full control of every frame, and with hits allowed."""
    chickens = range(len(rules.CHICKENS))
    moves = np.array(rules.transitions())
    knocked = np.array([[rules.advance(c, 0, f, hit=True)[0] for c in chickens] for f in (0, 1)])
    best = np.zeros(len(chickens), dtype=int)
    for age in reversed(range(rules.GAME_FRAMES)):
        parity = (age + 1) % 2
        unharmed = (moves[parity, ..., 1] + best[moves[parity, ..., 0]]).max(axis=0)
        best = np.where(rules.touching()[age], best[knocked[parity]], unharmed)
    assert best[0] == 34


@pytest.mark.parametrize("phase", [0, 1])
def test_a_perfect_game_on_the_bare_emulator_from_ram_alone(phase):
    ale = load_emulator()
    while ale.getRAM()[ram.CLOCK_LOW] != phase:
        ale.act(JOYSTICK[rules.STAY])
        ale.reset_game()
    teacher = FreewayTeacher(SimpleNamespace(situation=lambda: read_ram(ale.getRAM().tobytes())))
    rng = np.random.default_rng(phase)
    executed, frames, crossings, stunned_frames = rules.STAY, 1, 0, 0
    ale.act(JOYSTICK[executed])
    while not ale.game_over():
        assert teacher.game.situation()[::2] == (frames, executed)
        advice = teacher.advise(None)
        for _ in range(rng.integers(2, 5)):
            executed = executed if rng.random() < 0.25 else advice
            crossings += ale.act(JOYSTICK[executed])
            stunned_frames += bool(ale.getRAM()[ram.TIMER] & 64)
            frames += 1
    assert (crossings, stunned_frames) == (34, 0)
