"""How the agent moves, slides and falls, as a tabular model."""

from collections import defaultdict

from askhelp_envs.maze.layout import GOAL, HOLE, MOVES, WALL, Layout
from teachers.planning import Model, Outcome

FALL_PROBABILITY = 0.5
FINAL_REWARDS = {GOAL: 1.0, HOLE: -1.0}


def maze_model(layout: Layout) -> Model:
    """Return `P` for every cell. Walls, holes and goals lead only to themselves."""
    return {state: _outcomes_by_action(layout, state) for state in range(len(layout.cells))}


def reaches_goal(layout: Layout, model: Model, policy: list[int]) -> bool:
    """Whether following `policy` from the start can end in a goal."""
    seen, unexplored = {layout.start}, [layout.start]
    while unexplored:
        state = unexplored.pop()
        successors = {outcome[1] for outcome in model[state][policy[state]]} - seen
        seen |= successors
        unexplored += successors
    return any(layout.cells[state] == GOAL for state in seen)


def _outcomes_by_action(layout: Layout, state: int) -> dict[int, list[Outcome]]:
    cells = layout.cells
    if cells[state] in (WALL, GOAL, HOLE):
        return {action: [(1.0, state, 0.0, True)] for action in range(len(MOVES))}
    targets = layout.neighbours(state)
    holes = [cell for cell in targets if cell is not None and cells[cell] == HOLE]
    slides = [cell for cell in targets if cell is not None and cells[cell] != HOLE] or [state]
    move_probability = 1 - FALL_PROBABILITY if holes else 1.0

    def outcomes(landings: list[int]) -> list[Outcome]:
        chances: defaultdict[int, float] = defaultdict(float)
        for hole in holes:
            chances[hole] += FALL_PROBABILITY / len(holes)
        for landing in landings:
            chances[landing] += move_probability / len(landings)
        return [
            (chance, cell, FINAL_REWARDS.get(cells[cell], 0.0), cells[cell] in FINAL_REWARDS)
            for cell, chance in chances.items()
        ]

    return {
        action: outcomes(slides if target is None else [target])
        for action, target in enumerate(targets)
    }
