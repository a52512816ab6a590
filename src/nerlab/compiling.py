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
            if work <= patience:
                return loop(array, *others)
            import numba

            try:
                compiled = compiled or numba.njit(loop, nogil=True, cache=True)
                return compiled(array, *others)
            except Exception:  # a full or damaged cache fails in many ways, before the loop runs
                if compiled:
                    with suppress(Exception):
                        compiled.recompile()  # empties the cache, for the next process
                compiled = numba.njit(loop, nogil=True)
                return compiled(array, *others)

        return cast(Loop, call)

    return decorate
