"""The command as a real process: each fault ends in one line or a right result."""

import ctypes
import gzip
import json
import os
import resource
import shutil
import signal
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

import nerlab
from nerlab.assignment.crf import CrfTagger
from nerlab.models.model_file import MARK

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")
LINE = b"Angela Merkel flew from Lima to New York on Monday.\n"
several_cores = pytest.mark.skipif(psutil.cpu_count() < 2, reason="needs workers")


def members(process):
    """The live processes of its group."""
    found = []
    for other in psutil.process_iter():
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            if os.getpgid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                found.append(other)
    return found


def ending(process):
    """Its status and its own lines on standard error, once all that it started has gone too."""
    _, errors = process.communicate(timeout=120)
    psutil.wait_procs(members(process), timeout=3)
    assert members(process) == []
    lines = errors.decode().splitlines()
    return process.returncode, [line for line in lines if not line.startswith(("Training", "  c"))]


def first_worker(process):
    while process.poll() is None:
        for member in members(process):
            with suppress(psutil.NoSuchProcess):
                if "popen_loky_posix" in " ".join(member.cmdline()):
                    return member
        time.sleep(0.02)
    pytest.fail("it started no worker")


def limited(kind, size):
    return {"preexec_fn": partial(resource.setrlimit, kind, (size, size))}


@pytest.fixture
def busy(launch, sample):
    """Starts a job that has workers. `my.model` is an earlier result."""

    def start(job):
        Path("my.model").write_bytes(b"")
        if job == "tag":
            Path("in.txt").write_bytes(LINE * 300_000)
            return launch("tag", "in.txt", "--jobs", 2)
        Path("in.txt").write_bytes((sample / "data/train.txt").read_bytes() * 1000)
        return launch("train", "in.txt", "-o", "my.model")

    return start


@several_cores
@pytest.mark.parametrize("job", ["tag", "train"])
@pytest.mark.parametrize("fault", ["Ctrl-C", "late Ctrl-C", "kill", "kill -9", "dead worker"])
def test_stopping_a_job(busy, job, fault):
    process = busy(job)
    worker = first_worker(process)
    while fault != "Ctrl-C" and sum(worker.cpu_times()[:2]) < 1:
        time.sleep(0.02)
    if fault == "dead worker":
        worker.kill()
        status, [line] = ending(process)
        assert (status, line[:27]) == (1, "nerlab: a worker was killed")
    elif fault == "kill -9":
        process.kill()
        assert ending(process)[0] == -signal.SIGKILL
    else:
        process.terminate() if fault == "kill" else os.killpg(process.pid, signal.SIGINT)
        status, lines = ending(process)
        assert (status, "nerlab: interrupted" in lines) == (130, True)
        assert len(lines) == 1 or fault == "Ctrl-C"  # a worker that is still starting may object
    assert sorted(map(str, Path().iterdir())) == ["in.txt", "my.model"]
    assert Path("my.model").read_bytes() == b""


@several_cores
def test_a_closed_pipe_stops_the_workers_quietly(busy):
    process = busy("tag")
    assert json.loads(process.stdout.readline())["line"] == 1
    process.stdout.close()
    assert ending(process) == (141, [])


