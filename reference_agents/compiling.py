"""How this package calls numba, and keeps its cache from ever serving old code.

numba checks only a function's own file, although the code that it caches has every helper and
constant built in. Here a cached file is named after all that went into it.
"""

import contextlib
import hashlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast
from weakref import WeakKeyDictionary

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic

# The file of each function that compiled code can call, as it was when it was imported.
_sources: WeakKeyDictionary[Any, bytes] = WeakKeyDictionary()
_OWN_SOURCE = Path(__file__).read_bytes()


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, with arithmetic in the order written."""
    return _cached(function)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, with sums in whatever order is fastest on this processor."""
    return _cached(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def in_place[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, for a function that makes no array and returns none.

    numba then counts no references, which is most of the cost of a call, a slice or a short loop.
    """
    return _cached(function, _nrt=False)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """As `in_place`, for a function that only compiled code calls."""
    return cast(Function, _jitted(function, _nrt=False, no_cpython_wrapper=True))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A `subroutine` that is compiled into each caller, so that vectors stay in registers."""
    return cast(Function, _jitted(function, _nrt=False, no_cpython_wrapper=True, forceinline=True))


def emitted(typer: Callable[..., Any]) -> Any:
    """A numba intrinsic: `typer` gives a signature, and a function that emits LLVM's code."""
    _remember(typer)
    return intrinsic(typer)


def _remember(function: Callable[..., Any]) -> None:
    _sources[function] = Path(function.__code__.co_filename).read_bytes()


def _jitted(function: Callable[..., Any], **options: Any) -> Any:
    _remember(function)
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**options)(function)


def _cached[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    dispatcher = _jitted(function, **options)
    # Raised where no folder for the cache can be written, as on a read-only cluster image.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Cache(FunctionCache):
    """Gives each signature its own files too, or workers that compile at once could swap them."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._function = function
        self._prefix = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._choose_files(sig, target_context.codegen())
        return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def save_overload(self, sig: Any, data: Any) -> None:
        current = self._choose_files(sig, data.codegen)
        with contextlib.suppress(OSError):  # A full disk costs only the next start some time.
            for path in Path(self.cache_path).glob(f"{self._prefix}*.nb[ic]"):
                if not path.name.startswith(current):
                    path.unlink(missing_ok=True)
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]

    def _choose_files(self, signature: Any, codegen: Any) -> str:
        """Return how the names of all files that are up to date begin."""
        current = self._prefix + _digest(_OWN_SOURCE, *_ingredients(self._function, set()))
        build = signature, codegen.magic_tuple(), numba.__version__, self._impl.filename_base
        name = f"{current}-{_digest(repr(build).encode())}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, current)
        return current


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The source of `function`, the constants that it reads, and the same for all that it calls."""
    seen.add(function)
    yield _sources[function]
    yield repr(function.__defaults__).encode()
    names = sorted(set(_names(function.__code__)))
    scopes = [function.__globals__]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            if isinstance(value, ModuleType):
                if value.__name__.startswith(f"{__package__}.") and vars(value) not in scopes:
                    scopes.append(vars(value))
            elif not callable(value):
                yield repr(value).encode()
            elif isinstance(callee := inspect.unwrap(value), FunctionType) and callee not in seen:
                yield from _ingredients(callee, seen) if callee in _sources else ()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
