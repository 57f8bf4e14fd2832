"""The Python source that is hashed, sent to workers and run."""

import ast
import hashlib
import importlib.util
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from leaderboard.errors import InputError, as_input_error

OUR_PACKAGES = ("askhelp_envs", "leaderboard", "reference_agents", "teachers")
# A process can hold only one copy of these, even where they are installed from a clone.
_NEVER_OWN = {*OUR_PACKAGES, "gymnasium", "numpy", "torch", "__main__", "__mp_main__"}
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Source(NamedTuple):
    path: Path
    text: str

    @property
    def is_package(self) -> bool:
        return self.path.name == "__init__.py"


def digest(content: bytes) -> str:
    # The prefix keeps a spreadsheet from reading 1234e5678901 as a number.
    return f"sha-{hashlib.sha256(content).hexdigest()[:12]}"


def is_own(module: str, file: str) -> bool:
    """Whether a module is the user's, as opposed to Python's, a library's or ours."""
    return not (
        module.partition(".")[0] in _NEVER_OWN
        or file.startswith((_STANDARD_LIBRARY, "<"))
        or "site-packages" in file
        or "dist-packages" in file
    )


def read_source(path: Path) -> Source:
    """A package with no `__init__.py` has no text."""
    with as_input_error(f"Can't read {path.name}", SyntaxError):
        text = importlib.util.decode_source(path.read_bytes()) if path.exists() else ""
    return Source(path, text)


@dataclass(frozen=True)
class OwnCode:
    """A name in a module, and that module and the user's others that it imports.

    Attributes:
        sources: By module name. Empty for a name in a library, which is imported as installed.
    """

    module: str
    attribute: str
    sources: dict[str, Source]

    @classmethod
    def of_file(cls, path: Path, attribute: str, module: str) -> OwnCode:
        """A file may be called anything, random.py included, so it is given a module's name."""
        sources: dict[str, Source] = {}
        _collect(module, read_source(path), path.parent, sources)
        return cls(module, attribute, sources)

    @classmethod
    def of_module(cls, module: str, attribute: str, *, even_installed: bool) -> OwnCode:
        """The working directory comes first, and then Python's path."""
        package = module.partition(".")[0]
        spec = _here(package) or _on_path(package)
        sources: dict[str, Source] = {}
        if spec is not None:
            root = _root(spec)
            if not (even_installed or is_own(package, str(root))):
                return cls(module, attribute, {})
            # Other packages installed beside this one are libraries, or are found on the path.
            _collect_import(module, root, sources, None if root == Path.cwd() else package)
        if module not in sources:
            raise InputError(f"There is no module {module!r}, here or installed.")
        return cls(module, attribute, sources)

    @property
    def digest(self) -> str:
        """Changes with the code, and not with where it lies or with its line endings."""
        texts = sorted((name, source.text) for name, source in self.sources.items())
        return digest(repr([self.attribute, texts]).encode()) if texts else ""

    def grown(self, modules: Mapping[str, Path]) -> OwnCode:
        """With these modules too, and whatever Python's path now gives its import statements."""
        sources = dict(self.sources)
        for name, source in (
            self.sources | {k: read_source(v) for k, v in modules.items()}
        ).items():
            _collect(name, source, None, sources)
        return replace(self, sources=sources)


def _here(package: str) -> ModuleSpec | None:
    if not package.isidentifier():
        return None
    spec = PathFinder.find_spec(package, [str(Path.cwd())])
    return spec if spec and (spec.origin or _is_namespace(package)) else None


def _on_path(package: str) -> ModuleSpec | None:
    with suppress(ValueError):  # A module that was made by hand has no spec.
        return importlib.util.find_spec(package) if package.isidentifier() else None
    return None


def _root(spec: ModuleSpec) -> Path:
    """The folder that holds a top-level module or package."""
    return Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).parent


def _collect(
    name: str, source: Source, root: Path | None, found: dict[str, Source], only: str | None = None
) -> None:
    """Add a module, and the user's own that it names: under `root`, on the path, or here."""
    with as_input_error(f"Can't read {source.path.name}", SyntaxError):
        tree = ast.parse(source.text, source.path.name)
    found[name] = source
    for imported in _imports(tree, name if source.is_package else name.rpartition(".")[0]):
        package = imported.partition(".")[0]
        if package in OUR_PACKAGES:
            continue
        if root is not None and only in (None, package):
            _collect_import(imported, root, found, only)
        if package in found:
            if found[package].is_package:
                _collect_import(imported, found[package].path.parents[1], found, package)
        elif spec := _on_path(package) or _here(package):
            is_located = spec.has_location or spec.submodule_search_locations
            if is_located and is_own(package, str(_root(spec))):
                _collect_import(imported, _root(spec), found, package)


def _collect_import(name: str, root: Path, found: dict[str, Source], only: str | None) -> None:
    """Add what `import name` would run from under `root`, the packages on the way included."""
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        module, place = ".".join(parts[:depth]), root.joinpath(*parts[:depth])
        init, file = place / "__init__.py", place.with_suffix(".py")
        if module in found:
            continue
        if file.is_file() and not init.is_file():
            _collect(module, read_source(file), root, found, only)
        elif init.is_file() or (place.is_dir() and _is_namespace(module)):
            _collect(module, read_source(init), root, found, only)
        else:
            return


def _is_namespace(module: str) -> bool:
    """A folder with no __init__.py, such as a wandb/ of logs, gives way to an installed package."""
    spec = None if "." in module else _on_path(module)
    return spec is None or spec.origin is None


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
