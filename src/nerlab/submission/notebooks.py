"""Reading a notebook, and telling what state it is in."""

import hashlib
import json
import warnings
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from nerlab.errors import InputError
from nerlab.files import decode

NOTEBOOK = "Project2_Notebook.ipynb"
PLUMBING = "# @title Plumbing:"  # in the source, because Colab may drop a cell's metadata
MAX_NOTEBOOK_BYTES = 100_000_000


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook as Jupyter or Colab saves it."""
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_NOTEBOOK_BYTES // 10**6} MB")
    try:
        stored = json.loads(decode(path.read_bytes()))
        with warnings.catch_warnings(action="ignore"):  # about cell ids, which Colab leaves out
            notebook: NotebookNode = nbformat.v4.to_notebook(stored)
            for cell in code_cells(notebook):
                cell.setdefault("execution_count", None)
                cell.setdefault("outputs", [])
            nbformat.validate(notebook, relax_add_props=True)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not a whole notebook: {error.msg}"
        ) from None
    except (AttributeError, KeyError, TypeError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{path}: not a Jupyter notebook ({cause})") from None
    notebook.metadata.pop("widgets", None)  # Colab's form of it breaks the HTML export
    return notebook


def notebook_text(notebook: NotebookNode) -> str:
    """Return the content of an .ipynb file."""
    return f"{nbformat.v4.writes(notebook)}\n"


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def fingerprint(cells: Iterable[NotebookNode]) -> str:
    """Return a hash of what the cells say, whatever their outputs."""
    content = json.dumps([(cell.cell_type, cell.source) for cell in cells])
    return hashlib.sha256(content.encode()).hexdigest()


def stamp(notebook: NotebookNode, name: str) -> str | None:
    """Return the fingerprint stored when the notebook was `woven`, or of its code when it `ran`."""
    value: str | None = notebook.metadata.get("nerlab", {}).get(name)
    return value


def printed(cell: NotebookNode) -> str:
    """Return what a code cell has printed."""
    return "".join(output.get("text", "") for output in cell.outputs)


def cell_name(notebook: NotebookNode, cell: NotebookNode) -> str:
    """Name a cell so that a user can find it: by its number among its kind, and its first line."""
    of_its_kind = [other for other in notebook.cells if other.cell_type == cell.cell_type]
    number = next(index for index, other in enumerate(of_its_kind, 1) if other is cell)
    first_line = cell.source.strip().partition("\n")[0][:60]
    return f"{cell.cell_type} cell {number} ({first_line!r})"
