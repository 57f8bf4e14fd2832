"""A setting names the user's code by its hash. The code itself is kept here, for this process.

Only code that the user has named in this process is ever here, so a setting that was read from
someone's record can't bring any with it.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from askhelp_envs.advice.stand_ins import as_teacher
from askhelp_envs.signatures import signature_of
from leaderboard.errors import InputError, as_input_error
from leaderboard.own_code import OwnCode, digest, importing, is_code, read_named, text_for
from leaderboard.policies import policy_path, read_policy
from reference_agents.presets import load_policy

HASH = "sha-[0-9a-f]{12}"
CODE_KEYWORDS = ("teacher", "price_factor")

Code = OwnCode | bytes
"""A snapshot, or a saved policy."""

_KNOWN: dict[str, Code] = {}
_HASHED = re.compile(rf"(.*)@({HASH})")


def remember(*codes: Code) -> None:
    _KNOWN.update({_hash_of(code): code for code in codes})


def remembered(text: str) -> tuple[Code, ...]:
    """The code of each hash in `text`."""
    return tuple(_KNOWN[found] for found in re.findall(HASH, text) if found in _KNOWN)


def is_reference(value: object) -> bool:
    return isinstance(value, str) and bool(
        is_code(value) or value.endswith(".npz") or _HASHED.fullmatch(value)
    )


def reference_for(value: Any, keyword: str) -> Any:
    """A teacher or a price factor as it is stored: `NAME@HASH`, or a library's `module:name`."""
    kind = keyword.replace("_", " ")
    if not (value is None or isinstance(value, str | int | float | list | dict)):
        value = text_for(value, kind)
    if not is_reference(value) or _HASHED.fullmatch(value):
        return value
    code: Code
    if value.endswith(".npz"):
        name, code = policy_path(Path(value)).name, read_policy(Path(value))
        _built(code, keyword)
    else:
        name, code = read_named(value, kind)
        code = complete(code, lambda: _built(code, keyword), f"Building the {kind}")
    remember(code)
    return f"{name}@{found}" if (found := _hash_of(code)) else name


def complete(code: OwnCode, build: Callable[[], object], action: str) -> OwnCode:
    """The snapshot, with all of the user's code that `build` reaches by any means."""
    with importing() as imports:
        try:
            build()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise imports.blame(action, error) from error
        return code.grown(imports.strays()) if code.sources else code


def find_code(name: str, hashed: str) -> Code:
    if not hashed:
        module, _, attribute = name.rpartition(":")
        return OwnCode(module, attribute, {})
    if hashed not in _KNOWN:
        raise InputError(f"The code of {name} ({hashed}) has not been named in this process.")
    return _KNOWN[hashed]


def resolved(reference: str, keyword: str) -> Any:
    """The teacher or the function that a reference stands for."""
    return _built(find_code(*name_and_hash(reference)), keyword)


def name_and_hash(reference: str) -> tuple[str, str]:
    match = _HASHED.fullmatch(reference)
    return (match[1], match[2]) if match else (reference, "")


def each_offer(
    keywords: Mapping[str, Any], change: Callable[[dict[str, Any]], dict[str, Any]]
) -> dict[str, Any]:
    """Apply `change` to the keywords, and to each entry of their `offers`."""
    changed = change(dict(keywords))
    if isinstance(offers := changed.get("offers"), list | tuple):
        changed["offers"] = [change(dict(o)) if isinstance(o, dict) else o for o in offers]
    return changed


def _hash_of(code: Code) -> str:
    return digest(code) if isinstance(code, bytes) else code.digest


def _built(code: Code, keyword: str) -> Any:
    if isinstance(code, bytes):
        with as_input_error("Can't load the policy"):
            return load_policy(code)
    with importing() as imports:
        thing = imports.load(code)
        if inspect.isclass(thing) or _takes_nothing(thing):
            thing = thing()
    with as_input_error(code.attribute, TypeError):
        return as_teacher(thing) if keyword == "teacher" else thing


def _takes_nothing(thing: Any) -> bool:
    """A function that can't be given an observation is a factory."""
    return inspect.isfunction(thing) and not signature_of(thing).parameters
