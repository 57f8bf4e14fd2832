"""A study's section for a terminal, or as Markdown."""

import textwrap
from collections.abc import Callable, Sequence

from leaderboard.report.document import Section, Table

_LINE_LENGTH = 100


def as_text(section: Section) -> str:
    blocks = [f"{section.title}\n{textwrap.fill(section.summary, _LINE_LENGTH)}"]
    for table in section.tables:
        header, *body = ("  ".join(line) for line in _padded(table))
        lines = [header, "-" * len(header), *body]
        lines += textwrap.wrap(" ".join(table.notes), _LINE_LENGTH)
        blocks.append("\n".join(map(str.rstrip, lines)))
    return "\n\n".join(blocks) + "\n"


def as_markdown(section: Section) -> str:
    blocks = [f"## {section.title}", section.summary]
    for table in section.tables:
        header, *body = _padded(table)
        rule = [":--" if column in table.words else "--:" for column in range(len(header))]
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *body)))
        blocks.append("\n".join(table.notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


FORMATS: dict[str, Callable[[Section], str]] = {"table": as_text, "markdown": as_markdown}


def _padded(table: Table) -> list[Sequence[str]]:
    columns = zip(table.headings, *table.lines, strict=True)
    padded = []
    for index, cells in enumerate(columns):
        pad = str.ljust if index in table.words else str.rjust
        padded.append([pad(cell, max(map(len, cells))) for cell in cells])
    return list(zip(*padded, strict=True))
