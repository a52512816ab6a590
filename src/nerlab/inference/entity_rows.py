"""Writing tagged text as CSV: a row for each entity, safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from nerlab.corpus.formats.writing import as_json
from nerlab.corpus.marked_text import Entities
from nerlab.inference.records import Position

ENTITY_COLUMNS = ("line", "start", "end", "text", "label", "confidence", "file")
OTHER_FIELDS = "other_fields"  # as JSON, for the fields that the first row did not have
FORMULA = re.compile(r"(?![-+]?[\d.]+$)\s*[-+=@＝＋－＠]|[\t\r]")


def safe_cell(value: Any) -> Any:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    if isinstance(value, list | dict):
        return as_json(value)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """Return rows as CSV."""
    csv.writer(text := io.StringIO()).writerows(map(safe_cell, row) for row in rows)
    return text.getvalue()


def text_rows(found: Entities, position: Position, file: str | None) -> Iterator[tuple[Any, ...]]:
    """Give each entity with the line on which it starts, and its offsets in the whole input."""
    line, counted = position.line, 0
    for start, end, *rest in found:
        line, counted = line + found.source.count("\n", counted, start), start
        yield line, position.start + start, position.start + end, *rest, file


def field_cells(fields: dict[str, Any], columns: tuple[str, ...]) -> list[Any]:
    """Return a table row's fields in the order of the output's columns."""
    others = {name: value for name, value in fields.items() if name not in columns}
    return [(others or None) if name == OTHER_FIELDS else fields.get(name) for name in columns]
