"""The shipped rows are whole and current, and the manual prints what they give."""

import json
import runpy
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
import pytest

from leaderboard.agents import find_agent
from leaderboard.records import (
    SHIPPED_BOARD,
    read_board,
    read_header,
    read_record,
    read_rows,
    rows_as_csv,
)
from leaderboard.report.traces import SHIPPED_CURVES, shipped_trace
from leaderboard.submission import verified

ROOT = Path(__file__).parents[1]
STUDY_ROWS = ROOT / "docs/results/studies.csv"
STUDY_RECORDS = ROOT / "results"
TABLES = runpy.run_path(ROOT / "docs/refresh_tables.py")
every_file = pytest.mark.parametrize("path", [SHIPPED_BOARD, STUDY_ROWS], ids=lambda p: p.name)


@every_file
def test_the_file_is_as_submit_writes_it(path):
    rows = read_board(path)
    assert rows_as_csv(rows) == path.read_text("utf-8")
    assert {bool(row.track) for row in rows} == {path == SHIPPED_BOARD}


@every_file
def test_each_entry_skips_no_seed_and_has_todays_definition(path):
    seeds = defaultdict(set)
    for row in read_board(path):
        seeds[row.entry].add(row.seed)
    for entry, found in seeds.items():
        assert found == set(range(len(found))), entry
        assert find_agent(entry.agent, **json.loads(entry.params)).entry(entry.setting) == entry


def test_each_shipped_row_has_its_record_and_each_record_its_row():
    shipped = [*read_board(SHIPPED_BOARD), *read_board(STUDY_ROWS)]
    assert set(read_rows(STUDY_RECORDS)) == set(shipped)


def test_the_records_keep_a_clone_small():
    assert sum(path.stat().st_size for path in TABLES["RECORDS"]) < 120e6


@pytest.mark.parametrize("path", Random(0).sample(TABLES["RECORDS"], 3), ids=lambda p: p.name)
def test_a_sample_of_the_records_replays(path):
    assert not verified(path).differences(read_header(path).row)


def test_the_shipped_curves_are_those_of_the_records():
    on_tracks = {path: row for path in TABLES["RECORDS"] if (row := read_header(path).row).track}
    assert all(map(shipped_trace, on_tracks.values())), "Run `make tables`."
    for path in list(on_tracks)[::40]:
        whole, thin = read_record(path).curve, shipped_trace(on_tracks[path]).curve
        kept = np.isin(whole.steps, thin.steps)
        assert thin.net_reward() == pytest.approx(whole.net_reward()[kept], abs=0.002)
        assert thin.queries.tolist() == whole.queries[kept].tolist()
    assert SHIPPED_CURVES.stat().st_size < 2_200_000, "The wheel must stay under 3 MB."


BLOCKS = {
    f"{page.name}: {block['recipe']}": (block, page)
    for page in TABLES["PAGES"]
    for block in TABLES["BLOCK"].finditer(page.read_text("utf-8"))
    if "gp-bandit" not in block["recipe"]  # It is run anew, which is slow.
}


def test_every_block_is_found():
    ends = sum(page.read_text("utf-8").count("\n<!-- end -->") for page in TABLES["PAGES"])
    assert len(BLOCKS) == ends - 2


@pytest.mark.parametrize(("block", "page"), BLOCKS.values(), ids=BLOCKS)
def test_the_manuals_tables_are_those_of_the_rows(block, page):
    assert TABLES["refreshed"](block, page) == block[0], "Run `make tables`."
