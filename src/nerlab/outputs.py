"""The one rule by which a command may replace a file.

A file is replaced only if it is empty, or is an earlier result of the same kind; and never if it is
one of the command's inputs. A model or a report is known by how it begins. For other results, such
as a list of names, we keep a checksum, so that a file which the user has edited stays too.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nerlab.errors import InputError
from nerlab.files import check_writable, write_file


class OutputKind(NamedTuple):
    """A kind of result: its name in messages, and the bytes that only such a file begins with."""

    name: str
    mark: bytes = b""

    def check(self, path: Path, inputs: Iterable[Path | None] = ()) -> None:
        """Refuse, before any long work, a path that cannot or must not be written."""
        if path.is_file():
            if any(other and other.exists() and path.samefile(other) for other in inputs):
                raise InputError(f"{path} is also an input, so it stays; choose another name")
            if path.stat().st_size and not self.is_earlier_result(path):
                raise InputError(
                    f"{path} exists and is not {self.name} that nerlab wrote, so it stays; "
                    "choose another name, or delete it"
                )
        check_writable(path)

    def write(self, path: Path, content: bytes) -> None:
        """Write a result whole or not at all, under the rule."""
        self.check(path)
        if not self.mark:  # noted first, so that a run beside this one never sees it unrecorded
            with suppress(OSError, RuntimeError):  # without a record, the file is never replaced
                write_file(self.record(hashlib.sha256(content).hexdigest(), path), b"")
        write_file(path, content)

    def is_earlier_result(self, path: Path) -> bool:
        """Tell whether a file is a result of this kind."""
        with path.open("rb") as file:
            if self.mark:
                return file.read(len(self.mark)) == self.mark
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        with suppress(OSError, RuntimeError):
            return self.record(checksum, path).exists()
        return False

    def record(self, checksum: str, path: Path) -> Path:
        """Name the empty file which says that we wrote this content to this path."""
        key = hashlib.sha256(os.fsencode(f"{self.name} {checksum} {path.resolve()}")).hexdigest()
        folder = Path(os.getenv("XDG_STATE_HOME") or "~/.local/state").expanduser()
        return folder / "nerlab" / "written" / key
