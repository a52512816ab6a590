import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from nerlab import load, read_conll
from nerlab.cli.main import main
from nerlab.models.compiled_crf import CompiledCrf, pack_weights
from nerlab.models.crfsuite_training import open_crfsuite

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", CUDA_VISIBLE_DEVICES="-1")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def sample(root):
    return root / "src/nerlab/resources/sample"


@pytest.fixture(scope="session")
def train(sample):
    return read_conll(sample / "data/train.txt")


@pytest.fixture(scope="session")
def valid(sample):
    return read_conll(sample / "data/valid.txt")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.getenv("NERLAB_DATA", "no such folder"))
    if not (folder / "conll2003/train.txt").exists():
        pytest.skip("NERLAB_DATA does not hold the real data")
    return folder


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*args):
        status = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A web server on loopback, for the files in its `folder`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder, requests = tmp_path / "served", []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}"
        yield SimpleNamespace(url=url, folder=folder, requests=requests)
        httpd.shutdown()


@pytest.fixture(scope="session")
def bundled():
    return load()


@pytest.fixture(scope="session")
def lexicon(bundled):
    return bundled.content["resources"]


@pytest.fixture(scope="session")
def compiled_from():
    """Gives a `CompiledCrf` the weights that CRFsuite has learnt, so that it is an oracle."""

    def convert(crf):
        model = open_crfsuite(crf.learned["model"]).info()
        tags = list(model.labels)
        states = np.zeros((len(crf.learned["keys"]), len(tags)), np.float32)
        for (row, tag), weight in model.state_features.items():
            states[int(row), tags.index(tag)] = weight * crf.learned["values"][int(row)]
        moves = np.array([[model.transitions.get((a, b), 0.0) for b in tags] for a in tags])
        chain = {"tags": tags, "transitions": moves, "templates": crf.templates}
        weights = pack_weights(crf.learned["keys"], states, 0)
        return CompiledCrf(crf.lexicon, learned=chain | weights)

    return convert


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Starts the command as a terminal does, in a process group of its own."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(*args, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options
        command = [Path(sys.executable).with_name("nerlab"), *map(str, args)]
        started.append(psutil.Popen(command, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
