"""The zip that a student hands in."""

import io
import re
import zipfile
from pathlib import Path

from nerlab.errors import InputError
from nerlab.files import decode
from nerlab.outputs import OutputKind
from nerlab.submission.notebooks import notebook_text, read_notebook
from nerlab.submission.page import to_html
from nerlab.submission.run_checks import contradicted_claims, why_unfinished
from nerlab.submission.script import to_script

HANDIN_FILE = OutputKind("a hand-in")
LINK_FILE = "colab_link.txt"
COLAB_LINK = re.compile(r"https://(?:colab\.research|colab|drive)\.google\.com/\S+/\S+")


def colab_link(given: str | None, folder: Path) -> str:
    """Return the link from the command line, or else from a line of `colab_link.txt`."""
    lines = [given or ""]
    if given is None and (folder / LINK_FILE).is_file():
        lines = decode((folder / LINK_FILE).read_bytes()).split("\n")
    for line in lines:
        if COLAB_LINK.fullmatch(line.strip()):
            return line.strip()
    problem = f"{given!r} is not a link to a Colab notebook" if given else "there is no Colab link"
    raise InputError(f"{problem}. In Colab choose Share, Copy link, and pass it as --colab-link.")


def write_handin(
    path: Path, student_id: str, link: str | None, folder: Path
) -> tuple[Path, list[str]]:
    """Write `<student_id>.zip` from a notebook; return its path and any contradicted claims."""
    if not re.fullmatch(r"[0-9]{5}", student_id):
        raise InputError(f"a student ID has five digits, but {student_id!r} does not")
    link, notebook = colab_link(link, folder), read_notebook(path)
    if reason := why_unfinished(notebook):
        raise InputError(f"{path} cannot be handed in: {reason}. Run all of it, and save it again.")
    texts = {
        "Project 2 Notebook.ipynb": notebook_text(notebook),
        "Project 2 Notebook.py": to_script(notebook),
        "Project 2 Notebook.html": to_html(notebook),
        LINK_FILE: f"{link}\n",
    }
    target = folder / f"{student_id}.zip"
    HANDIN_FILE.check(target, [path])
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(f"{student_id}/{name}", text.encode(errors="replace"))
    HANDIN_FILE.write(target, content.getvalue())
    return target, contradicted_claims(notebook)
