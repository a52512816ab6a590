import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from nerlab.submission.notebooks import NOTEBOOK

UNAVAILABLE = """
class DataUnavailable(Exception): pass
if not os.getenv("NERLAB_SAMPLE"): raise DataUnavailable("no network")
"""


def contents(project):
    return {p: p.read_bytes() for p in [project / NOTEBOOK, *project.glob("exports/*")]}


@pytest.fixture
def ending_in(cli, project):
    """Weaves the project with one more cell, beside the exports of an earlier run."""

    def prepare(code):
        (project / "notebook/ch2.py").write_text(f"# %%\n{code}\n")
        assert cli("weave").status == 0
        (project / "exports").mkdir()
        (project / "exports/Project2_Notebook.html").write_text("old")
        return contents(project)

    return prepare


@pytest.mark.parametrize(
    ("code", "message"),
    [("print(1 / 0)", "code cell 5 failed: ZeroDivisionError"), ("os._exit(1)", "was stopped")],
)
def test_a_failed_run_changes_nothing_and_is_no_reason_for_the_sample(
    cli, project, ending_in, code, message
):
    before = ending_in(code)
    done = cli("run", "--or-sample")
    assert done.status == 1
    assert message in done.err
    assert contents(project) == before
    assert not (project / "build").exists()


@pytest.mark.parametrize("slow_exit", ["", "atexit.register(time.sleep, 100)"])
def test_an_interrupted_run_changes_nothing(project, ending_in, slow_exit):
    waiting = "print('waiting', flush=True)\ntime.sleep(100)"
    before = ending_in(f"import atexit, time\n{slow_exit}\n{waiting}")
    command = [sys.executable, "-c", "from nerlab.cli.main import main; exit(main(['run']))"]
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as run:
        assert any("waiting" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode != 0
    assert contents(project) == before


def test_without_data_only_or_sample_runs_the_sample(cli, project, ending_in):
    before = ending_in(UNAVAILABLE)
    assert cli("run").status == 1
    done = cli("run", "--or-sample")
    assert done.status == 0
    assert "cannot be had: no network" in done.err
    assert contents(project) == before
    page = (project / "build/sample/exports/Project2_Notebook.html").read_text()
    assert page.index("SAMPLE RUN") < page.index("<h1")


def test_a_folder_without_a_notebook_gets_the_installed_one(cli, project, monkeypatch):
    assert cli("weave").status == 0
    installed = SimpleNamespace(name=NOTEBOOK, locate=lambda: project / NOTEBOOK)
    monkeypatch.setattr("importlib.metadata.files", lambda package: [installed])
    (project / "empty").mkdir()
    monkeypatch.chdir(project / "empty")
    assert cli("run").status == 0
    assert "answer 2" in (project / "empty/exports/Project2_Notebook.html").read_text()


def test_an_edit_during_the_run_is_kept(cli, project, ending_in):
    ending_in(f"with open({NOTEBOOK!r}, 'a') as file: file.write('  ')")
    assert "build/run" in cli("run").out
    assert (project / NOTEBOOK).read_text().endswith("  ")
    assert (project / "build/run" / NOTEBOOK).exists()


def test_the_run_is_saved_whatever_happens_to_the_export(cli, project, ending_in, monkeypatch):
    ending_in("print('last')")
    monkeypatch.setattr("nerlab.submission.project.to_html", lambda notebook: 1 / 0)
    assert "is saved, but it could not be exported" in cli("run").err
    assert "answer 2" in (project / NOTEBOOK).read_text()
