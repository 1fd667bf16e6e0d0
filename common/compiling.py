"""The one switch to numba. A *kernel* is an inner loop that is compiled once that pays.

    @kernel
    def total(numbers):
        result = 0.0
        for number in numbers:
            result += square(number)  # a plain function, which is compiled with its caller
        return result

A kernel runs as plain Python until it has done about as much work as starting the compiler would
cost, so a small job never waits for numba. Work is counted, never timed, in units of about one
array entry handled in Python, or a tenth of a microsecond. If numba is missing, or has no folder to
keep its code in, the kernel stays in Python. Both ways must give the same numbers, so test
`total.loop` against `total.compiled`.

Most kernels are saved as machine code, which later programs load without numba. That is so much
quicker that they turn to it far sooner; see `machine_code.py`.
"""

import inspect
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, overload

LOAD_NUMBA = 4_000_000  # the work that Python does in the time that it takes to load numba
LOAD_KERNEL = 200_000  # and then to load one kernel
LOAD_LLVM, LOAD_SAVED = 200_000, 20_000  # the same for llvmlite, and a kernel's saved machine code
DEBUGGING = {"NUMBA_BOUNDSCHECK", "NUMBA_DISABLE_JIT"}  # saved machine code would ignore these

Loop = Callable[..., Any]


def entries(*arguments: Any) -> int:
    """The work of a loop that goes once through each of its arrays."""
    return sum(argument.size for argument in arguments if _is_array(argument))


def _is_array(value: Any) -> bool:
    """A loop that uses no NumPy should not have to wait for it to load."""
    return "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].ndarray)


class Kernel:
    """A loop with its count of work. Make one with `kernel`, and call it with plain arguments."""

    __shared__ = True
    spent_by_all = spent_by_views = 0.0  # small jobs can add up to a big one

    def __init__(
        self, loop: Loop, work: Loop = entries, views: bool = False, allocates: bool = True
    ) -> None:
        update_wrapper(self, loop)
        self.loop, self.work, self.views, self.allocates = loop, work, views, allocates
        self.spent, self.loaded = 0.0, False
        # Other systems link machine code in their own ways, so they leave that to numba.
        self.can_be_saved = views and sys.platform == "linux" and DEBUGGING.isdisjoint(os.environ)

    def __call__(self, *arguments: Any) -> Any:
        if not self.loaded:
            self.spend(self.work(*arguments))
        if self.start_up() <= 0:
            if (
                self.machine_code
                and (result := self.machine_code(*arguments)) is not NotImplemented
            ):
                return result
            if self.compiled:
                return self.compiled(*arguments)
        if self.views:
            arguments = tuple(a.data if _is_array(a) else a for a in arguments)
        return self.loop(*arguments)

    def spend(self, work: float) -> None:
        """Count work that the compiled loop could have done, or that is sure to come."""
        self.spent += work
        Kernel.spent_by_all += work
        Kernel.spent_by_views += work * self.views

    def start_up(self) -> float:
        """How much more work it takes before compiling pays."""
        if self.loaded:
            return 0
        llvm = 0 if "llvmlite" in sys.modules else LOAD_LLVM - Kernel.spent_by_views
        if self.can_be_saved and max(llvm, LOAD_SAVED - self.spent) <= 0 and self._is_saved:
            return 0
        numba = 0 if "numba" in sys.modules else LOAD_NUMBA - Kernel.spent_by_all
        return max(0, numba, LOAD_KERNEL - self.spent)

    @cached_property
    def compiled(self) -> Loop | None:
        """The loop under numba, or None if this machine cannot compile it."""
        self.loaded = True
        return _compile(self.loop, self.allocates)

    @cached_property
    def machine_code(self) -> Loop | None:
        """The loop without numba, if it is of that kind and llvmlite is there."""
        self.loaded = True
        if self.can_be_saved:
            with suppress(ImportError):
                from peaslab.common.machine_code import MachineCode

                return MachineCode(self.loop, self._stem, partial(_prepare, self.loop))
        return None

    @cached_property
    def _stem(self) -> Path:
        """How the names of its files of machine code start."""
        beside = Path(cache_from_source(inspect.getfile(self.loop))).parent
        name = f"{self.loop.__name__}_{_checksum(self.loop)}"
        return Path(os.environ.get("NUMBA_CACHE_DIR") or beside, name)

    @cached_property
    def _is_saved(self) -> bool:
        return any(self._stem.parent.glob(f"{self._stem.name}_*.o"))


