"""The shipped rows are whole and current, and the manual prints what they give."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from leaderboard.agents import find_agent
from leaderboard.board import SHIPPED_BOARD, read_board
from leaderboard.rows import rows_as_csv
from leaderboard.tracks import PROTOCOL_SEEDS

ROOT = Path(__file__).parents[1]
STUDY_ROWS = ROOT / "docs/results/studies.csv"
STUDY_RECORDS = ROOT / "docs/results/runs"
SOURCES = [f"--from={path}" for path in (SHIPPED_BOARD, STUDY_ROWS, STUDY_RECORDS)]
every_file = pytest.mark.parametrize("path", [SHIPPED_BOARD, STUDY_ROWS], ids=lambda p: p.name)


def table_lines(*arguments):
    command = [sys.executable, "-m", "leaderboard", *arguments, "--format", "markdown"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return [line for line in printed.splitlines() if line.startswith("|")]


@every_file
def test_the_file_is_as_submit_writes_it(path):
    rows = read_board(path)
    assert rows_as_csv(rows) == path.read_text("utf-8")
    assert {bool(row.track) for row in rows} == {path == SHIPPED_BOARD}


@every_file
def test_each_entry_has_the_protocols_seeds_and_todays_definition(path):
    seeds = defaultdict(set)
    for row in read_board(path):
        seeds[row.entry].add(row.seed)
    for entry, found in seeds.items():
        assert found >= set(PROTOCOL_SEEDS), entry
        assert find_agent(entry.agent, **json.loads(entry.params)).entry(entry.setting) == entry


@pytest.mark.parametrize(
    ("page", "arguments"),
    [
        ("README.md", ["board", "--track", "maze"]),
        ("docs/results.md", ["board", "--track", "freeway-objects"]),
        ("docs/results.md", ["reproduce", "all", "--seeds", "5", *SOURCES]),
    ],
)
def test_the_manuals_tables_are_those_of_the_rows(page, arguments):
    lines = table_lines(*arguments)
    assert lines
    assert set(lines) <= set((ROOT / page).read_text("utf-8").splitlines())
