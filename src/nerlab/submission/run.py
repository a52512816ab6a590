"""Executing the notebook as it stands, and exporting it."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from concurrent.futures import BrokenExecutor
from importlib import metadata
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode, v4

from nerlab.errors import DataUnavailable, InputError
from nerlab.files import check_writable
from nerlab.submission.notebooks import (
    NOTEBOOK,
    code_cells,
    fingerprint,
    notebook_text,
    read_notebook,
    stamp,
)
from nerlab.submission.project import SCRIPT, save_and_export, write_together
from nerlab.submission.weave import weave

SAMPLE = Path(__file__).parents[1] / "resources" / "sample"
SAMPLE_BANNER = (
    "> **SAMPLE RUN.** This run used a few made-up, model-labelled stories and pages, not "
    "CoNLL-2003 and Wikipedia. Its scores mean nothing, and the report's prose is not about them."
)


class EchoingClient(NotebookClient):
    """Also passes what the cells print on to the terminal, as progress."""

    cleaning: asyncio.Future[None] | None = None

    async def _async_cleanup_kernel(self) -> None:
        """Only once: after Ctrl-C nbclient starts two clean-ups, which trip over each other."""
        self.cleaning = self.cleaning or asyncio.ensure_future(super()._async_cleanup_kernel())
        await self.cleaning

    def output(self, outs: list[NotebookNode], msg: dict[str, Any], *args: Any) -> Any:
        if msg["msg_type"] == "stream":
            print(msg["content"]["text"], end="", file=sys.stderr, flush=True)
        return super().output(outs, msg, *args)


def notebook_client(notebook: NotebookNode) -> NotebookClient:
    """Make a client whose kernel is this Python, whatever kernels the user has registered."""
    manager = AsyncKernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
    if os.name == "posix":
        manager.transport = "ipc"  # a private socket file, not a port that other accounts reach
        manager.ip = str(Path(tempfile.gettempdir(), f"nerlab-kernel-{uuid.uuid4().hex[:12]}"))
    return EchoingClient(notebook, manager, record_timing=False, coalesce_streams=True)


def execute(notebook: NotebookNode, folder: Path, settings: dict[str, str]) -> None:
    """Run every cell in `folder`, with these environment variables added."""
    try:
        # The cells' errors arrive as messages; the kernel's own stream has only its shutdown noise.
        notebook_client(notebook).execute(
            cwd=str(folder), env=os.environ | settings, stderr=subprocess.DEVNULL, cleanup_kc=True
        )
    except CellExecutionError as error:
        if error.ename == DataUnavailable.__name__:
            raise DataUnavailable(error.evalue) from None
        if error.ename == KeyboardInterrupt.__name__:
            raise KeyboardInterrupt from None
        if error.ename == "TerminatedWorkerError":
            raise BrokenExecutor from None
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        number = max(cell.execution_count or 0 for cell in code_cells(notebook))
        raise InputError(f"code cell {number} failed: {error.ename}: {error.evalue}") from None
    except (DeadKernelError, AssertionError):  # nbclient asserts that it still has a kernel
        raise InputError("the run was stopped, by an interrupt or for lack of memory") from None


def installed_notebook() -> str:
    """Return the notebook that came with the package, without its outputs."""
    for file in metadata.files("nerlab") or []:
        if file.name == NOTEBOOK:
            return notebook_text(cleared(read_notebook(Path(file.locate()))))
    raise InputError(f"there is no {NOTEBOOK} here; run this in the project's folder")


def cleared(notebook: NotebookNode) -> NotebookNode:
    """Remove a notebook's outputs, and the stamp of its run."""
    for cell in code_cells(notebook):
        cell.update(outputs=[], execution_count=None)
    notebook.metadata.get("nerlab", {}).pop("ran", None)
    return notebook


def run_project(root: Path, sample: bool = False) -> Path:
    """Run and export the notebook, and return its path. A failed run writes nothing."""
    path = root / NOTEBOOK
    if not path.exists() and not (root / "notebook").is_dir():
        write_together({path: installed_notebook()})
    before, notebook = path.read_bytes(), cleared(read_notebook(path))
    woven_from = stamp(notebook, "woven")
    if woven_from and (root / "notebook").is_dir() and woven_from != stamp(weave(root), "woven"):
        raise InputError(f"the source is newer than {NOTEBOOK}; run `nerlab weave` first")

    for result in [root / "build" / "sample" / NOTEBOOK] if sample else [path, root / SCRIPT]:
        check_writable(result)
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "exports", "results.json")
        settings = {"NERLAB_RESULTS": str(results), "NERLAB_SAMPLE": "1" if sample else ""}
        if sample:
            shutil.copytree(SAMPLE, scratch, dirs_exist_ok=True)
            settings |= {
                "NERLAB_CONLL": "data",
                "NERLAB_WIKI": "wiki_pages",
                "NERLAB_DATA": "cache",
            }
            notebook.cells.insert(0, v4.new_markdown_cell(SAMPLE_BANNER))
        execute(notebook, Path(scratch) if sample else root, settings)
        saved = {f.name: f.read_text(encoding="utf-8") for f in results.parent.glob("*")}

    notebook.metadata.setdefault("nerlab", {})["ran"] = fingerprint(code_cells(notebook))
    folder = root / "build" / "sample" if sample else root
    if not sample and path.read_bytes() != before:  # edited while it ran: keep both
        folder = root / "build" / "run"
    exports = {folder / "exports" / name: text for name, text in saved.items()}
    save_and_export(notebook, folder / NOTEBOOK, exports)
    return folder / NOTEBOOK
