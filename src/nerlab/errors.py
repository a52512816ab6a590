"""Errors that a user can mend."""

import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any


class InputError(Exception):
    """Something is wrong with a file or setting; the message says what, and what to do."""

    def _render_traceback_(self) -> list[str]:
        """Let a notebook show the message alone: the fault is not in the code."""
        return [f"{type(self).__name__}: {self}"]


class DataUnavailable(InputError):
    """An input is neither on this machine nor downloadable."""


@contextmanager
def worker_deaths_explained() -> Iterator[None]:
    """Say in one line what joblib says in forty."""
    try:
        yield
    except BrokenExecutor:
        raise InputError("a worker was killed, most likely for lack of memory; use fewer") from None


def explain_errors_briefly() -> None:
    """Let a script, too, show such an error as its message alone."""

    def report(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        if isinstance(error, (InputError, OSError, KeyboardInterrupt)):
            print(f"error: {str(error) or 'interrupted'}", file=sys.stderr)
        else:
            sys.__excepthook__(kind, error, traceback)

    sys.excepthook = report
