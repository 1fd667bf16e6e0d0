"""Saving a compiled loop as machine code, so that later programs can run it without numba.

Loading numba takes about 0.35 s, even if it then finds the loop in its cache. But once a loop is
compiled, it needs nothing from numba, unless it makes an array or raises an error. So numba
compiles it just once, as a C function, and that is kept in a file. llvmlite, the library under
numba, loads such a file in about 0.03 s.

A C function takes only numbers. So each array is passed as its address and its shape, and the
function starts by making arrays of them again.
"""

import ctypes
import operator
import struct
import zlib
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, islice
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

from llvmlite import binding as llvm

from peaslab.common.errors import InputError
from peaslab.common.files import replacing

Loop = Callable[..., Any]
# It is given one list of numbers three times: as addresses, integers and floats. Then the results.
C_FUNCTION = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)


class MachineCode:
    """A loop's machine code for each kind of arguments, in files whose names start with `stem`.

    The loop's result must be annotated: None, a type of number, or a tuple of those.
    `prepare` makes the loop and its helpers known to numba, or raises `ImportError`.
    """

    def __init__(self, loop: Loop, stem: Path, prepare: Callable[[], None]) -> None:
        self.loop, self.stem, self.prepare = loop, stem, prepare
        returns = loop.__annotations__["return"]
        self.result_types = get_args(returns) or ((returns,) if returns else ())
        self.room_for_results = ctypes.c_double * len(self.result_types)
        self._function = cache(self._find)

    def __call__(self, *arguments: Any) -> Any:
        """The loop's result, or `NotImplemented` if this call cannot be made without numba."""
        kinds: list[Any] = []
        numbers: list[int] = []
        _flatten(arguments, kinds, numbers)
        if not (function := self._function(tuple(kinds))):
            return NotImplemented
        given, results = array("q", numbers).tobytes(), self.room_for_results()
        function(given, given, given, results)
        values = tuple(map(operator.call, self.result_types, results))
        return values if len(values) > 1 else values[0] if values else None

    def _find(self, kinds: tuple[Any, ...]) -> Loop | None:
        if None in kinds:
            return None
        details = repr((list(_expressions(iter(kinds), count())), _processor()))
        file = Path(f"{self.stem}_{zlib.crc32(details.encode()):08x}.o")
        try:
            code = (data := file.read_bytes() if file.exists() else b"")[4:]
            if data[:4] != _checksum(code):  # LLVM would crash on a damaged file
                with replacing(file, binary=True) as saved:
                    saved.write(_checksum(code := self._compile(kinds)) + code)
        except (ImportError, InputError, OSError):  # no numba, or no folder to write in
            return None
        return _load(code) if code else None

    def _compile(self, kinds: tuple[Any, ...]) -> bytes:
        """The machine code, or nothing if it would call any of numba's own functions."""
        self.prepare()
        import numba
        import numpy

        call = f"loop({', '.join(_expressions(iter(kinds), count()))})"
        results = ", ".join(f"results[{place}]" for place in range(len(self.result_types)))
        space = {kind.__name__: kind for kind in kinds if hasattr(kind, "_fields")}
        space |= {"loop": self.loop, "numba": numba, "numpy": numpy}
        exec(f"def run(addresses, ints, floats, results): {results or '_'} = {call}", space)
        signature = "void(CPointer(voidptr), CPointer(i8), CPointer(f8), CPointer(f8))"
        function = numba.cfunc(signature)(space["run"])
        return _alone(llvm.parse_assembly(function.inspect_llvm()), function.native_name)


def _checksum(code: bytes) -> bytes:
    return zlib.crc32(code).to_bytes(4)


def _flatten(values: tuple[Any, ...], kinds: list[Any], numbers: list[int]) -> None:
    """Add the kind of each value (None if C cannot take it), and the numbers that stand for it."""
    for value in values:
        if getattr(value, "ndim", 0) and (flags := value.flags).c_contiguous:
            kinds.append((value.dtype.char, value.ndim))
            if flags.writeable and value.size:  # this way is five times quicker
                numbers.append(ctypes.addressof(ctypes.c_char.from_buffer(value)))
            else:
                numbers.append(value.ctypes.data)
            numbers += value.shape
        elif isinstance(value, array):
            kinds.append((value.typecode, 1))
            numbers += value.buffer_info()
        elif isinstance(value, float):
            kinds.append(float)
            numbers += struct.unpack("q", struct.pack("d", value))  # the same bits
        elif isinstance(value, (int, Integral)):
            kinds.append(int)
            numbers.append(int(value))
        elif hasattr(value, "_fields"):
            kinds.append(type(value))
            _flatten(value, kinds, numbers)
        else:
            kinds.append(None)


def _expressions(kinds: Iterator[Any], places: Iterator[int]) -> Iterator[str]:
    """For each value that was flattened, the Python that makes it again."""
    for kind in kinds:
        if kind in (int, float):
            yield f"{kind.__name__}s[{next(places)}]"
        elif isinstance(kind, tuple):
            address, *shape = islice(places, 1 + kind[1])
            sizes = "".join(f"ints[{place}], " for place in shape)
            yield f"numba.carray(addresses[{address}], ({sizes}), numpy.dtype({kind[0]!r}))"
        else:
            parts = zip(kind._fields, _expressions(kinds, places), strict=False)
            yield f"{kind.__name__}({', '.join(f'{name}={part}' for name, part in parts)})"


def _alone(module: Any, name: str) -> bytes:
    """The machine code of one function, without numba's handling of errors that cannot happen."""
    for part in (*module.functions, *module.global_variables):
        if not part.is_declaration and part.name != name:
            part.linkage = "internal"  # so that LLVM may remove it
    module.get_function(name).name = "run"
    builder = llvm.create_pass_builder(_machine(), llvm.create_pipeline_tuning_options(2))
    builder.getModulePassManager().run(module, builder)
    outside = [each.name for each in module.functions if each.is_declaration]
    alone = all(each.startswith("llvm.") for each in outside)
    return _machine().emit_object(module) if alone else b""


def _load(code: bytes) -> Loop:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    function = C_FUNCTION(engine.get_function_address("run"))
    function.engine = engine  # type: ignore[attr-defined]  # the code lives as long as it does
    return function


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system, and then goes by the name
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine() -> Any:
    """What LLVM makes code for, with the settings that numba has."""
    triple, cpu, features = _processor()
    reloc = "static" if triple.startswith("x86") else "default"
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu, features, 3, reloc, "jitdefault", jit=True)
