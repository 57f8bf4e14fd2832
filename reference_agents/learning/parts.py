"""An observation space as plain data: the arrays in it that a network can use."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

SMALLEST_IMAGE = 36  # The thesis's convolutions need this many pixels a side.
MOST_CHANNELS = 16
# A MiniGrid cell is an object, a colour, and a door's state or the agent's direction.
MINIGRID_CODES = (11, 6, 4)

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Part:
    """One array of an observation.

    Attributes:
        path: The keys that lead to it.
        counts: For categories, how many values each entry has; `starts` are the lowest.
        options: For a `OneOf` space, the parts of each alternative.
    """

    kind: Literal["numbers", "pixels", "categories", "one of"]
    path: Path
    shape: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()
    starts: tuple[int, ...] = ()
    options: tuple[tuple[Part, ...], ...] = ()

    @property
    def inputs(self) -> int:
        if self.kind == "one of":
            return 1 + max(sum(part.inputs for part in option) for option in self.options)
        return sum(self.counts) if self.kind == "categories" else math.prod(self.shape)

    def of(self, observation: Any) -> Any:
        for key in self.path:
            observation = observation[key]
        return observation


def usable_parts(space: spaces.Space[Any]) -> tuple[Part, ...]:
    """All but the text, in the order in which Gymnasium flattens them."""
    parts = tuple(_part(path, leaf, space) for path, leaf in _leaves(space) if not _is_text(leaf))
    if not parts:
        raise ValueError(
            f"The reference agents leave text out, and these observations have nothing else: "
            f"{space}. Wrap the env so that it observes numbers."
        )
    return parts


def text_paths(space: spaces.Space[Any]) -> list[Path]:
    return [path for path, leaf in _leaves(space) if _is_text(leaf)]


def spelled(path: Path) -> str:
    return "observation" + "".join(f"[{key!r}]" for key in path)


def channels_first(shape: tuple[int, ...]) -> tuple[int, int, int]:
    return (0, 1, 2) if shape[0] <= MOST_CHANNELS else (2, 0, 1)


def is_image(space: spaces.Space[Any]) -> bool:
    if not (isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) == 3):
        return False
    channels, *sides = (space.shape[axis] for axis in channels_first(space.shape))
    return channels <= MOST_CHANNELS and min(sides) >= SMALLEST_IMAGE


def _leaves(space: spaces.Space[Any], path: Path = ()) -> Iterator[tuple[Path, spaces.Space[Any]]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, child in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _leaves(child, (*path, key))
    else:
        yield path, space


def _is_text(space: spaces.Space[Any]) -> bool:
    return space.dtype is not None and space.dtype.kind == "U"


def _is_minigrid_view(path: Path, leaf: spaces.Box, whole: spaces.Space[Any]) -> bool:
    return (
        path == ("image",)
        and ("mission",) in text_paths(whole)
        and leaf.dtype == np.uint8
        and leaf.shape[2:] == (len(MINIGRID_CODES),)
    )


def _part(path: Path, leaf: spaces.Space[Any], whole: spaces.Space[Any]) -> Part:
    if isinstance(leaf, spaces.Discrete):
        return _categories(path, np.array(leaf.n), leaf.start)
    if isinstance(leaf, spaces.MultiDiscrete):
        return _categories(path, leaf.nvec, leaf.start)
    if isinstance(leaf, spaces.OneOf):
        return Part("one of", path, options=tuple(map(usable_parts, leaf.spaces)))
    if not isinstance(leaf, spaces.Box | spaces.MultiBinary):
        raise ValueError(
            f"The reference agents need observations of a fixed size, but {spelled(path)} "
            f"is {leaf}. Wrap the env so that it is a Box or Discrete, or is left out."
        )
    if is_image(leaf):
        return Part("pixels", path, leaf.shape)
    if isinstance(leaf, spaces.Box) and _is_minigrid_view(path, leaf, whole):
        return _categories(path, np.broadcast_to(MINIGRID_CODES, leaf.shape), 0)
    return Part("numbers", path, leaf.shape)


def _categories(path: Path, counts: NDArray[Any], starts: Any) -> Part:
    lowest = np.broadcast_to(starts, counts.shape).ravel().tolist()
    return Part("categories", path, counts.shape, tuple(counts.ravel().tolist()), tuple(lowest))
