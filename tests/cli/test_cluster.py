"""Local workers, and a real Dask cluster on loopback, must give what one process gives."""

import json
import random
import shutil
import socket
import time
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pytest

from nerlab import cluster as cluster_module
from nerlab.corpus.types import sentences_of
from nerlab.inference import streams, tag_files
from nerlab.models import base


def first_difference(*outputs):
    """pytest would print both outputs whole."""
    pairs = zip_longest(*(output.split("\n") for output in outputs))
    return next((pair for pair in pairs if pair[0] != pair[1]), None)


@pytest.fixture
def texts(train):
    sentences, rng = [" ".join(s.words) for s in sentences_of(train)], random.Random(0)
    return [rng.choice(sentences) for _ in range(6000)]


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr(streams, "PIECE_CHARACTERS", 20_000)
    monkeypatch.setattr(tag_files, "JOB_CHARACTERS", 10_000)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as running:
        yield running


def test_pipe_with_workers(bundled, texts, monkeypatch):
    monkeypatch.setattr(base, "BATCH_SCORES", 85_000)
    alone, shared = list(bundled.pipe(texts)), list(bundled.pipe(texts, jobs=2))
    assert [found.source for found in shared] == texts
    assert [[e[:4] for e in found] for found in shared] == [[e[:4] for e in f] for f in alone]


@pytest.mark.parametrize("options", [[], ["--lines"], ["--format", "conll"]])
def test_tag_with_workers_even_up_to_a_bad_file(cli, texts, small_jobs, options):
    Path("in.txt").write_text("\n".join(texts))
    Path("bad.txt").write_text("\0")
    alone, shared = (cli("tag", "in.txt", "bad.txt", *options, "--jobs", n) for n in (1, 2))
    assert (first_difference(shared.out, alone.out), shared.err) == (None, alone.err)
    assert alone.out.count("\n") > 0.9 * len(texts)
    assert "bad.txt, line 1" in alone.err


def test_threads_change_nothing_on_a_cpu_whose_rounding_depends_on_them(launch, texts, monkeypatch):
    if not np._core._multiarray_umath.__cpu_features__.get("AVX2"):
        pytest.skip("needs AVX2")
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    Path("in.txt").write_text("\n".join(texts))
    outputs = []
    for threads in "12":
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", threads)
        outputs.append(launch("tag", "in.txt").communicate()[0].decode())
    assert outputs[0].count("\n") > 0.9 * len(texts)
    assert first_difference(*outputs) is None


@pytest.mark.slow
def test_tagging_survives_a_worker_that_is_killed_midway(cli, launch, cluster, texts):
    Path("in.txt").write_text("\n".join(texts * 22))
    expected, state = cli("tag", "in.txt", "--jobs", 1).out, cluster.scheduler
    victim = next(iter(cluster.workers.values()))
    address, done = victim.worker_address, state.n_tasks
    with Path("out.txt").open("wb") as output:
        process = launch("tag", "in.txt", "--scheduler", cluster.scheduler_address, stdout=output)
    while not (state.n_tasks > done + 2 and state.workers[address].processing):
        assert process.poll() is None
        time.sleep(0.01)
    pytest.importorskip("psutil").Process(victim.pid).kill()
    assert (process.communicate(timeout=200)[1], process.returncode) == (b"", 0)
    assert address not in state.workers
    assert first_difference(Path("out.txt").read_text(), expected) is None


def test_gazetteer_and_sweep(cli, cluster, sample):
    shutil.copytree(sample, ".", dirs_exist_ok=True)
    shutil.copy("wiki_pages/wiki_00.jsonl", "wiki_pages/wiki_01.jsonl")
    Path("vectors.txt").write_text("the 1 0\nperu 0 1\n")
    settings = {"task": "ner", "algorithm": ["LRC", "MLP"], "window": [1, 2]}
    paths = {"path_dataset": "data", "path_vectors": "vectors.txt"}
    Path("sweep.yaml").write_text(json.dumps(settings | paths))

    def results(*where):
        assert cli("gazetteer", "wiki_pages", "-o", "names.txt", *where).status == 0
        assert cli("experiment", "sweep.yaml", "-o", ".", *where).status == 0
        rows = json.loads(Path("experiment.json").read_text())
        return Path("names.txt").read_text(), [row | {"fit_seconds": 0} for row in rows]

    cluster.wait_for_workers(2)
    before = cluster.scheduler.n_tasks
    assert results("--scheduler", cluster.scheduler_address) == results("--jobs", 1)
    assert cluster.scheduler.n_tasks == before + 6


def test_an_absent_scheduler_gets_one_line(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unused.getsockname()[1]}", "odd://"):
            done = cli("tag", "--scheduler", address)
            assert (done.status, done.err.count("\n")) == (1, 1)
            assert "no Dask scheduler answers" in done.err
