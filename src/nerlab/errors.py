"""Errors that a user can mend."""

import sys
from typing import Any


class InputError(Exception):
    """Something is wrong with a file or setting; the message says what, and what to do."""

    def _render_traceback_(self) -> list[str]:
        """Let a notebook show the message alone: the fault is not in the code."""
        return [f"{type(self).__name__}: {self}"]


class DataUnavailable(InputError):
    """An input is neither on this machine nor downloadable."""


def report_briefly(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    """Let a script, too, show such an error as its message alone."""
    if isinstance(error, (InputError, OSError, KeyboardInterrupt)):
        print(f"error: {str(error) or 'interrupted'}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
