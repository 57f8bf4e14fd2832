"""From what a user typed to a setting, spelled in the one way that it is stored."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import gymnasium as gym

from askhelp_envs.advice import TERM_DEFAULTS, TERMS
from askhelp_envs.signatures import signature_of
from leaderboard.errors import InputError, as_input_error
from leaderboard.own_code import OwnCode, importing, is_code, read_named, text_for
from leaderboard.settings.making import Env, constructor, make_env, maze_rows, price_of
from leaderboard.settings.references import (
    CODE_KEYWORDS,
    complete,
    each_offer,
    reference_for,
    remember,
)
from leaderboard.settings.setting import PER_SEED, Setting, for_seed, to_json
from leaderboard.settings.tracks import TRACKS

_OWN_FLAGS = ("query_cost", "teacher_p")


def setting_for(
    env: Any,
    steps: int,
    query_cost: float | None = None,
    teacher_p: float | None = None,
    env_args: dict[str, Any] | None = None,
) -> Setting:
    """Check a setting by making its env, and spell it in the one way that it is stored.

    Args:
        env: An id, `module:Id`, or a factory, named as an agent is.
        query_cost: None for the env's own price.
        teacher_p: None for a teacher that is always right.
    """
    env = env if isinstance(env, str) else text_for(env, "env")
    given = each_offer(env_args or {}, _with_references)
    if misplaced := [name for name in _OWN_FLAGS if name in given]:
        flag = misplaced[0].replace("_", "-")
        raise InputError(f"Give {misplaced[0]} as --{flag}, not as an env keyword.")
    given |= {
        k: v for k, v in zip(_OWN_FLAGS, (query_cost, teacher_p), strict=True) if v is not None
    }
    name, source = name_env(env, for_seed(given, 0))
    with (
        importing(),
        _explained(env),
        make_env(source, for_seed(given, 0), teachers=False) as made,
    ):
        if isinstance(given.get("layout"), str):
            # The maze itself, not the path of a file that may change or be on another machine.
            given["layout"] = maze_rows(made)
        given = _with_plain_offers(given, made)
        price, defaults, implied = price_of(made), _defaults(made, source), _implied(made)
        is_ours = all(offer.built_in for offer in made.get_wrapper_attr("offers"))
    given.pop("query_cost", None)
    quality = given.pop("teacher_p", None)
    if quality is None and is_ours and price is not None:
        quality = 1.0 if given.get("teacher", "optimal") == "optimal" else None
    changed = _without(given, defaults)
    with as_input_error("", TypeError):
        spelled = Setting(
            env=name,
            env_args=to_json(changed),
            query_cost=price,
            teacher_p=quality,
            steps=steps,
            env_code="" if isinstance(source, str) else source.digest,
        )
    shortest = spelled.model_copy(update={"env_args": to_json(_without(changed, implied))})
    # What seed 0's maze implies, another seed's may not. On the tracks, every seed's does.
    varies = given.get("layout_seed") == PER_SEED
    return _equal_track(shortest) or (spelled if varies else shortest)


def overridden(track: Setting, env_args: dict[str, Any], **flags: Any) -> Setting:
    """A track with these keywords, and with any `query_cost`, `teacher_p` or `steps` given."""
    if not env_args and all(value is None for value in flags.values()):
        return track
    own = {"steps": track.steps, "query_cost": track.query_cost, "teacher_p": track.teacher_p}
    keywords = json.loads(track.env_args)
    if "offers" in env_args:
        keywords = {name: value for name, value in keywords.items() if name not in TERMS}
        own["query_cost"] = None
    if "offers" in env_args or "teacher" in env_args or track.teacher_p == 1:
        own["teacher_p"] = None  # The track's teacher gives way to another.
    given: dict[str, Any] = own | {k: v for k, v in flags.items() if v is not None}
    return setting_for(track.env, env_args=keywords | env_args, **given)


def name_env(text: str, keywords: dict[str, Any]) -> tuple[str, str | OwnCode]:
    """The name that an env is listed under, and its id or its code, which is remembered."""
    text = text.removeprefix("askhelp_envs:")
    if not is_code(text):
        return text, text
    name, code = read_named(text, "env")

    def build() -> None:
        with _explained(text):
            make_env(code, keywords, teachers=False).close()

    whole = complete(code, build, "Making the env") if code.sources else code
    remember(whole)
    return name, whole


@contextmanager
def _explained(env: str) -> Iterator[None]:
    """Blame a failure to make the env on the input, in the words of a command line."""
    try:
        with as_input_error(f"Can't make {env}", TypeError, ImportError, OSError, gym.error.Error):
            yield
    except InputError as error:
        message = str(error).partition(" was raised from the environment creator")[0]
        if isinstance(error.__cause__, gym.error.UnregisteredEnv) and ":" not in env:
            message += f" If a module registers it, give MODULE:{env}."
        elif "pass teacher=" in message:
            message += ", as with --teacher my.py:advise"
        raise InputError(message) from error


def _with_references(offer: dict[str, Any]) -> dict[str, Any]:
    return offer | {k: reference_for(offer[k], k) for k in CODE_KEYWORDS if k in offer}


def _with_plain_offers(given: dict[str, Any], made: Env) -> dict[str, Any]:
    """Each offer with its price and without its defaults, and a single one as plain keywords."""
    if given.get("offers") is None:
        return _plain_offer(given)
    # The only price that an entry can lack is the env's own.
    usual = [
        o.query_cost for o in made.get_wrapper_attr("offers") if "query_cost" not in o.keywords
    ]
    defaults = {name: value for name, value in TERM_DEFAULTS.items() if name != "query_cost"}
    offers = [
        _without(
            _plain_offer({"query_cost": usual and usual[0], **offer}), defaults | {"teacher_p": 1}
        )
        for offer in given["offers"]
    ]
    if len(offers) > 1:
        return given | {"offers": [{k: _tidy(v) for k, v in offer.items()} for offer in offers]}
    return {k: v for k, v in given.items() if k not in ("offers", "offer_seed")} | offers[0]


def _plain_offer(offer: dict[str, Any]) -> dict[str, Any]:
    if offer.get("teacher") == "adversarial":
        return {name: value for name, value in offer.items() if name != "teacher"} | {
            "teacher_p": 0
        }
    return offer


def _tidy(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _without(keywords: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in keywords.items() if k not in usual or v != usual[k]}


def _defaults(env: Env, source: str | OwnCode) -> dict[str, Any]:
    """Each keyword's default, from the innermost constructor to the registration."""
    create, creator = constructor(source)
    spec = env.unwrapped.spec
    is_registered = isinstance(create, partial) and spec is not None
    creators = [type(env.unwrapped).__init__] if is_registered else []
    found = dict(TERM_DEFAULTS) | {
        name: parameter.default
        for each in filter(callable, [*creators, creator])
        for name, parameter in signature_of(each).parameters.items()
        if parameter.default is not parameter.empty
    }
    return found | (gym.spec(spec.id).kwargs if spec and is_registered else {})


def _implied(env: Env) -> dict[str, Any]:
    """What an env would choose by itself, for the keywords whose default is None."""
    implied = {"teacher_discount": env.get_wrapper_attr("default_discount")}
    if env.has_wrapper_attr("default_time_limit"):
        implied["max_episode_steps"] = env.get_wrapper_attr("default_time_limit")
    if env.has_wrapper_attr("implied_keywords"):
        implied |= env.get_wrapper_attr("implied_keywords")()
    return implied


def _equal_track(setting: Setting) -> Setting | None:
    """By value, so that 5.0 is 5."""

    def value(each: Setting) -> dict[str, Any]:
        return each.model_dump() | {"env_args": json.loads(each.env_args)}

    return next((track for track in TRACKS.values() if value(track) == value(setting)), None)
