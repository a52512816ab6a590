import json
import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest
from bs4 import BeautifulSoup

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
        (2, code("x", "", outputs=[ERROR]), "code cell 2 ends in an error (KeyError)"),
        (3, code("x", ""), "did not reach the end"),
        (1, code("x", "Run of later started.\n"), "did not reach the end"),
        (2, code("x", "SAMPLE RUN: ...\n"), "from the sample"),
        (2, code("x", "", execution_count=9), "run again after its report"),
        (2, {"cell_type": "code"}, "not a Jupyter notebook"),
    ],
)
def test_an_unfit_notebook_is_refused(submit, saved, tmp_path, index, cell, message):
    saved["cells"][3]["execution_count"] = 3
    saved["cells"][index] = cell
    done = submit()
    assert done.status == 1
    assert message in done.err
    assert not list(tmp_path.glob("*.zip*"))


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
    readme = (root / "README.md").read_text(encoding="utf-8")
    install, hand_in = map(shlex.split, re.findall(r"^!(\w.*)", readme, re.MULTILINE))
    # The test has no network, and the requirements are here already.
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", *install, *offline], cwd=tmp_path, check=True)
    arguments = [{"12345": "01234", "LINK": LINK}.get(word, word) for word in hand_in[1:]]
    environment = os.environ | {"PYTHONPATH": "site"}
    subprocess.run(
        [f"site/bin/{hand_in[0]}", *arguments], cwd=tmp_path, env=environment, check=True
    )
    assert members(tmp_path / "01234.zip") == expected
