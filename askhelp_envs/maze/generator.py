"""Seeded mazes with corridors, loops, rooms, holes and a risk-free route."""

import random
from collections.abc import Sequence
from typing import TypeVar

from askhelp_envs import checks
from askhelp_envs.maze.layout import EMPTY, GOAL, HOLE, MAX_SIZE, MOVES, START, WALL, Layout

Item = TypeVar("Item")
Grid = list[list[str]]

MIN_SIZE = 7
# The standard maze has one hole per 34 interior cells, and its best route is 1.4 times the
# distance between its corners. These keep generated mazes close to it at any size.
CELLS_PER_HOLE = 34
DETOUR_RANGE = (1.25, 1.7)


def generate_layout(seed: int, size: int) -> Layout:
    """Return a `size` x `size` maze from the top left corner to the bottom right one."""
    rng = random.Random(checks.integer("layout_seed", seed, 0))
    size = checks.integer("size", size, MIN_SIZE, MAX_SIZE)
    if size % 2 == 0:
        raise ValueError(f"size must be odd, since walls and corridors alternate, got {size}")
    corner_distance = 2 * (size - 3)
    # Six loops and two rooms at size 15. They thin out with size, or shortcuts would be so
    # many that no route had to turn back.
    openings = (size - 2) ** 2 // (24 + size // 5)
    while True:
        grid = _corridors(rng, size)
        _open_rooms_and_loops(rng, grid, rooms=openings // 3, loops=max(1, openings))
        grid[1][1], grid[-2][-2] = START, GOAL
        route = _layout(grid).shortest_route()
        detour = (len(route) - 1) / corner_distance
        if DETOUR_RANGE[0] <= detour <= DETOUR_RANGE[1] and _dig_holes(rng, grid, route):
            return _layout(grid)


def _layout(grid: Grid) -> Layout:
    return Layout(["".join(row) for row in grid])


def _pick(rng: random.Random, items: Sequence[Item]) -> Item:
    # Of all Python's and NumPy's draws, only `random()` is promised never to change.
    return items[int(rng.random() * len(items))]


def _shuffled(rng: random.Random, items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda _: rng.random())


def _corridors(rng: random.Random, size: int) -> Grid:
    """Carve a tree through the odd rows and columns, depth first."""
    grid = [[WALL] * size for _ in range(size)]
    grid[1][1] = EMPTY
    trail = [(1, 1)]
    while trail:
        row, column = trail[-1]
        options = [
            (down, right)
            for down, right in MOVES
            if 0 < row + 2 * down < size
            and 0 < column + 2 * right < size
            and grid[row + 2 * down][column + 2 * right] == WALL
        ]
        if not options:
            trail.pop()
            continue
        down, right = _pick(rng, options)
        grid[row + down][column + right] = grid[row + 2 * down][column + 2 * right] = EMPTY
        trail.append((row + 2 * down, column + 2 * right))
    return grid


def _open_rooms_and_loops(rng: random.Random, grid: Grid, rooms: int, loops: int) -> None:
    size = len(grid)
    corners = range(1, size - 3, 2)
    for _ in range(rooms):
        top, left = _pick(rng, corners), _pick(rng, corners)
        for row in grid[top : top + 3]:
            row[left : left + 3] = [EMPTY] * 3
    partitions = [(r, c) for r, c in _interior(grid) if (r + c) % 2 and grid[r][c] == WALL]
    for r, c in _shuffled(rng, partitions)[:loops]:
        grid[r][c] = EMPTY


def _dig_holes(rng: random.Random, grid: Grid, route: list[int]) -> bool:
    """Dig holes clear of the route and of each other; return whether there was room for all."""
    size = len(grid)
    wanted = max(1, round((size - 2) ** 2 / CELLS_PER_HOLE))
    blocked = {
        (state // size + down, state % size + right)
        for state in route
        for down, right in ((0, 0), *MOVES)
    }
    for r, c in _shuffled(rng, [(r, c) for r, c in _interior(grid) if grid[r][c] == EMPTY]):
        if (r, c) in blocked:
            continue
        grid[r][c] = HOLE
        blocked.update((r + down, c + right) for down in range(-2, 3) for right in range(-2, 3))
        wanted -= 1
        if wanted == 0:
            return True
    return False


def _interior(grid: Grid) -> list[tuple[int, int]]:
    inside = range(1, len(grid) - 1)
    return [(row, column) for row in inside for column in inside]
