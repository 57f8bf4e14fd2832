"""What a page is made of. A report and a study are both a list of sections."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from leaderboard.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plate:
    """A figure with its caption. It is drawn only when it is written, so few are held at once."""

    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Section:
    """One part of a page.

    Attributes:
        name: Unique on its page, and safe as the start of a file's name.
        latex: Gives its tables for a paper, told whether they must fit a column.
    """

    name: str
    title: str
    summary: str
    tables: Sequence[Table] = ()
    plates: Sequence[Plate] = ()
    latex: Callable[[bool], str] | None = None
