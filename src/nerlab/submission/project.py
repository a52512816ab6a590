"""Keeping the committed notebook and its exports in step with the source."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from nbformat import NotebookNode

from nerlab.errors import InputError
from nerlab.files import replacing
from nerlab.submission.notebooks import (
    NOTEBOOK,
    code_cells,
    fingerprint,
    notebook_text,
    read_notebook,
    stamp,
)
from nerlab.submission.page import to_html
from nerlab.submission.run_checks import why_unfinished
from nerlab.submission.script import to_script
from nerlab.submission.weave import weave

SCRIPT = Path("exports", NOTEBOOK).with_suffix(".py")


def write_together(files: Mapping[Path, str]) -> None:
    """Write every file in full before any takes the place of an old one."""
    with ExitStack() as drafts:
        for path, text in files.items():
            drafts.enter_context(replacing(path)).write_bytes(text.encode(errors="replace"))


def save_and_export(notebook: NotebookNode, path: Path, others: Mapping[Path, str]) -> None:
    """Save a notebook and the other files of its run; then export it, which may still fail."""
    write_together({path: notebook_text(notebook), **others})
    script = path.parent / SCRIPT
    try:
        exports = {script: to_script(notebook), script.with_suffix(".html"): to_html(notebook)}
    except Exception as error:  # a student's cells may hold anything
        raise InputError(f"{path} is saved, but it could not be exported: {error}") from None
    write_together(exports)


def weave_project(root: Path) -> str:
    """Write the woven notebook. If only prose has changed, its outputs stay and are exported."""
    fresh, path = weave(root), root / NOTEBOOK
    if path.exists():
        old = read_notebook(path)
        if fingerprint(old.cells) == stamp(fresh, "woven") == stamp(old, "woven"):
            return f"{NOTEBOOK} is up to date."
        if fingerprint(old.cells) != stamp(old, "woven"):
            raise InputError(
                f"{NOTEBOOK} has been edited by hand, and weaving would lose the edits. "
                "Rename it, or carry them into notebook/ and src/ and then delete it."
            )
        if fingerprint(code_cells(fresh)) == stamp(old, "ran"):
            for cell, ran in zip(code_cells(fresh), code_cells(old), strict=True):
                cell.update(outputs=ran.outputs, execution_count=ran.execution_count)
            fresh.metadata.language_info = old.metadata.language_info
            fresh.metadata.nerlab["ran"] = stamp(old, "ran")
            save_and_export(fresh, path, {})
            return f"Wove {NOTEBOOK} and exported it. The code is the same, so the outputs stay."
    write_together({path: notebook_text(fresh)})
    return f"Wove {NOTEBOOK}. It has no outputs until `nerlab run`."


def check_project(root: Path) -> str:
    """Raise unless the notebook, its outputs and the script all come from today's source."""
    fresh, notebook = weave(root), read_notebook(root / NOTEBOOK)
    if fingerprint(notebook.cells) != stamp(fresh, "woven"):
        raise InputError(f"{NOTEBOOK} differs from the source; run `nerlab weave`")
    if fingerprint(code_cells(notebook)) != stamp(notebook, "ran") or why_unfinished(notebook):
        raise InputError(f"{NOTEBOOK} lacks the outputs of a run of this code; run `nerlab run`")
    if (root / SCRIPT).read_text(encoding="utf-8") != to_script(notebook):
        raise InputError(f"{SCRIPT} differs from the notebook; run `nerlab run`")
    return f"{NOTEBOOK} and its outputs are from today's source."
