"""The record of one run: its row, its learning curve and its actions, in one `.npz` file."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from leaderboard.errors import InputError, as_input_error
from leaderboard.rows import Row

SUFFIX = ".run.npz"
MAX_RECORD_BYTES = 256 * 2**20
MAX_HEADER_BYTES = 2**20


class Header(BaseModel):
    """All of a record that is not an array.

    Attributes:
        query_action: The action that stands for a query in the record's actions.
        layout: A maze's rows; state `s` is the cell `divmod(s, width)`.
        seconds: How long the run took, by the wall clock.
        libraries: The versions on which the run's random streams depend.
    """

    row: Row
    query_action: int
    layout: list[str] | None
    seconds: float
    libraries: dict[str, str]


class Curve(NamedTuple):
    """Running totals at up to 1,001 evenly spaced steps, from step 0 to the last."""

    steps: NDArray[np.int64]
    base_reward: NDArray[np.float64]
    queries: NDArray[np.int64]

    def net_reward(self, query_cost: float) -> NDArray[np.float64]:
        return self.base_reward - query_cost * self.queries


@dataclass(frozen=True, eq=False)
class Record:
    """A finished run.

    Attributes:
        queries_per_state: Indexed by `env.unwrapped.s`; empty for an env without one.
        actions: What the agent chose at each step, a query as `header.query_action`.
    """

    header: Header
    curve: Curve
    queries_per_state: NDArray[np.int64]
    actions: NDArray[np.unsignedinteger[Any]]

    @property
    def row(self) -> Row:
        return self.header.row

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(
            file,
            header=np.frombuffer(self.header.model_dump_json().encode(), np.uint8),
            curve_steps=self.curve.steps,
            curve_base_reward=self.curve.base_reward,
            curve_queries=self.curve.queries,
            queries_per_state=self.queries_per_state,
            actions=self.actions,
        )
        return file.getvalue()


def read_header(path: Path) -> Header:
    """Read a record's header alone, which is far quicker than all of it."""
    (header,) = _read_arrays(path, "header")
    with as_input_error(f"{path} is not a valid record"):
        if header.nbytes > MAX_HEADER_BYTES:
            raise ValueError(f"its header is over the limit of {MAX_HEADER_BYTES >> 20} MiB")
        return Header.model_validate_json(header.tobytes())


def read_record(path: Path) -> Record:
    header = read_header(path)
    names = [f"curve_{field}" for field in Curve._fields]
    *curve, queries_per_state, actions = _read_arrays(path, *names, "queries_per_state", "actions")
    if actions.dtype.kind != "u" or len(actions) != header.row.setting.steps:
        raise InputError(f"{path} is not a valid record: it lacks one action for each step")
    return Record(header, Curve(*curve), queries_per_state, actions)


def record_paths(*sources: Path) -> list[Path]:
    """The records among these files, and in these folders."""
    paths: list[Path] = []
    for source in sources:
        if not source.exists():
            raise InputError(f"There is no file or folder {source}.")
        found = sorted(source.glob(f"[!.]*{SUFFIX}")) if source.is_dir() else [source]
        if not found:
            raise InputError(f"{source} holds no records (*{SUFFIX}). Make some with askhelp run.")
        paths += found
    return list(dict.fromkeys(paths))


def _read_arrays(path: Path, *names: str) -> list[NDArray[Any]]:
    damage = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, MemoryError, RuntimeError)
    with as_input_error(f"{path} is not a valid record", *damage):
        _check_size(path.stat().st_size)
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
            arrays = []
            for name in names:
                with archive.open(f"{name}.npy") as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                if array.ndim != 1 or array.dtype.kind not in "iuf":
                    raise ValueError(f"{name} is not a list of numbers")
                arrays.append(array)
            return arrays


def _check_size(size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"it is over the limit of {MAX_RECORD_BYTES >> 20} MiB, unpacked")
