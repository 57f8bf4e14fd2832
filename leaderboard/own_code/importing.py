"""Runs snapshots, and notices any of the user's code that runs from outside them."""

import importlib
import importlib.abc
import importlib.util
import os
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from leaderboard.errors import InputError, suggestion
from leaderboard.own_code.global_state import seed_generators
from leaderboard.own_code.snapshot import OUR_PACKAGES, OwnCode, Source, is_own, read_source

_OUR_FOLDERS = tuple(f"{Path(__file__).parents[2] / name}{os.sep}" for name in OUR_PACKAGES)
_active: Imports | None = None


class Imports(importlib.abc.MetaPathFinder, importlib.abc.InspectLoader):
    """The user's modules of one run, imported afresh. Get it from `importing`."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}
        self._served: set[str] = set()
        self._hidden: dict[str, ModuleType] = {}
        self._executed: list[str] = []
        self._opened = time.time()
        self._seed: int | None = None

    @property
    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in sorted(self._served) if name in sys.modules]

    def seed(self, seed: int) -> None:
        """Seed the global generators, and torch's when it comes to be imported."""
        self._seed = seed
        seed_generators(seed)

    def module(self, code: OwnCode) -> ModuleType:
        """Import from a snapshot. A mistake in it is an `InputError` that names the line."""
        if code.sources:
            self._add(code)
        try:
            with warnings.catch_warnings():
                # Every run imports an env's module anew, which registers its ids again.
                warnings.filterwarnings("ignore", ".*Overriding environment")
                return importlib.import_module(code.module)
        except (Exception, SystemExit) as error:
            raise self.blame(f"Importing {code.attribute}", error) from error

    def load(self, code: OwnCode) -> Any:
        """What the snapshot names."""
        module = self.module(code)
        if not hasattr(module, code.attribute):
            names = [k for k, v in vars(module).items() if callable(v) and k[0] != "_"]
            place = code.sources[code.module].path.name if code.sources else code.module
            raise InputError(
                f"{place} has no class or function {code.attribute!r}. "
                f"{suggestion(code.attribute, names)}"
            )
        return getattr(module, code.attribute)

    def blame(self, action: str, error: BaseException) -> InputError:
        own = {str(source.path) for source in self._sources.values()}
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
        place = [f" at line {f.lineno} of {Path(f.filename).name}" for f in frames[-1:]]
        return InputError(f"{action} raised {error!r}{''.join(place)}.")

    def strays(self) -> dict[str, Path]:
        """The user's modules that have run, since the last call, from outside the snapshots."""
        executed, self._executed = self._executed, []
        known = {source.path: source for source in self._sources.values()}
        served = {self._sources[name].path for name in self._served}
        strays: dict[str, Path] = {}
        for path in {Path(file).resolve() for file in executed} - served:
            if path in known:
                if read_source(path) != known[path]:  # It was run by its path, so from the disk.
                    raise InputError(f"{path} has changed since the command began. Repeat it.")
            elif (name := self._stray_name(path)) is not None:
                strays[name] = path
        for name in list(strays):
            while (name := name.rpartition(".")[0]) in sys.modules and name not in self._sources:
                strays.setdefault(name, Path(sys.modules[name].__path__[0], "__init__.py"))
        return dict(sorted(strays.items()))

    def refuse_strays(self) -> None:
        if self._executed and (strays := self.strays()):
            raise InputError(
                f"{next(iter(strays.values()))} was imported during the run, so an edit to it "
                "would go unnoticed. Import it at the top of your file, or in a constructor."
            )

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "torch" and self._seed is not None:
            return _seeded_torch(self._seed)
        if name not in self._sources:
            return None
        self._served.add(name)
        source = self._sources[name]
        inside = [str(source.path.parent)] if source.is_package else None
        return importlib.util.spec_from_file_location(
            name, source.path, loader=self, submodule_search_locations=inside
        )

    def is_package(self, name: str) -> bool:
        return self._sources[name].is_package

    def get_source(self, name: str) -> str:
        return self._sources[name].text

    def get_code(self, name: str) -> CodeType:
        return self.source_to_code(self.get_source(name), str(self._sources[name].path))

    def note_execution(self, file: str) -> None:
        if self._sources and _is_own_file(file):
            self._executed.append(file)

    def close(self) -> None:
        if self._sources:
            for name in {*self._served, *_own_modules()}:
                sys.modules.pop(name, None)
            sys.modules.update(self._hidden)

    def _add(self, code: OwnCode) -> None:
        if not self._sources:
            _watch_executions()
            # Python would trust its bytecode of a file that was edited within the same second.
            sys.dont_write_bytecode = True
            # A module that the process has already would be used with no import to notice.
            self._hidden = {name: sys.modules.pop(name) for name in _own_modules()}
        for name, source in code.sources.items():
            if self._sources.setdefault(name, source).text != source.text:
                raise InputError(
                    f"{self._sources[name].path} and {source.path} would both be the module "
                    f"{name} in one run. Rename one of them."
                )
        main = code.sources[code.module]
        sys.path += [str(main.path.parent), str(Path.cwd())]

    def _stray_name(self, path: Path) -> str | None:
        """None for a module that a library wrote and ran, as `torch.compile` does."""
        if not path.is_file():
            return None
        if path.is_relative_to(tempfile.gettempdir()) and path.stat().st_mtime > self._opened:
            return None
        for name, module in list(sys.modules.items()):
            file = _file_of(module)
            if Path(file).name == path.name and Path(file).resolve() == path:
                return name if is_own(name, file) else None
        return f"<{path.parent.name}/{path.stem}>"


