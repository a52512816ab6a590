"""Reading the files, folders, tables and pipes of `nerlab tag`, a bounded part at a time."""

import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, cast

from nerlab.errors import InputError
from nerlab.inference.records import Position
from nerlab.inference.streams import arriving_text, line_groups, text_pieces
from nerlab.inference.table_rows import TableRow, table_rows


class TagOptions(NamedTuple):
    """How the input is cut into texts, and how the output looks."""

    form: str  # "jsonl", "csv", "conll", "html" or "text"
    by_line: bool = False
    column: str | None = None
    in_terminal: bool = False
    coloured: bool = False


class Source(NamedTuple):
    """A file to read; `-` is standard input."""

    file: str
    is_from_folder: bool = False


class Part(NamedTuple):
    """Some lines of one input, a piece of its text, or a table's row.

    `heading` is printed before it, and `columns` are the fields that CSV output has room for.
    """

    texts: list[str]
    by_line: bool
    file: str | None
    position: Position
    row: TableRow | None = None
    heading: str = ""
    columns: tuple[str, ...] = ()


def is_our_output(path: Path) -> bool:
    """Tell whether standard output goes to this file, which would then grow as we read it."""
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def list_sources(names: list[str], faults: list[Exception]) -> Iterator[Source]:
    """Give the named files, and those in the named folders at any depth that are not hidden."""
    for name in names:
        if name == "-" or not Path(name).is_dir():
            yield Source(name)
            continue
        paths: list[Path] = []
        for folder, folders, files in os.walk(name, onerror=faults.append):
            folders[:] = [f for f in folders if not f.startswith((".", "__MACOSX"))]
            paths += (Path(folder, file) for file in files if not file.startswith("."))
        paths = [p for p in paths if (p.is_file() or not p.exists()) and not is_our_output(p)]
        if not paths:
            faults.append(InputError(f"{name}: the folder has no file to tag"))
        yield from (Source(str(path), is_from_folder=True) for path in sorted(paths))


def read_parts(file: str, options: TagOptions) -> Iterator[Part]:
    """Read one input. Standard input is read line by line if it is typed."""
    named, position = None if file == "-" else file, Position()
    by_line, name = options.by_line or not named and sys.stdin.isatty(), named or "standard input"
    with Path(named).open("rb") if named else nullcontext(sys.stdin.buffer) as opened:
        keep_line_ends = options.form == "text" and not options.column
        text = arriving_text(cast(BufferedReader, opened), name, keep_line_ends)
        if options.column:
            lines = chain.from_iterable(line_groups(text, name))
            for row in table_rows(lines, options.column, name):
                yield Part([row.text], False, named, Position(row.line), row)
            return
        for texts in line_groups(text, name) if by_line else ([p] for p in text_pieces(text)):
            if any(texts):
                yield Part(texts, by_line, named, position)
                position = position.after("".join(texts))


def source_parts(source: Source, options: TagOptions, faults: list[Exception]) -> Iterator[Part]:
    """Give an input's parts up to any fault in it, which is added to `faults`."""
    parts = read_parts(source.file, options)
    try:
        if source.is_from_folder:  # reading ahead keeps the first bytes of a picture out
            yield from list(islice(parts, 2))
        yield from parts
    except (InputError, OSError) as fault:
        faults.append(fault)


def read_texts(names: list[str], by_line: bool, column: str | None) -> Iterator[str]:
    """Give the texts of all the inputs as `tag` would read them, but stop at any fault."""
    faults: list[Exception] = []
    sources = list(list_sources(names, faults))
    if faults:
        raise faults[0]
    for source in sources:
        for part in read_parts(source.file, TagOptions("jsonl", by_line, column)):
            yield from part.texts
