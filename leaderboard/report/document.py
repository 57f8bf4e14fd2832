"""What a page is made of. A report and a study are both a list of sections."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plate:
    """A figure with its caption. It is drawn only when it is written, so few are held at once."""

    name: str
    caption: str
    draw: Callable[[], "Figure"]


@dataclass(frozen=True)
class Table:
    """Cells of plain text.

    Attributes:
        words: The columns that hold words, and so are aligned to the left.
        notes: Sentences to show under it.
    """

    headings: Sequence[str]
    lines: Sequence[Sequence[str]]
    words: Collection[int]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    """One part of a page.

    Attributes:
        name: Unique on its page, and safe as the start of a file's name.
        latex: Its table, for a paper.
    """

    name: str
    title: str
    summary: str
    tables: Sequence[Table] = ()
    plates: Sequence[Plate] = ()
    latex: str = ""
