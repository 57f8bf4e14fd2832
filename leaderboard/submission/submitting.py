"""Put runs on a board: all of them, once each has been replayed, or none."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from leaderboard.errors import InputError
from leaderboard.records import (
    SUFFIX,
    Row,
    UsersOwn,
    board_text,
    check_board_size,
    count,
    describe_run,
    lock_for,
    read_board,
    read_header,
    read_users_own,
    record_paths,
    write_atomically,
)
from leaderboard.settings import Setting
from leaderboard.submission.named_code import NamedCode, name_code
from leaderboard.submission.verify import verified
from leaderboard.sweep import Display, Failure, StepsDone, available_cores, on_workers

_STEPS_WORTH_A_WORKER = 200_000
_PROBLEMS_SHOWN = 10

Slot = tuple[Setting, str, str, int]


@dataclass(frozen=True)
class Receipt:
    """How many runs were added, replaced, on the board already, and not of the kind asked for."""

    added: int
    replaced: int
    unchanged: int
    left_out: int


def submit(
    sources: Sequence[Path],
    board: Path,
    *,
    replace: bool = False,
    off_track: bool = False,
    envs: Sequence[str] = (),
    price_factors: Sequence[str] = (),
    jobs: int | None = None,
    quiet: bool = False,
) -> Receipt:
    """Check records, given as files or folders, and write their rows to `board` and nowhere else.

    Args:
        replace: Let a run take the place of one with its setting, agent, parameters and seed.
        off_track: Take the runs that match no track, in place of those that match one.
        envs: The code of envs that aren't askhelp's or Gymnasium's, named as for a run. A replay
            runs no other. It implies `off_track`.
        price_factors: Likewise.
    """
    board, off_track = board.resolve(), off_track or bool(envs or price_factors)
    if board.is_dir() or (board.name == "results.csv" and any(board.parent.glob(f"*{SUFFIX}"))):
        raise InputError(
            f"{board} can't be a board: give a CSV file other than a run folder's own."
        )
    found = {path: read_header(path).row for path in record_paths(*sources)}
    offered = {path: row for path, row in found.items() if bool(row.track) != off_track}
    if not offered:
        raise InputError(
            "Every one of these runs is on a track. Leave out --off-track."
            if off_track
            else "None of these runs has a track's exact settings, which askhelp list shows. "
            "To keep them in a CSV of their own, add --off-track."
        )
    _refuse(_clashes(offered))
    # Replays are slow, so they happen outside the lock, after a first look for conflicts.
    fresh = _fresh(offered, _slots(board), replace)
    named = name_code(envs, price_factors, (row.setting for row in fresh.values()))
    outcomes = dict(_replayed(fresh, named, jobs or available_cores(), quiet))
    _refuse(
        f"{path}: {each.reason}" for path, each in outcomes.items() if isinstance(each, Failure)
    )
    fresh = {path: each for path, each in outcomes.items() if isinstance(each, Row)}
    board.parent.mkdir(parents=True, exist_ok=True)
    with lock_for(board):
        standing = _slots(board)
        new = {_slot(row): [row] for row in _fresh(fresh, standing, replace).values()}
        if new:
            _write(board, standing, new)
    distinct, replaced = len(set(map(_slot, offered.values()))), len(new.keys() & standing.keys())
    return Receipt(len(new) - replaced, replaced, distinct - len(new), len(found) - len(offered))


def _slot(row: Row) -> Slot:
    """A board has one place for each of these, whatever the version of the agent's code."""
    return row.setting, row.agent, row.params, row.seed


def _slots(board: Path) -> dict[Slot, list[Row]]:
    slots: dict[Slot, list[Row]] = {}
    for row in read_board(board) if board.exists() else []:
        slots.setdefault(_slot(row), []).append(row)
    return slots


def _write(board: Path, standing: dict[Slot, list[Row]], new: dict[Slot, list[Row]]) -> None:
    """The owner's title and columns stay, and a row that is replaced hands its cells on."""
    own = read_users_own(board) if board.exists() else UsersOwn()
    handed_on = {
        (row.entry, row.seed): own.cells[old.entry, old.seed]
        for slot, (row,) in new.items()
        for old in standing.get(slot, [])
        if (old.entry, old.seed) in own.cells
    }
    rows = (row for rows in (standing | new).values() for row in rows)
    content = board_text(rows, dataclasses.replace(own, cells=own.cells | handed_on)).encode()
    check_board_size(
        f"Nothing was submitted. With these runs, {board}", len(content), content.count(b"\n")
    )
    write_atomically(board, content)


def _same(one: Row, other: Row) -> bool:
    return one.fingerprint == other.fingerprint and not one.differences(other)


def _clashes(offered: dict[Path, Row]) -> Iterable[str]:
    first: dict[Slot, Path] = {}
    for path, row in offered.items():
        if not _same(row, offered[rival := first.setdefault(_slot(row), path)]):
            yield (
                f"{rival} and {path} are two versions of {describe_run(row.entry, row.seed)}. "
                "Give the files of the one that you mean."
            )


def _fresh(
    offered: dict[Path, Row], slots: dict[Slot, list[Row]], replace: bool
) -> dict[Path, Row]:
    """The runs that would change the board."""

    def is_there(row: Row, held: Row) -> bool:
        # A later format says more of the same run, such as its solo rate.
        return _same(row, held) and not (replace and row.format > held.format)

    fresh = {
        path: row
        for path, row in offered.items()
        if not any(is_there(row, held) for held in slots.get(_slot(row), []))
    }
    _refuse(
        f"The board has another result for {describe_run(row.entry, row.seed)} "
        f"(net reward {held.net_reward:,.10g}, against {row.net_reward:,.10g} here"
        f"{'' if held.fingerprint == row.fingerprint else ', from other code'}). "
        "Add --replace to overwrite it."
        for row in fresh.values()
        for held in slots.get(_slot(row), [])
        if not replace
    )
    return fresh


def _replayed(
    rows: dict[Path, Row], named: NamedCode, jobs: int, quiet: bool
) -> Iterator[tuple[Path, Row | Failure]]:
    steps = sum(row.setting.steps for row in rows.values())
    if steps < _STEPS_WORTH_A_WORKER:
        for path in rows:
            try:
                yield path, verified(path, named=named)
            except InputError as error:
                yield path, Failure(str(error))
        return
    work = partial(verified, named=named)
    with Display(quiet) as display, closing(on_workers(work, rows, jobs)) as events:
        display.begin(steps, len(rows))
        for path, event in events:
            if isinstance(event, StepsDone):
                display.advance(path, event.steps)
            elif isinstance(event, Row | Failure):
                row, verdict = rows[path], "replayed" if isinstance(event, Row) else "REFUSED"
                run = describe_run(row.entry, row.seed)
                display.finish(path, row.setting.steps, f"{run}: {verdict}")
                yield path, event


def _refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        shown = found[:_PROBLEMS_SHOWN]
        if rest := found[_PROBLEMS_SHOWN:]:
            shown.append(f"... and {count(len(rest), 'other')}")
        raise InputError("\n  ".join(["Nothing was submitted.", *shown]))
