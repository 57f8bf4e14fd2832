"""How this package calls numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: Any) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
    except RuntimeError:  # No folder for the cache can be written, as on a read-only cluster image.
        return cast(Function, numba.njit(error_model="numpy", **options)(function))


def compiled(function: Function) -> Function:
    """Compile on first use, with arithmetic in the order written."""
    return _compile(function)


def vectorised(function: Function) -> Function:
    """Compile on first use, with sums in whatever order is fastest on this processor."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inlined(function: Function) -> Function:
    """Compile into each caller, so that vectors stay in registers."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True)(function))
