"""The decorators that compile hot loops, and all that relies on Numba's internals.

Each use says what it buys. They are why pyproject.toml bounds Numba's version from above.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, is_jitted, overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a function anew for each integer width and each constant that it is called with.
as_int = cast(Callable[[Any], int], np.int64)
as_bool = cast(Callable[[Any], bool], np.bool_)

# No wrapper for C callers is ever used, and each takes time to compile.
_KERNEL = {"nogil": True, "no_cfunc_wrapper": True}
# Counting references to the arrays would take longer than a step's own work.
_STEP = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True}

LINE_BYTES = 64  # So many fill a line of the cache, and the widest registers.

_shared_steps: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It is cached on disk and releases the interpreter lock."""
    return _cached(_compiled(function, **_KERNEL))


def lean_kernel(function: Function) -> Function:
    """Compile a `kernel` that makes no array. It counts no references, so a call costs less."""
    return _cached(_compiled(function, **_KERNEL, _nrt=False))


def step(function: Function) -> Function:
    """Compile a small function that only kernels call. It cannot allocate, so it counts no references."""
    return _compiled(function, **_STEP, no_cpython_wrapper=True)


def shared_step(function: Function) -> Function:
    """Make a `step` that stays a plain function, so that Python can call it too."""
    _shared_steps.append(function)
    return cast(Function, register_jitable(error_model="numpy", **_STEP)(function))


def step_by_kind(steps: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """Make one `step` of several. The class of its first argument, a named tuple, chooses among them."""

    def choose(first: Any, *rest: Any) -> Any:
        return steps[type(first)](first, *rest)

    def compile_choice(first, *rest):  # type: ignore[no-untyped-def]  # Numba compares the two signatures.
        chosen = steps[first.instance_class]
        return lambda first, *rest: chosen(first, *rest)

    overload(choose, jit_options=_STEP, strict=False)(compile_choice)
    # Its name stands for all that it may call, as `_compiled` needs.
    choose.__qualname__ = repr(
        sorted(_fingerprint(getattr(each, "py_func", each)) for each in steps.values())
    )
    _shared_steps.append(choose)
    return choose


def bound_to(compiled: Callable[..., Any], *arguments: Any) -> Any:
    """Return the kernel's machine code for these argument types, which skips the type checks of each call."""
    return cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_context: Any, word: Any) -> Any:
    """In a kernel, count the set bits of a word in one instruction. Numba has no public way to."""
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(_context: Any, word: Any) -> Any:
    """In a kernel, find the lowest set bit of a word in one instruction."""
    return word(word), lambda context, builder, _signature, arguments: builder.cttz(
        arguments[0], context.get_constant(numba.boolean, False)
    )


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, start to bring an item of a contiguous array into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # To read, for every level, as data.

    return numba.void(array, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_line(_context: Any, sums: Any, to: Any, values: Any, start: Any) -> Any:
    """In a kernel, add `LINE_BYTES` of one contiguous array to another of its type, at flat indices.

    Numba would add so few one by one.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        size = sums.dtype.bitwidth // 8
        line = ir.VectorType(context.get_data_type(sums.dtype), LINE_BYTES // size).as_pointer()
        target, source = (
            builder.bitcast(builder.gep(context.make_array(kind)(context, builder, array).data, [at]), line)
            for kind, array, at in ((sums, *arguments[:2]), (values, *arguments[2:]))
        )
        total = builder.fadd(builder.load(target, align=size), builder.load(source, align=size))
        builder.store(total, target, align=size)

    return numba.void(sums, numba.int64, values, numba.int64), generate


def _cached(compiled: Function) -> Function:
    # Numba refuses if it can write neither beside the source nor in the user's cache folder,
    # and fails if the source's path is not text.
    if is_jitted(compiled):
        with suppress(RuntimeError, UnicodeError):
            cast(Any, compiled).enable_caching()
    return compiled


def _compiled(function: Function, **options: Any) -> Function:
    # Numba's cache misses a change in a callee from another file, but it is keyed by this name.
    known = function.__globals__.values()
    steps = [value.py_func for value in known if is_jitted(value)]
    steps += [shared for shared in _shared_steps if any(value is shared for value in known)]
    callees = {_fingerprint(each) for each in steps if each.__module__ != function.__module__}
    if callees:
        function.__qualname__ += f"_{zlib.crc32(repr(sorted(callees)).encode()):08x}"
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def _fingerprint(function: Callable[..., Any]) -> tuple[str, int]:
    return function.__qualname__, _checksum(function.__code__.co_filename)


@cache
def _checksum(source: str) -> int:
    return zlib.crc32(Path(source).read_bytes())
