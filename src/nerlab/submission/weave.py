"""Weaving the chapters and the modules that they import into one self-contained notebook."""

import ast
import re
import sys
from collections import defaultdict
from pathlib import Path

import jupytext
from nbformat import NotebookNode, v4

from nerlab.errors import InputError
from nerlab.submission.namespace import Namespace
from nerlab.submission.notebooks import PLUMBING, fingerprint

CELL_LINES = 32  # a module is cut between statements into cells of about this length


def import_block(imports: list[ast.Import | ast.ImportFrom]) -> str:
    """Merge and sort imports as isort does: the standard library's first, and then the others."""
    names = defaultdict[str, set[str]](set)  # by the start of their line
    for statement in imports:
        if isinstance(statement, ast.ImportFrom):
            names[f"from {statement.module} import "] |= set(map(ast.unparse, statement.names))
        else:
            names[ast.unparse(statement)] = set()
    lines = sorted(start + ", ".join(sorted(imported)) for start, imported in names.items())
    lines.sort(key=lambda line: line.startswith("from"))
    standard = [line for line in lines if re.split("[ .]", line)[1] in sys.stdlib_module_names]
    return "\n".join([*standard, "", *(line for line in lines if line not in standard)]).strip()


class Weaver:
    """Collects cells, putting each module in once, after the modules that it needs."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.namespace = Namespace()
        self.woven: set[str] = set()
        self.cells: list[NotebookNode] = []
        self.import_cell: NotebookNode | None = None  # once there is one, all imports go there
        self.imports: list[ast.Import | ast.ImportFrom] = []

    def add_chapter(self, path: Path) -> None:
        """Add a jupytext file's cells; modules imported in a `plumbing` cell are folded."""
        for cell in jupytext.read(path, fmt="py:percent").cells:
            if cell.cell_type == "markdown":
                self.cells.append(v4.new_markdown_cell(cell.source))
            elif "imports" in cell.metadata.get("tags", []):
                self.import_cell = v4.new_code_cell()
                self.cells.append(self.import_cell)
            else:
                plumbing = "plumbing" in cell.metadata.get("tags", [])
                self.add_code("".join(self.statements(cell.source, path, plumbing)))
        self.woven.add(path.stem)

    def add_module(self, name: str, plumbing: bool) -> None:
        """Add a module's source, under its docstring as a heading if it is folded."""
        self.woven.add(name)
        path = self.root.joinpath("src", *name.split(".")).with_suffix(".py")
        if not path.is_file():
            raise InputError(f"cannot weave {name}: there is no {path}")
        _, heading, source = path.read_text(encoding="utf-8").split('"""', 2)
        code = f"{PLUMBING} {heading}\n\n" if plumbing else ""
        for index, statement in enumerate(self.statements(source, path, plumbing)):
            too_long = (code + statement).count("\n") > CELL_LINES
            if too_long and not plumbing and index and re.search(r"^(def|class) ", code, re.M):
                self.add_code(code)
                code = ""
            code += statement if index else statement.lstrip("\n")
        self.add_code(code)

    def statements(self, source: str, path: Path, plumbing: bool) -> list[str]:
        """Weave the imported modules, and return the statements to keep, with their comments."""
        where = path.relative_to(self.root).as_posix()
        try:
            body = ast.parse(source).body
        except SyntaxError as error:
            raise InputError(f"{where}: not plain Python: {error.msg}: {error.text}") from None
        for module in filter(None, map(self.own_import, body)):
            if module not in self.woven:
                self.add_module(module, plumbing)
        lines, end, kept = f"{source}\n".split("\n"), 0, []
        for statement in body:
            start, end = end, statement.end_lineno or end
            if self.own_import(statement) or not self.namespace.admit(statement, where):
                continue
            if self.import_cell and isinstance(statement, ast.Import | ast.ImportFrom):
                self.imports.append(statement)
                self.import_cell.source = import_block(self.imports)
            else:
                kept.append("\n".join(lines[start:end]) + "\n")
        return kept

    def own_import(self, statement: ast.stmt) -> str | None:
        """Name the module or chapter of ours that a statement imports from, without renaming."""
        if not isinstance(statement, ast.ImportFrom) or any(a.asname for a in statement.names):
            return None
        module = statement.module or ""
        return module if module.startswith("nerlab.") or module in self.woven else None

    def add_code(self, source: str) -> None:
        """Add a code cell, unless nothing is left of it."""
        if source.strip():
            folded = {"cellView": "form", "jupyter": {"source_hidden": True}}  # Colab; JupyterLab
            metadata = folded if source.startswith(PLUMBING) else {}
            self.cells.append(v4.new_code_cell(source.strip(), metadata=metadata))


def weave(root: Path) -> NotebookNode:
    """Return the notebook that today's source gives, without outputs."""
    chapters = sorted((root / "notebook").glob("ch*.py"))
    if not chapters:
        raise InputError(f"no chapters in {root / 'notebook'}; run this in the project's folder")
    weaver = Weaver(root)
    for chapter in chapters:
        weaver.add_chapter(chapter)
    for number, cell in enumerate(weaver.cells):
        cell.id = f"cell-{number}"  # not random, so that weaving twice gives the same file
    notebook: NotebookNode = v4.new_notebook(cells=weaver.cells)
    notebook.metadata.update(
        kernelspec={"name": "python3", "display_name": "Python 3", "language": "python"},
        language_info={"name": "python"},
        colab={"toc_visible": True},
        nerlab={"woven": fingerprint(notebook.cells)},
    )
    return notebook
