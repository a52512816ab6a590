"""Running a program, and watching its time and the memory of all its processes together."""

import time
from contextlib import suppress
from typing import Any

import psutil


def watched(command: list[Any], **options: Any) -> tuple[int, float, float]:
    """Its exit status, its seconds, and its peak of resident memory in MB."""
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(list(map(str, command)), **options)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children(recursive=True)]))
        time.sleep(min((time.perf_counter() - start) / 30, 0.5))  # so that watching costs little
    return int(run.returncode), time.perf_counter() - start, peak / 1e6
