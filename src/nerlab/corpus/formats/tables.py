"""CSV with a token a row, as spreadsheets and Kaggle have it."""

import csv
import io
from sys import intern

from nerlab.corpus.formats.base import Request
from nerlab.corpus.formats.columns import HEADER_LINES, NEW_DOCUMENT
from nerlab.corpus.formats.layout import Row, heading_columns


def csv_delimiter(text: str, request: Request) -> str | None:
    """Return the delimiter if the text is a table with a header, or its name ends in `.csv`."""
    first_lines = text[:100_000].split("\n")[:HEADER_LINES]
    is_quoted = '\n"\t' not in text and '\t"\t' not in text  # else `"` is a token
    for delimiter in ",;\t" if is_quoted else ",;":
        rows = (next(csv.reader([line], delimiter=delimiter), []) for line in first_lines)
        if any(heading_columns(tuple(map(str.strip, row)), request) for row in rows):
            return delimiter
    if request.path.suffix.lower() == ".csv":
        counts = {mark: sum(mark in line for line in first_lines) for mark in ",;"}
        if 2 * max(counts.values()) > len([line for line in first_lines if line.strip()]):
            return max(counts, key=counts.__getitem__)
    return None


def csv_rows(text: str, delimiter: str, request: Request) -> list[Row]:
    """Return a row for each line of the text, without the empty columns on its right."""
    reader, rows = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True), list[Row]()
    try:
        for cells in reader:
            row = tuple(intern(" ".join(cell.split("\n")).strip(" \t")) for cell in cells)
            is_opener = any(cell.upper() == NEW_DOCUMENT[0] for cell in row[:3])
            is_comment = len(row) == 1 and row[0].startswith("#")
            rows.append(NEW_DOCUMENT if is_opener else row if any(row) and not is_comment else ())
            rows += [()] * (reader.line_num - len(rows))  # a quoted cell may span lines
    except csv.Error as error:
        raise request.fault(len(rows) + 1, f"not valid CSV: {error}") from None
    width = max((index + 1 for row in {*rows} for index, cell in enumerate(row) if cell), default=0)
    return [row[:width] for row in rows]