def test_a_full_disk_leaves_the_earlier_file(launch, sample):
    jobs = {
        "my.model": ["train", sample / "data/train.txt", "--model", "hmm", "-o"],
        "names.txt": ["gazetteer", sample / "wiki_pages", "-o"],
        "report.html": ["evaluate", sample / "data/test.txt", "--report"],
    }
    for name, job in jobs.items():
        assert ending(launch(*job, name)) == (0, [])
        before = Path(name).read_bytes()
        full = launch(*job, name, **limited(resource.RLIMIT_FSIZE, len(before) // 2))
        assert ending(full) == (1, [f"nerlab: {name}: File too large"])
        assert Path(name).read_bytes() == before
    assert sorted(map(str, Path().iterdir())) == list(jobs)
    for command in ("tag", "stats"):
        with Path("/dev/full").open("wb") as device:
            full = launch(command, sample / "data/test.txt", stdout=device)
            assert ending(full) == (1, ["nerlab: error: No space left on device"])


def test_unbuffered_output_that_is_cut_off_is_an_error(launch, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    Path("in.txt").write_bytes(LINE * 20)
    with Path("out.jsonl").open("wb") as output:
        full = launch("tag", "in.txt", stdout=output, **limited(resource.RLIMIT_FSIZE, 1000))
    assert ending(full) == (1, ["nerlab: error: File too large"])


def test_crfsuite_on_a_full_disk_is_an_error_not_a_cut_off_model(train):
    from nerlab.assignment.attributes import WordFeature

    tagger, before = (
        CrfTagger([WordFeature("word", str)]),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    tagger.fit(train, [])
    size = Path(tagger.crf_.modelfile.name).stat().st_size
    for room in [*range(0, size, 499), size - 1]:
        with pytest.raises(nerlab.InputError, match="no room"):
            try:
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
                tagger.fit(train, [])
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, before)


def without_root_powers():
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def test_a_read_only_folder_is_refused_before_the_work(launch, sample, root):
    Path("shut").mkdir()
    shutil.copy(root / "Project2_Notebook.ipynb", "shut")
    Path("shut").chmod(0o555)
    for job in (
        ["train", sample / "data/train.txt", "-o", "m"],
        ["gazetteer", sample / "wiki_pages", "-o", "names.txt"],
        ["experiment", root / "benchmarks/window_sweep.yaml", "-o", "."],
        ["tweets"],
        ["run"],
    ):
        status, [line] = ending(launch(*job, cwd="shut", preexec_fn=without_root_powers))
        assert (status, "cannot write in" in line) == (1, True)


def test_runs_at_once_and_odd_paths_give_a_whole_model(launch, sample):
    folder = Path("Mes données (2) – $HOME; 'x'")
    shutil.copytree(sample, folder)
    model, pages = folder / "modèle 1", folder / "wiki_pages"
    runs = [launch("train", folder / "data/train.txt", "--seed", n, "-o", model) for n in (0, 1)]
    runs += [launch("gazetteer", pages, "-o", folder / "noms é.txt") for _ in range(2)]
    assert [ending(run) for run in runs] == [(0, [])] * 4
    assert not list(folder.glob(".*"))
    assert "Peru" in (folder / "noms é.txt").read_text().splitlines()
    (folder / "é.txt").write_bytes(LINE)
    output, _ = launch("tag", folder / "é.txt", "--model", model).communicate()
    assert json.loads(output)["file"] == str(folder / "é.txt")


def test_what_is_past_a_limit_is_refused_in_little_memory(launch, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
    for name, start in (("huge.txt", b""), ("huge.model", MARK)):
        Path(name).write_bytes(start)
        os.truncate(name, 3 * 10**9)  # sparse: it takes no room
    Path("bomb.gz").write_bytes(gzip.compress(b"{" * 10**7) * 300)
    Path("long.txt").write_bytes(b"Peru B-LOC\nis O\n\n" * 5_000_000)
    Path("line.txt").write_bytes(b"word " * 300_000)
    for *job, limit in (
        ["stats", "huge.txt", "100 MB"],
        ["stats", "/dev/zero", "100 MB"],
        ["tag", "--model", "huge.model", "2 GB"],
        ["tag", "line.txt", "--lines", "1,000,000 characters"],
        ["gazetteer", "bomb.gz", "-o", "names.txt", "50 MB"],
        ["train", "long.txt", "-o", "m", "2,000,000 tokens"],
        ["submit", "huge.txt", "--student-id", "12345", "--colab-link", "x", ""],
    ):
        status, [line] = ending(launch(*job, **limited(resource.RLIMIT_AS, 10**9)))
        assert (status, limit in line, "memory" in line) == (1, True, False), line