@overload
def kernel(loop: Loop, /) -> Kernel: ...
@overload
def kernel(
    *, work: Loop = ..., views: bool = ..., allocates: bool = ...
) -> Callable[[Loop], Kernel]: ...
def kernel(loop: Loop | None = None, /, **options: Any) -> Any:
    """Mark a function as a kernel. It may call plain functions, but not other kernels.

    `work` takes the loop's arguments and gives the work of that call. By default it is the number
    of entries in the arrays. `views=True` says that the loop only takes `len` of its arrays,
    slices and iterates over flat ones, reads and writes single entries, and returns only numbers.
    Python is then given memoryviews, which are about three times quicker, and the compiled loop is
    saved as machine code. `allocates=False` says that the loop makes no array or list, so numba
    need not count references to each slice.
    """
    return partial(Kernel, **options) if loop is None else Kernel(loop, **options)


def _compile(loop: Loop, allocates: bool) -> Loop | None:
    try:
        _prepare(loop)
    except ImportError:
        return None
    import numba

    # numba watches only the loop's own file for edits, so the name of its cache covers the rest.
    loop.__qualname__ += f"_{_checksum(loop)}"
    options: Any = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": allocates}
    try:
        compiled: Loop = numba.njit(**options)(loop)
    except RuntimeError:  # No folder can be written. Nothing is compiled until the first call.
        return None
    return compiled


def _prepare(loop: Loop) -> None:
    """Load numba, and let it call the loop and its helpers."""
    import_module("numba")
    _load_without_blas()
    for function in _needs(loop)[0]:
        _register(function)


def _checksum(loop: Loop) -> str:
    """It changes with any edit to the loop, to what it uses, or to how it is compiled."""
    functions, constants = _needs(loop)
    files = {Path(inspect.getfile(function)) for function in functions}
    files |= {Path(__file__), Path(__file__).with_name("machine_code.py")}
    checksum = zlib.crc32(repr(constants).encode())
    for file in filter(Path.is_file, sorted(files)):
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{checksum:08x}"


def _load_without_blas() -> None:
    """This part of numba imports scipy.linalg, which is slow, only to speed up `np.convolve`."""
    if (blas := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]  # importing it now fails at once
        try:
            with suppress(ImportError):
                import_module("numba.np.arraymath")
        finally:
            del sys.modules[blas]


@cache
def _register(helper: Loop) -> None:
    from numba.extending import register_jitable

    register_jitable(forceinline=True, error_model="numpy")(helper)


def _needs(loop: Loop) -> tuple[list[Loop], list[Any]]:
    """A loop and the functions that it calls, directly or not, and the global numbers they read."""
    functions, constants = [loop], []
    for function in functions:
        for value in _globals_used(function):
            if isinstance(value, int | float):
                constants.append(value)
            elif inspect.isfunction(value) and value not in functions:
                functions.append(value)
    return functions, constants


def _globals_used(function: Loop) -> Iterator[Any]:
    """What a function may mean by `name` or by `module.name`. numba knows NumPy's own functions."""
    names, space = list(names_in(function.__code__)), function.__globals__
    values = [space[name] for name in names if name in space]
    for module in [value for value in values if isinstance(value, ModuleType)]:
        values += [vars(module)[name] for name in names if name in vars(module)]
    return (v for v in values if not str(getattr(v, "__module__", "")).startswith("numpy"))


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):  # such as a comprehension
            yield from names_in(inner)
