"""Streaming the rows of a CSV or JSONL file, for `nerlab tag --column`."""

import csv
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from nerlab.corpus.formats.columns import HEADER_LINES
from nerlab.errors import InputError
from nerlab.inference.streams import PIECE_CHARACTERS


class TableRow(NamedTuple):
    """The line on which a row begins, the name of its column of text, and all of its fields."""

    line: int
    column: str
    fields: dict[str, Any]
    is_json: bool = False

    def other_fields(self, taken: tuple[str, ...]) -> dict[str, Any]:
        """Return all fields but the text. A name that the output needs gets `row_` before it."""
        fields = {}
        for name, value in self.fields.items():
            if name != self.column:
                own_name = name
                while name in taken or name != own_name and name in self.fields:
                    name = f"row_{name}"
                fields[name] = value
        return fields

    @property
    def text(self) -> str:
        """Return the text to tag; a missing value is an empty text."""
        value = self.fields.get(self.column)
        return "" if value is None else str(value)


def matching(column: str, names: list[str]) -> str | None:
    """Return the name that is `column`, if need be in another letter case."""
    return (
        column if column in names else next((n for n in names if n.lower() == column.lower()), None)
    )


def json_rows(lines: Iterator[str], column: str, name: str) -> Iterator[TableRow]:
    """Read an object from each line. A row may lack the column, as long as one of them has it."""
    keys, is_found = dict[str, None](), False
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                fields = json.loads(line, parse_constant=lambda _: None)
                own = matching(column, list(fields.keys()))
            except (AttributeError, RecursionError, ValueError):
                raise InputError(
                    f"{name}, line {number}: expected one JSON object a line"
                ) from None
            if isinstance(fields.get(own), list | dict):
                raise InputError(f"{name}, line {number}: {own!r} is not a text")
            is_found, keys = is_found or bool(own), keys or dict.fromkeys(fields)
            if not is_found and number > 1000:
                break
            yield TableRow(number, own or column, fields, is_json=True)
    if not is_found:
        raise InputError(f"{name}: has no field {column!r}, but {', '.join(keys)[:200]}")


def csv_rows(lines: Iterator[str], column: str, name: str) -> Iterator[TableRow]:
    """Read the rows below the header, which also tells the delimiter."""
    csv.field_size_limit(max(PIECE_CHARACTERS, csv.field_size_limit()))
    first_lines = list(islice(lines, HEADER_LINES))
    headers = (
        (
            index,
            delimiter,
            [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])],
        )
        for index, line in enumerate(first_lines)
        for delimiter in ",;\t|"
    )
    if not (found := next((header for header in headers if matching(column, header[2])), None)):
        raise InputError(
            f"{name}: has no column {column!r} in its header, {first_lines[0].strip()[:200]!r}"
        )
    index, delimiter, header = found
    names = [n if n and n not in header[:at] else f"{n}_{at + 1}" for at, n in enumerate(header)]
    own, line = matching(column, header) or column, index + 2
    reader = csv.reader(chain(first_lines[index + 1 :], lines), delimiter=delimiter, strict=True)
    try:
        for cells in reader:
            if any(cells[len(names) :]):
                raise csv.Error(
                    f"{len(cells)} cells, but the header has {len(names)}; quote the text"
                )
            if any(map(str.strip, cells)):
                yield TableRow(line, own, dict(zip(names, cells, strict=False)))
            line = index + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: not valid CSV: {error}") from None


def table_rows(lines: Iterator[str], column: str, name: str) -> Iterator[TableRow]:
    """Read a table; its first line tells whether it is JSON lines or CSV."""
    before = []
    for line in lines:
        before.append(line)
        if line.strip():
            read = json_rows if line.lstrip().startswith("{") else csv_rows
            yield from read(chain(before, lines), column, name)
