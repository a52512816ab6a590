"""Worker processes that stop when the process that started them is killed."""

import os
import threading
import time
from typing import Any

from joblib import Parallel


def exit_with_parent(parent: int) -> None:
    """Watch, in a worker, whether its parent is still there."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # Windows never gives a process another parent
        threading.Thread(target=watch, daemon=True).start()


def worker_pool(workers: int, **options: Any) -> Parallel:
    """Return joblib's `Parallel`, with such workers."""
    return Parallel(workers, initializer=exit_with_parent, initargs=(os.getpid(),), **options)
