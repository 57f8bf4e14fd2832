"""A snapshot of a user's agent: the Python source that is hashed, sent to workers and run.

Runs import from the snapshot, not from the disk. An edit during a sweep therefore can't be
credited to the old fingerprint, and a cluster needs no shared disk.
"""

import ast
import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from leaderboard.errors import InputError, as_input_error, suggestion

# A user's file may be called anything, random.py included, so it is imported under this name.
_FILE_MODULE = "askhelp_agent"
_OUR_PACKAGES = {"askhelp_envs", "leaderboard", "reference_agents", "teachers"}


class Source(NamedTuple):
    path: Path
    text: str

    @property
    def is_package(self) -> bool:
        return self.path.name == "__init__.py"


@dataclass(frozen=True)
class OwnCode:
    """An agent's module, and the modules beside it that it imports, by their names."""

    module: str
    attribute: str
    sources: dict[str, Source]

    @classmethod
    def read(cls, location: str, attribute: str) -> "OwnCode":
        """Take the snapshot of `path/to/file.py` or of `package.module`."""
        sources: dict[str, Source] = {}
        if location.endswith(".py"):
            path = Path(location).expanduser()
            if not path.is_file():
                raise InputError(f"There is no agent file {location}.")
            _collect(_FILE_MODULE, path.resolve(), path.resolve().parent, sources)
            return cls(_FILE_MODULE, attribute, sources)
        package = location.partition(".")[0]
        root = _root_of(package)
        if root is not None:
            # Other packages installed beside the agent's are libraries, not its own code.
            _collect_import(location, root, sources, None if root == Path.cwd() else package)
        if location not in sources:
            raise InputError(f"There is no module {location!r}, here or installed.")
        return cls(location, attribute, sources)

    def text(self) -> str:
        """Changes with the code, and not with where it lies or with its line endings."""
        return repr([self.attribute, sorted((k, v.text) for k, v in self.sources.items())])

    @contextmanager
    def imported(self) -> Iterator[Any]:
        """The factory, from fresh modules: no run sees what an earlier one left in them."""
        importer = _Importer(self.sources)
        folder = str(self.sources[self.module].path.parent)
        sys.meta_path.insert(0, importer)
        sys.path.append(folder)
        try:
            module = importlib.import_module(self.module)
            factory = getattr(module, self.attribute, None)
            if not callable(factory):
                names = [k for k, v in vars(module).items() if callable(v) and k[0] != "_"]
                raise InputError(
                    f"{self.sources[self.module].path.name} has no class or function "
                    f"{self.attribute!r}. {suggestion(self.attribute, names)}"
                )
            yield factory
        finally:
            sys.meta_path.remove(importer)
            sys.path.remove(folder)
            for name in importer.served:
                sys.modules.pop(name, None)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.InspectLoader):
    def __init__(self, sources: dict[str, Source]) -> None:
        self.sources = sources
        self.served: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        self.served.add(name)
        source = self.sources[name]
        inside = [str(source.path.parent)] if source.is_package else None
        return importlib.util.spec_from_file_location(
            name, source.path, loader=self, submodule_search_locations=inside
        )

    def is_package(self, name: str) -> bool:
        return self.sources[name].is_package

    def get_source(self, name: str) -> str:
        return self.sources[name].text

    def get_code(self, name: str) -> CodeType:
        return self.source_to_code(self.get_source(name), str(self.sources[name].path))


def _root_of(package: str) -> Path | None:
    """The folder that holds a top-level module or package. The working directory comes first."""
    if not package.isidentifier():
        return None
    spec = PathFinder.find_spec(package, [str(Path.cwd())]) or importlib.util.find_spec(package)
    if spec is None:
        return None
    return Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).parent


def _collect(
    name: str, path: Path, root: Path, found: dict[str, Source], only: str | None = None
) -> None:
    """Add a module, and all under `root` that its import statements name."""
    with as_input_error(f"Can't read {path.name}", SyntaxError):
        text = importlib.util.decode_source(path.read_bytes()) if path.exists() else ""
        tree = ast.parse(text, path.name)
    found[name] = source = Source(path, text)
    for imported in _imports(tree, name if source.is_package else name.rpartition(".")[0]):
        package = imported.partition(".")[0]
        if package not in _OUR_PACKAGES and only in (None, package):
            _collect_import(imported, root, found, only)


def _collect_import(name: str, root: Path, found: dict[str, Source], only: str | None) -> None:
    """Add what `import name` would run from under `root`, the packages on the way included."""
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        module, place = ".".join(parts[:depth]), root.joinpath(*parts[:depth])
        init, file = place / "__init__.py", place.with_suffix(".py")
        if module in found:
            continue
        if file.is_file() and not init.is_file():
            _collect(module, file, root, found, only)
        elif init.is_file() or (place.is_dir() and _is_namespace(module)):
            _collect(module, init, root, found, only)
        else:
            return


def _is_namespace(module: str) -> bool:
    """A folder with no __init__.py, such as a wandb/ of logs, gives way to an installed package."""
    spec = None if "." in module else importlib.util.find_spec(module)
    return spec is None or spec.origin is None


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
