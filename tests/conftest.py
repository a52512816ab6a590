import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from nerlab import load, read_conll
from nerlab.cli.main import main
from nerlab.corpus.flat import flatten
from nerlab.corpus.schemes import entities_to_tags, tags_to_entities
from nerlab.corpus.types import sentences_of
from nerlab.features.templates import ABSENT, TokenFeatures
from nerlab.models.crf.model import Crf
from nerlab.models.crf.weights import CrfWeights, pack_weights

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", CUDA_VISIBLE_DEVICES="-1")
os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1", OMP_NUM_THREADS="1")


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
    """Serves on loopback the files in its `folder`; it first answers with its `failures`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder, requests, failures = tmp_path / "served", [], []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(failures.pop(0)) if failures else super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}"
        yield SimpleNamespace(url=url, folder=folder, requests=requests, failures=failures)
        httpd.shutdown()


@pytest.fixture(scope="session")
def bundled():
    return load()


@pytest.fixture(scope="session")
def lexicon(bundled):
    return bundled.model.resources


@pytest.fixture(scope="session")
def crfsuite_beside_ours(lexicon):
    """Trains CRFsuite on the templates' keys, and gives its answers and ours from its weights."""
    from sklearn_crfsuite import CRF

    def answers(train, valid):
        ours = Crf(resources=lexicon)

        def attributes(documents):
            features = TokenFeatures(flatten(documents), lexicon)
            keys = np.stack([features.keys(template) for template in ours.templates], axis=1)
            tokens = [[str(key) for key in token if key != ABSENT] for token in keys.tolist()]
            return [tokens[start:end] for start, end in pairwise(features.text.bounds)]

        truth = [entities_to_tags(s.entities, len(s.words), "BIOES") for s in sentences_of(train)]
        crf = CRF("ap", max_iterations=3, all_possible_transitions=True).fit(
            attributes(train), truth
        )
        tags = list(crf.classes_)
        keys, rows = np.unique([int(key) for key, _ in crf.state_features_], return_inverse=True)
        states = np.zeros((len(keys), len(tags)), np.float32)
        columns = [tags.index(tag) for _, tag in crf.state_features_]
        states[rows, columns] = list(crf.state_features_.values())
        moves = np.array([[crf.transition_features_.get((a, b), 0.0) for b in tags] for a in tags])
        ours.state_ = CrfWeights(tags, moves, ours.templates, *pack_weights(keys, states, 0))
        return list(map(tags_to_entities, crf.predict(attributes(valid)))), ours.predict(valid)

    return answers


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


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


@pytest.fixture(scope="session", params=["Bert", "Roberta"])
def base(request, tmp_path_factory, train):
    """A tiny encoder of random weights, in the style of BERT or of RoBERTa."""
    transformers = pytest.importorskip("transformers")
    folder, style = tmp_path_factory.mktemp("base é"), request.param
    blank = getattr(transformers, f"{style}Tokenizer")(do_lower_case=False, add_prefix_space=True)
    tokenizer = blank.train_new_from_iterator(
        [" ".join(s.words) for s in sentences_of(train)], 1500
    )
    tokenizer.save_pretrained(folder)
    config = getattr(transformers, f"{style}Config")(
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=128,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=40,
    )
    transformers.set_seed(0)
    encoder = transformers.AutoModel.from_config(config)
    encoder.get_input_embeddings().weight.data.normal_()  # these stay, so they must be distinct
    encoder.save_pretrained(folder)
    return folder
