"""One finished run as one row, and rows as CSV. A board and a `results.csv` are both this."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from leaderboard.records import format_1
from leaderboard.settings import HASH, TRACKS, Keywords, Name, Seed, Setting, track_of

FORMAT = 2

_TOTALS = ("net_reward", "base_reward", "queries", "final_rate")
FORMAT_1_COLUMNS = (
    *("track", "env", "agent", "params", "seed", "steps", "query_cost", "teacher_p", "env_args"),
    *(*_TOTALS, "optimum", "fingerprint", "version", "format"),
)
_NEW_MEASURES = ("episodes", "episode_return", "solo_rate", "copies")
COLUMNS = (*FORMAT_1_COLUMNS, "env_code", "spent", *_NEW_MEASURES)

# A spreadsheet runs a cell that starts with one of the first four, unless an apostrophe leads.
_NEEDS_GUARD = ("=", "+", "-", "@", "'")


def _check_format(number: int) -> int:
    if not 1 <= number <= FORMAT:
        raise ValueError(f"this release reads formats 1 to {FORMAT}; upgrade askhelp")
    return number


class Entry(NamedTuple):
    """One agent under one setting: what is ranked. Its runs differ only in their seeds.

    Attributes:
        params: The agent's parameters that differ from its defaults, as JSON.
        fingerprint: A preset's version, or a hash of the agent's code; "" where that is unknown.
    """

    setting: Setting
    agent: str
    params: str
    fingerprint: str


class Row(BaseModel):
    """The result of one run.

    Attributes:
        net_reward: The score: `base_reward` less `spent`.
        queries: The purchases of advice.
        spent: The sum of the env's charges.
        final_rate: The net reward per step over the last tenth of the run.
        optimum: What free optimal advice earns in as many steps; None where there is none.
        episodes: How many were finished; None in format 1.
        episode_return: Their mean net return; None if there were none, or in format 1.
        solo_rate: The reward per step in the last test with no teacher; None if there was none.
        copies: How many copies of the env shared the run's steps.
        version: The release of askhelp that made the run.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Annotated[int, AfterValidator(_check_format)]
    version: str
    setting: Setting
    agent: Name
    params: Keywords
    fingerprint: Annotated[str, Field(pattern=rf"^({HASH}|v[1-9]\d{{0,5}}(\+{HASH})?)?$")]
    seed: Seed
    net_reward: float
    base_reward: float
    queries: Annotated[int, Field(ge=0)]
    final_rate: float
    optimum: float | None
    spent: Annotated[float, Field(ge=0)] = 0.0
    episodes: Annotated[int, Field(ge=0)] | None = None
    episode_return: float | None = None
    solo_rate: float | None = None
    copies: Annotated[int, Field(ge=1)] = 1

    @model_validator(mode="after")
    def _from_format_1(self) -> Self:
        if self.format == 1:
            if self.setting.query_cost is None:
                raise ValueError("query_cost is empty, which format 1 doesn't allow")
            vars(self).update(format_1.additions(*self.entry, self.queries))
        elif "spent" not in self.model_fields_set:
            raise ValueError("spent is missing")
        return self

    @property
    def track(self) -> str:
        return track_of(self.setting)

    @property
    def entry(self) -> Entry:
        return Entry(self.setting, self.agent, self.params, self.fingerprint)

    def differences(self, other: Row) -> list[str]:
        """The measured columns in which the two differ by more than a spreadsheet's rounding."""
        # Format 1 lacks the newer columns, and its optimum was an estimate from a sample.
        newer = () if 1 in (self.format, other.format) else ("optimum", *_NEW_MEASURES)
        names = (*_TOTALS, "spent", *newer)
        return [name for name in names if not _close(vars(self)[name], vars(other)[name])]

    def cells(self) -> dict[str, Any]:
        """The value in each of `COLUMNS`."""
        values = vars(self) | vars(self.setting) | {"track": self.track}
        return {column: values[column] for column in COLUMNS}


def _close(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    # Rows keep nine decimals, and a sum that lies halfway may round either way.
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1.5e-9)


def setting_order(setting: Setting) -> tuple[Any, ...]:
    """Sorts the tracks first, in their own order."""
    place = [*TRACKS, ""].index(track_of(setting))
    quality = -1 if setting.teacher_p is None else setting.teacher_p
    world = setting.env, setting.env_args, setting.env_code
    return place, *world, setting.steps, -quality, setting.query_cost or 0


def in_board_order(rows: Iterable[Row]) -> list[Row]:
    """An order that depends only on what the rows are, so that diffs stay small."""
    return sorted(rows, key=lambda row: (setting_order(row.setting), *row.entry[1:], row.seed))


def rows_as_csv(rows: Iterable[Row]) -> str:
    return as_csv([COLUMNS, *(list(row.cells().values()) for row in in_board_order(rows))])


def as_csv(table: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, line) for line in table)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """The text that `as_csv` was given."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_NEEDS_GUARD) else cell


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_NEEDS_GUARD):
        return f"'{value}"
    return int(value) if isinstance(value, float) and value.is_integer() else value
