"""Finding the files in a folder or zip of pages, and streaming their text."""

import bz2
import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from nerlab.errors import InputError
from nerlab.files import decode

BLOCK_BYTES = 4_000_000  # read this much at a time, so memory does not grow with a file
MAX_PAGE_BYTES = 50_000_000  # the longest Wikipedia article is under 1 MB


def page_files(source: Traversable) -> Iterator[Traversable]:
    """List the files in a folder or zip, at any depth, but for what is clearly no page."""
    if isinstance(source, Path) and source.suffix.lower() == ".zip" and source.is_file():
        try:
            source = zipfile.Path(source)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(f"{source}: not a whole zip file; is it still uploading?") from None
    if source.is_dir():
        clutter = (".", "readme", "__macosx", "thumbs.db", "desktop.ini")
        for child in sorted(source.iterdir(), key=lambda child: child.name):
            is_browsers = (
                child.name.endswith("_files")
                and any(  # a saved page's pictures
                    source.joinpath(child.name[:-6] + ending).is_file()
                    for ending in (".html", ".htm")
                )
            )
            if not (is_browsers or child.name.lower().startswith(clutter)):
                yield from page_files(child)
    elif source.is_file():
        yield source


def numbered_lines(file: Traversable) -> Iterator[tuple[int, str]]:
    """Give the lines that are not empty, each with its number. A .gz or .bz2 file is unpacked."""
    unpackers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
    unpack, first = unpackers.get(Path(file.name).suffix.lower(), nullcontext), 1
    try:
        with file.open("rb") as packed, unpack(packed) as stream:
            while block := stream.read(BLOCK_BYTES):
                rest_of_line = stream.readline(MAX_PAGE_BYTES)
                if len(rest_of_line) == MAX_PAGE_BYTES:
                    raise InputError(f"{file}: a line is over {MAX_PAGE_BYTES // 10**6} MB long")
                lines = decode(block + rest_of_line).split("\n")
                for number, line in enumerate(lines, first):
                    if line := line.strip("\ufeff \t"):
                        yield number, line
                first += len(lines) - 1
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{file}: cannot be read: {error}") from None
