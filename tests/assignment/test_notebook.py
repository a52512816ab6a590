"""The real woven notebook, on the sample, with two workers and without the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from nbformat import v4

from nerlab.assignment.run_record import RECORD_START
from nerlab.corpus.types import sentences_of
from nerlab.submission.notebooks import (
    NOTEBOOK,
    code_cells,
    notebook_text,
    printed,
    read_notebook,
)
from nerlab.submission.run import execute, run_project
from nerlab.submission.run_checks import stale_cells, why_unfinished
from nerlab.submission.script import to_script
from nerlab.submission.weave import weave

# One size of each network and two final seeds: Keras takes seconds to compile each of them.
SMALLER = {
    '"units": (32, 64)': '"units": (32,)',
    '"dense": (32, 128)': '"dense": (32,)',
    "SEED + 4)": "SEED + 2)",
}


@pytest.fixture(scope="module", autouse=True)
def without_package_or_network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocker")
    (folder / "nerlab.py").write_text("raise ImportError('the notebook must not need nerlab')")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NERLAB_")]:
            patch.delenv(name)
        patch.setenv("PYTHONPATH", str(folder))
        patch.setenv("NERLAB_DATA", str(folder / "downloads"))
        for name in ("https_proxy", "HTTPS_PROXY"):
            patch.setenv(name, "http://127.0.0.1:9")  # nothing listens there
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "")
        yield


@pytest.fixture(scope="module")
def sample_run(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    notebook = weave(root)
    for old, new in SMALLER.items():
        [cell] = [cell for cell in notebook.cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    (folder / NOTEBOOK).write_text(notebook_text(notebook), encoding="utf-8")
    path = run_project(folder, sample=True)
    exports = path.parent / "exports"
    return SimpleNamespace(
        notebook=read_notebook(path),
        results=json.loads((exports / "results.json").read_text()),
        script=exports / "Project2_Notebook.py",
        page=BeautifulSoup((exports / "Project2_Notebook.html").read_bytes(), "html.parser"),
    )


@pytest.mark.slow
def test_the_sample_run_is_whole_marked_and_quiet(sample_run):
    results = sample_run.results
    assert [row["step"] for row in results["crf_ablation"]] == list(range(1, 25))
    assert results["gazetteer"]["pages"] == 7
    assert results["crf_best"]["test_f1"] > 0.4
    assert results["rnn_best"]["test_f1"] > 0.1
    assert len(results["rnn_grid"]) == 6
    assert {row["holds"] for row in results["claims"]} == {True, False}
    for row in results["rnn_grid"]:
        skipped = row["embedding"] == "pretrained"
        assert (row["status"] == "not run") == (row["valid_f1"] is None) == skipped
    assert "SAMPLE RUN" in sample_run.notebook.cells[0].source
    assert "sample" in why_unfinished(sample_run.notebook)
    cells = code_cells(sample_run.notebook)
    assert list(stale_cells(cells, "\n".join(map(printed, cells)))) == []
    assert RECORD_START in printed(cells[-1])
    outputs = [output for cell in code_cells(sample_run.notebook) for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.slow
def test_the_page_reads_offline(sample_run):
    page = sample_run.page
    assert not page.select("script, link")
    assert {image["src"][:5] for image in page.select("[src]")} == {"data:"}
    assert "Best CRF" in page.h1.find_next("table").text
    links = page.select("nav a.h2")
    assert links[-1].text == "My Report"
    assert all(
        page.find(id=link["href"][1:]).text == link.text for link in page.select("a[href^='#']")
    )
    assert len(page.select("table a")) == 13
    assert all(len(image["alt"]) > 20 for image in page.select("img"))
    assert "$" not in "".join(cell.text for cell in page.select("section.markdown"))


@pytest.mark.slow
def test_the_script_prints_everything_and_gives_the_same_scores(
    sample_run, sample, train, tmp_path
):
    """Run as on a user's own files, with a file of vectors, so that the whole grid trains."""
    settings = {"NERLAB_DATA": "cache"}
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    words = sorted({word.lower() for sentence in sentences_of(train) for word in sentence.words})
    rows = np.random.default_rng(0).normal(size=(len(words), 8))
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True)]
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    done = subprocess.run(
        [sys.executable, shutil.copy(sample_run.script, tmp_path)],
        cwd=tmp_path,
        env=os.environ | settings | {"NERLAB_VECTORS": "vectors.txt"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    results = json.loads((tmp_path / "results.json").read_text())
    assert len(results["rnn_curves"]) == 6
    for name, epochs in sample_run.results["rnn_curves"].items():
        for first, again in zip(epochs, results["rnn_curves"][name], strict=True):
            assert (first["loss"], first["valid_f1"]) == (again["loss"], again["valid_f1"])
    for key in ("gazetteer", "crf_best", "crf_drops", "crf_weights"):
        assert results[key] == sample_run.results[key]
    assert done.stdout.count("\n\n") > 40
    assert done.stdout.count("micro avg") == 2
    assert "TimeDistributed" in done.stdout
    assert not re.search(r"<IPython|<table|object at 0x", done.stdout)
    assert len(list(tmp_path.glob("figures/*.png"))) == 2


def test_missing_data_stops_the_script_at_once(root, tmp_path):
    (tmp_path / "n.py").write_text(to_script(weave(root)), encoding="utf-8")
    done = subprocess.run([sys.executable, "n.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(r"error: could not download .* in data/ and run again.\n", done.stderr)


@pytest.mark.slow
def test_an_edit_and_a_new_feature_take_effect_in_a_live_kernel(root, sample, tmp_path):
    cells = weave(root).cells
    start, end = (
        next(i for i, cell in enumerate(cells) if cell.source.startswith(heading))
        for heading in ("## 4.", "## 5.")
    )
    last = "match_last_words(s, gazetteer)),\n"
    edited = [
        v4.new_code_cell(
            cell.source.replace("str(STEMMER.stem(word.lower()))", "'same'").replace(
                last, last + "        WordFeature('length', len),\n"
            )
        )
        for cell in cells[start:end]
        if cell.cell_type == "code"
    ]
    probe = "print(json.dumps([(r['feature'], r['valid_f1']) for r in results['crf_ablation']]))"
    probes = [v4.new_code_cell(probe), v4.new_code_cell(probe)]
    notebook = v4.new_notebook()
    notebook.cells = [*cells[:end], probes[0], *edited, probes[1]]
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    execute(notebook, tmp_path, {"NERLAB_SAMPLE": "1", "NERLAB_DATA": "cache"})
    before, after = (dict(json.loads(printed(cell))) for cell in probes)
    assert list(after) == [*before, "length"]
    assert after["stem"] < before["stem"]


@pytest.mark.parametrize("in_colab", [True, False])
def test_only_colab_installs_and_only_what_is_missing(root, monkeypatch, in_colab):
    settings, install = (cell.source for cell in code_cells(weave(root))[:2])
    calls = []
    monkeypatch.setattr(os, "environ", {"NERLAB_DATA": "/content/drive/MyDrive/ner"})
    monkeypatch.setattr(subprocess, "run", lambda command, check: calls.append(command[2:]))
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name not in ("gensim", "seqeval"))
    if in_colab:
        monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
        monkeypatch.setitem(sys.modules, "google.colab.drive", SimpleNamespace(mount=calls.append))
    exec(f"{settings}\n{install}", {})
    expected = [["pip", "install", "--quiet", "gensim>=4.4", "seqeval>=1.2"], "/content/drive"]
    assert calls == (expected if in_colab else [])