@contextmanager
def importing() -> Iterator[Imports]:
    """The imports of the run under way, or else new ones that leave the process as it was."""
    global _active
    if _active is not None:
        yield _active
        return
    _active = imports = Imports()
    path, writes_no_bytecode = list(sys.path), sys.dont_write_bytecode
    sys.meta_path.insert(0, imports)
    try:
        with chdir("."):
            yield imports
    finally:
        _active = None
        sys.meta_path.remove(imports)
        sys.path[:], sys.dont_write_bytecode = path, writes_no_bytecode
        imports.close()


def _file_of(module: object) -> str:
    # A lazy module would import something to answer `getattr`.
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return file if isinstance(file, str) else ""


def _is_own_file(file: str) -> bool:
    return file.endswith(".py") and is_own("", file) and not file.startswith(_OUR_FOLDERS)


def _own_modules() -> list[str]:
    """Those in files, and the packages above them, which hold them as attributes."""
    files = {name: _file_of(module) for name, module in list(sys.modules.items())}
    own = {name for name, file in files.items() if _is_own_file(file) and is_own(name, file)}
    tops = {name.partition(".")[0] for name in own}
    return [
        name
        for name, file in files.items()
        if name in own or (not file and name.partition(".")[0] in tops and _is_folder(name))
    ]


def _is_folder(name: str) -> bool:
    return hasattr(sys.modules[name], "__path__")


@cache
def _watch_executions() -> None:
    """An audit hook sees every module that runs, also through `runpy` or a loader of its own."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and _active is not None and isinstance(arguments[0], CodeType):
            _active.note_execution(arguments[0].co_filename)

    sys.addaudithook(hook)


def _seeded_torch(seed: int) -> ModuleSpec | None:
    """torch, to be seeded before the file that imports it can draw from it."""
    spec: Any = PathFinder.find_spec("torch")
    if spec is None:
        return None
    execute = spec.loader.exec_module

    def execute_and_seed(torch: Any) -> None:
        execute(torch)
        torch.manual_seed(seed)

    spec.loader.exec_module = execute_and_seed
    return spec  # type: ignore[no-any-return]
