"""A maze's grid: reading it, checking it and finding the way through."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path

WALL, EMPTY, START, GOAL, HOLE = "#", ".", "S", "G", "O"
CELLS = WALL + EMPTY + START + GOAL + HOLE
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""The change in (row, column) for up, right, down and left."""

MAX_SIZE = 301
MAX_FILE_BYTES = 1_000_000

STANDARD_ROWS = (
    "###############",
    "#S....#.......#",
    "#.#.#.#.#####.#",
    "#.#O#...#...#.#",
    "#...#####.#.#.#",
    "#.#.....O.#...#",
    "#.#.###...#.###",
    "#...#.O.#.#...#",
    "###.#...#.###.#",
    "#...###.#..#..#",
    "#.O.....#O.#.##",
    "#...#.###..#..#",
    "#.###..O..###.#",
    "#.....#......G#",
    "###############",
)

LayoutSource = Sequence[str] | str | os.PathLike[str]


class Layout:
    """A valid grid. A state is `row * width + column`, and outside the grid is wall.

    Attributes:
        rows: One string per row: `#` wall, `.` empty, `S` start, `G` goal, `O` hole.
        cells: The rows joined, so that `cells[state]` is a state's character.
        risky: The states next to a hole, from which the agent may fall.
        route_length: The steps in the shortest route to a goal: a risk-free one, if any.
    """

    def __init__(self, rows: Sequence[str]) -> None:
        self.rows = _checked_rows(rows)
        self.height, self.width = len(self.rows), len(self.rows[0])
        self.cells = "".join(self.rows)
        if self.cells.count(START) != 1:
            raise ValueError(f"layout must have one start 'S', got {self.cells.count(START)}")
        if GOAL not in self.cells:
            raise ValueError("layout must have a goal 'G', got none")
        self.start = self.cells.index(START)
        self.risky = frozenset(
            neighbour
            for state, cell in enumerate(self.cells)
            if cell == HOLE
            for neighbour in self.neighbours(state)
            if neighbour is not None and self.cells[neighbour] in (EMPTY, START)
        )
        route = self.shortest_route(avoiding=self.risky) or self.shortest_route()
        if not route:
            raise ValueError("layout has no way from the start 'S' to a goal 'G'")
        self.route_length = len(route) - 1

    def neighbours(self, state: int) -> list[int | None]:
        """Return the state that each move leads to, or None where there is a wall."""
        row, column = divmod(state, self.width)
        return [
            r * self.width + c
            if 0 <= r < self.height and 0 <= c < self.width and self.rows[r][c] != WALL
            else None
            for r, c in ((row + down, column + right) for down, right in MOVES)
        ]

    def shortest_route(self, avoiding: frozenset[int] = frozenset()) -> list[int]:
        """Return the states from the start to the nearest goal, or an empty list."""
        came_from = self._explore([self.start], avoiding)
        route = [state for state in came_from if self.cells[state] == GOAL][:1]
        while route and route[-1] != self.start:
            route.append(came_from[route[-1]])
        return route[::-1]

    def safe_moves(self) -> list[int]:
        """Return each state's first move on a shortest risk-free route, or 0 if it has none."""
        goals = [state for state, cell in enumerate(self.cells) if cell == GOAL]
        moves = [0] * len(self.cells)
        for state, nearer in self._explore(goals, self.risky).items():
            if nearer != state:
                moves[state] = self.neighbours(state).index(nearer)
        return moves

    def _explore(self, origins: list[int], avoiding: frozenset[int]) -> dict[int, int]:
        """Map each reachable state, nearest first, to the one that it was reached from."""
        came_from = {origin: origin for origin in origins}
        frontier = deque(origins)
        while frontier:
            state = frontier.popleft()
            for neighbour in self.neighbours(state):
                if neighbour is None or neighbour in came_from or neighbour in avoiding:
                    continue
                if self.cells[neighbour] != HOLE:
                    came_from[neighbour] = state
                    frontier.append(neighbour)
        return came_from


def load_layout(source: LayoutSource) -> Layout:
    """Build a layout from a list of rows, one string of several lines, or a file's path."""
    if isinstance(source, str) and "\n" in source:
        return Layout(source.splitlines())
    if isinstance(source, str | os.PathLike):
        return Layout(_read(Path(source)).splitlines())
    if not isinstance(source, Sequence) or not all(isinstance(row, str) for row in source):
        raise TypeError(f"layout must be a list of strings or a file's path, got {source!r:.80}")
    return Layout(source)


def _read(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"layout file {path} is over the limit of {MAX_FILE_BYTES:,} bytes")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise ValueError(f"layout file {path} can't be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ValueError(f"layout file {path} must be saved as UTF-8 text") from error


def _checked_rows(lines: Sequence[str]) -> tuple[str, ...]:
    """Drop blank lines and the space around rows; errors count lines as an editor does."""
    rows = {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()}
    if not rows:
        raise ValueError("layout must have at least one row, got none")
    first = min(rows)
    height, width = len(rows), len(rows[first])
    if max(height, width) > MAX_SIZE:
        raise ValueError(
            f"layout must be at most {MAX_SIZE} x {MAX_SIZE} cells, got {height} x {width}"
        )
    for number, row in rows.items():
        if unknown := row.lstrip(CELLS):
            raise ValueError(
                f"layout has {unknown[0]!r} in line {number}; the cells allowed are "
                "'#' wall, '.' empty, 'S' start, 'G' goal and 'O' hole"
            )
        if len(row) != width:
            raise ValueError(
                f"layout rows must be equally long, but line {number} has {len(row)} cells "
                f"and line {first} has {width}"
            )
    return tuple(rows.values())
