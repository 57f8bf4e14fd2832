"""Reading a person's answer from the pygame window. pygame is loaded at the first question."""

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygame.event import Event

MAX_DIGIT_KEYS = 10
# These draw into memory. Only a program can press a key there, and it would do so at once.
SCREENLESS_DRIVERS = ("offscreen", "dummy")
SECONDS_WITHOUT_A_SCREEN = 3.0


class NoScreen(RuntimeError):
    """Nobody can see the question."""


def digit_keys(n_actions: int) -> dict[str, int]:
    return {str(action): action for action in range(n_actions)}


def question(keys: Mapping[str, int]) -> str:
    return f"Your advice? Press {', '.join(keys)}"


def key_name(event: Event) -> str:
    """Return pygame's name for the key that was pressed, or "" for any other event."""
    import pygame

    return pygame.key.name(event.key) if event.type == pygame.KEYDOWN else ""


def wait_for_action(
    keys: Mapping[str, int], prompt: Callable[[], None], react: Callable[[Event], None]
) -> int:
    """Put the question with `prompt`, and return the action of the first fitting key.

    Every other event goes to `react`, which ends the wait by raising.
    """
    import pygame

    if not pygame.display.get_init() or pygame.display.get_surface() is None:
        raise RuntimeError(
            'a human teacher needs an open pygame window: make the env with render_mode="human"'
        )
    driver, asked_at = pygame.display.get_driver(), time.monotonic()
    # A key pressed before the question was put is no answer to it.
    pygame.event.clear(pygame.KEYDOWN)
    prompt()
    while True:
        # Waking up now and then lets Python handle Ctrl-C.
        event = pygame.event.wait(timeout=100)
        if (key := key_name(event)) in keys:
            return keys[key]
        react(event)
        if event.type == pygame.WINDOWEXPOSED:
            prompt()
        is_overdue = time.monotonic() > asked_at + SECONDS_WITHOUT_A_SCREEN
        if driver in SCREENLESS_DRIVERS and is_overdue and event.type == pygame.NOEVENT:
            raise NoScreen(
                f"a human teacher needs a screen, and SDL's video driver {driver!r} has none: "
                "run this where there is a display, or choose another teacher"
            )
