"""Loading `file.py` as it would run from its own folder, whatever else has been loaded.

Two folders may each have a `utils.py`, and a student may have a `queue.py`. Python has one table
of modules by name, so a file's `import` goes through its `Folder`. That gives a neighbour its plain
name if the name is free, and otherwise one of its own.
"""

import builtins
import importlib
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from peaslab.common.files import require_input


def load_file(path: str | Path) -> ModuleType:
    """Run a user's Python file once, as a module that can import the files beside it."""
    import cloudpickle

    require_input(path)
    file = Path(path).resolve()
    source = file.read_bytes()
    # Its own name could hide a real module, or another file that is called the same.
    name = f"{file.stem.replace('.', '_')}_{zlib.crc32(bytes(file) + source):08x}"
    if name not in sys.modules:
        folder = folder_at(str(file.parent))
        importlib.invalidate_caches()
        module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = str(file), folder.package
        folder.adopt(module)
        try:
            exec(compile(source, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(module)  # no other process can import it by that name
    return sys.modules[name]


class Folder:
    """The `__import__` of the modules in one folder, and the finder that gives it to them."""

    def __init__(self, path: str) -> None:
        self.path, self.package = path, f"folder_{zlib.crc32(bytes(Path(path))):08x}"
        self.names: dict[str, str] = {}  # of the modules, in the folder and in `sys.modules`
        self.overruled: set[str] = set()  # those that are to be imported from elsewhere
        self.on_import: Any = None  # is told each module, and the names that are taken from it
        package = ModuleSpec(self.package, None, is_package=True)
        package.submodule_search_locations = [path]
        sys.modules.setdefault(self.package, module_from_spec(package))
        sys.meta_path.insert(0, self)
        if path not in sys.path:
            sys.path.append(path)  # for pickle, which looks for a class by its plain name

    def __reduce__(self) -> tuple[Any, ...]:
        return folder_at, (self.path,), {"names": self.names}

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top, dot, rest = name.partition(".")
        real = top if level else self.name_of(top)
        module = builtins.__import__(real + dot + rest, globals, locals, fromlist, level)
        if self.on_import:
            self.on_import(module if fromlist else sys.modules[real + dot + rest], fromlist or ())
        if module is importlib:
            module = ModuleType("importlib")
            vars(module).update(vars(importlib), import_module=self.import_module)
        return sys.modules[real] if real != top and not fromlist else module

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        top, dot, rest = resolve_name(name, package).partition(".")
        module = importlib.import_module(self.name_of(top) + dot + rest)
        if self.on_import:
            self.on_import(module, ())
        return module

    def name_of(self, name: str) -> str:
        """The name in `sys.modules` of the module that this folder's files know by this one."""
        if name not in self.names or self.names[name] not in sys.modules:
            self.names.pop(name, None)
            here = PathFinder.find_spec(name, [self.path])
            is_pythons = name in sys.builtin_module_names or name == "peaslab"
            if here is None or is_pythons or name in self.overruled:
                return name
            usual = None
            with suppress(ValueError):
                usual = find_spec(name)
            if not here.origin and usual and usual.origin:  # a mere folder hides no module
                return name
            is_free = usual and usual.origin and Path(usual.origin).resolve() == Path(here.origin)  # type: ignore[arg-type]
            self.names[name] = name if is_free else f"{self.package}.{name}"
        return self.names[name]

    def adopt(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        is_mine = top == self.package or self.names.get(top) == top
        if not is_mine or self.path not in sys.path:
            return None
        spec = PathFinder.find_spec(name, path or [self.path])
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(name, str(spec.origin), self)
        return spec


def importer_of(space: dict[str, Any]) -> Any:
    """The function that carries out the `import` statements of the module with these globals."""
    names = space.get("__builtins__")
    return names.get("__import__", __import__) if type(names) is dict else __import__


@cache
def folder_at(path: str) -> Folder:
    return Folder(path)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, folder: Folder) -> None:
        super().__init__(name, file)
        self.folder = folder

    def exec_module(self, module: ModuleType) -> None:
        self.folder.adopt(module)
        super().exec_module(module)
