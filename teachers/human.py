"""A person at the keyboard as the teacher."""

from collections.abc import Callable, Mapping
from typing import Any

from teachers.base import Teacher


class WindowClosed(SystemExit):
    """The user closed the window. Uncaught, it ends the program quietly with status 0."""


class HumanTeacher(Teacher):
    """Waits for a key press in the open pygame window.

    Args:
        keys: The action of each key, by pygame's name for it: `{"left": 0, "right": 1}`.
        prompt: Called to show that advice is wanted, and again if the window needs redrawing.
    """

    def __init__(self, keys: Mapping[str, int], prompt: Callable[[], None] | None = None) -> None:
        self.keys = dict(keys)
        self.prompt = prompt

    def advise(self, observation: Any) -> int:
        import pygame

        if not pygame.display.get_init() or pygame.display.get_surface() is None:
            raise RuntimeError(
                'a human teacher needs an open pygame window: make the env with render_mode="human"'
            )
        # A key pressed before the question was put is no answer to it.
        pygame.event.clear(pygame.KEYDOWN)
        self._show_prompt()
        while True:
            # Waking up now and then lets Python handle Ctrl-C.
            event = pygame.event.wait(timeout=100)
            if event.type == pygame.QUIT:
                pygame.display.quit()
                raise WindowClosed
            if event.type == pygame.WINDOWEXPOSED:
                self._show_prompt()
            if event.type == pygame.KEYDOWN and pygame.key.name(event.key) in self.keys:
                return self.keys[pygame.key.name(event.key)]

    def _show_prompt(self) -> None:
        if self.prompt is not None:
            self.prompt()
