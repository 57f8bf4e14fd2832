"""Checks an agent's parameters against the dataclass that declares them."""

import difflib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, fields
from numbers import Real
from typing import Any, TypeVar

Value = TypeVar("Value")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return hint + (f"Choose from: {', '.join(names)}." if names else "It takes none.")


def declare(default: Value, allowed: str, convert: Callable[[Any], Any]) -> Value:
    """A parameter whose `convert` gives the canonical value, or None for one not `allowed`."""
    return field(default=default, metadata={"allowed": allowed, "convert": convert})


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def whole(default: Value, low: int = 1, high: int = 10**12) -> Value:
    def convert(value: Any) -> int | None:
        fits = _is_finite(value) and value == int(value) and low <= value <= high
        return int(value) if fits else None

    return declare(default, f"a whole number from {low:,} to {high:,}", convert)


def number(default: float, interval: str = "[0, inf)") -> float:
    """A finite number within `interval`, written as in mathematics."""
    low, high = map(float, interval[1:-1].split(","))
    excluded = {low if interval[0] == "(" else None, high if interval[-1] == ")" else None}

    def convert(value: Any) -> float | None:
        fits = _is_finite(value) and low <= value <= high and value not in excluded
        return float(value) if fits else None

    return declare(default, f"a number in {interval}", convert)


def flag(default: bool) -> bool:
    spellings = {"true": True, "1": True, "false": False, "0": False}
    return declare(default, "true or false", lambda value: spellings.get(str(value).lower()))


def choice(default: Value, names: Iterable[str], *, or_function: bool = False) -> Value:
    options = tuple(names)

    def convert(value: Any) -> Any:
        return value if value in options or (or_function and callable(value)) else None

    allowed = f"one of {', '.join(options)}" + (", or a function" if or_function else "")
    return declare(default, allowed, convert)


def checked(schema: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """`parameters` in canonical form, or a ValueError that names the first bad one."""
    declared = {each.name: each for each in fields(schema)}
    result = {}
    for name, value in parameters.items():
        if name not in declared:
            raise ValueError(f"Unknown parameter {name!r}. {suggestion(name, declared)}")
        rules = declared[name].metadata
        result[name] = rules["convert"](value)
        if result[name] is None and not (value is None and declared[name].default is None):
            raise ValueError(f"{name} must be {rules['allowed']}, not {value!r}.")
    return result
