"""Writing a table of scores for people to read."""

import html
import json
import re
from typing import Any

import pandas as pd

FRACTION_COLUMN = re.compile(r"precision|recall|f1|accuracy|share|coverage|spread|gain|low|high")


def cell_text(column: str, value: Any) -> str:
    """Write a value for reading: fractions as percentages, and differences with a sign."""
    if isinstance(value, float) and FRACTION_COLUMN.search(column):
        return format(100 * value, "+.2f" if column in ("gain", "low", "high") else ".2f")
    if isinstance(value, float):
        return format(value, ",.1f" if column.endswith("seconds") and value >= 1 else ",.2f")
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


def table_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows in JSON's types."""
    return list(json.loads(table.to_json(orient="records")))


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return the same table as text."""
    rows = [[cell_text(*cell) for cell in row.items()] for row in table_rows(table)]
    return pd.DataFrame(
        rows, columns=[c.replace("_", " ").replace("f1", "F1") for c in table.columns]
    )


def table_html(table: pd.DataFrame, caption: str) -> str:
    """Return the table under its caption, with every cell escaped."""
    grid = readable(table).to_html(index=False, border=0, justify="left")
    return f'<div class="results"><p><b>{html.escape(caption)}</b></p>{grid}</div>'
