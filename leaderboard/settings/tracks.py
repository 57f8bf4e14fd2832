"""The settings that the leaderboard ranks."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from leaderboard.errors import InputError, suggestion
from leaderboard.settings.setting import PER_SEED, Setting, to_json

PROTOCOL_SEEDS = range(5)
SUITE_SEEDS = range(10)
SUITE_STEPS = 100_000

_MAZE = "AskHelp-Maze-v0"
_FORKS = "AskHelp-Forks-v0"
_DOOR_KEY = "AskHelp-DoorKey-v0"
_OBJECT_FREEWAY = "AskHelp-FreewayObjects-v0"


def _track(
    env: str,
    query_cost: float | None,
    teacher_p: float | None = 1.0,
    steps: int = SUITE_STEPS,
    **env_args: Any,
) -> Setting:
    return Setting(
        env=env, env_args=to_json(env_args), query_cost=query_cost, teacher_p=teacher_p, steps=steps
    )


_generated_maze = partial(_track, _MAZE, layout_seed=PER_SEED)
_MARKET = [
    {"query_cost": 0.1},
    {"query_cost": 0.1, "teacher_p": 0.5},
    {"query_cost": 0.1, "teacher_p": 0.75, "teacher_errors": "persistent"},
    {"query_cost": 0.1, "teacher_p": 0},
]
_SUITE = {
    "frugal": _generated_maze(0.5),
    "budget": _track(_DOOR_KEY, 0.0, budget=300),
    "doorkey": _track(_DOOR_KEY, 0.1),
    "noisy": _track(_OBJECT_FREEWAY, 0.005, teacher_p=0.6),
    "misled": _generated_maze(0.02, teacher_p=0.75, size=13, teacher_errors="persistent"),
    "adversary": _generated_maze(0.02, teacher_p=0.0, size=13),
    "market": _generated_maze(None, teacher_p=None, offers=_MARKET, offer_seed=PER_SEED),
    "shifting": _generated_maze(0.1, redraw_every=5_000),
    "forks": _track(_FORKS, 0.05),
    "tariff": _track(_FORKS, 0.05, price_spread=5),
    "absent": _track(_FORKS, 0.02, availability=0.5, spell=50),
    "takeover": _track("AskHelp-FourRooms-v0", 0.15, takeover=6),
}
SUITE = tuple(_SUITE)

TRACKS: dict[str, Setting] = {
    "chain": _track("AskHelp-Chain-v0", 0.1, steps=10_000, length=20, layout_seed=PER_SEED),
    "maze-quick": _track(_MAZE, 0.02, steps=250_000),
    "maze": _track(_MAZE, 0.02, steps=1_000_000),
    "maze-noisy": _track(_MAZE, 0.02, teacher_p=0.75, steps=1_000_000),
    "maze-adversarial": _track(_MAZE, 0.02, teacher_p=0.0, steps=1_000_000),
    "freeway-objects": _track(_OBJECT_FREEWAY, 0.005, steps=500_000),
    "freeway-quick": _track("AskHelp-Freeway-v0", 0.005, steps=200_000),
    "freeway": _track("AskHelp-Freeway-v0", 0.005, steps=10_000_000),
    **_SUITE,
}
_NAMES = {setting: name for name, setting in TRACKS.items()}


def find_tracks(names: Iterable[str]) -> list[Setting]:
    """These tracks, each once. The name "suite" stands for its twelve."""
    groups = (SUITE if name.lower() == "suite" else [name] for name in names)
    return list(dict.fromkeys(find_track(name) for group in groups for name in group))


def seeds_of(setting: Setting) -> range:
    """The seeds that the protocol ranks this setting on."""
    return SUITE_SEEDS if track_of(setting) in _SUITE else PROTOCOL_SEEDS


def find_track(name: str) -> Setting:
    if name.lower() == "suite":
        raise InputError(f"The suite is twelve tracks. Choose one of: {', '.join(SUITE)}.")
    if name.lower() not in TRACKS:
        raise InputError(f"There is no track {name!r}. {suggestion(name, [*TRACKS, 'suite'])}")
    return TRACKS[name.lower()]


def track_of(setting: Setting) -> str:
    """The track with exactly these settings, or "" if there is none."""
    return _NAMES.get(setting, "")
