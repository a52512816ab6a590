"""Reading text and writing files safely."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4 import UnicodeDammit

from nerlab.errors import InputError


def decode(data: bytes) -> str:
    """Turn bytes into text with Unix line ends, however an editor saved them."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a place where its result could not go."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path}: cannot write in {folder}")
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:  # such as a full disk: name the file that the user knows
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
