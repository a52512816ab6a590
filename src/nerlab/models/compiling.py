"""Compiling a loop with numba, once it has enough work to repay the wait."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled_after(patience: int) -> Callable[[Loop], Loop]:
    """Run a loop as plain Python until its first arguments add up to `patience` elements.

    Loading numba takes half a second, far longer than Python needs for one sentence.
    """

    def decorate(loop: Loop) -> Loop:
        work, compiled = 0, None

        @wraps(loop)
        def call(array: Any, *others: Any) -> Any:
            nonlocal work, compiled
            work += array.size
            if work > patience and not compiled:
                import numba

                compiled = numba.njit(loop, nogil=True)
                if loop.__module__ != "__main__":  # a notebook's code has no file to be kept beside
                    with suppress(RuntimeError):  # nor may a read-only machine keep any
                        compiled.enable_caching()
            return (compiled or loop)(array, *others)

        vars(call)["plain_loop"] = loop
        return cast(Loop, call)

    return decorate
