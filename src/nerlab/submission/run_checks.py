"""Telling whether a notebook's outputs are those of one whole run of the code beside them."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from nbformat import NotebookNode

from nerlab.assignment.run_record import RECORD_START, code_checksum
from nerlab.submission.notebooks import cell_name, code_cells, printed

SHOWING = {"print", "print_report", "say", "show", "show_plot", "show_entities", "check", "summary"}


def always_shows(source: str) -> bool:
    """Tell whether a cell has output whenever it runs: at its top level, it prints or shows."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):  # such as a magic
        return False
    values = (s.value for s in statements if isinstance(s, ast.Expr | ast.Assign))
    called = {ast.unparse(v.func).rpartition(".")[2] for v in values if isinstance(v, ast.Call)}
    return bool(called & SHOWING)


def stale_cells(cells: list[NotebookNode], text: str) -> Iterator[tuple[NotebookNode, str]]:
    """Give each cell whose outputs may not be from its code, with the reason."""
    cells = [cell for cell in cells if code_checksum(cell.source) != code_checksum("")]
    if record := re.search(f"^{RECORD_START}(.*)", text, re.MULTILINE):
        ran = record[1].split()
        for cell in cells:
            if code_checksum(cell.source) not in ran:
                yield cell, "was added or changed after the run"
        latest_first = iter(reversed(ran))  # each search goes on from where the last one stopped
        for cell in reversed(cells):
            if code_checksum(cell.source) not in latest_first:
                yield cell, "did not run before the cells below it"
    for cell in cells:
        if always_shows(cell.source) and not cell.outputs:
            yield cell, "has lost its output"
    if any(cell.execution_count for cell in cells):  # Colab does not always save them
        for cell, following in pairwise(cells):
            if not cell.execution_count:
                yield cell, "has been cleared, or was never run"
            elif cell.execution_count > (following.execution_count or cell.execution_count):
                yield cell, "was run again after cells below it, which may no longer agree with it"


def why_unfinished(notebook: NotebookNode) -> str | None:
    """Say why the outputs are not those of one whole run on real data; None if they are."""
    cells = code_cells(notebook)
    for cell in cells:
        for output in cell.outputs:
            if output.output_type == "error":
                return f"{cell_name(notebook, cell)} ends in an error ({output.ename})"
    text = "\n".join(map(printed, cells))
    if re.search("^SAMPLE RUN", text, re.MULTILINE):
        return "its results are from the sample, not the real data"
    # A run prints its name first and last, which shows even where execution counts are not saved.
    started = re.search(r"^(Run of .+) started", text, re.MULTILINE)
    ends = [i for i, c in enumerate(cells) if started and f"{started[1]} finished" in printed(c)]
    if not ends:
        return "its last run did not reach the end"
    for cell, reason in stale_cells(cells[: ends[-1] + 1], text):
        return f"{cell_name(notebook, cell)} {reason}"
    return None


def contradicted_claims(notebook: NotebookNode) -> list[str]:
    """List the report's claims that the run has marked as contradicted."""
    outputs = (output for cell in code_cells(notebook) for output in cell.outputs)
    texts = (" ".join(output.get("data", {}).get("text/plain", "").split()) for output in outputs)
    return [text.partition(": ")[2] for text in texts if text.startswith("✘")]
