import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from nerlab.assignment.run_record import RECORD_START, code_checksum

LINK = "https://colab.research.google.com/drive/placeholder?usp=sharing"
NAMES = [f"01234/Project 2 Notebook.{kind}" for kind in ("ipynb", "py", "html")]


def code(source, text, **more):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [text]}] if text else []
    cell = {"cell_type": "code", "metadata": {"id": "x"}, "execution_count": None}
    return cell | {"source": [source], "outputs": outputs} | more


@pytest.fixture
def saved():
    """A finished notebook as Colab saves it: no ids, no execution counts, widget metadata."""
    prose = {"cell_type": "markdown", "metadata": {}, "source": ["# T\n", "## My own $x^2$ words"]}
    cells = [
        prose,
        code("# @title Plumbing: pipes\nopen('ran', 'w')", "Run of noon started.\n"),
        code("edited = '<b>'", "<script>\n"),
        code("print()", "Run of noon finished in 12 minutes.\n"),
    ]
    metadata = {"widgets": {"application/vnd.jupyter.widget-state+json": {"abc": {}}}}
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}


@pytest.fixture
def submit(cli, tmp_path, saved):
    def call(*args):
        (tmp_path / "Project2_Notebook.ipynb").write_text(json.dumps(saved))
        return cli("submit", *(args or ("--student-id", "01234", "--colab-link", LINK)))

    return call


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_zip_has_four_files_made_from_the_notebook_without_running_it(submit, tmp_path):
    assert submit().status == 0
    files = members(tmp_path / "01234.zip")
    assert list(files) == [*NAMES, "01234/colab_link.txt"]
    assert files["01234/colab_link.txt"] == f"{LINK}\n"
    assert all("My own" in files[name] and "edited" in files[name] for name in NAMES)
    assert not (tmp_path / "ran").exists()
    page = BeautifulSoup(files[NAMES[2]], "html.parser")
    assert [summary.text for summary in page.select("summary")] == ["Plumbing: pipes"]
    assert page.select("math msup")
    assert not page.select("script")


ERROR = {"output_type": "error", "ename": "KeyError", "evalue": "", "traceback": []}


@pytest.mark.parametrize(
    ("index", "cell", "message"),
    [
        (2, code("x", "", outputs=[ERROR]), "code cell 2 ('x') ends in an error (KeyError)"),
        (3, code("x", ""), "did not reach the end"),
        (1, code("x", "Run of later started.\n"), "did not reach the end"),
        (2, code("x", "SAMPLE RUN: ...\n"), "from the sample"),
        (2, code("x", "", execution_count=9), "code cell 2 ('x') was run again after"),
        (2, code("x", ""), "code cell 2 ('x') has been cleared"),
        (2, code("show(x)", "", execution_count=2), "code cell 2 ('show(x)') has lost its output"),
        (2, code("x = (", "", execution_count=2), "would not compile, because of code cell 2"),
        (2, {"cell_type": "code"}, "not a Jupyter notebook"),
    ],
)
def test_an_unfit_notebook_is_refused(submit, saved, tmp_path, index, cell, message):
    for count in (1, 2, 3):
        saved["cells"][count]["execution_count"] = count
    saved["cells"][index] = cell
    done = submit()
    assert done.status == 1
    assert message in done.err
    assert not list(tmp_path.glob("*.zip*"))


def test_results_must_be_from_the_code_beside_them(submit, saved):
    def record(*order):
        ran = " ".join(code_checksum(saved["cells"][index]["source"][0]) for index in order)
        saved["cells"][3]["outputs"][1:] = code("", f"{RECORD_START} {ran}\n")["outputs"]

    record(1, 2, 1, 2, 3)
    saved["cells"][2]["source"] = ["# A new comment.\nedited = '<b>'\n"]
    assert submit().status == 0
    record(2, 1, 3)
    assert "code cell 1 ('# @title Plumbing: pipes') did not run before" in submit().err
    saved["cells"][2]["source"] = ["edited = 21"]
    assert "code cell 2 ('edited = 21') was added or changed after the run" in submit().err


@pytest.mark.parametrize(
    "text",
    [
        "I strip <style> tags",
        "<unk> and <PAD>",
        "<script>alert(1)</script>",
        "<!-- open",
        "</section>",
    ],
)
@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_a_students_text_stays_text(submit, saved, tmp_path, text, kind):
    shown = {"output_type": "display_data", "metadata": {}, "data": {"text/html": text}}
    saved["cells"][1]["outputs"].append(shown)
    source = [f"{text}\n\n$\\text{{<script>}}$ [a](javascript:b) ![gone](attachment:a.png)"]
    saved["cells"].insert(1, {"cell_type": kind, "metadata": {}, "source": source})
    assert submit().status == 0
    files = members(tmp_path / "01234.zip")
    page = BeautifulSoup(files[NAMES[2]], "html.parser")
    assert text in page.text and "gone" in page.text and "finished in 12" in page.text
    assert not page.select("script, a[href^=javascript]")
    compile(files[NAMES[1]], "script", "exec")


def test_contradicted_claims_are_listed_and_a_foreign_zip_stays(submit, saved, tmp_path):
    data = {"text/plain": "✘ CONTRADICTED BY THIS RUN: Up is\ndown (up 1.00)."}
    saved["cells"][2]["outputs"].append(
        {"output_type": "display_data", "metadata": {}, "data": data}
    )
    assert [submit().out.splitlines()[1] for _ in range(2)] == ["- Up is down (up 1.00)."] * 2
    (tmp_path / "01234.zip").write_bytes(b"PK mine")
    assert "so it stays" in submit().err


def test_the_id_and_the_link_are_checked(submit, root, tmp_path):
    assert "five digits" in submit("--student-id", "1234", "--colab-link", LINK).err
    assert "not a link" in submit("--student-id", "01234", "--colab-link", "todo").err
    (tmp_path / "colab_link.txt").write_bytes((root / "colab_link.txt").read_bytes())
    assert "no Colab link" in submit("--student-id", "01234").err
    (tmp_path / "colab_link.txt").write_text(f"{LINK}\r\n", encoding="utf-16")
    assert submit("--student-id", "01234").status == 0


def test_the_readmes_colab_recipe_gives_the_same_zip(submit, root, tmp_path):
    submit()
    expected = members(tmp_path / "01234.zip")
    (tmp_path / "01234.zip").unlink()
    with zipfile.ZipFile(tmp_path / "nerlab.zip", "w") as archive:
        for path in [root / "pyproject.toml", root / "README.md", *root.glob("src/nerlab/**/*")]:
            archive.write(path, f"nerlab-main/{path.relative_to(root)}")
        archive.writestr("__MACOSX/nerlab-main/._pyproject.toml", b"\0\5")
    recipe = re.findall(r"^!(\w.*)", (root / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    # The test has no network, and the requirements are here already.
    offline = "pip install --no-deps --no-index --no-build-isolation --target site"
    script = " && ".join(recipe).replace("pip install", offline)
    path = os.pathsep.join(["site/bin", str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        ["bash", "-c", script.replace("12345", "01234").replace("LINK", LINK)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "site", "PATH": path},
        check=True,
    )
    assert members(tmp_path / "01234.zip") == expected
