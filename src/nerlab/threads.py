"""Holding NumPy's matrix products to one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

thread_pools = cache(ThreadpoolController)
TURN = threading.RLock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread inside this block, which Python threads enter in turn.

    Threads gain nothing on our small matrices, and on some CPUs their number changes the rounding.
    The limit holds for the whole process, and only the thread that set it can lift it.
    """
    with TURN, thread_pools().limit(limits=1, user_api="blas"):
        yield
