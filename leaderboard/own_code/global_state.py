"""What a user's code keeps outside its objects: the global generators, and its modules' data."""

import enum
import inspect
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np


def seed_generators(seed: int) -> None:
    """Code that draws from these must not depend on which runs its worker did before."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@contextmanager
def generators_kept() -> Iterator[None]:
    """Undo the block's draws from the global generators."""
    state = GlobalState.of(())
    try:
        yield
    finally:
        state.restore()


class GlobalState(NamedTuple):
    """The state at one moment.

    Attributes:
        variables: Each with its module or class, its name and its value.
    """

    python: Any
    numpy: Any
    torch: Any
    cuda: Any
    variables: list[tuple[Any, str, Any]]

    @classmethod
    def of(cls, modules: Iterable[ModuleType]) -> GlobalState:
        torch = sys.modules.get("torch")
        return cls(
            random.getstate(),
            np.random.get_state(),  # noqa: NPY002
            torch and torch.get_rng_state(),
            torch.cuda.get_rng_state_all() if torch and torch.cuda.is_initialized() else None,
            [variable for module in modules for variable in _variables(module, module.__name__)],
        )

    def restore(self) -> None:
        random.setstate(self.python)
        np.random.set_state(self.numpy)  # noqa: NPY002
        if self.torch is not None:
            sys.modules["torch"].set_rng_state(self.torch)
        if self.cuda is not None:
            sys.modules["torch"].cuda.set_rng_state_all(self.cuda)
        for owner, name, value in self.variables:
            setattr(owner, name, value)


def _variables(owner: Any, module: str) -> Iterator[tuple[Any, str, Any]]:
    """The data of a module, and of the classes that it defines."""
    for name, value in vars(owner).items():
        if name.startswith(("__", "_abc_")) or inspect.ismodule(value):
            continue
        if not inspect.isclass(value):
            if not (inspect.isroutine(value) or hasattr(type(value), "__get__")):
                yield owner, name, value
        elif inspect.ismodule(owner) and value.__module__ == module:
            yield from () if issubclass(value, enum.Enum) else _variables(value, module)
