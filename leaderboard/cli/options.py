"""Options that several commands share, and the reading of their values."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from leaderboard.errors import InputError

Out = Annotated[Path, Option(metavar="FOLDER", help="Where records and results.csv go.")]
FirstSeed = Annotated[int, Option(min=0, metavar="N", help="The first seed. Tune from 1000 up.")]
RankedSeeds = Annotated[
    int | None, Option(min=1, max=1000, metavar="N", help="How many seeds. [default: 5 on a track]")
]
OnlyTracks = Annotated[list[str] | None, Option(metavar="NAME,...", help="Only these tracks.")]
Jobs = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Worker processes. [default: what cores and memory allow]"),
]
Scheduler = Annotated[
    str | None, Option(metavar="tcp://HOST:PORT", help="Run on this Dask cluster.")
]
Device = Annotated[str | None, Option(metavar="cuda", help="Short for --set device=...")]

_WORDS = {"true": True, "false": False, "none": None, "null": None}
# A comma separates values, unless it is inside quotes or brackets.
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|.""", re.DOTALL)


def items(texts: Sequence[str] | None, flag: str) -> list[str]:
    """The items of an option that may be repeated, and may hold a comma-separated list."""
    found: list[str] = []
    for text in texts or ():
        parts, depth = [""], 0
        for token in _TOKEN.findall(text):
            depth += (token in "[{(") - (token in ")}]")
            if token == "," and depth == 0:
                parts.append("")
            else:
                parts[-1] += token
        if not any(map(str.strip, parts)):
            raise InputError(f"{flag} has no value.")
        if any(re.fullmatch(r"0\d+", part) for part in parts[1:]):
            raise InputError(
                f"{flag} {text}: a comma separates the values of a list. "
                "Write numbers as 0.02 and 50000."
            )
        found += filter(None, map(str.strip, parts))
    return found


def numbers(texts: Sequence[str] | None, flag: str) -> list[float]:
    found = []
    for item in items(texts, flag):
        try:
            found.append(float(item))
        except ValueError:
            raise InputError(f"{flag} takes numbers, and {item!r} is not one.") from None
    return found


def whole_numbers(texts: Sequence[str] | None, flag: str) -> list[int]:
    found = numbers(texts, flag)
    for number in found:
        if not number.is_integer():
            raise InputError(f"{flag} takes whole numbers, and {number} is not one.")
    return [int(number) for number in found]


def assignments(texts: Sequence[str] | None, flag: str) -> dict[str, list[Any]]:
    """The values to try for each key, from options of the form KEY=VALUE,VALUE."""
    found: dict[str, list[Any]] = {}
    for text in texts or ():
        key, equals, values = (part.strip() for part in text.partition("="))
        if not (equals and key.isidentifier()):
            raise InputError(f"{flag} takes KEY=VALUE, such as {flag} length=20, not {text!r}.")
        for item in items([values], f"{flag} {key}"):
            if re.match(r"\w+=", item):
                raise InputError(f"Give each key its own {flag}: ... {flag} {item}")
            found.setdefault(key, []).append(value(item))
    return found


def value(text: str) -> Any:
    """A value as JSON or Python spells it, or else the text itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError):
            return json.loads(json.dumps(parse(text), allow_nan=False))
    return text
