"""Reading text and writing files safely."""

import codecs
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nerlab.errors import InputError


def as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read just the bytes that are not UTF-8 as Windows would, and go on after them."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


def marked_encoding(data: bytes) -> str:
    """Name the encoding that a byte-order mark at the start announces; without one, UTF-8."""
    encoding = json.detect_encoding(data)
    return "utf-8" if encoding.endswith(("-le", "-be")) else encoding  # those are only guesses


def decode(data: bytes) -> str:
    """Turn bytes into text with Unix line ends, however an editor saved them."""
    codecs.register_error("windows-1252", as_windows_1252)
    text = data.decode(marked_encoding(data), errors="windows-1252")
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a place where its result could not go."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: is read-only")
    if (path.is_file() or not path.exists()) and not (
        folder.is_dir() and os.access(folder, os.W_OK)
    ):
        raise InputError(f"{path}: cannot write in {folder}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
        yield path
        return
    target = path.resolve()  # a link stays, and the file behind it changes
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if target.exists():
            draft.touch()
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:  # such as a full disk: name the file that the user knows
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    """Write a whole file, or leave the old one as it was."""
    with replacing(path) as draft:
        draft.write_bytes(content)
