"""Makes a setting's env: from an id or a factory, ours or the user's, with its teachers."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from askhelp_envs import AskForHelp
from askhelp_envs.advice import TERMS
from askhelp_envs.advice.stand_ins import Silent
from askhelp_envs.signatures import signature_of
from leaderboard.errors import InputError
from leaderboard.own_code import OwnCode, importing
from leaderboard.settings.references import CODE_KEYWORDS, each_offer, is_reference, resolved

Env = gym.Env[Any, Any]


def make_env(source: str | OwnCode, keywords: dict[str, Any], *, teachers: bool = True) -> Env:
    """Make an env, and add the query actions unless it has its own.

    Args:
        teachers: False puts a `Silent` teacher in the place of a person, and of any that the
            keywords name by its code, so that none of that code runs.
    """
    with importing():
        create, creator = constructor(source)
        keywords = each_offer(keywords, partial(_with_objects, teachers=teachers))
        terms = {name: value for name, value in keywords.items() if name in TERMS}
        untaken = {name: value for name, value in terms.items() if not _takes(creator, name)}
        env = create(**{name: keywords[name] for name in keywords if name not in untaken})
        if not isinstance(env, gym.Env):
            raise TypeError(f"it must return a Gymnasium env, but returned {env!r:.80}")
        if not env.has_wrapper_attr("query_action"):
            return AskForHelp(env, **terms)
        if untaken not in ({}, {"query_cost": price_of(env)}):
            env.close()
            env = _with_own_terms(create, keywords, untaken)
        return env


def constructor(source: str | OwnCode) -> tuple[Callable[..., Env], Any]:
    """What to call for the env, and the class or function that its keywords reach."""
    if isinstance(source, OwnCode):
        with importing() as imports:
            module = imports.module(source)
            if hasattr(module, source.attribute) or (
                source.attribute.isidentifier() and source.attribute not in gym.registry
            ):
                factory = imports.load(source)
                return factory, factory
        source = source.attribute
    # For an id that is unknown or has no version, `gym.make` finds or suggests the right one.
    creator: Any = gym.registry[source].entry_point if source in gym.registry else None
    creator = load_env_creator(creator) if isinstance(creator, str) else creator
    return partial(gym.make, source, disable_env_checker=True), creator


def is_built_in(env_id: str) -> bool:
    spec = gym.registry.get(env_id)
    return spec is not None and str(spec.entry_point).startswith("askhelp_envs.")


def price_of(env: Env) -> float | None:
    """None where there are several offers."""
    offers = env.get_wrapper_attr("offers")
    return offers[0].query_cost if len(offers) == 1 else None


def maze_rows(env: Env) -> list[str] | None:
    """The layout as rows of text, where the env is a maze."""
    rows = getattr(getattr(env.unwrapped, "layout", None), "rows", None)
    return None if rows is None else list(rows)


def _with_objects(offer: dict[str, Any], teachers: bool) -> dict[str, Any]:
    teacher = offer.get("teacher")
    if not teachers and (is_reference(teacher) or teacher == "human"):
        offer["teacher"] = Silent()
    named = (name for name in CODE_KEYWORDS if is_reference(offer.get(name)))
    return offer | {name: resolved(offer[name], name) for name in named}


def _takes(creator: Any, term: str) -> bool:
    """Any other `**keywords` may go on to an env that has never heard of the terms."""
    parameters = signature_of(creator).parameters if callable(creator) else {}
    is_seller = inspect.isclass(creator) and issubclass(creator, AskForHelp)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return term in parameters or (is_seller and takes_any)


def _with_own_terms(
    create: Callable[..., Env], keywords: dict[str, Any], untaken: dict[str, Any]
) -> Env:
    refusal = InputError(
        f"it sells advice on terms of its own, and does not take {', '.join(untaken)}. "
        "Have it pass those keywords to AskForHelp, or return the plain env"
    )
    try:
        env = create(**keywords)
    except TypeError as error:
        raise refusal from error
    if keywords.get("query_cost", price_of(env)) != price_of(env):
        raise refusal
    return env
