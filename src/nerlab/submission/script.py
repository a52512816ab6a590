"""Exporting a notebook, without running it, as a Python script."""

import ast
import copy
import warnings

from nbconvert import PythonExporter
from nbformat import NotebookNode, v4

from nerlab.errors import InputError
from nerlab.submission.notebooks import cell_name, code_cells


def export_cells(cells: list[NotebookNode]) -> str:
    """Return nbconvert's script for some cells. A raw cell is text, and so becomes a comment."""
    notebook = v4.new_notebook()
    notebook.cells = copy.deepcopy(cells)
    for cell in notebook.cells:
        if cell.cell_type != "code":
            cell.update(cell_type="markdown", source="\n".join(cell.source.splitlines()))
    exporter = PythonExporter(exclude_input_prompt=True, optimistic_validation=True)
    with warnings.catch_warnings(action="ignore"):  # about cell ids, which Colab leaves out
        return str(exporter.from_notebook_node(notebook)[0])


def syntax_fault(script: str) -> str | None:
    """Say why a script does not compile, or return None if it does."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(script, "script", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError) as error:
        return str(getattr(error, "msg", error))
    return None


def to_script(notebook: NotebookNode) -> str:
    """Return the notebook as Python, with its prose as comments; it is sure to compile."""
    script = export_cells(notebook.cells)
    if fault := syntax_fault(script):
        faulty = (cell for cell in code_cells(notebook) if syntax_fault(export_cells([cell])))
        where = cell_name(notebook, cell) if (cell := next(faulty, None)) else "a cell"
        raise InputError(f"the .py would not compile, because of {where}: {fault}")
    return script
