#!/usr/bin/env python
# coding: utf-8

# # Named entity recognition with a CRF and with recurrent networks
# 
# *Named entity recognition* (NER) finds the names in a text and says what each one names:
# 
# > **[Maria Okafor]**<sub>PER</sub> left **[Chelsea]**<sub>ORG</sub> for a flat in
# > **[Chelsea]**<sub>LOC</sub>.
# 
# A list of names cannot do this. The same word is a club and a district, and tomorrow's paper
# will be full of people that no list has. A model has to weigh a word's spelling, its neighbours
# and what it knows of the world. This notebook builds two such models and finds out, one
# experiment at a time, which evidence they need:
# 
# - a **conditional random field** (CRF), which is given twenty features that we design, one of
#   them a list of names mined from Wikipedia;
# - a **recurrent neural network** (RNN), which is given word vectors and finds its own features.
# 
# | The assignment's step | Chapter | Section |
# |---|---|---|
# | Load CoNLL-2003 | 2 | Reading the files |
# | Build a gazetteer from Wikipedia's links and titles | 3 | Reading the pages and their links |
# | Write the twenty features | 4 | The twenty features |
# | Train a CRF after each added feature | 4 | Adding one feature at a time |
# | Find the best feature set | 4 | Finding the best feature set |
# | Precision, recall and F1 of the best CRF | 4 | The best CRF on the test set |
# | Number and pad the sentences and labels | 5 | Numbers and padding |
# | Embedding, recurrent and TimeDistributed Dense layers | 5 | The network |
# | Try embeddings, SimpleRNN and LSTM, and layer sizes | 5 | The grid of 24 |
# | Give the network more features | 5 | Adding case, POS and the gazetteer |
# | Precision, recall and F1 of the best RNN | 5 | The best RNN on the test set |
# | Say what works, what does not, and why | | My Report |
# 
# Chapters 6 to 8 go beyond the assignment: to a much stronger CRF, to a network that has a CRF
# inside it, and back to the classic baselines.
# 
# Choose *Run all*. On two CPU cores it takes about 22 minutes, or 12 without those three chapters,
# and it needs no GPU. Every score is a percentage. Cells headed *Plumbing* find files and draw
# tables; they are folded, and you can skip them.
# 
# ## 1. Set-up
# 
# All the settings are in this one cell. With the defaults, the data is downloaded once. To use
# your own, put `train.txt`, `valid.txt` and `test.txt` in `data/`, and Wikipedia pages in
# `wiki_pages/`; in Colab it is enough to upload the three files and `wiki_pages.zip`. A folder may
# be on Google Drive, such as `/content/drive/MyDrive/ner`, and then it outlasts Colab's machine.
# With `RESULTS_FOLDER` there, a run that is disconnected goes on from its finished models when you
# choose *Run all* again. After an edit, every study that it could affect is trained afresh.

import os
from pathlib import Path

# Edit the last value on a line, or set the environment variable.
DATA_DIR = Path(os.getenv("NERLAB_CONLL") or "data").expanduser()
WIKI_DIR = Path(os.getenv("NERLAB_WIKI") or "wiki_pages").expanduser()
DOWNLOAD_DIR = Path(os.getenv("NERLAB_DATA") or "~/.cache/nerlab").expanduser()
RESULTS_FILE = Path(os.getenv("NERLAB_RESULTS") or "results.json").expanduser()
RESULTS_FOLDER = os.getenv("NERLAB_RESULTS_FOLDER") or ""  # if set, keeps each finished model
VECTORS = os.getenv("NERLAB_VECTORS") or "glove-wiki-gigaword-50"  # a gensim model, or a file
SEED = int(os.getenv("NERLAB_SEED") or 0)
WORKERS = int(os.getenv("NERLAB_WORKERS") or 2)  # models trained at once; each takes up to 1.5 GB
EXTRA_CHAPTERS = (os.getenv("NERLAB_EXTRAS") or "1") == "1"  # chapters 6 to 8
SAMPLE_RUN = os.getenv("NERLAB_SAMPLE") == "1"  # set only by `nerlab run --sample`


# @title Plumbing: in Colab, install what is missing and mount Drive if a setting names it.
import subprocess
import sys
import time
from importlib import import_module, invalidate_caches
from importlib.util import find_spec

# The requirement that provides each module which Colab may lack.
PACKAGES = {
    "gensim": "gensim>=4.4",  # an older one would replace NumPy, which forces a restart
    "pooch": "pooch",
    "seqeval": "seqeval",
    "sklearn_crfsuite": "sklearn-crfsuite>=0.5",
    "wikiextractor": "wikiextractor==3.1.0",
}
if "google.colab" in sys.modules:
    if absent := [package for module, package in PACKAGES.items() if not find_spec(module)]:
        print("Installing", ", ".join(absent))
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *absent], check=True)
        invalidate_caches()
    named_paths = DATA_DIR, WIKI_DIR, DOWNLOAD_DIR, RESULTS_FILE, RESULTS_FOLDER, VECTORS
    if "/content/drive/" in str(named_paths):
        import_module("google.colab.drive").mount("/content/drive")

# One CPU thread a model: for networks this small, two models at once beat two threads on one,
# and sums always come in the same order, so a seed always gives the same scores.
os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1", CUDA_VISIBLE_DEVICES="-1")
os.environ.update(KERAS_BACKEND="tensorflow", TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3")

started = time.time()
run_name = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(started))
print(f"Run of {run_name} started.")
if SAMPLE_RUN:
    print("SAMPLE RUN: these scores come from a few made-up stories and mean nothing.")


# @title Plumbing: Errors that a user can mend.

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any


class InputError(Exception):
    """Something is wrong with a file or setting; the message says what, and what to do."""

    def _render_traceback_(self) -> list[str]:
        """Let a notebook show the message alone: the fault is not in the code."""
        return [f"{type(self).__name__}: {self}"]


class DataUnavailable(InputError):
    """An input is neither on this machine nor downloadable."""


@contextmanager
def worker_deaths_explained() -> Iterator[None]:
    """Say in one line what joblib says in forty."""
    try:
        yield
    except BrokenExecutor:
        raise InputError("a worker was killed, most likely for lack of memory; use fewer") from None


def explain_errors_briefly() -> None:
    """Let a script, too, show such an error as its message alone."""

    def report(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        if isinstance(error, (InputError, OSError, KeyboardInterrupt)):
            print(f"error: {str(error) or 'interrupted'}", file=sys.stderr)
        else:
            sys.__excepthook__(kind, error, traceback)

    sys.excepthook = report


# @title Plumbing: Writing a table of scores for people to read.

import html
import json
import re

import pandas as pd

FRACTION_COLUMN = re.compile(r"precision|recall|f1|accuracy|share|coverage|spread|gain|low|high")


def cell_text(column: str, value: Any) -> str:
    """Write a value for reading: fractions as percentages, and differences with a sign."""
    if pd.isna(value):
        return "-"
    if isinstance(value, float) and FRACTION_COLUMN.search(column):
        return format(100 * value, "+.2f" if column in ("gain", "low", "high") else ".2f")
    if isinstance(value, float):
        return format(value, ",.1f" if column.endswith("seconds") and value >= 1 else ",.2f")
    return f"{value:,}" if type(value) is int else str(value)


def table_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows in JSON's types."""
    return list(json.loads(table.to_json(orient="records")))


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The same table as text."""
    return pd.DataFrame(
        [[cell_text(column, value) for column, value in row.items()] for row in table_rows(table)],
        columns=[column.replace("_", " ").replace("f1", "F1") for column in table.columns],
    )


def table_html(table: pd.DataFrame, caption: str, css_class: str = "results") -> str:
    """The table under its caption, with every cell escaped."""
    grid = readable(table).to_html(index=False, border=0, justify="left")
    return f'<div class="{css_class}"><p><b>{html.escape(caption)}</b></p>{grid}</div>'


# @title Plumbing: Reading text and writing files safely.

from bs4 import UnicodeDammit


def decode(data: bytes) -> str:
    """Turn bytes into text with Unix line ends, however an editor saved them."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a place where its result could not go."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path}: cannot write in {folder}")
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:  # such as a full disk: name the file that the user knows
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


# @title Plumbing: Showing tables, findings and plots, both in a notebook and under plain Python.

import io
import textwrap
from matplotlib.figure import Figure


def present(text: str, rich: dict[str, Any]) -> bool:
    """Give a notebook the rich form, or a terminal the text; true in a notebook."""
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display({"text/plain": text, **rich}, raw=True)
        return True
    print(f"{text}\n", flush=True)
    return False


def say(finding: str) -> None:
    """Show a sentence that the code has worked out."""
    marked_up = f'<p class="finding">{html.escape(finding)}</p>'
    present(textwrap.fill(finding, 100), {"text/html": marked_up})


def show(table: pd.DataFrame, caption: str, css_class: str = "results") -> list[dict[str, Any]]:
    """Show a table, and return its rows for `results.json`."""
    text = f"{caption}\n{readable(table).to_string(index=False)}"
    present(text, {"text/html": table_html(table, caption, css_class)})
    return table_rows(table)


def show_plot(figure: Figure, name: str) -> None:
    """Show a plot; under plain Python, save it in `figures/`."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
    path = Path("figures", f"{name}.png")
    if not present(f"Plot: {path}", {"image/png": png.getvalue()}):
        with replacing(path) as draft:
            draft.write_bytes(png.getvalue())


# @title Plumbing: Downloading a file, with progress and a checksum.

import errno
import socket

import pooch

TIMEOUT_SECONDS = 30  # of silence from the server, not of the whole download


@contextmanager
def patient_sockets() -> Iterator[None]:
    """Give a time-out to a library's downloader that has none of its own."""
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)


def move_into_place(draft: Path, path: Path) -> None:
    """Give a finished file or folder its name, unless another run has just done the same."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
            raise


def download(url: str, sha256: str | None, path: Path, remedy: str) -> Path:
    """Fetch `url` to `path` unless the right file is there; `remedy` says what to do otherwise."""
    pooch.get_logger().setLevel("WARNING")  # its notes would repeat the progress bar
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
    except ValueError:
        raise DataUnavailable(f"{url} does not have the expected checksum. {remedy}") from None
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise DataUnavailable(f"could not download {url} ({cause}). {remedy}") from None
    return path


# @title Plumbing: Finding CoNLL-2003: the user's files, else the download folder, else the web.

import hashlib
from typing import NamedTuple

CONLL_URL = (
    "https://raw.githubusercontent.com/kamalkraj/Named-Entity-Recognition-with-Bidirectional-"
    "LSTM-CNNs/199b65ff35e8ebbb4195fdbb576ea085ceb277f5/data"
)
CONLL_SHA256 = {
    "train": "213953b5522fb7924802d883e50f027b2c6ffb5d4d0e63368ed82909f9b60423",
    "valid": "c02eb19809eafb83998326a0481942eb37d96f31826ae387cfe8773699969f5b",
    "test": "dc4ac7f3d6d01a6bec59261814561da3b287b6b493b97d1f69c580b52ec1831b",
}
CORRECTED_URL = (
    "https://raw.githubusercontent.com/ZihanWangKi/CrossWeigh/"
    "77d0c2dbf1a039211426f0fecb11daabba8e7bd1/data/conllpp_test.txt"
)
CORRECTED_SHA256 = "4eb3b5114787d0df24087e9c9dfc956abf4cfd5e201bc1056b48ff4f7b37c0e8"
SPLIT_NAMES = {
    "train": ("train.txt", "eng.train"),
    "valid": ("valid.txt", "dev.txt", "eng.testa"),
    "test": ("test.txt", "eng.testb"),
}


class Source(NamedTuple):
    """Where an input is, the same in words for the reader, and the SHA-256 of its content."""

    path: Path
    origin: str
    sha256: str


def own_splits(folders: list[Path]) -> dict[str, Source]:
    """The splits that the user has put in these folders: all three, or none."""
    files = [file for folder in folders if folder.is_dir() for file in sorted(folder.iterdir())]
    found: dict[str, Source] = {}
    for split, names in SPLIT_NAMES.items():
        for file in files:
            name = file.name.lower()  # and Windows likes to add .txt to a name such as eng.train
            if file.is_file() and (name in names or name.removesuffix(".txt") in names):
                digest = hashlib.sha256(file.read_bytes()).hexdigest()
                first = found.setdefault(split, Source(file, f"your file {file}", digest))
                if first.sha256 != digest:
                    raise InputError(f"{first.path} and {file} differ; keep one {split} split")
    missing = [" or ".join(names) for split, names in SPLIT_NAMES.items() if split not in found]
    if found and missing:
        there = ", ".join(str(source.path) for source in found.values())
        raise InputError(
            f"found {there}, but not {', nor '.join(missing)}. "
            f"Put all three splits in {folders[0]}/, or none to have them downloaded."
        )
    return found


def downloaded_split(split: str, download_dir: Path, remedy: str) -> Source:
    """A split, or `test_corrected`, from the download folder; fetched first if it is not there."""
    name, url, digest = f"conll2003/{split}.txt", CORRECTED_URL, CORRECTED_SHA256
    if split != "test_corrected":
        url, digest = f"{CONLL_URL}/{split}.txt", CONLL_SHA256[split]
    origin = "download folder" if (download_dir / name).exists() else "downloaded now"
    return Source(download(url, digest, download_dir / name, remedy), f"{origin}: {name}", digest)


def find_conll(data_dir: Path, download_dir: Path) -> dict[str, Source]:
    """The three splits. Colab puts uploads beside the notebook, so look there too."""
    remedy = f"Put CoNLL-2003's train.txt, valid.txt and test.txt in {data_dir}/ and run again."
    return own_splits([data_dir, Path()]) or {
        split: downloaded_split(split, download_dir, remedy) for split in SPLIT_NAMES
    }


# @title Plumbing: Finding NLTK's part-of-speech tagger and WordNet.

import tempfile
from io import StringIO

import nltk

NLTK_PACKAGES = {
    "averaged_perceptron_tagger_eng": "taggers/averaged_perceptron_tagger_eng",
    "wordnet": "corpora/wordnet.zip",
}


def find_nltk_data(
    download_dir: Path, remedy: str = "", packages: dict[str, str] = NLTK_PACKAGES
) -> str:
    """The folder that has these packages; NLTK fetches, and checks, whichever is missing."""
    folder = (download_dir / "nltk_data").absolute()
    for package, path in packages.items():
        if not (folder / path).exists():
            folder.mkdir(parents=True, exist_ok=True)
            # Fetched aside and then moved, so that a cut-off download is never taken for whole.
            with patient_sockets(), tempfile.TemporaryDirectory(dir=folder) as aside:
                if not nltk.download(package, aside, quiet=True, print_error_to=StringIO()):
                    raise DataUnavailable(f"NLTK could not fetch {package} into {folder}. {remedy}")
                move_into_place(Path(aside, path), folder / path)
    return str(folder)


# @title Plumbing: Finding the files in a folder or zip of pages, and streaming their text.

import bz2
import gzip
import zipfile
import zlib
from contextlib import ExitStack
from importlib.resources.abc import Traversable

BLOCK_BYTES = 4_000_000  # read this much at a time, so memory does not grow with a file
MAX_PAGE_BYTES = 50_000_000  # the longest Wikipedia article is under 1 MB


def page_files(source: Traversable) -> Iterator[Traversable]:
    """Every file in a folder or zip, at any depth, but for READMEs and what desktops leave."""
    if isinstance(source, Path) and source.suffix.lower() == ".zip" and source.is_file():
        try:
            source = zipfile.Path(source)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(f"{source}: not a whole zip file; is it still uploading?") from None
    if source.is_dir():
        clutter = (".", "readme", "__macosx", "thumbs.db", "desktop.ini")
        for child in sorted(source.iterdir(), key=lambda child: child.name):
            if not child.name.lower().startswith(clutter):
                yield from page_files(child)
    elif source.is_file():
        yield source


def byte_blocks(file: Traversable) -> Iterator[bytes]:
    """A file's content, unpacked if it is .gz or .bz2, in blocks of whole lines."""
    unpackers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(file.open("rb"))
            if unpack := unpackers.get(Path(file.name).suffix.lower()):
                stream = stack.enter_context(unpack(stream))
            while block := stream.read(BLOCK_BYTES):
                rest_of_line = stream.readline(MAX_PAGE_BYTES)
                if len(rest_of_line) == MAX_PAGE_BYTES:
                    raise InputError(f"{file}: a line is over {MAX_PAGE_BYTES // 10**6} MB long")
                yield block + rest_of_line
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{file}: cannot be read: {error}") from None


def numbered_lines(file: Traversable) -> Iterator[tuple[int, str]]:
    """The lines of a file that are not empty, each with its number."""
    first = 1
    for block in byte_blocks(file):
        lines = decode(block).split("\n")
        for number, line in enumerate(lines, first):
            if line := line.strip("\ufeff \t"):
                yield number, line
        first += len(lines) - 1


# @title Plumbing: Finding and reading pretrained word vectors.

import logging
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

MAX_VECTOR_WORDS = 500_000  # files list the commonest words first; the rest is not read


class Vectors(NamedTuple):
    """Word vectors: `table[i]` belongs to `words[i]`."""

    words: list[str]
    table: NDArray[np.float32]


def vector_rows(vectors: Vectors) -> dict[str, int]:
    """The row of each lower-cased word; where `Apple` and `apple` both have one, the first."""
    words = vectors.words
    return dict(zip(map(str.lower, reversed(words)), reversed(range(len(words))), strict=True))


def only_for(words: Iterable[str], vectors: Vectors) -> Vectors:
    """Just the vectors of these lower-cased words: a corpus needs few of a large table."""
    wanted = set(words)
    rows = [row for row, word in enumerate(vectors.words) if word.lower() in wanted]
    return Vectors([vectors.words[row] for row in rows], vectors.table[rows])


def find_vectors(name: str, download_dir: Path) -> Source:
    """The file that the user names, else gensim's stored copy, else `gensim.downloader`'s."""
    stored = f"gensim-data/{name}/{name}.gz"
    path, origin = download_dir / stored, f"download folder: {stored}"
    if Path(name).expanduser().is_file():
        path, origin = Path(name).expanduser(), f"your file {name}"
    elif not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"{name}: no such file of word vectors")
    elif not path.is_file():  # the downloader goes online even for what it has stored
        download_vectors(name, download_dir / "gensim-data")
        origin = f"downloaded now: {stored}"
    with path.open("rb") as file:
        return Source(path, origin, hashlib.file_digest(file, "sha256").hexdigest())


def download_vectors(name: str, folder: Path) -> None:
    """Let `gensim.downloader` fetch a model into `folder`, and check its checksum."""
    downloader: Any = import_module("gensim.downloader")
    downloader.BASE_DIR = str(folder)
    downloader.logger.setLevel(logging.CRITICAL)  # it would log a traceback when offline
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with patient_sockets():
            downloader.load(name, return_path=True)
    except Exception as error:  # it raises a bare Exception for a wrong checksum
        kind = InputError if "Incorrect model" in str(error) else DataUnavailable
        raise kind(
            f"gensim.downloader could not fetch {name} ({error}). "
            "Name one of its models or a file of vectors (in the notebook: VECTORS), and run again."
        ) from None


def read_vectors(path: Path) -> Vectors:
    """Read GloVe's or word2vec's text form, or word2vec's binary form."""
    if ".bin" in path.suffixes or "google-news" in path.name:
        from gensim.models import KeyedVectors

        try:
            keyed = KeyedVectors.load_word2vec_format(path, binary=True, limit=MAX_VECTOR_WORDS)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise InputError(f"{path}: not in word2vec's binary form: {error}") from None
        return Vectors(keyed.index_to_key, keyed.vectors)
    lines = islice(numbered_lines(path), MAX_VECTOR_WORDS)
    first = next(lines, None)
    if first and re.fullmatch(r"\d+\s+\d+", first[1]):
        first = next(lines, None)  # after word2vec's header: the numbers of words and dimensions
    if not first:
        raise InputError(f"{path}: the file holds no word vectors")
    rows, size, parts = chain([first], lines), sum(map(first[1].count, " \t")), []
    while block := list(islice(rows, 10_000)):
        if not (part := parse_vectors([line for _, line in block], size)):
            number = next(n for n, line in block if not parse_vectors([line], size))
            raise InputError(f"{path}, line {number}: expected a word and {size or 'its'} numbers")
        parts.append(part)
    words = [word for part in parts for word in part.words]
    return Vectors(words, np.concatenate([part.table for part in parts]))


def parse_vectors(lines: list[str], size: int) -> Vectors | None:
    """The words and numbers of some lines, if each has `size` of those."""
    words, numbers = [], []
    for line in (line.replace("\t", " ") for line in lines):
        *pieces, rest = line.split(" ", max(line.count(" ") - size, 0) + 1)
        # A few of GloVe's words have a space in them, but none ends in a number after one.
        if not pieces or pieces[1:] and re.fullmatch(r"-?\d[\d.e-]*", pieces[-1]):
            return None
        words.append(" ".join(pieces))
        numbers.append(rest)
    try:
        table = np.loadtxt(numbers, np.float32, comments=None, delimiter=" ", ndmin=2)
    except ValueError:
        return None
    return Vectors(words, table) if table.shape[1] == size and np.isfinite(table).all() else None


# @title Plumbing: Making the 20,000 pages from a public archive of wikitext.

import tarfile

from joblib import Parallel, delayed
from tqdm import tqdm

ARTICLE_PATH = re.compile(r".*/lang_model/enwiki/text/(\d+)")
# The archive has no titles, but an article's first bold phrase is nearly always its title.
BOLD_TITLE = re.compile(
    r"^[^|!{}:;*=\n<][^\n]{0,80}?'''+([^'\n\[\]{}<>|]{2,100})'''|^'''+([^'\n\[\]{}<>|]{2,100})'''",
    re.MULTILINE,
)
CODE_POINT = re.compile(r"<U\+((?:000[0-9A-F]|0010)?[0-9A-F]{4})>")  # the archive's form of `ó`
PAGES_PER_FILE = 1000


def archive_articles(archive: Path) -> Iterator[tuple[int, bytes]]:
    """Each article's number and wikitext, read straight from the archive: nothing is unpacked."""
    # gzip notices an archive that is cut off; tarfile alone may take the cut for the end.
    with gzip.open(archive) as unpacked, tarfile.open(fileobj=unpacked, mode="r|") as tar:
        for member in tar:
            match = ARTICLE_PATH.fullmatch(member.name)
            if match and member.isfile() and (stream := tar.extractfile(member)):
                yield int(match[1]), stream.read()


def convert_article(number: int, source: bytes) -> tuple[int, str, bytes] | None:
    """An article's number, title and JSON line; None if it has no title or no link."""
    from wikiextractor.extract import Extractor  # needed only on a first run

    wikitext = source.decode("utf-8", errors="replace")
    wikitext = CODE_POINT.sub(lambda code: chr(int(code[1], 16)), wikitext)
    if not (bold := BOLD_TITLE.search(wikitext.split("\n==")[0])):
        return None
    title = " ".join((bold[1] or bold[2]).split())
    extractor = Extractor(str(number), "", "", title, [wikitext], keepLinks=True)
    text = "\n".join(extractor.clean_text(wikitext, html_safe=True))
    line = json.dumps({"id": str(number), "title": title, "text": text}, ensure_ascii=False)
    return (number, title, f"{line}\n".encode(errors="replace")) if "&lt;a href" in text else None


def convert_archive(archive: Path, folder: Path, count: int, workers: int) -> None:
    """Write the first `count` articles with distinct titles as compressed JSON lines."""
    articles = tqdm(archive_articles(archive), desc="Converting", unit=" pages", mininterval=2)
    converted = Parallel(workers)(delayed(convert_article)(*article) for article in articles)
    by_title: dict[str, bytes] = {}
    for _, title, line in sorted(filter(None, converted)):
        by_title.setdefault(title, line)
    lines = list(islice(by_title.values(), count))
    for index, start in enumerate(range(0, len(lines), PAGES_PER_FILE)):
        content = b"".join(lines[start : start + PAGES_PER_FILE])
        (folder / f"wiki_{index:02}.jsonl.gz").write_bytes(gzip.compress(content, compresslevel=3))


# @title Plumbing: Finding the Wikipedia pages: the user's own, else the download folder, else the web.

WIKI_URL = (
    "https://github.com/vinhqdang/wikipedia_analysis/archive/"
    "a8a849c8bd5dd6101ebbe8e204e8c7722e99527f.tar.gz"
)
WIKI_PAGE_COUNT = 20_000
WIKI_SHA256 = "28400eb030bdc03b4ee73446c650a8998a36f68cb27e25a0ecce6fbb02ea2759"


def content_sha256(pages: Path) -> str:
    """The hash of the pages themselves: an archive's bytes change when it is packed again."""
    digest = hashlib.sha256()
    for file in page_files(pages):
        for block in byte_blocks(file):
            digest.update(block)
    return digest.hexdigest()


def make_pages(folder: Path, remedy: str, workers: int) -> None:
    """Download the archive (about 500 MB) and convert it; `folder` appears whole or not at all."""
    archive = download(WIKI_URL, None, folder.with_name("wiki_source.tar.gz"), remedy)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        try:
            convert_archive(archive, draft, WIKI_PAGE_COUNT, workers)
        except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error):
            archive.unlink(missing_ok=True)
            raise DataUnavailable(f"{WIKI_URL} arrived damaged; run again. {remedy}") from None
        move_into_place(draft, folder)
    archive.unlink(missing_ok=True)


def downloaded_pages(download_dir: Path, remedy: str, workers: int) -> Source:
    """The pages in the download folder, made first if they are not there."""
    folder, origin = download_dir / "wiki_pages", "download folder"
    if not any(page_files(folder)):
        make_pages(folder, remedy, workers)
        origin = "downloaded now"
    if content_sha256(folder) != WIKI_SHA256:
        raise InputError(
            f"{folder} does not hold the expected pages (their checksum differs). Delete it to "
            f"download them again, or move its files elsewhere and use them as your own. {remedy}"
        )
    return Source(folder, f"{origin}: wiki_pages/", WIKI_SHA256)


def find_pages(wiki_dir: Path, download_dir: Path, workers: int) -> Source:
    """The pages, as a folder or a zip."""
    for own in (wiki_dir, Path(f"{wiki_dir}.zip"), Path("wiki_pages.zip")):
        if any(page_files(own)):
            return Source(own, f"your pages in {own}", content_sha256(own))
    remedy = f"Put Wikipedia pages in {wiki_dir}/ or in wiki_pages.zip and run again."
    return downloaded_pages(download_dir, remedy, workers)


# We find every input now, so that a missing one stops the run here and not ten minutes in.
# Your own files come first, then the download folder, then the web. Downloads are checked against
# pinned checksums. A first run fetches about 600 MB and converts the Wikipedia pages, which adds
# a few minutes.

explain_errors_briefly()
check_writable(RESULTS_FILE)
if model_shelf := Path(RESULTS_FOLDER).expanduser() if RESULTS_FOLDER else None:
    check_writable(model_shelf / "a model")
sources = find_conll(DATA_DIR, DOWNLOAD_DIR)
sources["pages"] = find_pages(WIKI_DIR, DOWNLOAD_DIR, WORKERS)
if SAMPLE_RUN and not Path(VECTORS).is_file():
    pretrained = None  # a sample run downloads nothing
else:
    sources["vectors"] = find_vectors(VECTORS, DOWNLOAD_DIR)
    pretrained = read_vectors(sources["vectors"].path)
do_without = "Only chapter 8 needs it; set EXTRA_CHAPTERS to False to do without."
nltk_folder = EXTRA_CHAPTERS and not SAMPLE_RUN and find_nltk_data(DOWNLOAD_DIR, do_without)
if EXTRA_CHAPTERS and sources["test"].sha256 == CONLL_SHA256["test"]:  # it mends only this file
    sources["corrected test"] = downloaded_split("test_corrected", DOWNLOAD_DIR, do_without)

results = {"sample": SAMPLE_RUN, "seed": SEED}  # gathers every figure shown, for results.json
results["checksums"] = {name: source.sha256 for name, source in sources.items()}
results["sources"] = show(
    pd.DataFrame(
        {"input": name, "origin": source.origin, "SHA-256": f"{source.sha256[:12]}..."}
        for name, source in sources.items()
    ),
    "Where each input came from",
)


# ## 2. Data
# 
# CoNLL-2003 is a set of Reuters news stories from 1996 in which people have marked four types of
# entity: persons (`PER`), organisations (`ORG`), locations (`LOC`) and miscellaneous names (`MISC`:
# nationalities, events and the like). It has three parts, each with one job. Models learn from the
# **training** set. Every choice between models is made on the **validation** set. The **test** set
# is scored only after the choices are made, so that its score is an honest forecast.
# 
# ### Sentences, entities and tags
# 
# What we want from a sentence is a set of *spans*: where each name starts and ends, and its type.

# The words of the field, as types.

Array = NDArray[Any]


class Entity(NamedTuple):
    """A name: the tokens from `start` up to but not including `end`, and its type."""

    start: int
    end: int
    label: str


class Sentence(NamedTuple):
    """Words with their part-of-speech and chunk tags (empty if unknown) and true entities."""

    words: tuple[str, ...]
    pos: tuple[str, ...] = ()
    chunks: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()

    def text(self, entity: Entity) -> str:
        """The words that an entity covers."""
        return " ".join(self.words[entity.start : entity.end])


Document = list[Sentence]
Prediction = list[list[Entity]]  # what a model finds: one list of entities for each sentence


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    """All the sentences of some documents, in order."""
    return [sentence for document in documents for sentence in document]


# Models find it easier to give one *tag* to each token. The **BIO** scheme turns spans into tags:
# `B-PER` *begins* a person, `I-PER` is *inside* one, and `O` is *outside* any entity. Without the
# `B`, two names in a row would merge. **BIOES** adds `E` for the *end* of a name and `S` for a
# *single*-word name. Both hold the same information, but BIOES lets a model learn that `Corp`
# ends a name, or that `van` never stands alone. Our models use BIOES, and scoring uses BIO.

# From entities to one tag per token, and back.

from collections.abc import Iterable, Sequence


def entities_to_tags(entities: Iterable[Entity], length: int, scheme: str = "BIO") -> list[str]:
    """Tag `length` tokens in IO, in BIO, or in BIOES, which also marks Ends and Single words."""
    tags = ["O"] * length
    for start, end, label in entities:
        tags[start:end] = [f"I-{label}"] * (end - start)
        if scheme != "IO":
            tags[start] = f"B-{label}"
        if scheme == "BIOES":
            tags[end - 1] = f"S-{label}" if end - start == 1 else f"E-{label}"
    return tags


def tags_to_entities(tags: Sequence[str]) -> list[Entity]:
    """Read tags in IO, IOB1, BIO, BIOES or BILOU. A stray `I-` opens an entity, as in conlleval."""
    entities: list[Entity] = []
    open_label = None  # the type of the entity that the next token could continue
    for index, tag in enumerate(tags):
        if tag == "O":
            open_label = None
            continue
        position, label = tag[0], tag[2:]
        if position in "IEL" and label == open_label:
            entities[-1] = Entity(entities[-1].start, index + 1, label)
        else:
            entities.append(Entity(index, index + 1, label))
        open_label = label if position in "BI" else None
    return entities


# ### Reading the files
# 
# A line holds four columns: the word, its part-of-speech (POS) tag, its syntactic chunk tag and
# its entity tag. The POS and chunk tags were made by programs, so they contain mistakes. The
# reader keeps the documents apart, and refuses a faulty line instead of guessing.

# @title Plumbing: Splitting a CoNLL file into rows, and refusing a faulty one.

from collections import Counter
from itertools import islice, repeat
from sys import intern

MAX_CONLL_BYTES = 100_000_000  # thirty times CoNLL-2003's training set
COLUMN = re.compile(r"[^ \t]+")  # not str.split(), which also cuts at a no-break space
TOKEN_LINE = re.compile(r"^[^\S\n]*+(?!-DOCSTART-)\S", re.MULTILINE | re.IGNORECASE)
ENTITY_TAG = re.compile(r"O|[BIESLU]-\w\S*", re.IGNORECASE)
BARE_TYPE = re.compile(r"[^\W\d]\S+")  # two characters or more: not `O`, `B`, `I` or a typed `0`
Row = tuple[str, ...]  # a line's columns
NEW_DOCUMENT = ("-DOCSTART-",)


def is_token_row(row: Row) -> bool:
    """Is this row a token, and not the gap between sentences or documents?"""
    return bool(row) and row[0].upper() != NEW_DOCUMENT[0]


def conll_rows(path: Path, most_tokens: int | None = None) -> list[Row]:
    """A checked row for each line. Most lines recur, and each is split and checked only once."""
    with path.open("rb") as file:
        data = file.read(MAX_CONLL_BYTES + 1)  # a pipe has no size to ask for
    if len(data) > MAX_CONLL_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_CONLL_BYTES // 10**6} MB")
    text = decode(data).replace("\ufeff", "")
    if most_tokens and next(islice(TOKEN_LINE.finditer(text), most_tokens, None), None):
        raise InputError(f"{path}: over the limit of {most_tokens:,} tokens")
    lines = text.split("\n")
    # One copy of each distinct string makes a corpus quick to send to a worker.
    split = {line: tuple(map(intern, COLUMN.findall(line))) for line in {*lines} if line.strip()}
    return checked_rows(path, list(map(split.get, lines, repeat(()))))


def checked_rows(path: Path, rows: list[Row]) -> list[Row]:
    """Refuse a faulty row, and give the tags in the last column one spelling."""
    counts, widths = Counter(rows), Counter[int]()
    if not (tokens := list(filter(is_token_row, counts))):
        raise InputError(f"{path}: the file is empty: it has no line with a token")
    for row in tokens:
        widths[len(row)] += counts[row]
    width, tags = max(2, widths.most_common(1)[0][0]), tag_spellings(row[-1] for row in tokens)
    mended: dict[Row, Row] = {(): ()}
    for row in tokens:
        if len(row) != width:
            raise InputError(
                f"{path}, line {rows.index(row) + 1}: expected {width} columns between spaces "
                f"or tabs, with the word first and its tag last, but found {len(row)}"
            )
        if row[-1] not in tags:
            raise InputError(
                f"{path}, line {rows.index(row) + 1}: {row[-1][:40]!r} is not an entity tag; "
                "expected O, or B-, I-, E-, S-, L- or U- and a type, such as B-PER"
            )
        mended[row] = (*row[:-1], tags[row[-1]])
    return list(map(mended.get, rows, repeat(NEW_DOCUMENT)))


def tag_spellings(cells: Iterable[str]) -> dict[str, str]:
    """The tag that each proper cell means. `b-per` is `B-PER`; a new type stays as first spelt."""
    distinct, tags = dict.fromkeys(cells), {}
    upper = {cell.upper() for cell in distinct}
    bare = "O" in upper and not any(cell[1:2] == "-" for cell in upper)  # IO: `PER` for `I-PER`
    spelling = {label.lower(): label for label in ("PER", "ORG", "LOC", "MISC")}
    for cell in distinct:
        tag = f"I-{cell}" if bare and BARE_TYPE.fullmatch(cell) else cell
        if ENTITY_TAG.fullmatch(tag):
            tags[cell] = tag[:2].upper() + spelling.setdefault(tag[2:].lower(), tag[2:])
    return tags


# Reading CoNLL files.

from itertools import groupby


def read_conll(path: str | Path) -> list[Document]:
    """Read one token a line: word, POS and chunk tags if there are any, and the entity tag last.

    An empty line ends a sentence, and a `-DOCSTART-` line begins a document.
    """
    return rows_to_documents(conll_rows(Path(path)))


def rows_to_documents(rows: list[Row]) -> list[Document]:
    """Group checked rows into sentences and documents."""
    documents: list[Document] = [[]]
    for width, group in groupby(rows, key=len):
        if width > len(NEW_DOCUMENT):
            words, *middle, tags = zip(*group, strict=True)
            pos, chunks = [*middle, (), ()][:2]
            documents[-1].append(Sentence(words, pos, chunks, tuple(tags_to_entities(tags))))
        elif width:
            documents.append([])
    return [document for document in documents if document]


# @title Plumbing: Counting what a corpus holds.

def corpus_counts(documents: list[Document]) -> dict[str, int]:
    """How many documents, sentences, tokens and entities there are."""
    sentences = sentences_of(documents)
    return {
        "documents": len(documents),
        "sentences": len(sentences),
        "tokens": sum(len(sentence.words) for sentence in sentences),
        "distinct_words": len({word for sentence in sentences for word in sentence.words}),
        "longest_sentence": max(len(sentence.words) for sentence in sentences),
        "entities": sum(len(sentence.entities) for sentence in sentences),
    }


def entity_counts(documents: list[Document]) -> dict[str, int]:
    """How many entities there are of each type."""
    labels = Counter(e.label for sentence in sentences_of(documents) for e in sentence.entities)
    return dict(sorted(labels.items()))


# @title Plumbing: Drawing the plots.

from collections.abc import Mapping
from matplotlib.ticker import MaxNLocator

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # distinct to colour-blind readers too


def new_figure(panels: int, height: float) -> Figure:
    """A figure of the page's width, with panels side by side."""
    figure = Figure(figsize=(9, height), layout="constrained")
    for axes in figure.subplots(1, panels, squeeze=False)[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_axisbelow(True)
    return figure


def plot_lengths(sentences: list[Sentence]) -> Figure:
    """How long the sentences and the entities are."""
    figure = new_figure(2, 2.6)
    lengths = {
        "sentence": [len(sentence.words) for sentence in sentences],
        "entity": [e.end - e.start for sentence in sentences for e in sentence.entities],
    }
    for axes, (name, values) in zip(figure.axes, lengths.items(), strict=True):
        counts = pd.Series(values).value_counts()
        axes.bar(counts.index, counts.to_numpy(), width=1, color=COLOURS[0])
        axes.set(xlabel=f"tokens in the {name}", ylabel="count")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def plot_ablation(table: pd.DataFrame) -> Figure:
    """The scores after each added feature, and each step's gain with its interval."""
    figure = new_figure(2, 5.5)
    scores, gains = figure.axes
    rows = range(len(table))
    for colour, score in zip(COLOURS, ("f1", "precision", "recall"), strict=False):
        width = 2.2 if score == "f1" else 0.9
        scores.plot(100 * table[f"valid_{score}"], rows, ".-", color=colour, lw=width, label=score)
    labels = [f"{step}. {name}" for step, name in zip(table.step, table.feature, strict=True)]
    scores.set_yticks(rows, labels)
    scores.set(xlabel="validation score (%)", ylim=(len(table) - 0.5, -0.5))
    scores.legend(loc="lower left")
    gains.barh(rows, 100 * table.gain, color=COLOURS[0], alpha=0.6)
    gains.hlines(rows, 100 * table.low, 100 * table.high, color="black")
    gains.axvline(0, color="grey", lw=0.8)
    gains.set(xlabel="gain in F1, with 95% interval", yticks=[], ylim=scores.get_ylim())
    return figure


def plot_learning(groups: Mapping[str, list[list[dict[str, float]]]]) -> Figure:
    """Training loss and validation F1 by epoch: one line a model, one colour a group."""
    figure = new_figure(2, 3.6)
    loss, f1 = figure.axes
    for index, (name, histories) in enumerate(groups.items()):
        colour = COLOURS[index % len(COLOURS)]
        for history in histories:
            epochs = range(1, len(history) + 1)
            loss.plot(epochs, [epoch["loss"] for epoch in history], color=colour, lw=1)
            (line,) = f1.plot(epochs, [100 * e["valid_f1"] for e in history], color=colour, lw=1)
        line.set_label(name)
    loss.set(xlabel="epoch", ylabel="training loss per token", ylim=(0, None))
    f1.set(xlabel="epoch", ylabel="validation F1 (%)")
    f1.legend(loc="lower right")
    for axes in figure.axes:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


splits = {split: read_conll(sources[split].path) for split in ("train", "valid", "test")}
train, valid, test = splits.values()
for split_name, split_documents in splits.items():
    if not split_documents[0][0].chunks or not entity_counts(split_documents):
        raise InputError(
            f"{sources[split_name].path}: the experiments need four columns "
            "(word, POS tag, chunk tag, entity tag) and at least one entity"
        )

results["corpus"] = show(
    pd.DataFrame({"split": name, **corpus_counts(part)} for name, part in splits.items()),
    "The size of each split",
)
results["entity_types"] = show(
    pd.DataFrame({"split": name, **entity_counts(part)} for name, part in splits.items()),
    "Entities of each type",
)
show_plot(plot_lengths(sentences_of(train)), "lengths")


# Most names have one or two words. Sentences come in two kinds: short lines of headlines and
# sports tables, and real prose. Here is a training sentence, in both schemes.

# The first short sentence of prose with two entities, one of them of several words.
example = max(
    sentences_of(train),
    key=lambda s: (
        len(s.words) < 11 and s.words[-1] == "." and "VBD" in s.pos and s.words[0].istitle(),
        len(s.entities) == 2 and s.entities[0].end - s.entities[0].start > 1,
    ),
)
results["example"] = show(
    pd.DataFrame(
        {
            "word": example.words,
            "POS": example.pos,
            "chunk": example.chunks,
            "BIO": entities_to_tags(example.entities, len(example.words)),
            "BIOES": entities_to_tags(example.entities, len(example.words), "BIOES"),
        }
    ),
    "One sentence, token by token",
)


# ### How we score
# 
# An entity is correct only if its start, its end and its type are all right. Then
# 
# $$P = \frac{\text{correct}}{\text{predicted}} \qquad R = \frac{\text{correct}}{\text{true}}
# \qquad F_1 = \frac{2PR}{P + R}$$
# 
# *Precision* $P$ asks how much of what we found is real, and *recall* $R$ how much of what is real
# we found. $F_1$ is high only if both are. The measure is strict: a name with the wrong type counts
# twice, as a false find and as a miss. All scores come from `seqeval`.

# Entity-level scores, from seqeval.

from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support


def bio_pair(documents: list[Document], found: Prediction) -> list[list[list[str]]]:
    """The true and the predicted entities as BIO tags: one tag a real token, so no padding."""
    sentences = sentences_of(documents)

    def as_tags(entities: Sequence[Sequence[Entity]]) -> list[list[str]]:
        return [entities_to_tags(e, len(s.words)) for s, e in zip(sentences, entities, strict=True)]

    return [as_tags([sentence.entities for sentence in sentences]), as_tags(found)]


def entity_scores(documents: list[Document], found: Prediction) -> dict[str, float]:
    """Precision, recall and F1 over all entities, in seqeval's default (conlleval) mode."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        *bio_pair(documents, found), average="micro", zero_division=0
    )
    return {"precision": float(precision), "recall": float(recall), "f1": float(f1)}


def type_report(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """Seqeval's classification report: the scores for each entity type, and their averages."""
    report = classification_report(*bio_pair(documents, found), output_dict=True, zero_division=0)
    table = pd.DataFrame(report).T.rename(columns={"f1-score": "f1"})
    return table.astype({"support": int}).rename_axis("type").reset_index()


# Why not simply count the right tags? Try a model that finds nothing at all.

valid_tags = [t for s in sentences_of(valid) for t in entities_to_tags(s.entities, len(s.words))]
results["all_outside"] = {
    "token_accuracy": valid_tags.count("O") / len(valid_tags),
    "valid_f1": entity_scores(valid, [[] for _ in sentences_of(valid)])["f1"],
}
say(
    "Tagging every validation token O gets {token_accuracy:.1%} of the tags right, "
    "and an entity F1 of {valid_f1:.0f}.".format(**results["all_outside"])
)


# ### When is a difference real?
# 
# With other stories in the validation set, every score would be a little different. The **paired
# bootstrap** imitates that. Draw as many documents as there are, with replacement; score both
# models on that draw; and repeat 2,000 times. If the middle 95% of the differences includes zero,
# we say that the difference is *within noise*. We draw whole documents because a story repeats its
# names, so its mistakes come in bunches; drawing sentences would make us too sure.

# Could a difference in F1 be luck?

def document_counts(documents: list[Document], found: Prediction) -> NDArray[np.int64]:
    """For each document, 2 × correct and true + predicted: F1 is the ratio of their sums."""
    # A file with few document marks, or none, is resampled by sentence.
    groups = documents if len(documents) >= 8 else [[s] for s in sentences_of(documents)]
    owners = [(index, sentence) for index, group in enumerate(groups) for sentence in group]
    counts = np.zeros((len(groups), 2), dtype=np.int64)
    for (index, sentence), entities in zip(owners, found, strict=True):
        correct = len(set(sentence.entities) & set(entities))
        counts[index] += 2 * correct, len(sentence.entities) + len(entities)
    return counts


def paired_bootstrap(
    documents: list[Document], before: Prediction, after: Prediction, seed: int, rounds: int = 2000
) -> dict[str, Any]:
    """The gain in F1 from `before` to `after`, and a 95% interval from redrawing the documents."""
    counts = np.hstack([document_counts(documents, found) for found in (before, after)])
    rng, size = np.random.default_rng(seed), len(counts)
    # A draw says how often each document is taken. Both models get the same draws: "paired".
    draws = (rng.multinomial(size, np.full(size, 1 / size)) for _ in range(rounds))
    totals = np.array([counts.sum(axis=0), *(draw @ counts for draw in draws)])  # real set first
    f1_before, f1_after = (totals[:, ::2] / np.maximum(totals[:, 1::2], 1)).T
    gains = f1_after - f1_before
    low, high = np.percentile(gains[1:], [2.5, 97.5]).tolist()
    verdict = "better" if low > 0 else "worse" if high < 0 else "within noise"
    return {"gain": float(gains[0]), "low": low, "high": high, "verdict": verdict}


def f1_interval(documents: list[Document], found: Prediction, seed: int) -> dict[str, float]:
    """One model's F1 with its 95% interval: its gain over a model that finds nothing."""
    over_nothing = paired_bootstrap(documents, [[] for _ in found], found, seed)
    names = {"f1": "gain", "f1_from": "low", "f1_to": "high"}
    return {name: over_nothing[key] for name, key in names.items()}


# ### One harness for all experiments
# 
# Anything with `fit` and `predict` is a tagger.

# What every model can do.

from typing import Any, Protocol


class Tagger(Protocol):
    """A model that learns from documents and then finds the entities in others."""

    learned: dict[str, Any]  # all that `fit` found out: builtins and arrays

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Learn from `train`; `valid` may only be used to choose when to stop."""

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""


# An experiment is a dictionary of named taggers, and `run_trials` fits them side by side. It is
# never given the test set.

# @title Plumbing: One model's training, as a job for a worker.

import gc
import pickle
from itertools import starmap


def packed(documents: list[Document]) -> bytes:
    """A corpus is packed once for all the jobs of a study, as plain tuples."""
    return pickle.dumps([[(*s[:3], [*map(tuple, s.entities)]) for s in d] for d in documents])


def unpacked(parcel: bytes) -> list[Document]:
    """The corpus again, in a worker."""
    return [
        [Sentence._make([*columns, tuple(starmap(Entity, spans))]) for *columns, spans in document]
        for document in pickle.loads(parcel)
    ]


def fit_in_worker(tagger: Tagger, parcels: list[bytes]) -> tuple[Any, ...]:
    """Do one trial's work, and send back only plain values.

    An instance of a class from this notebook would bring a stale copy of the class with it,
    and later edits would silently have no effect.
    """
    gc.disable()  # the collector would scan the corpus again and again, and free nothing
    try:
        train, valid = map(unpacked, parcels)
        start = time.perf_counter()
        tagger.fit(train, valid)
        seconds = time.perf_counter() - start
        found = tagger.predict(valid)
    finally:
        gc.enable()
    plain = [[tuple(entity) for entity in entities] for entities in found]
    return tagger.learned, plain, entity_scores(valid, found), seconds


# @title Plumbing: Nested dicts and lists as bytes, without pickle: JSON, with arrays and bytes set aside.

DAMAGED = (
    EOFError,
    KeyError,
    RecursionError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def to_archive(content: Any) -> bytes:
    """A NumPy archive. An array that occurs twice is stored once."""
    arrays: dict[int, tuple[str, Any]] = {}

    def set_aside(item: Any) -> dict[str, str]:
        """What stands in the JSON for an array, or for bytes."""
        is_bytes = isinstance(item, bytes)
        array = np.frombuffer(item, np.uint8) if is_bytes else np.asarray(item)
        if array.dtype == object:
            raise TypeError(f"a {type(item).__name__} cannot be stored")
        name, _ = arrays.setdefault(id(item), (f"arr_{len(arrays)}", array))
        return {"bytes" if is_bytes else "array": name}

    outline = np.frombuffer(json.dumps(content, default=set_aside).encode(), np.uint8)
    archive = io.BytesIO()  # not compressed: unpacking would slow every start
    np.savez(archive, outline=outline, **dict(arrays.values()))
    return archive.getvalue()


def from_archive(data: bytes) -> Any:
    """What `to_archive` was given, with tuples as lists. Anything else raises one of `DAMAGED`."""
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        arrays = dict(archive)

    def put_back(item: dict[str, Any]) -> Any:
        """Undo `set_aside`."""
        match item:
            case {"array": str(name)} if len(item) == 1:
                return arrays[name]
            case {"bytes": str(name)} if len(item) == 1:
                return arrays[name].tobytes()
        return item

    return json.loads(arrays["outline"].tobytes(), object_hook=put_back)


# @title Plumbing: A hash of all that decides a result: data, settings, and every function that they can reach.

import copyreg
import dis
import uuid
from types import CodeType, FunctionType, ModuleType

import joblib

PLAIN_TYPES = {str, bytes, int, float, bool, type(None)}


def is_installed(module_name: str) -> bool:
    """A library's code is known by its name and version; only our own has to be read."""
    top = module_name.partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    return top != "__main__" and (top in sys.stdlib_module_names or "-packages" in file)


def global_names(code: CodeType) -> list[str]:
    """The global names that some code reads, its inner functions included."""
    reads = ("LOAD_GLOBAL", "LOAD_NAME")
    own = [step.argval for step in dis.get_instructions(code) if step.opname in reads]
    return own + [n for c in code.co_consts if isinstance(c, CodeType) for n in global_names(c)]


def ingredients(thing: Any) -> Iterable[Any]:
    """What an object is made of. Line numbers are left out, since they change no result."""
    if isinstance(thing, (list, tuple)):
        return thing
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, np.ndarray):
        return [thing.tolist() if thing.dtype == object else joblib.hash(thing, "sha1")]
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames
    if isinstance(thing, (property, staticmethod, classmethod)):
        return [thing.fget if isinstance(thing, property) else thing.__func__]
    if isinstance(thing, (FunctionType, type, ModuleType)):
        module, name = (
            getattr(thing, "__module__", thing.__name__),
            getattr(thing, "__qualname__", ""),
        )
        if is_installed(module) and "<" not in name:
            return module, name
        if isinstance(thing, FunctionType):
            function = getattr(thing, "plain_loop", thing)  # compiled or not, it does the same
            closure = [cell.cell_contents for cell in function.__closure__ or ()]
            reached = [function.__globals__.get(n) for n in global_names(function.__code__)]
            return (
                function.__code__,
                function.__defaults__,
                function.__kwdefaults__,
                closure,
                reached,
            )
        members = {
            name: member
            for name, member in vars(thing).items()
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        }
        return getattr(thing, "__bases__", ()), members
    reduce = copyreg.dispatch_table.get(type(thing))
    state = reduce(thing) if reduce else thing.__reduce_ex__(4)  # as pickle would see it
    if isinstance(state, str):
        return state, getattr(thing, "__module__", ""), getattr(thing, "__wrapped__", None)
    return [*state[:3], *(list(items or ()) for items in state[3:5])]


def content_hash(thing: Any) -> str:
    """The same in every process; for what cannot be looked into, different every time."""
    seen: dict[int, tuple[Any, str]] = {}

    def describe(part: Any) -> str:
        """Each object is taken apart once."""
        if type(part) in PLAIN_TYPES:
            return repr(part)
        if id(part) not in seen:
            seen[id(part)] = part, f"circle {getattr(part, '__qualname__', '')}"
            unordered = isinstance(part, (set, frozenset))
            parts = sorted(map(describe, part)) if unordered else map(describe, ingredients(part))
            text = ",".join([describe(type(part)), *parts])
            seen[id(part)] = part, hashlib.sha256(text.encode()).hexdigest()
        return seen[id(part)][1]

    try:
        return describe(thing)
    except (TypeError, ValueError, RecursionError):
        return uuid.uuid4().hex


# @title Plumbing: Keeping finished models in a folder, so that a run which was cut off can go on from them.

from contextlib import suppress
from importlib import metadata


def shelf_paths(folder: Path, taggers: Mapping[str, Tagger], *others: Any) -> dict[str, Path]:
    """A file for each model. Any change to the study's code, settings or data renames them all."""
    unfitted = {name: (type(t), vars(t) | {"learned": None}) for name, t in taggers.items()}
    libraries = sorted(f"{d.name} {d.version}" for d in metadata.distributions())
    study = content_hash((unfitted, others, libraries, sys.version))[:20]
    return {name: folder / f"{study}-{index}.npz" for index, name in enumerate(taggers)}


def shelved(paths: dict[str, Path]) -> dict[str, Any]:
    """What is there and whole; the rest will be trained again."""
    outcomes = {}
    for name, path in paths.items():
        with suppress(OSError, *DAMAGED):
            outcomes[name] = from_archive(path.read_bytes())
    return outcomes


def shelve(outcome: Any, path: Path) -> None:
    """Store one finished model."""
    try:
        with replacing(path) as draft:
            draft.write_bytes(to_archive(outcome))
    except OSError as error:
        raise InputError(f"cannot keep a model in {path.parent}: {error.strerror}") from None


# One harness that fits, times and scores any tagger.

import warnings
from typing import Generic, NamedTuple, TypeVar

Model = TypeVar("Model", bound=Tagger)


class Trial(NamedTuple, Generic[Model]):
    """A fitted tagger, what it found in the validation set, its scores there, and its time."""

    tagger: Model
    found: Prediction
    scores: dict[str, float]
    seconds: float  # of training

    @property
    def f1(self) -> float:
        """The one number by which models are chosen."""
        return self.scores["f1"]


def run_trials(
    taggers: Mapping[str, Model],
    train: list[Document],
    valid: list[Document],
    workers: int,
    folder: Path | None = None,
) -> dict[str, Trial[Model]]:
    """Fit every tagger, `workers` at a time. A `folder` keeps each, for a run that is cut off."""
    # joblib replaces a worker that has grown, as loading TensorFlow makes it. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    paths = shelf_paths(folder, taggers, train, valid, fit_in_worker) if folder else {}
    # The last models of a study are the largest; starting with them keeps every core busy.
    names, kept, trials = list(reversed(list(taggers))), shelved(paths), dict[str, Trial[Model]]()
    parcels = [packed(train), packed(valid)]
    jobs = [delayed(fit_in_worker)(taggers[n], parcels) for n in names if n not in kept]
    with worker_deaths_explained():
        fresh = Parallel(workers, return_as="generator", batch_size=1)(jobs)
        for name in names:
            taggers[name].learned, plain, scores, seconds = outcome = kept.get(name) or next(fresh)
            if folder and name not in kept:
                shelve(outcome, paths[name])
            found = [[Entity(*entity) for entity in entities] for entities in plain]
            trials[name] = Trial(taggers[name], found, scores, seconds)
            progress = f"[{len(trials)}/{len(names)}] {name}: F1 {100 * scores['f1']:.2f}"
            print(f"{progress} in {seconds:.0f} s{' (kept)' * (name in kept)}", flush=True)
        next(fresh, None)  # lets joblib see that all is done
    return {name: trials[name] for name in taggers}


def best_name(trials: Mapping[str, Trial[Model]]) -> str:
    """The trial with the highest validation F1; of equals, the first."""
    return max(trials, key=lambda name: trials[name].f1)


def score_table(trials: Mapping[str, Trial[Model]], heading: str) -> pd.DataFrame:
    """One row a trial: validation precision, recall and F1, and the seconds of training."""
    rows = [
        {heading: name, **{f"valid_{k}": v for k, v in t.scores.items()}, "seconds": t.seconds}
        for name, t in trials.items()
    ]
    return pd.DataFrame(rows)


# ## 3. A gazetteer from Wikipedia
# 
# A *gazetteer* is a list of known names. It can tell a model about names that the training set
# never mentions. Wikipedia's authors have in effect written one for us: whenever they mention
# something that has an article, they link to it. In
# 
# ```html
# <a href="Mustafa%20Kemal%20Atat%C3%BCrk">Atatürk</a>
# ```
# 
# the link's target is the formal title, and its **anchor text**, *Atatürk*, is what people really
# write. So we collect the anchor text of every interwiki link (a link from one article to
# another) and every page's title, and keep each phrase once.
# 
# ### Reading the pages and their links
# 
# Pages are read one at a time, as WikiExtractor's JSON or `<doc>` files, or as HTML, which
# BeautifulSoup parses. The downloaded pages have no titles of their own, so each article's first
# bold phrase stands in for one.

# @title Plumbing: Reading Wikipedia pages in the forms that people have them in.

from bs4 import BeautifulSoup

Lines = Iterator[tuple[int, str]]


class Page(NamedTuple):
    """An article: its title, and its text with the links still in it."""

    title: str
    text: str


def read_pages(file: Traversable) -> Iterator[Page]:
    """Stream the pages of one file; its first line tells which form it has."""
    lines = numbered_lines(file)
    if (first := next(lines, None)) is None:
        return
    number, opening = first
    lines = chain([first], lines)
    if opening.startswith(("{", "[")):
        pages = json_pages(file, lines)
    elif re.match(r"<doc\b", opening, re.IGNORECASE):
        pages = doc_pages(file, lines)
    elif opening.startswith("<"):
        pages = html_pages(file, lines)
    else:
        raise InputError(f"{file}, line {number}: expected a page as JSON, <doc> or HTML")
    # WikiExtractor writes a redirect as a page with no text, or with its title alone.
    yield from (page for page in pages if page.text.strip() not in ("", page.title))


def whole_text(file: Traversable, lines: Lines) -> str:
    """The rest of a file as one string, with every line still at its own number."""
    parts, size, previous = [], 0, 1
    for number, line in lines:
        parts.append("\n" * (number - previous) + line)
        size, previous = size + len(line), number
        if size > MAX_PAGE_BYTES:
            raise InputError(f"{file}: over {MAX_PAGE_BYTES // 10**6} MB; save one page a line")
    return "".join(parts)


def json_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """Pages as JSON objects with a `title` and a `text`: one a line, or spread over the file."""
    for index, (number, line) in enumerate(lines):
        spread = index == 0 and not line.endswith(("}", "]"))
        source = whole_text(file, chain([(number, line)], lines)) if spread else line
        try:
            parsed = json.loads(source)
        except json.JSONDecodeError as error:
            where = error.lineno if spread else number
            raise InputError(f"{file}, line {where}: not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{file}, line {number}: JSON too deep or long for a page") from None
        for record in parsed if isinstance(parsed, list) else [parsed]:
            fields = {k.lower(): v for k, v in record.items()} if isinstance(record, dict) else {}
            title, text = fields.get("title"), fields.get("text")
            if not (isinstance(title, str) and isinstance(text, str)):
                raise InputError(f'{file}, line {number}: a page needs a "title" and a "text"')
            yield Page(title, text)


def doc_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """Pages between `<doc title="...">` and `</doc>`, which only looks like XML."""
    for number, opening in lines:
        tag = opening[: opening.rfind(">", 0, 5000) + 1]
        header = re.match(r"""<doc\b[^>]*?\stitle=(["'])(.*?)\1(?:\s+\w+=.*?)?>""", tag, re.I)
        if not header:
            raise InputError(f'{file}, line {number}: expected <doc ... title="...">')
        body = [opening[header.end() :]]
        while body[-1][-6:].lower() != "</doc>":
            _, line = next(lines, (0, ""))
            if not line or line[:5].lower() == "<doc ":
                raise InputError(f"{file}, line {number}: this <doc> is never closed")
            body.append(line)
        yield Page(header[2], "\n".join(body)[:-6].replace("\xa0", " "))


def html_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """One web page. BeautifulSoup rewrites its links in WikiExtractor's plain form."""
    soup = BeautifulSoup(whole_text(file, lines), "html.parser")
    heading = soup.find(id="firstHeading") or soup.find("title") or soup.find("h1")
    title = re.sub(r" [-–] Wikipedia\b.*", "", heading.get_text()) if heading else ""
    article = soup.select_one("#mw-content-text") or soup  # leaves out the site's menus
    for link in article.select("a[href]"):
        target = re.sub(r"^((https?:)?//en\.wikipedia\.org)?/wiki/|^\./", "", str(link["href"]))
        anchor = html.escape(link.get_text().replace("\n", " "))
        link.replace_with(f'<a href="{html.escape(target)}">{anchor}</a>')
    yield Page(title, article.get_text())


# One regular expression finds the links. WikiExtractor writes `<` as `&lt;`, so an HTML parser
# would see no links at all; the expression takes both forms. Its `*+` and `++` are *possessive*:
# they never give back what they have matched, which keeps the search fast on broken markup.

# Finding a page's links, and their anchor texts.

import unicodedata

LINK = re.compile(
    r"""
    a\ href=" (?: (?<=<.{8}) | (?<=&lt;.{8}) )   # after < or, as WikiExtractor escapes it, &lt;
    (?!                                 # not a link that leads...
        \# | %23                        # ...to a place in the same page,
      | / | \w+(?::|%3A)// | mailto     # ...to another site,
      | (?:File|Image|Category|Template|Help|Special|Portal|Wikipedia|Talk|User)
        (?::|%3A)                       # ...or to a page that is no article
    )
    [^"\n]*+" [^<>&\n]*+ (?:>|&gt;)     # the target, and the end of the opening tag
    ( (?: [^<&\n]++ | <(?!/?a\b) | &(?!lt;/?a\b) )*+ )   # THE ANCHOR TEXT, up to the next a-tag
    (?:<|&lt;)/a                        # which must be the closing one
    """,
    re.VERBOSE,
)


def clean_phrase(raw: str) -> str:
    """Undo the escaping (`AT&amp;amp;T`), and drop markup, quotes and a closing `(remark)`."""
    text = html.unescape(html.unescape(raw))
    text = re.sub(r"</?\w[^<>]*>|'{2,}", "", unicodedata.normalize("NFC", text))
    text = text.encode(errors="replace").decode()  # JSON can hold half a character
    text = " ".join(text.split()).strip('"“”,;: ')
    return re.sub(r" \([^()]*\)$", "", text)


print(LINK.findall('<a href="Peru">Peruvian</a> &lt;a href="tea"&gt;tea&lt;/a&gt;'))
print(LINK.findall('<a href="https://example.org">a website</a> <a href="#Notes">below</a>'))


# It takes both forms of link, and passes over those that lead to no other article. Now for all the
# pages. We count how often each phrase occurs, since one of the rules below needs that.

# Counting the titles and the anchor texts of all the pages.

PLAIN_WORDS = re.compile(r"[\w.-]+(?: [\w.-]+)*", re.ASCII)  # these need no cleaning


class Harvest(NamedTuple):
    """What the pages hold: how many pages and links, and how often each phrase occurs."""

    pages: int
    links: int
    phrases: Counter[str]


def harvest_share(source: Path, files: int, worker: int, workers: int) -> tuple[int, Counter[str]]:
    """Count the pages and phrases in one worker's share of the files, one page at a time."""
    pages, phrases = 0, Counter[str]()
    if len(seen := list(page_files(source))) != files:  # a worker may be on another machine
        raise InputError(f"{source}: a worker finds {len(seen)} files there, not {files}")
    for file in seen[worker::workers]:
        for page in read_pages(file):
            phrases.update([page.title, *LINK.findall(page.text)])
            pages += 1
    # Clean each distinct phrase once, not each of its links.
    untidy = [(raw, phrases.pop(raw)) for raw in list(phrases) if not PLAIN_WORDS.fullmatch(raw)]
    for raw, count in untidy:
        phrases[clean_phrase(raw)] += count
    return pages, phrases


def harvest_phrases(source: Path, workers: int = 1) -> Harvest:
    """Count every title and every anchor text in a folder or zip."""
    if not source.exists():
        raise InputError(f"{source}: no such folder or file")
    files = len(list(page_files(source)))
    workers = max(min(workers, files), 1)
    jobs = (delayed(harvest_share)(source, files, worker, workers) for worker in range(workers))
    pages, phrases = 0, Counter[str]()
    for count, share in Parallel(workers)(jobs):
        pages += count
        phrases.update(share)
    if phrases.total() == pages:
        raise InputError(
            f"{source}: found {pages} pages and no link between articles; "
            "WikiExtractor keeps links only when it is run with --links"
        )
    return Harvest(pages, phrases.total() - pages, phrases)


harvest = harvest_phrases(sources["pages"].path, WORKERS)
say(
    f"{harvest.pages:,} pages hold {harvest.links:,} interwiki links. "
    f"Their anchors and the titles make {len(harvest.phrases):,} distinct phrases."
)


# ### Keeping only the names
# 
# Wikipedia also links *football*, *1998* and *July 4*, none of which is an entity in CoNLL. Named
# rules drop such phrases. The last rule lets the pages vote: *Tomb* has a capital only because it
# began a sentence, and the proof is that *tomb* is linked more often.

# Telling names from the other things that Wikipedia links to.

from collections.abc import Callable
from itertools import filterfalse

MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
DATE = re.compile(
    rf"(?:(?:{MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|\d++(?:st|nd|rd|th|s)?|BCE?|AD|CE|[Cc]entury)[ ,–-]*+)+"
)
NAME_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "la", "le", "van", "von"}


def is_description(phrase: str) -> bool:
    """Does a lower-case word begin or end it, as in `Egyptian pyramids` but not `de Gaulle`?"""
    first, last = phrase.partition(" ")[0], phrase.rpartition(" ")[2]
    ends_small = last.islower() and not last[0].isdigit()  # `49ers` may stay
    return ends_small or (first.islower() and first[0].islower() and first not in NAME_PARTICLES)


def drop_rules(counts: Counter[str]) -> dict[str, Callable[[str], object]]:
    """The reasons to drop a phrase, by name, in the order in which they are tried."""
    return {
        "number or symbol": lambda phrase: not any(map(str.isalpha, phrase)),
        "common noun (no capital)": lambda phrase: phrase == phrase.lower(),
        "date": DATE.fullmatch,
        "single letter": lambda phrase: len(phrase.rstrip(".")) == 1,
        "left-over markup": re.compile(r"[<>\[\]{}|=#]|://").search,
        "over eight words": lambda phrase: phrase.count(" ") >= 8,
        "list or overview": re.compile(r"(?:Lists?|History|Timeline) of ").match,
        "description": is_description,
        # `Tomb` at the start of a sentence: the pages link to `tomb` more often. `US` is spared.
        "capitalised common noun": lambda phrase: (
            phrase.lower() in counts
            and counts[phrase.lower()] > counts[phrase]
            and not phrase.isupper()
        ),
    }


def sift_phrases(counts: Counter[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The names, sorted and each once, and the phrases that each rule was the first to drop."""
    names, dropped = sorted(counts), {}
    for name, rule in drop_rules(counts).items():
        dropped[name] = list(filter(rule, names))
        names = list(filterfalse(set(dropped[name]).__contains__, names))
    return names, dropped


gazetteer_names, dropped_by_rule = sift_phrases(harvest.phrases)
results["gazetteer_rules"] = show(
    pd.DataFrame(
        {
            "rule": rule,
            "phrases_removed": len(phrases),
            "most_linked": "; ".join(sorted(phrases, key=harvest.phrases.get, reverse=True)[:2]),
        }
        for rule, phrases in dropped_by_rule.items()
    ),
    "What each rule removes",
)
say(f"The gazetteer keeps {len(gazetteer_names):,} names.")


# ### Matching over tokens
# 
# *New York Times* is one name of three tokens, so looking up words one by one will not do. At each
# token we take the longest name that starts there. Case must agree, or the band *The Who* would
# match every *the who*; but each name is also stored in capitals, since headlines are written so.

# Finding the gazetteer's names in a sentence.

PIECE = re.compile(r"\w+|\S")


def match_key(text: str) -> str:
    """One spelling for Wikipedia's `São Paulo's` and the corpus's `Sao`, `Paulo`, `'s`."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("’", "'").replace("–", "-"))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(PIECE.findall(text))


class Gazetteer:
    """A set of names that can be looked up over runs of tokens."""

    def __init__(self, names: Iterable[str]) -> None:
        """Index the names as they are written, and in capitals for headlines."""
        keys = list(map(match_key, names))
        keys += [key.upper() for key in keys]
        self.keys = set(keys)
        self.reach: dict[str, int] = {}  # for a first piece, the most pieces in a name
        for key in keys:
            first = key.partition(" ")[0]
            self.reach[first] = max(self.reach.get(first, 0), key.count(" ") + 1)

    def __contains__(self, phrase: str) -> bool:
        """Is this whole phrase a name?"""
        return match_key(phrase) in self.keys

    def find(self, words: Sequence[str]) -> list[Entity]:
        """Go from left to right, and take the longest name that starts at each token."""
        keys = [word if word.isascii() and word.isalnum() else match_key(word) for word in words]
        matches: list[Entity] = []
        for start, key in enumerate(keys):
            reach = self.reach.get(key.partition(" ")[0])
            if reach and (not matches or matches[-1].end <= start):
                for end in range(min(start + reach, len(keys)), start, -1):
                    if " ".join(keys[start:end]) in self.keys:
                        matches.append(Entity(start, end, "name"))
                        break
        return matches


def match_places(matches: list[Entity], length: int) -> list[str]:
    """Each token's place in a match: its Beginning, Inside, End, a Single word, or Outside."""
    return [tag[0] for tag in entities_to_tags(matches, length, "BIOES")]


# How good is the list by itself? *Coverage* is the share of the validation set's entities that it
# contains. *Precision* is the share of its matches in running text that are exactly an entity, of
# any type: the list has no types.

# How well the gazetteer alone finds entities.

def gazetteer_coverage(gazetteer: Gazetteer, documents: list[Document]) -> pd.DataFrame:
    """The share of true entities whose text is in the gazetteer, by type and in all."""
    entities = pd.DataFrame(
        {"type": entity.label, "listed": sentence.text(entity) in gazetteer}
        for sentence in sentences_of(documents)
        for entity in sentence.entities
    )
    by_type = pd.concat([entities, entities.assign(type="all")]).groupby("type")["listed"]
    return by_type.agg(entities="size", coverage="mean").reset_index()


def gazetteer_matches(gazetteer: Gazetteer, documents: list[Document]) -> pd.DataFrame:
    """Every match in running text, and whether a true entity has exactly its boundaries."""
    rows = [
        (sentence.text(match), any(match[:2] == entity[:2] for entity in sentence.entities))
        for sentence in sentences_of(documents)
        for match in gazetteer.find(sentence.words)
    ]
    return pd.DataFrame(rows, columns=["text", "is_entity"]).astype({"is_entity": bool})


gazetteer = Gazetteer(gazetteer_names)
print(" ".join(example.words), "->", [example.text(m) for m in gazetteer.find(example.words)])

valid_matches = gazetteer_matches(gazetteer, valid)
false_matches = valid_matches[~valid_matches.is_entity].text.value_counts()
results["gazetteer"] = {
    "pages": harvest.pages,
    "links": harvest.links,
    "phrases": len(harvest.phrases),
    "size": len(gazetteer_names),
    "coverage": show(gazetteer_coverage(gazetteer, valid), "Coverage of validation entities"),
    "matches": len(valid_matches),
    "precision": int(valid_matches.is_entity.sum()) / max(len(valid_matches), 1),
}
say(
    "Of {matches:,} matches in the validation text, {precision:.1%} are exactly an entity. ".format(
        **results["gazetteer"]
    )
    + f"The commonest false ones: {', '.join(false_matches.index[:8]) or 'none'}."
)


# The list is far too patchy and too noisy to be a tagger. It is *evidence*, and the models below
# learn how far to trust it.

# ## 4. Conditional random fields
# 
# A CRF gives a score to a whole sequence of tags $y$ for a sentence $x$. Each token has a set of
# *attributes* $A_t$, such as `stem=bank` or `starts with a capital`. The model has a weight $w$ for
# each attribute with each tag, and a weight $v$ for each tag following another:
# 
# $$\text{score}(x, y) = \sum_t \left( v_{y_{t-1},\, y_t} + \sum_{a \in A_t} w_{a,\, y_t} \right)
# \qquad P(y \mid x) = \frac{e^{\text{score}(x, y)}}{\sum_{y'} e^{\text{score}(x, y')}}$$
# 
# Training raises the probability of the true tags, less a penalty on large weights. The sum below
# the line runs over every possible tag sequence, but a tag is tied only to its neighbour, so
# dynamic programming finds that sum (the forward algorithm) and the best sequence (Viterbi) in
# time linear in the sentence's length. The transitions $v$ let a sure `E-ORG` on *Corp* pull an
# unknown word before it into the same name.
# 
# The model sees nothing but the attributes. So all that it can ever know is decided by the
# features that we write.
# 
# ### The twenty features
# 
# Most are functions of one word. The *stem* lets related words share their evidence. Capitals,
# *prefixes* and *suffixes* say something even about a word that training never saw.

# Features of a single word.

from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

STEMMER = PorterStemmer()


def stem(word: str) -> str:
    """The lower-cased word without its ending: `Running` gives `run`."""
    return str(STEMMER.stem(word.lower()))


def starts_with_capital(word: str) -> bool:
    """True for `Paris` and `U.S.`, false for `eBay`."""
    return word[0].isupper()


def has_digit(word: str) -> bool:
    """True for `1996` and `F-16`."""
    return any(char.isdigit() for char in word)


def has_hyphen(word: str) -> bool:
    """True for `Anglo-French` and `6-3`."""
    return "-" in word


def is_upper_digit_dash(word: str) -> bool:
    """True for `F-16`: upper case, with a digit and a dash."""
    return word.isupper() and has_digit(word) and has_hyphen(word)


def prefixes(word: str) -> list[str]:
    """The first one to four characters: `Paris` gives `P`, `Pa`, `Par` and `Pari`."""
    return [word[:length] for length in range(1, min(len(word), 4) + 1)]


def suffixes(word: str) -> list[str]:
    """The last one to four characters: `Paris` gives `s`, `is`, `ris` and `aris`."""
    return [word[-length:] for length in range(1, min(len(word), 4) + 1)]


def is_upper_case(word: str) -> bool:
    """It has letters, and none is small: true for `NATO` and also for `U.S.`."""
    return word.isupper()


def is_stopword(word: str) -> bool:
    """True for `the`, `Of` and the other function words on scikit-learn's English list."""
    return word.lower() in ENGLISH_STOP_WORDS


def is_only_capitals(word: str) -> bool:
    """Every character is a capital letter: true for `NATO` but not for `U.S.`."""
    return all(char.isupper() for char in word)


# A word's *shape* keeps only the kind of each character. The *short shape* also forgets the length,
# so that *Lima* and *Johannesburg* look alike.

# The shape of a word.

def character_shape(char: str) -> str:
    """A capital becomes X, a small letter x and a digit d; anything else stays."""
    return "X" if char.isupper() else "x" if char.islower() else "d" if char.isdigit() else char


ASCII_SHAPES = "".join(character_shape(chr(code)) for code in range(128))  # a table is quicker


def word_shape(word: str) -> str:
    """The shape of each character: `McLaren-2` gives `XxXxxxx-d`."""
    return word.translate(ASCII_SHAPES) if word.isascii() else "".join(map(character_shape, word))


def short_word_shape(word: str) -> str:
    """The shape with every run cut to one character: `McLaren-2` gives `XxXx-d`."""
    return "".join([char for char, _ in groupby(word_shape(word))])


# The rest look beyond the token. A CRF only *adds* weights, so it cannot discover by itself that a
# capital matters more between two small words than within a headline. If a combination matters, we
# must spell it out, as the pattern of three short shapes does. Our gazetteer has no types, but a
# name's last word often gives one away, so that is passed on too.

# Features that need the rest of the sentence.

def starts_sentence(sentence: Sentence) -> list[bool]:
    """True for the first token."""
    return [index == 0 for index in range(len(sentence.words))]


def ends_sentence(sentence: Sentence) -> list[bool]:
    """True for the last token."""
    return starts_sentence(sentence)[::-1]


def neighbour_short_shapes(sentence: Sentence) -> list[list[str]]:
    """The short shapes to the left and right, and the pattern that they form around the token."""
    shapes = ["START", *map(short_word_shape, sentence.words), "END"]
    return [
        [f"{left} _", f"_ {right}", f"{left} {own} {right}"]
        for left, own, right in zip(shapes, shapes[1:], shapes[2:], strict=False)
    ]


def gazetteer_match(sentence: Sentence, gazetteer: Gazetteer) -> list[list[str]]:
    """A token's place in a gazetteer name, and that name's last word (`Bank`, `River`, `Cup`)."""
    matches = gazetteer.find(sentence.words)
    values = [[place] for place in match_places(matches, len(sentence.words))]
    for start, end, _ in matches:
        for value in values[start:end]:
            value.append(f"…{sentence.words[end - 1].lower()}")
    return values


# A feature is a name and a function, and `featurize` turns a list of them into attributes. A word
# feature can be read at *offsets*: the same `word_shape`, read at -1 and +1, gives the neighbours'
# shapes. No feature looks past the end of its sentence.

# The two kinds of feature, and how they become the CRF's input.

Value = bool | int | str | list[str]  # yes or no, one category, or several
Attributes = list[str]  # all that is true of one token, such as ["stem=run", "capital"]


class WordFeature(NamedTuple):
    """A function of one word, read at these offsets: 0 is the token, -1 the one before it."""

    name: str
    function: Callable[[str], Value]
    offsets: tuple[int, ...] = (0,)


class SentenceFeature(NamedTuple):
    """A function of a whole sentence that gives one value for each token."""

    name: str
    function: Callable[[Sentence], Sequence[Value]]


Feature = WordFeature | SentenceFeature


def spell_out(name: str, value: Value) -> Attributes:
    """Write a value as CRFsuite's attributes. What is false is left out: it needs no weight."""
    if isinstance(value, bool):
        return [name] if value else []
    if isinstance(value, (str, int)):
        return [f"{name}={value}"]
    if isinstance(value, list):
        return [f"{name}={item}" for item in value]
    raise InputError(f"feature {name!r} gave {value!r}: expected a bool, int, str or list")


def word_tables(words: set[str], features: Sequence[Feature]) -> dict[int, dict[str, Attributes]]:
    """For each offset, what each distinct word tells a token from there.

    The corpus repeats a word nine times on average; this works each one out once.
    """
    tables: dict[int, dict[str, Attributes]] = {}
    for feature in features:
        if isinstance(feature, WordFeature):
            values = {word: feature.function(word) for word in words}
            for offset in feature.offsets:
                name = f"{feature.name}[{offset:+}]" if offset else feature.name
                if offset not in tables:
                    tables[offset] = {word: [] for word in words}
                for word, value in values.items():
                    tables[offset][word] += spell_out(name, value)
    return tables


def featurize(sentences: list[Sentence], features: list[Feature]) -> Iterator[list[Attributes]]:
    """The attributes of every token, one sentence at a time."""
    tables = word_tables(set(chain.from_iterable(s.words for s in sentences)), features)
    sentence_features = [feature for feature in features if isinstance(feature, SentenceFeature)]
    for sentence in sentences:
        tokens: list[Attributes] = [[] for _ in sentence.words]
        for offset, table in tables.items():
            # Slide the words past the tokens; at the sentence's edge there is no neighbour.
            pairs = zip(tokens[max(-offset, 0) :], sentence.words[max(offset, 0) :], strict=False)
            for token, word in pairs:
                token += table[word]
        for name, function in sentence_features:
            values = function(sentence)
            if len(values) != len(tokens):
                raise InputError(f"feature {name!r} must give one value for each token")
            for token, value in zip(tokens, values, strict=True):
                if value is not False:  # the commonest case by far, so skip the call
                    token += spell_out(name, value)
        yield tokens


# Here is the list. *Neighbouring words* is a window of five lower-cased words, two on each side
# and the unstemmed word itself. To experiment, edit a function above or add a line below, and run
# this chapter again.

# The assignment's twenty features, in its order.

def assignment_features(gazetteer: Gazetteer) -> list[Feature]:
    """The features in the order of the ablation. To try one of your own, add a line."""
    return [
        WordFeature("stem", stem),
        SentenceFeature("POS tag", lambda sentence: sentence.pos),
        SentenceFeature("chunk tag", lambda sentence: sentence.chunks),
        SentenceFeature("start of sentence", starts_sentence),
        SentenceFeature("end of sentence", ends_sentence),
        WordFeature("starts with a capital", starts_with_capital),
        WordFeature("word shape", word_shape),
        WordFeature("short word shape", short_word_shape),
        WordFeature("contains a digit", has_digit),
        WordFeature("contains a hyphen", has_hyphen),
        WordFeature("upper case, digit and dash", is_upper_digit_dash),
        WordFeature("prefixes", prefixes),
        WordFeature("suffixes", suffixes),
        WordFeature("all upper case", is_upper_case),
        WordFeature("stopword", is_stopword),
        WordFeature("neighbouring words", str.lower, offsets=(-2, -1, 0, 1, 2)),
        WordFeature("only capital letters", is_only_capitals),
        SentenceFeature("neighbours' short shapes", neighbour_short_shapes),
        WordFeature("neighbours' shapes", word_shape, offsets=(-1, 1)),
        SentenceFeature("in the gazetteer", lambda sentence: gazetteer_match(sentence, gazetteer)),
    ]


features = assignment_features(gazetteer)
example_token = example.entities[0].start if example.entities else 0
results["example_attributes"] = show(
    pd.DataFrame(
        {"feature": feature.name, "attributes": ", ".join(tokens[example_token]) or "(false)"}
        for feature in features
        for tokens in featurize([example], [feature])
    ),
    f"What the CRF is told about '{example.words[example_token]}' in: {' '.join(example.words)}",
)


# ### The model
# 
# `sklearn-crfsuite` does the training. We compare features under stochastic gradient descent
# (SGD), which gets close to the best weights in a few passes over the data. Every model sees the
# sentences in the same shuffled order, so two models differ by their features and not by their
# luck. The slower L-BFGS comes in at the end.

# How CRFsuite trains, and how its models are kept.

import ctypes

import pycrfsuite


def sgd(c2: float = 0.1, epochs: int = 8, rate: float = 0.07) -> dict[str, Any]:
    """Stochastic gradient descent with an L2 penalty: quick, and so good for comparisons."""
    # One trial at one rate turns off CRFsuite's search, so all models take equal steps.
    fixed_rate = {"calibration_eta": rate, "calibration_candidates": 1, "calibration_max_trials": 1}
    return {"algorithm": "l2sgd", "c2": c2, "max_iterations": epochs, **fixed_rate}


def lbfgs(c1: float, c2: float, iterations: int = 50) -> dict[str, Any]:
    """L-BFGS: slower, but it allows an L1 penalty (`c1`), which sets weak weights to zero."""
    return {"algorithm": "lbfgs", "c1": c1, "c2": c2, "max_iterations": iterations}


def seed_crfsuite(seed: int) -> None:
    """SGD shuffles with the C library's generator, which takes seed 0 to mean 1."""
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed + 1)


def written_model(train_into: Callable[[str], Any]) -> bytes:
    """The model that CRFsuite writes to a file. It ignores a full disk, so we check the end."""
    with tempfile.TemporaryDirectory() as folder:
        train_into(f"{folder}/model")
        model = Path(folder, "model").read_bytes()
    last_part = model[int.from_bytes(model[44:48], "little") :]  # it states its name and size
    if last_part[:8] != b"AFRF" + len(last_part).to_bytes(4, "little"):
        raise InputError(f"no room for a CRF's weights in {tempfile.gettempdir()}")
    return model


def open_crfsuite(model: bytes) -> Any:
    """CRFsuite's tagger. It reads `model` in place, so keep that for as long as it is used."""
    tagger = pycrfsuite.Tagger()
    tagger.open_inmemory(model)
    return tagger


# The tagger itself is short: words to attributes, entities to tags, and back again.

# A linear-chain conditional random field, trained by CRFsuite.

from dataclasses import dataclass, field

from sklearn_crfsuite import CRF


@dataclass
class CrfTagger:
    """A CRF over a list of features."""

    features: list[Feature]
    training: dict[str, Any] = field(default_factory=sgd)
    seed: int = 0
    scheme: str = "BIOES"
    learned: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Find the weights that make the true tags most likely, less the penalty."""
        sentences = sentences_of(train)
        if not sentences:  # CRFsuite would kill the process
            raise InputError("a CRF needs at least one training sentence")
        seed_crfsuite(self.seed)
        tags = [entities_to_tags(s.entities, len(s.words), self.scheme) for s in sentences]

        def train_into(file: str) -> None:
            """With all transitions, one that never occurs can get a negative weight."""
            crf = CRF(all_possible_transitions=True, model_filename=file, **self.training)
            crf.fit(featurize(sentences, self.features), tags)

        self.learned = {"model": written_model(train_into)}

    def predict(self, documents: list[Document]) -> Prediction:
        """Find each sentence's most probable tag sequence (Viterbi), and read its entities."""
        inputs = featurize(sentences_of(documents), self.features)
        crf = open_crfsuite(self.learned["model"])
        return [tags_to_entities(crf.tag(tokens)) for tokens in inputs]


# ### Adding one feature at a time
# 
# We start with the stem alone, and train a new model after each added feature.

# The CRF's experiments, as sets of models to fit.

def ablation_taggers(features: list[Feature], seed: int) -> dict[str, CrfTagger]:
    """A new model for each step, named after the feature that the step adds."""
    name, count = Counter(feature.name for feature in features).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} features are called {name!r}; give each a name of its own")
    return {f.name: CrfTagger(features[:step], seed=seed) for step, f in enumerate(features, 1)}


def without(features: list[Feature], names: list[str]) -> list[Feature]:
    """The features, less the named ones."""
    return [feature for feature in features if feature.name not in names]


from dataclasses import replace
from itertools import pairwise


def fit_all(taggers: dict, workers: int = WORKERS) -> dict[str, Trial]:
    """Train each tagger on the training set, and score it on the validation set."""
    return run_trials(taggers, train, valid, workers, model_shelf)


ablation = fit_all(ablation_taggers(features, SEED))


def valid_gain(before: Prediction, after: Prediction) -> dict[str, float | str]:
    """The gain in validation F1, its 95% interval (`low` to `high`), and a verdict."""
    return paired_bootstrap(valid, before, after, SEED)


def step_gains(steps: dict[str, Trial]) -> pd.DataFrame:
    """Compare each step with the one before it; the first row stays empty."""
    rows = [valid_gain(before.found, after.found) for before, after in pairwise(steps.values())]
    return pd.DataFrame([{}, *rows], columns=["gain", "low", "high", "verdict"])


ablation_table = score_table(ablation, "feature").join(step_gains(ablation))
ablation_table.insert(0, "step", ablation_table.index + 1)
results["crf_ablation"] = show(ablation_table, "Validation scores after adding each feature")
show_plot(plot_ablation(ablation_table), "crf_ablation")


# `low` and `high` bound the gain's 95% interval. The curve climbs in a few steps, with flat
# stretches between them.
# 
# A step's gain is what the feature adds *to the ones before it*. A feature that comes late gets no
# credit for what an earlier one has already said.
# 
# ### Finding the best feature set
# 
# The search has three stages, all on validation data. **First**, take the best row of the table.
# **Second**, ask the opposite question of each of its features: is anything lost without it? We
# also train the best row again with two other seeds, to see how far a score moves when nothing
# has changed but the order of the sentences.

best_row = ablation[best_name(ablation)]
row_features = best_row.tagger.features
say(f"The best row is step {len(row_features)}, with F1 {100 * best_row.f1:.2f}.")

drop_taggers = {
    f"without {feature.name}": CrfTagger(without(row_features, [feature.name]), seed=SEED)
    for feature in row_features
    if len(row_features) > 1
}
seed_taggers = {
    f"seed {seed}": replace(best_row.tagger, seed=seed) for seed in (SEED + 1, SEED + 2)
}
second_stage = fit_all(drop_taggers | seed_taggers)
drops = {name.removeprefix("without "): second_stage[name] for name in drop_taggers}
crf_seeds = {f"seed {SEED}": best_row} | {name: second_stage[name] for name in seed_taggers}

drop_table = pd.DataFrame(
    [
        {"dropped": name, "valid_f1": trial.f1, **valid_gain(best_row.found, trial.found)}
        for name, trial in drops.items()
    ],
    columns=["dropped", "valid_f1", "gain", "low", "high", "verdict"],
).sort_values("gain", kind="stable")
results["crf_drops"] = show(drop_table, "The best row without one feature, most missed first")
results["crf_seeds"] = show(score_table(crf_seeds, "model"), "The best row with three seeds")


# Two features that say the same thing can each be spared, but perhaps not both. So we try leaving
# out together all those whose removal did no harm, and half of them; the best set so far goes on.

spare = list(drop_table[drop_table.gain >= 0].dropped)[::-1]  # the least missed first
joint_drops = {
    f"without {'; '.join(names)}": CrfTagger(without(row_features, names), seed=SEED)
    for names in (spare[: len(spare) // 2], spare)
    if 1 < len(names) < len(row_features)
}
feature_sets = {
    "the best row": best_row,
    **{f"without {name}": drops[name] for name in spare[:1]},
    **fit_all(joint_drops),
}
results["crf_feature_sets"] = show(score_table(feature_sets, "features"), "Candidate feature sets")
best_set = feature_sets[best_name(feature_sets)]


# **Third**, regularisation. There are about as many weights as training tokens, so the model can
# memorise. The L2 penalty $c_2 \sum w^2$ spreads the evidence over many small weights; the L1
# penalty $c_1 \sum |w|$ sets the weak ones to exactly zero.

penalised = {
    f"L-BFGS c1={c1} c2={c2}": CrfTagger(best_set.tagger.features, lbfgs(c1, c2))
    for c1, c2 in [(0.01, 0.02), (0.03, 0.02), (0.1, 0.02), (0.03, 0.2)]
}
regularised = {"SGD, as above": best_set, **fit_all(penalised)}
results["crf_regularisation"] = show(score_table(regularised, "training"), "Regularisation")
best_crf = regularised[best_name(regularised)]


# ### The best CRF on the test set
# 
# The choices are made. Now, once, we score the test set.

crf_test = best_crf.tagger.predict(test)
results["crf_best"] = {
    "features": [feature.name for feature in best_crf.tagger.features],
    "training": best_crf.tagger.training,
    **{f"valid_{name}": score for name, score in best_crf.scores.items()},
    **{f"test_{name}": score for name, score in entity_scores(test, crf_test).items()},
}
say(
    f"The best CRF has {len(best_crf.tagger.features)} features ({best_name(feature_sets)}; "
    f"{best_name(regularised)}). "
    + "Test precision {test_precision:.2%}, recall {test_recall:.2%}, F1 {test_f1:.2%}.".format(
        **results["crf_best"]
    )
)
results["crf_report"] = show(type_report(test, crf_test), "CRF: classification report on test")


# ### What did it learn?
# 
# A CRF can be read. A weight of +2 multiplies the odds of that tag by $e^2 \approx 7$, other things
# being equal. Read a large weight as a *correction*: an attribute earns one where the rest of the
# evidence misleads, so it is not the same as being the most useful.

# Looking inside a CRF and its features.

def strongest(weights: dict[tuple[str, str], float], columns: list[str]) -> pd.DataFrame:
    """A CRF's weights for pairs, such as (attribute, tag), from the highest to the lowest."""
    rows = [(*pair, weight) for pair, weight in weights.items()]
    table = pd.DataFrame(rows, columns=[*columns, "weight"])
    return table.sort_values("weight", ascending=False, kind="stable")


def redundancy_table(sentences: list[Sentence], features: list[Feature]) -> pd.DataFrame:
    """For each yes-or-no feature: how often it is true, and which earlier features fix it."""
    earlier: dict[str, list[tuple[str, ...]]] = {}
    rows = []
    for feature in features:
        values = [tuple(token) for tokens in featurize(sentences, [feature]) for token in tokens]
        if set(values) <= {(), (feature.name,)}:
            # A feature fixes another if none of its values occurs with both yes and no.
            fixed_by = [
                name
                for name, others in earlier.items()
                if len(set(zip(others, values, strict=True))) == len(set(others))
            ]
            rows.append((feature.name, sum(map(bool, values)), ", ".join(fixed_by) or "nothing"))
        earlier[feature.name] = values
    return pd.DataFrame(rows, columns=["feature", "true_for_tokens", "fixed_by"])


crf_model = open_crfsuite(best_crf.tagger.learned["model"]).info()
attribute_weights = strongest(crf_model.state_features, ["attribute", "tag"])
entity_weights = attribute_weights[attribute_weights.tag != "O"]
results["crf_weights"] = show(
    entity_weights.groupby(entity_weights.tag.str[2:]).head(4).sort_values("tag", kind="stable"),
    "The four strongest weights for each entity type",
)
transition_weights = strongest(crf_model.transitions, ["tag", "next_tag"])
results["crf_transitions"] = show(
    pd.concat([transition_weights.head(6), transition_weights.tail(6)]),
    "The most and the least favoured transitions",
)


# Many of the weights are the habits of sports pages: `v` stands between two teams, `c` and `b`
# (caught, bowled) come before a cricketer, and a word in capitals followed by a number is a row
# of a league table. Others are memorised accidents: *yellow* two words on marks a place only
# because of tables of soybean prices in Indian towns. That will not carry over to other news.
# 
# Nobody told the model the rules of BIOES. The transitions show that it has learnt them: a name
# that has begun should go on or end, with the same type, and it cannot end without beginning.

# ## 5. Recurrent neural networks
# 
# The CRF knew only what our features told it, within two words of the token. A recurrent network
# learns its own features and can carry them across the sentence. It has three parts.
# 
# 1. An **Embedding** turns each word into a vector $x_t$. Words with similar vectors are treated
#    alike, so what is learnt about *Paris* carries over to *Lyon*.
# 2. A **recurrent layer** reads the vectors in order and keeps a summary $h_t$ of what it has read.
#    We run one from each end and join the two, since the clue may come after the name.
# 3. **Dense** layers, the same at every token (`TimeDistributed`), turn the summary into a
#    probability for each tag.
# 
# A **SimpleRNN** rewrites its whole summary at every word, so old evidence fades quickly:
# 
# $$h_t = \tanh(W x_t + U h_{t-1} + b)$$
# 
# An **LSTM** keeps a memory $c_t$ and learns *gates*, numbers from 0 to 1, for what to keep
# ($f_t$), what to write ($i_t$) and what to show ($o_t$). While $f_t$ is near 1, evidence and
# gradients pass along unharmed. The price is four times as many recurrent weights.
# 
# $$c_t = f_t \odot c_{t-1} + i_t \odot \tanh(W x_t + U h_{t-1} + b)
# \qquad h_t = o_t \odot \tanh(c_t)$$
# 
# ### Numbers and padding
# 
# A network reads rectangles of integers. Words get ids, the $n$ tags map to $0 \ldots n-1$, and the
# shorter sentences of a batch are *padded*: their words with id 0 and their tags with `O`. Padding
# everything to the longest sentence would make most of the work padding, and cutting sentences
# would lose entities. So we batch sentences of similar length, and pad each batch only as far as
# it needs.

# Turning sentences into the padded arrays of integers that a network reads.

import keras

PADDING, UNKNOWN = 0, 1  # the two ids that stand for no word


class TokenInput(NamedTuple):
    """Something that the network is told about each token: one category, such as its word."""

    name: str
    function: Callable[[Sentence], Sequence[str]]


def lower_words(sentence: Sentence) -> list[str]:
    """The words in lower case, as GloVe has them."""
    return [word.lower() for word in sentence.words]


def number_symbols(symbols: Iterable[str]) -> dict[str, int]:
    """Give each distinct symbol an id, from 2 upwards."""
    return {symbol: index for index, symbol in enumerate(dict.fromkeys(symbols), start=2)}


def number_labels(tag_sequences: Iterable[list[str]]) -> dict[str, int]:
    """Map the n tags to 0..n-1, with `O` first."""
    others = sorted({tag for tags in tag_sequences for tag in tags} - {"O"})
    return {tag: index for index, tag in enumerate(["O", *others])}


def pad_ids(sequences: Iterable[Sequence[str]], ids: dict[str, int], filler: int) -> Array:
    """Look up each symbol, and fill up on the right to the longest sequence; none is cut."""
    numbered = [[ids.get(symbol, UNKNOWN) for symbol in sequence] for sequence in sequences]
    return np.asarray(keras.utils.pad_sequences(numbered, padding="post", value=filler))


def length_batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Group the sentences' indices by length, into batches of about `tokens` padded tokens."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def input_batch(
    columns: list[list[Sequence[str]]], vocabularies: list[dict[str, int]], batch: list[int]
) -> Array:
    """Ids of shape (sentences, tokens, inputs), from `columns[input][sentence][token]`."""
    pairs = zip(columns, vocabularies, strict=True)
    return np.dstack([pad_ids([column[i] for i in batch], ids, PADDING) for column, ids in pairs])


toy_tags = [["B-PER", "E-PER", "O", "S-LOC"], ["S-LOC", "O"]]
toy_labels = number_labels(toy_tags)
print(toy_labels, pad_ids(toy_tags, toy_labels, filler=toy_labels["O"]), sep="\n")

lengths = [len(sentence.words) for sentence in sentences_of(train)]
batched = sum(len(b) * lengths[b[-1]] for b in length_batches(lengths, 2048))
results["padding_share"] = {
    "one_length": 1 - sum(lengths) / (len(lengths) * max(lengths)),
    "batched": 1 - sum(lengths) / batched,
}
say(
    "Padded to the longest sentence, {one_length:.0%} of the training input would be padding. "
    "In batches of similar length it is {batched:.0%}.".format(**results["padding_share"])
)


# ### The network
# 
# The recurrent layers are Keras's. On a CPU its LSTM spends most of its time starting small
# operations, dozens at every token, so we give it a faster loop. The weights, the states and the
# gradients stay the same, and `layers.LSTM` would do in its place, only more slowly.

# Keras's recurrent layers, run from both ends of a sentence.

import tensorflow as tf
from keras import layers


class FusedLSTM(layers.LSTM):  # type: ignore[misc]
    """Keras's LSTM, with its loop over the tokens done by one TensorFlow operation."""

    def inner_loop(
        self, sequences: tf.Tensor, initial_state: Any, mask: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor, Any]:
        """The state at every token, for sentences that are padded on the right."""
        lengths = tf.reduce_sum(tf.cast(mask, "int32"), axis=1)
        if self.go_backwards:  # each sentence is turned round, and its padding stays at the end
            sequences = tf.reverse_sequence(sequences, lengths, seq_axis=1)
        cell, no_peephole = self.cell, tf.zeros(self.units)
        stacked = tf.concat([cell.kernel, cell.recurrent_kernel, cell.bias[None]], axis=0)
        # BlockLSTMV2 would take Keras's order of the gates, but its gradient is wrong.
        write, keep, new, show = tf.split(stacked, 4, axis=1)
        weights = tf.concat([write, new, keep, show], axis=1)
        *_, states = tf.raw_ops.BlockLSTM(
            x=tf.transpose(sequences, [1, 0, 2]), seq_len_max=tf.shape(sequences, "int64")[1],
            w=weights[:-1], b=weights[-1], h_prev=initial_state[0], cs_prev=initial_state[1],
            wci=no_peephole, wcf=no_peephole, wco=no_peephole, forget_bias=0.0, cell_clip=-1.0,
        )  # fmt: skip
        states = tf.where(mask[:, :, None], tf.transpose(states, [1, 0, 2]), 0.0)
        if self.go_backwards:  # Keras expects them from the last place, padding included
            states = tf.reverse_sequence(states, lengths, seq_axis=1)[:, ::-1]
        return states[:, -1], states, initial_state


def both_ways(cell: str, units: int) -> layers.Bidirectional:
    """A "SimpleRNN" or an "LSTM" in each direction; a token gets the two states joined."""
    # Newer Keras warns that the mask ends at this layer. Our losses leave the padding out anyway.
    warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
    kind = FusedLSTM if cell == "LSTM" else getattr(layers, cell)
    with keras.saving.custom_object_scope({"FusedLSTM": FusedLSTM}):
        return layers.Bidirectional(kind(units, return_sequences=True))


# Padding must not change any result. It is kept out in three places: a mask in the recurrent
# layer, a weight of zero in the loss, and a cut back to the true length before scoring.

# The Keras network: Embedding, a recurrent layer, and TimeDistributed Dense layers.

from keras import layers, ops

EXTRA_SIZE = 16  # the length of the vectors learnt for each further input


class Architecture(NamedTuple):
    """The choices that give a network its shape."""

    cell: str = "LSTM"  # or "SimpleRNN"
    units: int = 64  # in each direction
    dense: int = 64


def build_network(
    shape: Architecture, word_table: Array, extra_counts: list[int], labels: int, dropout: float
) -> keras.Model:
    """Map ids (sentences, tokens, inputs) to probabilities (sentences, tokens, labels)."""
    ids = keras.Input((None, 1 + len(extra_counts)), dtype="int32")
    words = ids[:, :, 0]

    embedding = layers.Embedding(*word_table.shape, name="words")
    vectors = [layers.Dropout(dropout)(embedding(words))]
    embedding.set_weights([word_table])
    for column, count in enumerate(extra_counts, start=1):
        vectors.append(layers.Embedding(count, EXTRA_SIZE)(ids[:, :, column]))

    # The mask makes both directions step over padding, so a sentence reads the same in any batch.
    states = both_ways(shape.cell, shape.units)(
        ops.concatenate(vectors, axis=-1), mask=ops.not_equal(words, PADDING)
    )

    # TimeDistributed loops over time in Python. Showing it the whole sentence as one step gives
    # every token the same Dense layers, as ever, but in one matrix product.
    hidden = ops.expand_dims(layers.Dropout(dropout / 2)(states), 1)
    hidden = layers.TimeDistributed(layers.Dense(shape.dense, activation="relu"))(hidden)
    scores = layers.TimeDistributed(layers.Dense(labels, activation="softmax"))(hidden)
    return keras.Model(ids, ops.squeeze(scores, 1))


# Training changes the weights a little after each batch, by **Adam**, which gives every weight a
# step size of its own. The rate rises at first, and then falls so that the weights can settle.

# How a network's weights are changed, and by how much.

class Schedule(NamedTuple):
    """How long and how hard to train."""

    epochs: int = 4
    batch_tokens: int = 2048
    learning_rate: float = 0.015  # at its highest; it falls to almost zero along a cosine
    dropout: float = 0.1
    word_dropout: float = 0.05  # the share of words hidden as UNKNOWN, so that it is learnt too
    warm_up: float = 0.04  # the share of updates over which the rate first rises from zero


def compiled_step(
    network: keras.Model, loss: Callable[..., Any], shapes: Any, schedule: Schedule, batches: int
) -> Any:
    """A function that makes one update against `loss(inputs, labels)`, and returns that loss."""
    # Adam's first steps all point one way. At the full rate they can leave a network so sure of `O`
    # that the loss, which clips tiny probabilities, has no slope left to climb back by.
    steps, rising = schedule.epochs * batches, round(schedule.warm_up * schedule.epochs * batches)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0 if rising else schedule.learning_rate, steps - rising, alpha=0.02,
        warmup_target=schedule.learning_rate if rising else None, warmup_steps=rising,
    )  # fmt: skip
    variables, done = [variable.value for variable in network.trainable_variables], tf.Variable(0.0)
    # Adam keeps running means of each weight's gradient and of its square.
    means = [[tf.Variable(tf.zeros_like(weight)) for _ in range(2)] for weight in variables]

    def step(inputs: Any, labels: tf.Tensor) -> tf.Tensor:
        """Adam as one TensorFlow operation for each layer; Keras's version needs a dozen."""
        with tf.GradientTape() as tape:
            value = loss(inputs, labels)
        now, count = rate(done), done.assign_add(1)
        for weight, (m, v), slope in zip(
            variables, means, tape.gradient(value, variables), strict=True
        ):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle, m=m.handle, v=v.handle, grad=slope, lr=now, epsilon=1e-7,
                beta1=0.9, beta2=0.99, beta1_power=0.9**count, beta2_power=0.99**count,
            )  # fmt: skip
        return value

    # With the shapes left open, TensorFlow compiles the step once and not for every length.
    any_labels = tf.TensorSpec((None, None), "int32")
    return tf.function(step, autograph=False).get_concrete_function(shapes, any_labels)


# The loss is the cross-entropy, the mean of $-\log P(\text{true tag})$ over real tokens.
# Two kinds of noise keep the network from memorising. *Dropout* zeroes random numbers inside it.
# *Word dropout* hides whole words. Every training word is in the vocabulary, so without it the
# network would never meet an unknown word, and never learn to rely on context.

# Training a network, one epoch at a time.

def train_epochs(
    network: keras.Model, batches: list[tuple[Array, Array]], schedule: Schedule, seed: int
) -> Iterator[dict[str, float]]:
    """Train on (ids, labels) batches, and give each epoch's loss per real token and its time."""
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(reduction="mean_with_sample_weight")

    def loss(ids: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        """Padding has weight 0, so its `O` labels count for nothing."""
        is_real = tf.cast(tf.not_equal(ids[:, :, 0], PADDING), "float32")
        return cross_entropy(labels, network(ids, training=True), sample_weight=is_real)

    shapes = tf.TensorSpec(network.input_shape, "int32")
    step = compiled_step(network, loss, shapes, schedule, len(batches))
    rng = np.random.default_rng(seed)
    for _ in range(schedule.epochs):
        losses, sizes, start = [], [], time.perf_counter()
        for index in rng.permutation(len(batches)):
            ids, labels = batches[index][0].copy(), batches[index][1]
            real = ids[:, :, 0] != PADDING
            ids[real & (rng.random(real.shape) < schedule.word_dropout), 0] = UNKNOWN
            losses.append(float(step(ids, labels)))
            sizes.append(real.sum())
        mean_loss = float(np.average(losses, weights=sizes))
        yield {"loss": mean_loss, "seconds": time.perf_counter() - start}


# The tagger puts these together. Whatever the embeddings start from, training goes on to adjust
# them, so the only difference between the three kinds below is their starting point. Read `fit`
# first: it numbers the words, makes the batches, and keeps the best epoch. `reader` does the
# tagging, after each epoch and at the end.

# A recurrent tagger: vocabulary, training and prediction.

def starting_table(ids: dict[str, int], vectors: Vectors | None, size: int, seed: int) -> Array:
    """The Embedding's first weights: a word's given vector if it has one, else small noise."""
    size = vectors.table.shape[1] if vectors else size
    table = np.random.default_rng(seed).uniform(-0.05, 0.05, (len(ids) + 2, size))
    if vectors:
        rows = vector_rows(vectors := only_for(ids, vectors))
        table[[ids[word] for word in rows]] = vectors.table[list(rows.values())]
    return table.astype(np.float32)


@dataclass
class RnnTagger:
    """A bidirectional recurrent network that gives each token its most probable tag."""

    shape: Architecture = field(default_factory=Architecture)
    vectors: Vectors | None = None  # None starts the embeddings at random
    extras: tuple[TokenInput, ...] = ()
    schedule: Schedule = field(default_factory=Schedule)
    seed: int = 0
    random_size: int = 50
    learned: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def columns(self, sentences: list[Sentence]) -> list[list[Any]]:
        """The words, then each extra input, for every sentence."""
        functions = [lower_words, *(extra.function for extra in self.extras)]
        return [[function(sentence) for sentence in sentences] for function in functions]

    def network(self, word_table: Array) -> keras.Model:
        """A new network for this tagger's vocabularies and labels."""
        counts = [len(ids) + 2 for ids in self.learned["vocabularies"][1:]]
        labels = len(self.learned["labels"])
        return build_network(self.shape, word_table, counts, labels, self.schedule.dropout)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Train, and keep the weights of the epoch with the best validation F1."""
        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(self.seed)
        sentences = sentences_of(train)
        columns = self.columns(sentences)
        tags = [entities_to_tags(s.entities, len(s.words), "BIOES") for s in sentences]
        vocabularies = [number_symbols(chain.from_iterable(column)) for column in columns]
        labels = number_labels(tags)
        self.learned = {"vocabularies": vocabularies, "labels": labels, "history": []}
        lengths, batches = list(map(len, tags)), []  # a tiny corpus still gets 20 updates an epoch
        for batch in length_batches(lengths, min(self.schedule.batch_tokens, sum(lengths) // 20)):
            padded_tags = pad_ids([tags[index] for index in batch], labels, filler=labels["O"])
            batches.append((input_batch(columns, vocabularies, batch), padded_tags))

        table = starting_table(vocabularies[0], self.vectors, self.random_size, self.seed)
        network, tag_valid, best_f1 = self.network(table), self.reader(valid), -1.0
        for epoch in train_epochs(network, batches, self.schedule, self.seed):
            weights = network.get_weights()
            doubled, total = document_counts(valid, tag_valid(weights)).sum(axis=0).tolist()
            f1 = doubled / max(total, 1)  # seqeval's figure, in a tenth of its time
            self.learned["history"].append(epoch | {"valid_f1": f1})
            if f1 > best_f1:
                self.learned["weights"], best_f1 = weights, f1

    def reader(self, documents: list[Document]) -> Callable[[list[Array]], Prediction]:
        """Prepare these documents once; the result tags them with any trained weights."""
        sentences = sentences_of(documents)
        columns = self.columns(sentences)
        # A word that training never saw, but the given vectors have, gets a row of its own,
        # exactly as if the Embedding held all of those vectors. Nothing is learnt from it.
        trained, *extra_ids = self.learned["vocabularies"]
        vectors = self.vectors and only_for(chain(*columns[0]), self.vectors)
        word_ids = number_symbols([*trained, *(vector_rows(vectors) if vectors else ())])
        network = self.network(starting_table(word_ids, vectors, self.random_size, self.seed))
        batches = [
            (batch, input_batch(columns, [word_ids, *extra_ids], batch))
            for batch in length_batches(list(map(len, columns[0])), 8192)
        ]
        any_batch = tf.TensorSpec(network.input_shape, "int32")
        compiled = tf.function(lambda ids: network(ids), autograph=False)
        probabilities = compiled.get_concrete_function(any_batch)
        tag_names = np.array(list(self.learned["labels"]))

        def tag(weights: list[Array]) -> Prediction:
            full = network.get_weights()
            for target, values in zip(full, weights, strict=True):
                target[: len(values)] = values  # the added rows keep their given vectors
            network.set_weights(full)
            found: Prediction = [[] for _ in sentences]
            for batch, ids in batches:
                tags = tag_names[probabilities(ids).numpy().argmax(axis=-1)].tolist()
                for index, padded in zip(batch, tags, strict=True):
                    found[index] = tags_to_entities(padded[: len(sentences[index].words)])
            return found

        return tag

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
        return self.reader(documents)(self.learned["weights"])


# ### Three starting points for the embeddings
# 
# - **Random**: all that the network knows about a word it must learn from the entity tags.
# - **Word2Vec**, trained here from scratch on the training sentences, without their tags.
# - **Pretrained**, through `gensim.downloader`: by default GloVe, with 400,000 words learnt from
#   six billion tokens of Wikipedia and news.

# Word vectors learnt from our own training text.

from gensim.models import Word2Vec


def train_word2vec(documents: list[Document], size: int, seed: int) -> Vectors:
    """Skip-gram from scratch: a word's vector learns to predict the words near it."""
    text = [[word.lower() for word in sentence.words] for sentence in sentences_of(documents)]
    # A narrow window groups words by their role, not their topic. One thread makes it repeatable.
    model = Word2Vec(
        text, vector_size=size, sg=1, window=2, min_count=1, epochs=10, seed=seed, workers=1
    )
    return Vectors(model.wv.index_to_key, model.wv.vectors)


embeddings = {"random": None, "word2vec": train_word2vec(train, size=50, seed=SEED)}
if pretrained:
    embeddings["pretrained"] = pretrained
else:
    say("Not run: the pretrained vectors need a download, and this is a sample run.")

name_words = pd.Series(
    [w.lower() for s in sentences_of(valid) for e in s.entities for w in s.words[e.start : e.end]]
)
results["embeddings"] = show(
    pd.DataFrame(
        {"vectors": name, "words": len(v.words), "coverage": name_words.isin(v.words).mean()}
        for name, v in embeddings.items()
        if v
    ),
    "How many of the words in validation entities have a vector",
)


# ### The grid of 24
# 
# Three embeddings × two cells × two recurrent sizes × two Dense sizes. Every model is trained on
# the full training set with the same short schedule, and sees only lower-cased words. Because all
# combinations are run, each factor's effect is an average over many pairs of models, which is far
# steadier than any one comparison.

# The RNN's experiments, as sets of models to fit.

from itertools import product

GRID = {
    "embedding": ("random", "word2vec", "pretrained"),
    "cell": ("SimpleRNN", "LSTM"),
    "units": (32, 64),
    "dense": (32, 128),
}


def grid_design() -> pd.DataFrame:
    """Every combination of the factors, indexed by a name for the model."""
    rows = list(product(*GRID.values()))
    names = [f"{embedding} {cell}-{units} Dense-{dense}" for embedding, cell, units, dense in rows]
    return pd.DataFrame(rows, index=names, columns=list(GRID))


def grid_taggers(embeddings: Mapping[str, Vectors | None], seed: int) -> dict[str, RnnTagger]:
    """A tagger for each row of the grid whose embedding is at hand."""
    return {
        name: RnnTagger(Architecture(cell, units, dense), embeddings[embedding], seed=seed)
        for name, embedding, cell, units, dense in grid_design().itertuples(name=None)
        if embedding in embeddings
    }


def factor_effects(grid: pd.DataFrame) -> pd.DataFrame:
    """Each level's mean F1, and in how many otherwise equal settings it is the best level."""
    rows = []
    for factor in GRID:
        others = [other for other in GRID if other != factor]
        winners = grid.loc[grid.groupby(others)["valid_f1"].idxmax(), factor]
        for level, f1 in grid.groupby(factor, sort=False)["valid_f1"].mean().items():
            rows.append((factor, str(level), f1, f"{(winners == level).sum()} of {len(winners)}"))
    return pd.DataFrame(rows, columns=["factor", "level", "mean_valid_f1", "wins"])


def extra_inputs(gazetteer: Gazetteer) -> tuple[TokenInput, ...]:
    """What the lower-cased word cannot tell the network, in the order in which it is added."""
    return (
        TokenInput("case", lambda s: [short_word_shape(word)[:4] for word in s.words]),
        TokenInput("POS", lambda s: s.pos),
        TokenInput("gazetteer", lambda s: match_places(gazetteer.find(s.words), len(s.words))),
    )


grid = fit_all(grid_taggers(embeddings, SEED))

grid_table = grid_design().join(score_table(grid, "model").set_index("model"))
if not pretrained:
    grid_table["status"] = ["run" if name in grid else "not run" for name in grid_table.index]
results["rnn_grid"] = show(grid_table, "Validation scores of the grid")
results["rnn_factors"] = show(factor_effects(grid_table.dropna()), "The effect of each factor")

results["rnn_curves"] = {name: trial.tagger.learned["history"] for name, trial in grid.items()}
curves_by_embedding = {
    embedding: [results["rnn_curves"][name] for name in rows.index]
    for embedding, rows in grid_table.dropna().groupby("embedding", sort=False)
}
show_plot(plot_learning(curves_by_embedding), "rnn_grid")


# ### Adding case, POS and the gazetteer
# 
# These networks cannot tell *Bush* from *bush*. We give the best one three more inputs, one at a
# time. Each is a category with a small embedding of its own, joined to the word's vector. As with
# the CRF, we also repeat the starting model with other seeds.

grid_best = grid[best_name(grid)]
say(f"The best of the grid is {best_name(grid)}, with F1 {100 * grid_best.f1:.2f}.")

inputs = extra_inputs(gazetteer)
input_taggers = {
    f"+ {extra.name}": replace(grid_best.tagger, extras=inputs[:count])
    for count, extra in enumerate(inputs, start=1)
}
repeats = {f"seed {seed}": replace(grid_best.tagger, seed=seed) for seed in (SEED + 1, SEED + 2)}
further = fit_all(repeats | input_taggers)
input_steps = {"words only": grid_best} | {name: further[name] for name in input_taggers}
grid_seeds = {f"seed {SEED}": grid_best} | {name: further[name] for name in repeats}

input_table = score_table(input_steps, "inputs").join(step_gains(input_steps))
results["rnn_inputs"] = show(input_table, "Validation scores after adding each input")
results["rnn_grid_seeds"] = show(score_table(grid_seeds, "model"), "Words only, with three seeds")


# ### The best RNN on the test set
# 
# The short schedule is enough to rank models, but not to get the most from one. The winner is
# trained afresh for longer, in smaller batches and with more dropout. One run could be lucky, so
# we train it with several seeds and report them all. The classification report is for the first
# seed, not the best.

long_schedule = Schedule(10, batch_tokens=1024, learning_rate=0.01, dropout=0.4, word_dropout=0.1)
winner = replace(input_steps[best_name(input_steps)].tagger, schedule=long_schedule)
final_taggers = {f"seed {seed}": replace(winner, seed=seed) for seed in range(SEED, SEED + 4)}
finals = fit_all(final_taggers)
results["rnn_final_curves"] = {name: t.tagger.learned["history"] for name, t in finals.items()}
show_plot(plot_learning({n: [h] for n, h in results["rnn_final_curves"].items()}), "rnn_best")


final_tests = [trial.tagger.predict(test) for trial in finals.values()]
test_scores = pd.DataFrame(entity_scores(test, found) for found in final_tests).add_prefix("test_")
final_table = score_table(finals, "model").drop(columns="seconds").join(test_scores)
results["rnn_best"] = {
    "model": best_name(grid),
    "inputs": ["words", *(extra.name for extra in winner.extras)],
    "schedule": long_schedule._asdict(),
    "seeds": show(final_table, "The best RNN with every seed"),
    **final_table.mean(numeric_only=True),
    **final_table[["valid_f1", "test_f1"]].std().add_suffix("_spread"),
}
say(
    f"The best RNN is {best_name(grid)} on {', '.join(results['rnn_best']['inputs'])}. "
    + "Mean test precision {test_precision:.2%}, recall {test_recall:.2%}, F1 {test_f1:.2%} "
    "(standard deviation {test_f1_spread:.2%}).".format(**results["rnn_best"])
)

best_rnn, rnn_test = finals[f"seed {SEED}"], final_tests[0]
results["rnn_report"] = show(type_report(test, rnn_test), "RNN: classification report on test")


# ## 6. Beyond the assignment: a stronger CRF
# 
# The RNN beat the CRF, but it had GloVe's six billion words behind it, and the CRF had not. How far
# does a CRF get if it is told as much? This chapter gives it word vectors, a gazetteer with types,
# and the rest of the story that a sentence is in. It takes the POS and chunk tags *away*, so that
# the model can tag raw text. To skip chapters 6 to 8, switch `EXTRA_CHAPTERS` off.

# @title Plumbing: A corpus as a few long arrays, so that a feature is computed for all tokens at once.

from collections import defaultdict
from itertools import chain, count

CONTEXT_TOKENS = 1500  # a longer document is read as several; CoNLL's longest has 1,335
PLAIN_MARKS = {
    **str.maketrans("‘’“”„«»‐‑–øØłŁđı", '\'\'"""""---oOlLdi', "\xad"),
    **{ord("—"): "--", ord("…"): "..."},
}


class FlatText(NamedTuple):
    """The distinct words; and for each token the number of its word, sentence and document."""

    words: list[str]
    word: Array
    sentence: Array
    document: Array

    @property
    def bounds(self) -> Array:
        """The first token of each sentence, and then the number of tokens."""
        return np.flatnonzero(np.diff(self.sentence, prepend=-1, append=-1))


def plain_spelling(word: str) -> str:
    """A word as the newswire of 1996 would have it: `Müller` is `Muller`, and `’s` is `'s`."""
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFKD" if word[0].isalnum() else "NFD", word)
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return (bare.translate(PLAIN_MARKS) or word).encode(errors="replace").decode()


def number_distinct(items: Iterable[str]) -> tuple[list[str], Array]:
    """The distinct items, and each item's place among them."""
    numbers = defaultdict[str, int](count().__next__)
    places = np.fromiter(map(numbers.__getitem__, items), np.int32)
    return list(numbers), places


def owners(lengths: list[int] | Array) -> Array:
    """Which group each item is in, from the groups' lengths: [2, 1] gives [0, 0, 1]."""
    return np.repeat(np.arange(len(lengths)), np.asarray(lengths, np.intp))


def flatten(documents: list[Document]) -> FlatText:
    """Lay all sentences end to end."""
    sentences = [sentence.words for sentence in sentences_of(documents)]
    words, word = number_distinct(chain.from_iterable(sentences))
    opens = []  # does a sentence begin a document, or a new stretch of a long one?
    for document in documents:
        size = CONTEXT_TOKENS
        for tokens, *_ in document:
            opens.append(size >= CONTEXT_TOKENS)
            size = len(tokens) + (0 if opens[-1] else size)
    sentence = owners(list(map(len, sentences)))
    plain = list(map(plain_spelling, words))
    return FlatText(plain, word, sentence, np.cumsum(opens, dtype=np.intp)[sentence] - 1)


# @title Plumbing: Cutting raw text into tokens, in the way that CoNLL-2003 is cut.

TITLES = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|Sen|Rep|Gov|Pres|Gen|Lt|Col|Maj|Capt|Sgt|Adm|St|Ste|Mt|Ft"
    "|Jr|Sr|Inc|Corp|Ltd|Co|Cos|Bros|Dept|Ave|Blvd|Jan|Feb|Aug|Sept|Oct|Nov|Dec|vs|v|etc|Ph\\.D"
    "|Ariz|Calif|Colo|Conn|Fla|Ga|Kan|Ky|Md|Mich|Minn|Neb|Nev|Okla|Tenn|Va|Vt|Wis|Wyo"
)
LETTER = r"[\w\u0300-\u036f\u00ad]"  # with accents that are stored apart, and the soft hyphen
CLITIC = r"(?i:['’](?:s|re|ve|ll|d|m))\b"
EMOJI_MARKS = r"[\ufe0f\U0001f3fb-\U0001f3ff]*+"  # colour and skin tone

# A match takes the white space before its token along, so the matches add up to the text.
SPACED_TOKEN = re.compile(
    rf"""\s*+(?:
        [A-Za-z]++(?=[ ,\n]) | ,                                # most tokens, so tried first
      | (?:https?://|www\.) [^\s<>"]{{0,2000}} [\w/]            # a web address
      | \w[\w.+-]{{0,64}}+ @ [\w-]++ (?:\.[\w-]++)++            # an e-mail address
      | [A-Za-z] (?:\.[A-Za-z]\b)++ \.?+ (?:-\w++)*+            # U.S.  p.m.  U.N.-led
      | (?i:{TITLES})\.(?!\.) | (?:[A-Z]|[b-z])\.(?=[ ]\w)      # Mr.  Corp.  an initial
      | [A-Za-z]{{1,8}}(?=[nN]['’][tT]\b) | [nN]['’][tT]\b | {CLITIC}   # do + n't, John + 's
      | [A-Z]{{1,3}}\$                                          # US$
      | {LETTER}++ (?:                                          # a word, with what joins it:
            (?: [-‐‑&] | (?!{CLITIC})['’]                       # Anglo-French  AT&T  O'Neill
              | (?<=\d)[.,:/–](?=\d) | \.(?=(?:com|org|net|edu|gov|io|ai|co|uk)\b)
            ) {LETTER}++
        )*+
      | -++ | \.++
      | [\U0001f1e6-\U0001f1ff]{{2}} | \S{EMOJI_MARKS} (?:\u200d\S{EMOJI_MARKS})*+
    )""",
    re.VERBOSE,
)
# Marks that take no room, and a terminal's colour codes.
INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]|\x1b\[[\d;]*+[mK]")


def spaced_tokens(text: str, pattern: re.Pattern[str] = SPACED_TOKEN) -> list[str]:
    """The tokens, each with the space before it: `He didn't.` gives `He`, ` did`, `n't`, `.`."""
    if not text.isascii() or "\x1b" in text:
        text = INVISIBLE.sub(lambda hidden: " " * len(hidden[0]), text)
    return pattern.findall(text.rstrip())


def tokenise(text: str) -> list[str]:
    """The tokens alone."""
    return list(map(str.lstrip, spaced_tokens(text)))


# @title Plumbing: Numbers that stand for strings: quick to combine, and a table of them holds no text.

from zlib import crc32

MIXER = np.int64(0x5851F42D4C957F2D)  # odd, with well-mixed bits; products wrap around
Columns = dict[str, Array]  # for each property, one number a row
Table = Columns  # with sorted "keys"; the other columns end in a 0 for what is not listed


def text_keys(texts: Iterable[str]) -> Array:
    """A 32-bit hash of each string."""
    return np.fromiter(map(crc32, map(str.encode, texts)), np.uint32)


def extend_keys(keys: Array | int, values: Array) -> Array:
    """The 64-bit keys of sequences, after one more value each. An empty sequence has key 0."""
    return np.asarray(np.add(keys, values, dtype=np.int64) * MIXER)


def make_table(keys: Array, columns: Columns) -> Table:
    """Index rows of small numbers by their keys; of equal keys, the first counts."""
    distinct, rows = np.unique(keys, return_index=True)
    table = {name: np.append(column[rows], 0) for name, column in columns.items()}
    return {"keys": distinct} | {n: c.astype(np.min_scalar_type(c.max())) for n, c in table.items()}


def find_rows(keys: Array, wanted: Array) -> Array:
    """Where each wanted key is among sorted keys; -1, the last row, if it is absent."""
    rows = np.full(len(wanted), -1)
    if len(keys):
        order = np.argsort(wanted)  # searching in order is several times faster
        rows[order] = np.searchsorted(keys[:-1], wanted[order])
        rows[keys[rows] != wanted] = -1
    return rows


def look_up(table: Table, wanted: Array) -> Columns:
    """What a table says about each key."""
    rows = find_rows(table["keys"], wanted)
    return {name: column[rows].astype(np.int64) for name, column in table.items() if name != "keys"}


# @title Plumbing: Entity scores as operations on sets of spans. They agree with seqeval and conlleval.

def ratios(correct: int, predicted: int, true: int) -> dict[str, Any]:
    """Precision, recall and F1, with 0 where there is nothing to divide by; and the counts."""
    return {
        "precision": correct / max(predicted, 1),
        "recall": correct / max(true, 1),
        "f1": 2 * correct / max(predicted + true, 1),
        "support": true,
        "predicted": predicted,
        "correct": correct,
    }


def span_scores(documents: list[Document], found: Prediction) -> dict[str, Any]:
    """The scores over all entities, the same for each of the `types`, and their `macro` mean."""
    pairs = list(zip(sentences_of(documents), found, strict=True))
    true = Counter(entity.label for sentence, _ in pairs for entity in sentence.entities)
    predicted = Counter(entity.label for entities in found for entity in entities)
    correct = Counter(e.label for s, entities in pairs for e in {*s.entities} & {*entities})
    types = {t: ratios(correct[t], predicted[t], true[t]) for t in sorted(true | predicted)}
    macro = {
        score: sum(row[score] for row in types.values()) / max(len(types), 1)
        for score in ("precision", "recall", "f1")
    }
    return ratios(correct.total(), predicted.total(), true.total()) | {
        "macro": macro,
        "types": types,
    }


# @title Plumbing: How a tagger does on the names that its training set had, and on new ones.

def name_key(sentence: Sentence, entity: Entity) -> int:
    """A hash of an entity's lower-cased text, so that a model can keep it without the text."""
    return crc32(sentence.text(entity).lower().encode(errors="replace"))


def known_names(train: list[Document]) -> Array:
    """The keys of all the entities in a training set."""
    keys = {name_key(s, entity) for s in sentences_of(train) for entity in s.entities}
    return np.array(sorted(keys), np.uint32)


def novelty_scores(
    documents: list[Document], found: Prediction, known: Array
) -> dict[str, dict[str, float]]:
    """Scores for the seen and for the unseen names, true or predicted."""
    keys, counts = set(known.tolist()), np.zeros((2, 3), int)
    for sentence, entities in zip(sentences_of(documents), found, strict=True):
        for entity in {*sentence.entities, *entities}:
            predicted, true = entity in entities, entity in sentence.entities
            counts[int(name_key(sentence, entity) not in keys)] += (
                predicted and true,
                predicted,
                true,
            )
    return {"seen in training": ratios(*counts[0].tolist()), "unseen": ratios(*counts[1].tolist())}


# ### Columns, places and templates
# 
# With so many features, calling a function for each token would be slow. So the corpus is laid end
# to end, and a feature is worked out for all tokens at once, from two ingredients. A **column** is
# one number for each word: a hash of its suffix, say, or the number of its cluster. Some columns
# come from spelling, and the rest from a *lexicon* that we build below.

# What is known of each distinct word: its spelling, and its row in the lexicon.

from operator import itemgetter

SMALL, CAPITAL, ALL_CAPITALS, NUMBER, SYMBOL = range(5)
LEVELS = 4  # a guess at a type is stored as 1 + LEVELS * type + how sure it is; 0 is no guess
AFFIXES = {f"prefix{n}": slice(n) for n in (2, 3, 4)}
AFFIXES.update({f"suffix{n}": slice(-n, None) for n in (1, 2, 3, 4)})
ZEROS = "".join("0" if chr(code).isdigit() else chr(code) for code in range(128))


def case_of(shape: str) -> int:
    """One of the five cases above."""
    if shape.startswith("X"):
        return CAPITAL if "x" in shape else ALL_CAPITALS
    return {"x": SMALL, "d": NUMBER}.get(shape[:1], SYMBOL)


def word_columns(words: list[str], lexicon: Table, affixes: Iterable[str] = AFFIXES) -> Columns:
    """One number for each word and property."""
    lower = list(map(str.lower, words))
    plain = [w if w.isalpha() else w.translate(ZEROS) for w in lower]  # 1996 is as good as 2024
    shapes, shape = number_distinct(map(word_shape, words))
    columns = look_up(lexicon, lower_keys := text_keys(lower))
    columns |= {
        "exact": text_keys(words),
        "lower": lower_keys,
        "word": text_keys(plain),
        "shape": text_keys(shapes)[shape],
        "short": text_keys(map(short_word_shape, shapes))[shape],
        "case": np.array(list(map(case_of, shapes)), int)[shape],
        "has_small": np.array(["x" in s for s in shapes], bool)[shape],
        "has_capital": np.array(["X" in s for s in shapes], bool)[shape],
        **{name: text_keys(map(itemgetter(AFFIXES[name]), plain)) for name in affixes},
    }
    columns["kind"] = columns["case"] + 5 * ((columns["guess"] + LEVELS - 1) // LEVELS)

    # `Paris-based` is in no list, but its two ends say a lot.
    hyphenated = np.flatnonzero(np.array(["-" in s for s in shapes], bool)[shape])
    parts = [plain[index].split("-") for index in hyphenated]
    columns["head"], columns["tail"] = np.zeros((2, len(words)), np.int64)
    columns["head"][hyphenated] = 1 + look_up(lexicon, text_keys(p[0] for p in parts))["guess"]
    columns["tail"][hyphenated] = text_keys(p[-1] for p in parts)
    return columns


# Names from the lexicon are matched over tokens, as in chapter 3, but now they bring a type along.

# Finding the gazetteer's typed names in flat text.

LONGEST_NAME = 6  # tokens


def short_keys(keys: Array) -> Array:
    """The better half of each key's bits, which halves the table's size."""
    return (keys >> 32).astype(np.int32)


def span_keys(token_keys: Array, start: Array, end: Array) -> Array:
    """One key for the tokens of each span."""
    keys, longer = np.zeros(len(start), np.int64), np.arange(len(start))
    for step in range((end - start).max(initial=0)):
        longer = longer[start[longer] + step < end[longer]]
        keys[longer] = extend_keys(keys[longer], token_keys[start[longer] + step])
    return short_keys(keys)


def name_columns(text: FlatText, lower: Array, possible: Array, names: Table) -> Columns:
    """For each token, the longest name that covers it: type, fame, and the token's place in it.

    `lower` has the keys of the lower-cased tokens. A name begins and ends at `possible` tokens.
    """
    name_type, fame, place = np.zeros((3, len(lower)), np.int64)
    start = np.flatnonzero(possible)
    keys = np.zeros(len(start), np.int64)
    sentence = np.append(text.sentence, -1)
    for extra in range(LONGEST_NAME):  # all candidates grow by one token at a time
        fits = sentence[start + extra] == sentence[start]
        start = start[fits]
        keys = extend_keys(keys[fits], lower[start + extra])
        whole = possible[start + extra]
        found = look_up(names, short_keys(keys[whole]))
        listed = found["type"] > 0
        for step in range(extra + 1):
            tokens = start[whole][listed] + step
            name_type[tokens], fame[tokens] = found["type"][listed], found["fame"][listed]
            place[tokens] = 1 + (step == 0) + 2 * (step == extra)  # inside, first, last or both
    return {"name_type": name_type, "name_fame": fame, "name_place": place}


# A **place** tells each token where to look: one word back, or at this word's previous mention in
# the story. News gives a name in full once and then shortens it, so the most useful place is a
# word's *fullest* mention. A lone *Washington* is a person if the story has a *Booker Washington*.

# What is known of each token from its sentence and its story, and the places it can look at.

NOWHERE = -1  # a place is, for each token, the index of another token or this


def neighbours(text: FlatText, offset: int) -> Array:
    """The token `offset` steps on, if it is in the same sentence."""
    other = np.arange(len(text.word)) + offset
    inside = text.sentence.take(other, mode="clip") == text.sentence
    return np.where(inside & (other >= 0) & (other < len(other)), other, NOWHERE)


def share_in(group: Array, flags: Array) -> Array:
    """For each token, the share of flagged tokens in its group."""
    return np.asarray(np.bincount(group, flags)[group] / np.bincount(group)[group])


def run_ends(namelike: Array, opens: Array) -> tuple[Array, Array]:
    """The first and last token of the run of name-like words that each token is in."""
    joined = namelike & np.roll(namelike, 1) & ~opens
    run = np.cumsum(~joined) - 1
    first = np.flatnonzero(~joined)[run]
    last = first + np.bincount(run)[run] - 1
    return np.where(namelike, first, NOWHERE), np.where(namelike, last, NOWHERE)


def mention_places(group: Array, fullness: Array, wanted: Array) -> Columns:
    """A word's previous, next and fullest mention in its story: `Tom Hardy` for a later `Hardy`."""
    previous, following, fullest = np.full((3, len(group)), NOWHERE)
    tokens = np.flatnonzero(np.bincount(group, wanted)[group])
    order = tokens[np.argsort(group[tokens], kind="stable")]
    same = np.diff(group[order]) == 0
    previous[order[1:][same]], following[order[:-1][same]] = order[:-1][same], order[1:][same]
    order = tokens[np.lexsort((-fullness[tokens], group[tokens]))]
    leads = np.diff(group[order], prepend=-1) != 0
    fullest[order] = order[leads][np.cumsum(leads) - 1]
    places = {"previous": previous, "next": following, "fullest": fullest}
    return {name: np.where(wanted, place, NOWHERE) for name, place in places.items()}


def surroundings(text: FlatText, words: Columns, names: Table) -> tuple[Columns, Columns]:
    """The tokens' own columns, and their places."""
    case, usual, lower = (words[name][text.word] for name in ("case", "usual_case", "lower"))
    places = {f"{offset:+}": neighbours(text, offset) for offset in (-2, -1, 1, 2)}
    opens = places["-1"] == NOWHERE
    headline = share_in(text.sentence, words["has_small"][text.word]) == 0
    uncased = share_in(text.sentence, words["has_capital"][text.word]) == 0
    # Where a capital proves nothing, or there is none, Wikipedia's habit decides.
    usually_name = (usual > 3) | (usual == 0) & (case < NUMBER)
    capital = np.where(uncased, usually_name, (case == CAPITAL) | (case == ALL_CAPITALS))
    namelike = capital & (usually_name | ~(headline | opens))

    index = np.arange(len(case))
    first, last = run_ends(namelike, opens)
    group = np.unique(text.document << 32 | lower, return_inverse=True)[1]  # a word in a story
    fullness = np.where(headline, 0, 2 * np.minimum(last - first + 1, 4) * namelike + ~opens)
    places |= mention_places(group, fullness, capital) | {"first": first, "last": last}
    places["top"] = np.searchsorted(text.document, text.document)

    run = 1 + 3 * np.minimum(index - first, 2) + np.minimum(last - index, 2)
    also_small = share_in(group, ~capital) > 0
    also_capital = share_in(group, capital & ~opens & ~headline) > 0
    numbers = np.digitize(share_in(text.sentence, case == NUMBER), [0.01, 0.3])
    prose = np.digitize(share_in(text.sentence, (case == SMALL) & ~usually_name), [0.01, 0.3])
    columns = {
        "run": namelike * run,  # how many name-like words come before and after it
        "elsewhere": capital * (1 + also_small + 2 * also_capital),  # its case in this story
        "headline": headline,
        "line": headline + 2 * numbers + 6 * prose,  # a headline, a table's row, or prose?
        "story": np.digitize(share_in(text.document, case == NUMBER), [0.05, 0.15, 0.3]),
    }
    return columns | name_columns(text, lower, capital | uncased & (usual > 2), names), places


# A **template** reads columns at places, and joins what it finds into one attribute. Joining is how
# a model that only adds weights gets to see a combination.

# Templates: `word@-1 short` joins the word before a token to the token's own short shape.

Lexicon = dict[str, Table]  # its "words" and its "names"
ABSENT = 0  # the key of a template that says nothing about a token


def template_parts(template: str) -> list[tuple[str, str]]:
    """Each part's column and place. The token itself is the place with no name."""
    return [(part.partition("@")[0], part.partition("@")[2]) for part in template.split()]


def template_key(template: str, values: list[Array]) -> Array:
    """One key for the template's name and the values of its parts."""
    keys = extend_keys(0, text_keys([template]))
    for value in values:
        keys = extend_keys(keys, value)
    return keys


class Evidence:
    """All that templates can read in a text."""

    def __init__(self, text: FlatText, lexicon: Lexicon, affixes: Iterable[str] = AFFIXES) -> None:
        """Work out every column and place."""
        self.text, self.words = text, word_columns(text.words, lexicon["words"], affixes)
        self.tokens, self.places = surroundings(text, self.words, lexicon["names"])
        self.places[""] = np.arange(len(text.word))
        self.values: dict[tuple[str, str], Array] = {}

    def place(self, name: str) -> Array:
        """Places chain: `fullest.last` is the last word of the token's fullest mention."""
        if name not in self.places:
            start, _, step = name.rpartition(".")
            self.places[name] = np.append(self.places[step], NOWHERE)[self.place(start)]
        return self.places[name]

    def read(self, column: str, place: str) -> Array:
        """A column's value at a place, for each token; -1 if there is no such place."""
        if (column, place) not in self.values:
            if place:
                value = np.append(self.read(column, ""), -1)[self.place(place)]
            elif column in self.words:
                value = self.words[column][self.text.word]
            else:
                value = self.tokens[column]
            self.values[column, place] = value
        return self.values[column, place]

    def keys(self, template: str) -> Array:
        """Each token's attribute. There is none where the first part's place is missing."""
        parts = template_parts(template)
        keys = template_key(template, [self.read(*part) for part in parts])
        if place := parts[0][1]:
            keys[self.place(place) == NOWHERE] = ABSENT
        return keys


# A feature is now a few words. `kind word@-1` is the token's guessed type together with the word
# before it, and `guess@fullest.first` is the guessed type of the first word of its fullest mention.

# The strong CRF's templates, in the order in which they are added.

STRONG_FEATURES = {
    "spelling and neighbours": """
        word, exact, shape, short, tail, prefix2, prefix3, prefix4, suffix1, suffix2, suffix3,
        suffix4, suffix3 case, word@-1, word@+1, short@-1, short@+1, short short@-1 short@+1""",
    "wider window and pairs": """
        word@-2, word@+2, short@-2, short@+2, word word@-1, word word@+1, short word@-1,
        short word@+1, word@-2 case, word@+2 case, case case@-1 line, short line""",
    "GloVe clusters": """
        glove64 case, glove256 case, glove1024, rarity case, glove64@-1 case, glove64@+1 case,
        glove256@-1, glove256@+1, glove1024@-1, glove1024@+1""",
    "Word2Vec clusters": "wiki256, wiki1024",
    "usual case": """
        usual_case case, usual_case case case@-1, usual_case@-1, usual_case@+1, run line""",
    "guessed word types": """
        guess, guess@-1, guess@+1, guess_if_name case, head, kind kind@-1 kind@+1, kind word@-1,
        kind word@+1, kind line""",
    "typed gazetteer": """
        name_type name_place, name_place name_fame usual_case, name_type@-1 name_place@-1,
        name_type@+1 name_place@+1, in_names case, early_in_names run, late_in_names run""",
    "the rest of the story": """
        elsewhere case, name_type@fullest name_place@fullest run, run@fullest run,
        short@fullest headline, guess@fullest.first, guess@fullest.last,
        late_in_names@fullest.last, glove256@previous.-1, glove256@previous.+1, glove256@next.-1,
        glove256@next.+1, kind@previous.-1 kind@previous.+1, kind@next.-1 kind@next.+1,
        kind word@top, kind story""",
}


def listed_templates(*groups: str) -> list[str]:
    """The templates in some strings, which have commas between them."""
    return [template.strip() for template in ",".join(groups).split(",")]


def strong_templates(groups: int = len(STRONG_FEATURES)) -> list[str]:
    """The templates of the first so many groups."""
    return listed_templates(*list(STRONG_FEATURES.values())[:groups])


# ### A lexicon from vectors and pages
# 
# A CRF wants categories, not vectors. *k*-means puts words with similar vectors in one **cluster**,
# so that a weight learnt for *Paris* applies to *Lyon*.

# From word vectors to clusters, which a CRF can use as it uses any other category.

from sklearn.cluster import KMeans


class UnitVectors:
    """Vectors of length one, found by the lower-cased word. Row -1 is zeros, for the unknown."""

    def __init__(self, vectors: Vectors) -> None:
        """Scale and index the vectors."""
        lengths = np.linalg.norm(vectors.table, axis=1, keepdims=True)
        self.table = np.pad(vectors.table / np.maximum(lengths, 1e-9), [(0, 1), (0, 0)])
        self.row = vector_rows(vectors)

    def rows(self, words: Iterable[str]) -> Array:
        """Each word's row."""
        return np.array([self.row.get(word, -1) for word in words], np.int32)


def clusters(table: Array, count: int, seed: int) -> Array:
    """The cluster, from 1 up, of each row of `UnitVectors.table`; 0 for its last row."""
    if len(table) <= count:
        return np.append(np.arange(1, len(table)), 0)
    # The centres come from the commoner words, whose vectors are the reliable ones.
    kmeans = KMeans(count, init="random", n_init=1, max_iter=12, random_state=seed)
    return np.append(kmeans.fit(table[:-1][:120_000]).predict(table[:-1]) + 1, 0)


# GloVe is in lower case, so it has one vector for *Bush* and *bush*. Wikipedia's running text
# supplies what is missing: cased Word2Vec vectors, and each word's **usual case**. The second tells
# us what to make of a capital at the start of a sentence, or in a headline.

# What the running text of the pages says: how words are capitalised, and vectors for names.

from functools import cache

LINK_TAG = re.compile(r"</?a\b[^<>]*+>")
MENTIONS_KEPT = 40  # of each capitalised word; `London` need not be read ten thousand times
WIKI_VECTOR_SIZE = 64


def wiki_tokens(source: Path) -> Iterator[str]:
    """The pages' tokens, without the markup. A `¶` begins each paragraph."""
    cut = cache(lambda chunk: tuple(map(plain_spelling, tokenise(chunk))))
    pages = (page for file in page_files(source) for page in read_pages(file))
    texts = (page.text.replace("&lt;", "<").replace("&gt;", ">") for page in pages)
    plain = (re.sub("&amp;(?:amp;)*", "&", LINK_TAG.sub("", f"\n{text}")) for text in texts)
    chunks = chain.from_iterable(text.replace("\n", " ¶ ").split() for text in plain)
    return chain.from_iterable(map(cut, chunks))


def usual_cases(words: list[str], word: Array) -> dict[str, int]:
    """How often a word has a capital in mid-sentence: from 1, never, to 6, always; 7 for `NATO`."""
    opener = np.array([w in ("¶", ".", "?", "!", ":", '"', "(") for w in words])
    counts = np.bincount(word[1:][~opener[word[:-1]]], minlength=len(words))
    lower, form = number_distinct(map(str.lower, words))
    total, capital, upper = (
        np.bincount(form, counts * np.array(flags))
        for flags in (True, [w[0].isupper() for w in words], [w.isupper() for w in words])
    )
    share = (capital + 0.25) / (total + 0.5)  # two sightings are not yet "always"
    level = np.where(upper > total / 2, 7, 1 + np.digitize(share, [0.02, 0.1, 0.35, 0.7, 0.93]))
    return {lower[index]: int(level[index]) for index in np.flatnonzero(total > 1)}


def name_vectors(words: list[str], word: Array, seed: int) -> tuple[list[str], Array]:
    """Cased Word2Vec, trained on the few tokens around capitalised words; only theirs are kept."""
    rng = np.random.default_rng(seed)
    capital = np.flatnonzero(np.array([w[0].isupper() for w in words])[word])
    count = np.bincount(word)[word[capital]]
    centre = capital[(count >= 3) & (rng.random(len(capital)) * count < MENTIONS_KEPT)]
    windows = word.take(rng.permutation(centre)[:, None] + np.arange(-2, 3), mode="clip")
    if not len(windows):
        return [], np.zeros((0, WIKI_VECTOR_SIZE), np.float32)
    text = np.array(words, object)[windows].ravel().tolist()
    lines = [text[start : start + 1000] for start in range(0, len(text), 1000)]
    model = Word2Vec(
        lines, vector_size=WIKI_VECTOR_SIZE, window=2, min_count=3, alpha=0.05, epochs=2,
        seed=seed, workers=1,
    )  # fmt: skip
    names = [w for w in model.wv.index_to_key if w[0].isupper()]
    return names, model.wv[names]


def read_wiki_text(source: Path, seed: int) -> tuple[dict[str, int], list[str], Array]:
    """Both results, from one pass over the pages."""
    words, word = number_distinct(wiki_tokens(source))
    return usual_cases(words, word), *name_vectors(words, word, seed)


# The pages do not say what type a name has, but they give it away. A place is linked after *in*, a
# person before *was*, and a link to a club leads to a title that ends in *F.C.*

# What the links say about a name: the words around it, and the title that it leads to.

from urllib.parse import unquote
from scipy.sparse import csr_array

NEXT_TOKEN = re.compile(r"(?:>|&gt;)\s*(\w+|\S|)")


def title_ends(target: str) -> list[str]:
    """A title's first and last word: `Ajax%20%28club%29` gives `ajax` and `club`."""
    words = re.findall(r"[^\W_]+", plain_spelling(unquote(target)).lower().replace(".", ""))
    return [words[0], words[-1]] if words else ["", ""]


def read_wiki_links(
    source: Path, names: list[str], unit: UnitVectors
) -> tuple[list[str], Array, Array]:
    """The names as lower-cased tokens, their numbers of links, and four mean vectors for each:
    of the word before a link, the word after it, and the two ends of its target's title."""
    spelt = (" ".join(map(plain_spelling, tokenise(name))).lower() for name in names)
    phrases, phrase = number_distinct(spelt)
    number = dict(zip(names, phrase.tolist(), strict=True))
    number_of = cache(lambda anchor: number.get(anchor, number.get(clean_phrase(anchor), -1)))
    ends, linked, clues = cache(title_ends), [], []
    for _, text in (page for file in page_files(source) for page in read_pages(file)):
        for link in LINK.finditer(text):
            if not link[1].islower() and (name := number_of(link[1])) >= 0:
                before = text[max(link.start() - 30, 0) : link.start()].rpartition(" ")[0]
                after = NEXT_TOKEN.match(text, link.end())
                linked.append(name)
                clues += [before.rpartition(" ")[2].lower(), after[1].lower() if after else ""]
                clues += ends(link[0].split('"')[1])

    owner = np.array(linked, int)
    links = np.bincount(owner, minlength=len(phrases))
    share, shape = 1 / links[owner].astype(np.float32), (len(phrases), len(unit.table))
    means = [
        (csr_array((share, (owner, rows % shape[1])), shape) @ unit.table).astype(np.float16)
        for rows in unit.rows(clues).reshape(-1, 4).T
    ]
    return phrases, links, np.hstack(means)


# A few thousand of these names are also entities in our training set. A small classifier learns
# from those, and then **guesses a type** for all the others; a second does the same for single
# words. There is a trap here, which the docstring explains.

# Guessing the type of every word and name from the few that the training set has labelled.

from sklearn.base import clone

FOLDS = 5


def labelled_pairs(items: list[str], types: list[str], seen: list[tuple[str, str]]) -> Array:
    """The distinct (item, type) pairs that training has seen, as numbers."""
    number = {item: index for index, item in enumerate(items)}
    pairs = {(number[i.lower()], types.index(label)) for i, label in seen if i.lower() in number}
    return np.array(sorted(pairs), int)


def word_labels(sentence: Sentence) -> list[tuple[str, str]]:
    """Each word with its entity's type, which is empty outside an entity."""
    tags = entities_to_tags(sentence.entities, len(sentence.words))
    return [(word, tag[2:]) for word, tag in zip(sentence.words, tags, strict=True)]


def guess_types(
    classifier: Any, clues: Callable[[Array], Array], labelled: Array, shape: tuple[int, int]
) -> Array:
    """The probabilities (items, types), learnt from `labelled` pairs of an item and a type.

    No item is judged by a classifier that saw its label. Otherwise the guesses would be perfect
    on the training set, and the CRF would learn to trust them far too much.
    """
    items, types = labelled.reshape(-1, 2).T
    probabilities = np.full(shape, 1e-6, np.float32)
    for fold in range(FOLDS):
        others, own = items % FOLDS != fold, np.arange(fold, shape[0], FOLDS)
        if len(set(types[others])) > 1 and len(own):
            with warnings.catch_warnings(action="ignore"):  # stopping early is intended
                fitted = clone(classifier).fit(clues(items[others]), types[others])
            probabilities[np.ix_(own, fitted.classes_)] += fitted.predict_proba(clues(own))
    return probabilities


def as_category(weights: Array, doubt: float = 0.0) -> Array:
    """Each row's leading type and how clearly it leads, as one number; 0 for an empty row."""
    total = weights.sum(axis=1)
    sureness = np.digitize(weights.max(axis=1) / np.maximum(total + doubt, 1e-9), [0.5, 0.7, 0.9])
    return np.where(total > 0, 1 + LEVELS * weights.argmax(axis=1) + sureness, 0)


# The names' guesses pass back to their words. A surname that is never linked alone may still end
# many names that are guessed to be persons.

# What the lexicon keeps of names, and of the words in them.

def name_keys(names: list[list[str]]) -> Array:
    """The keys under which `name_columns` looks for these names."""
    lengths = np.array(list(map(len, names)), int)
    start = lengths.cumsum() - lengths
    end = start + np.minimum(lengths, LONGEST_NAME + 1)  # so a longer name never matches
    return span_keys(text_keys(word for name in names for word in name), start, end)


def types_in_names(words: list[str], names: list[list[str]], weights: Array) -> Columns:
    """The types of the names that a word is part of: `Wang` begins many persons."""
    number = {word: index for index, word in enumerate(words)}
    word = np.array([number.get(part, -1) for name in names for part in name], int)
    name = owners(list(map(len, names)))
    first, last = np.diff(name, prepend=-1) != 0, np.diff(name, append=-1) != 0
    roles = {"in_names": word >= 0, "early_in_names": ~last, "late_in_names": last & ~first}
    columns = {}
    for role, chosen in roles.items():
        votes = np.zeros((len(words) + 1, weights.shape[1]), np.float32)
        np.add.at(votes, word[chosen], weights[name[chosen]])
        columns[role] = as_category(votes[:-1], doubt=1)
    return columns


# The lexicon gathers all of this: first the clusters, then the words' types, then the names'.

# Gathering it all into two tables: one of words, one of names.

from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier


def build_lexicon(
    pages: Path, gazetteer: list[str], vectors: Vectors, train: list[Document], seed: int, jobs: int
) -> Lexicon:
    """Only the training set's labels are used, and no other text of the corpus."""
    glove = UnitVectors(vectors)
    (usual, *wiki_vectors), (phrases, links, around), *glove_clusters = Parallel(jobs)(
        [
            delayed(read_wiki_text)(pages, seed),
            delayed(read_wiki_links)(pages, gazetteer, glove),
            *(delayed(clusters)(glove.table, count, seed) for count in (64, 256, 1024)),
        ]
    )
    wiki = UnitVectors(Vectors(*wiki_vectors))
    words = [w for w in sorted({*glove.row, *wiki.row, *usual}) if w.islower() or len(w) < 3]
    in_glove, in_wiki = glove.rows(words), wiki.rows(words)
    columns = {
        "usual_case": np.array([usual.get(word, 0) for word in words], int),
        "rarity": np.where(in_glove < 0, 0, 1 + np.log10(in_glove + 2).astype(int)),
        **{f"glove{n}": c[in_glove] for n, c in zip((64, 256, 1024), glove_clusters, strict=True)},
        **{f"wiki{n}": clusters(wiki.table, n, seed)[in_wiki] for n in (256, 1024)},
    }

    def word_clues(rows: Array) -> Array:
        one_hot = (np.eye(8, dtype=np.float32)[columns[c][rows]] for c in ("usual_case", "rarity"))
        return np.hstack([4 * glove.table[in_glove[rows]], 3 * wiki.table[in_wiki[rows]], *one_hot])

    sentences = sentences_of(train)
    entities = [(s.text(entity), entity.label) for s in sentences for entity in s.entities]
    types = sorted({label for _, label in entities})
    seen = labelled_pairs(words, ["", *types], [pair for s in sentences for pair in word_labels(s)])
    network = MLPClassifier(
        128, alpha=0.02, learning_rate_init=3e-3, max_iter=20, random_state=seed
    )
    guesses = guess_types(network, word_clues, seen, (len(words), 1 + len(types)))
    columns |= {"guess": as_category(guesses), "guess_if_name": as_category(guesses[:, 1:])}

    names = [phrase.split(" ") for phrase in phrases]
    ends = [
        (v.table, v.rows(name[end] for name in names)) for v in (glove, wiki) for end in (0, -1)
    ]

    def name_clues(rows: Array) -> Array:
        return np.hstack([around[rows], *(table[row[rows]] for table, row in ends)])

    seen = labelled_pairs(phrases, types, entities)
    guesses = guess_types(LogisticRegression(C=2), name_clues, seen, (len(names), len(types)))
    columns |= types_in_names(words, names, guesses * np.log1p(links + 0.5)[:, None])
    about_names = {"type": as_category(guesses), "fame": np.digitize(links, [1, 2, 10])}
    return {
        "words": make_table(text_keys(words), columns),
        "names": make_table(name_keys(names), about_names),
    }


# Let us build it, and ask it about a few words.

if EXTRA_CHAPTERS:
    if not pretrained:
        say("Not run: GloVe needs a download, so in this sample run its columns stay empty.")
    glove = pretrained or Vectors([], np.zeros((0, 50), np.float32))
    lexicon = build_lexicon(sources["pages"].path, gazetteer_names, glove, train, SEED, WORKERS)

    new_words = ["kowalski", "ljubljana", "nvidia", "flemish", "bush", "tomb"]
    entries = look_up(lexicon["words"], text_keys(new_words))
    guessed = [
        "unknown",
        "no name",
        *sorted({e.label for d in train for s in d for e in s.entities}),
    ]
    results["lexicon"] = show(
        pd.DataFrame(
            {
                "word": new_words,
                "GloVe cluster": entries["glove256"],
                "usual case (1 small, 6 capital)": entries["usual_case"],
                "guess": [guessed[(guess + LEVELS - 1) // LEVELS] for guess in entries["guess"]],
            }
        ),
        f"Six of the lexicon's {len(lexicon['words']['keys']):,} words",
    )


# A guess can be wrong: in a corpus this full of sport, a city's name is often a club's. Like the
# gazetteer, the lexicon is only evidence.
# 
# ### What each addition gains
# 
# The model is again a CRF with BIOES tags, trained by SGD. As before, we add one group at a time.
# `unseen F1` counts only the names that the training set lacks, which are the ones that matter on
# new text.

# A CRF over templates, trained by CRFsuite.

def choose_attributes(keys: Array, in_entity: Array) -> dict[str, Any]:
    """The attributes worth a weight, and the value with which each is shown to CRFsuite.

    A frequent attribute gets many updates, and would never settle. A smaller value makes each of
    them smaller, while a rare attribute can still learn from its few.
    """
    numbers, distinct = pd.factorize(keys.ravel())
    # Tokens outside entities are mostly easy, and cause few updates.
    use = np.bincount(numbers, np.repeat(np.where(in_entity, 1, 0.05), keys.shape[1]))
    kept = (use > 0.05) & (distinct != ABSENT)
    return {"keys": distinct[kept], "values": (1 + use[kept] / 60) ** -0.35}


@dataclass
class StrongCrf:
    """It needs only the words, so it can tag raw text."""

    lexicon: Lexicon
    templates: list[str] = field(default_factory=strong_templates)
    epochs: int = 8
    seed: int = 0
    learned: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def keys(self, documents: list[Document]) -> tuple[Array, Array]:
        """The keys of (tokens, templates), and the sentences' bounds."""
        evidence = Evidence(flatten(documents), self.lexicon)
        return np.stack([evidence.keys(t) for t in self.templates], axis=1), evidence.text.bounds

    def items(self, keys: Array, bounds: Array) -> Iterator[list[dict[bytes, float]]]:
        """CRFsuite's input, a sentence at a time. An attribute's name is its number."""
        named = ((b"%d" % row, value) for row, value in enumerate(self.learned["values"].tolist()))
        pairs = np.fromiter([*named, None], object)
        rows = pd.Index(self.learned["keys"]).get_indexer(keys.ravel()).reshape(keys.shape)
        for start, end in pairwise(bounds):
            yield [dict(filter(None, token)) for token in pairs[rows[start:end]].tolist()]

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Choose the attributes, and find their weights by SGD."""
        tags = [entities_to_tags(s.entities, len(s.words), "BIOES") for s in sentences_of(train)]
        keys, bounds = self.keys(train)
        self.learned = choose_attributes(keys, np.concatenate(tags) != "O")
        settings = sgd(epochs=self.epochs, rate=0.15) | {"feature.possible_transitions": True}
        trainer = pycrfsuite.Trainer(settings.pop("algorithm"), verbose=False)
        trainer.set_params(
            {k.replace("calibration_", "calibration."): v for k, v in settings.items()}
        )
        for tokens, truth in zip(self.items(keys, bounds), tags, strict=True):
            trainer.append(tokens, truth)
        seed_crfsuite(self.seed)
        self.learned["model"] = written_model(trainer.train)

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
        tagger = open_crfsuite(self.learned["model"])
        return [tags_to_entities(tagger.tag(items)) for items in self.items(*self.keys(documents))]


# Eight groups make eight models. The last is trained with two more seeds as well.

if EXTRA_CHAPTERS:
    strong_taggers = {
        group: StrongCrf(lexicon, strong_templates(step), epochs=5, seed=SEED)
        for step, group in enumerate(STRONG_FEATURES, start=1)
    }
    full_tagger = [*strong_taggers.values()][-1]
    other_seeds = {f"seed {s}": replace(full_tagger, seed=s) for s in (SEED + 1, SEED + 2)}
    strong_trials = fit_all(strong_taggers | other_seeds)
    strong_steps = {group: strong_trials[group] for group in STRONG_FEATURES}

    train_names = known_names(train)
    strong_table = score_table(strong_steps, "added")[["added", "valid_f1", "seconds"]]
    strong_table["unseen_f1"] = [
        novelty_scores(valid, trial.found, train_names)["unseen"]["f1"]
        for trial in strong_steps.values()
    ]
    results["strong_ablation"] = show(
        strong_table.join(step_gains(strong_steps)), "Validation scores after adding each group"
    )


# The model with all the groups now meets the test set, with three seeds.

if EXTRA_CHAPTERS:
    strong_crf = [*strong_steps.values()][-1]
    strong_seeds = {f"seed {SEED}": strong_crf} | {s: strong_trials[s] for s in other_seeds}
    strong_tests = [trial.tagger.predict(test) for trial in strong_seeds.values()]
    strong_scores = pd.DataFrame(entity_scores(test, found) for found in strong_tests)
    strong_final = score_table(strong_seeds, "model").join(strong_scores.add_prefix("test_"))
    results["strong_best"] = {
        "seeds": show(strong_final.drop(columns="seconds"), "The strong CRF with every seed"),
        **strong_final.mean(numeric_only=True),
        **strong_final[["valid_f1", "test_f1"]].std().add_suffix("_spread"),
    }
    say(
        "The strong CRF's mean test F1 is {test_f1:.2%} (standard deviation "
        "{test_f1_spread:.2%}).".format(**results["strong_best"])
    )


# ## 7. Beyond the assignment: a BiLSTM-CNN-CRF
# 
# Chapter 5's network has two blind spots that a CRF has not. It cannot look inside a word, and it
# picks each tag without regard to the next. The design of Ma and Hovy [5] mends both:
# 
# > letters → **CNN** → joined to the word's vector, case and gazetteer inputs → **BiLSTM** →
# > a score for each tag → **CRF**
# 
# We build it with a switch on each of the two new parts, and measure what each adds.
# 
# ### The inputs
# 
# A token brings its GloVe vector, its letters, and some *categories*: templates from chapter 6 that
# tell its case and what the typed gazetteer knows of it, here and at its fullest mention. Each
# value of a category has a learnt vector, and these are added up. There are no POS tags.

# What the BiLSTM-CNN-CRF reads: for each token a vector, some categories, and its spelling.

LETTERS = 16  # a longer word keeps its two ends
CASE_INPUTS = ["case", "usual_case", "elsewhere", "line"]
GAZETTEER_INPUTS = [
    "name_type name_place", "name_fame", "guess", "in_names", "early_in_names", "late_in_names",
    "name_type@fullest name_place@fullest", "run@fullest", "guess@fullest.first",
    "guess@fullest.last", "guess_if_name", "head",
]  # fmt: skip


class Batch(NamedTuple):
    """`word` is (sentences, tokens), and points into the batch's own distinct words."""

    vectors: Array
    letters: Array
    word: Array
    categories: Array
    real: Array


def letter_codes(words: list[str]) -> Array:
    """Of (words, letters): ASCII codes between a mark for each end, and then zeros."""
    half = LETTERS // 2 - 1
    short = (word if len(word) <= 2 * half else word[:half] + word[-half:] for word in words)
    marked = [f"\1{word}\2".encode("ascii", "replace") for word in short]
    return np.array(marked, f"S{LETTERS}").view(np.uint8).reshape(-1, LETTERS).astype(np.int32)


def category_keys(text: FlatText, lexicon: Lexicon) -> Array:
    """Of (tokens, categories). The first is the word itself."""
    evidence = Evidence(text, lexicon)
    return np.stack([evidence.keys(t) for t in ["word", *CASE_INPUTS, *GAZETTEER_INPUTS]], axis=1)


def padded_tokens(bounds: Array, sentences: list[int]) -> Array:
    """The token at each place of a batch of these sentences; -1 is padding."""
    start, end = bounds[sentences], bounds[np.add(sentences, 1)]
    tokens = start[:, None] + np.arange((end - start).max())
    return np.where(tokens < end[:, None], tokens, -1)


def make_batches(
    text: FlatText, vectors: Array, keys: Array, known: Array, tokens: list[Array]
) -> list[Batch]:
    """`vectors` are those of the text's words. A category that is not `known` gets id 0."""
    categories = 1 + find_rows(known, keys.ravel()).reshape(keys.shape).astype(np.int32)
    letters, batches = letter_codes(text.words), []
    for token in tokens:
        distinct, word = np.unique(text.word[token], return_inverse=True)
        own = word.reshape(token.shape).astype(np.int32)
        real = (token >= 0).astype(np.float32)
        batches.append(Batch(vectors[distinct], letters[distinct], own, categories[token], real))
    return batches


# ### A CRF as a layer
# 
# The loss is chapter 4's, with the network's scores $s_t$ in place of the sums of weights:
# 
# $$-\log P(y \mid x) = \log \sum_{y'} e^{\text{score}(x, y')} - \text{score}(x, y)
# \qquad \text{score}(x, y) = \sum_t \left( v_{y_{t-1},\, y_t} + s_t(y_t) \right)$$
# 
# With 17 tags, a sentence of 20 words has $17^{20}$ sequences $y'$. The **forward algorithm** adds
# them all up in 20 steps. Let $\alpha_t(j)$ be the logarithm of the total over all beginnings that
# have tag $j$ at token $t$. Each of those continues a beginning that is one token shorter:
# 
# $$\alpha_t(j) = s_t(j) + \log \sum_i e^{\alpha_{t-1}(i) + v_{i,\,j}}$$
# 
# Every step can be differentiated, so the transitions and the network are trained together.

# A CRF as a network's last layer.

class CrfLayer(keras.layers.Layer):  # type: ignore[misc]
    """Holds the transitions, and gives each sentence's loss, -log P(true tags)."""

    def __init__(self, tags: int, trainable: bool = True) -> None:
        """Transitions that stay at zero tie no tag to the next: that is a plain softmax."""
        super().__init__()
        self.transitions = self.add_weight((tags, tags), "zeros", trainable=trainable)
        self.built = True

    def call(self, scores: tf.Tensor, tags: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
        """Scores are (sentences, tokens, tags); `real` is 1 at a token and 0 at padding."""
        chosen = tf.one_hot(tags, scores.shape[-1]) * real[:, :, None]
        moves = tf.einsum("sti,stj->sij", chosen[:, :-1], chosen[:, 1:])
        true_score = tf.reduce_sum(chosen * scores, [1, 2])
        true_score += tf.reduce_sum(moves * self.transitions, [1, 2])
        odds = tf.exp(self.transitions)

        def advance(alpha: tf.Tensor, token: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
            """One step of the forward algorithm. Taking out the maximum keeps `exp` in range."""
            token_scores, is_real = token
            top = tf.stop_gradient(tf.reduce_max(alpha, 1, keepdims=True))
            onward = tf.math.log(tf.exp(alpha - top) @ odds) + top + token_scores
            return tf.where(is_real[:, None] > 0, onward, alpha)

        later = tf.transpose(scores, [1, 0, 2])[1:], tf.transpose(real)[1:]
        return tf.reduce_logsumexp(tf.foldl(advance, later, scores[:, 0]), 1) - true_score


# ### The network
# 
# The **character CNN** learns its own prefixes and suffixes. A filter is a pattern of three letters
# that is tried at every place in the word; it might come to respond to *-ov* or to *Mc*.

# The BiLSTM-CNN-CRF's layers.

class DeepNetwork(keras.Model):  # type: ignore[misc]
    """Scores each tag at each token; its `crf` turns those scores into a loss."""

    def __init__(
        self, categories: int, tags: int, units: int, dropout: float, characters: bool, crf: bool
    ) -> None:
        """`characters` and `crf` switch those two parts on."""
        super().__init__()
        # Each of 48 filters slides over three letters at a time, and its best match counts.
        reading = layers.Embedding(128, 24), layers.Conv1D(48, 3), layers.GlobalMaxPooling1D()
        self.speller = keras.Sequential([*reading]) if characters else None
        self.categories = layers.Embedding(categories + 1, 48)
        self.dropout = layers.Dropout(dropout)
        self.lstm = both_ways("LSTM", units)
        self.hidden, self.scorer = layers.Dense(units, "relu"), layers.Dense(tags)
        self.crf = CrfLayer(tags, trainable=crf)

    def call(self, batch: Batch, training: bool = False) -> tf.Tensor:
        """A word is spelt once in a batch, however often it occurs there."""
        words = [batch.vectors, *([self.speller(batch.letters)] if self.speller else [])]
        told = tf.reduce_sum(self.categories(batch.categories), axis=2)
        tokens = tf.concat([tf.gather(tf.concat(words, 1), batch.word), told], 2)
        states = self.lstm(self.dropout(tokens, training=training), mask=batch.real > 0)
        return self.scorer(self.hidden(self.dropout(states, training=training)))


# To tag, we need the best sequence and not the sum. The **Viterbi algorithm** is the forward
# algorithm with a maximum in place of the sum: the best path to a tag at token $t$ is the best path
# to *some* tag at $t-1$, plus one step.
# 
# $$\text{best}_t(j) = s_t(j) + \max_i \left( \text{best}_{t-1}(i) + v_{i,\,j} \right)$$

# @title Plumbing: Compiling a loop with numba, once it has enough work to repay the wait.

from functools import wraps
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled_after(patience: int) -> Callable[[Loop], Loop]:
    """Run a loop as plain Python until its first arguments add up to `patience` elements.

    Loading numba takes half a second, far longer than Python needs for one sentence.
    """

    def decorate(loop: Loop) -> Loop:
        work, compiled = 0, None

        @wraps(loop)
        def call(array: Any, *others: Any) -> Any:
            nonlocal work, compiled
            work += array.size
            if work > patience and not compiled:
                import numba

                compiled = numba.njit(loop, nogil=True)
                if loop.__module__ != "__main__":  # a notebook's code has no file to be kept beside
                    with suppress(RuntimeError):  # nor may a read-only machine keep any
                        compiled.enable_caching()
            return (compiled or loop)(array, *others)

        vars(call)["plain_loop"] = loop
        return cast(Loop, call)

    return decorate


# The Viterbi algorithm: the best tag sequence, without trying them all.

@compiled_after(10_000)
def viterbi(scores: Array, transitions: Array, bounds: Array) -> Array:
    """Each token's tag number, from scores (tokens, tags) and transitions (tags, next tags).

    Sentence `s` is the tokens from `bounds[s]` up to `bounds[s + 1]`.
    """
    tags, path = len(transitions), np.zeros(len(scores), np.intp)
    arriving = np.empty(tags)
    for s in range(len(bounds) - 1):
        start, length = bounds[s], bounds[s + 1] - bounds[s]
        best = np.empty((length, tags))  # the score of the best path that ends in each tag
        for t in range(length):
            arriving[:] = -np.inf if t else 0.0
            for i in range(tags if t else 0):
                so_far = best[t - 1, i]
                for j in range(tags):
                    arriving[j] = max(arriving[j], so_far + transitions[i, j])
            for j in range(tags):
                best[t, j] = arriving[j] + scores[start + t, j]
        for t in range(length - 1, -1, -1):  # walk back along the winning path
            top = -np.inf
            for i in range(tags):
                onward = transitions[i, path[start + t + 1]] if t + 1 < length else 0.0
                if best[t, i] + onward > top:
                    top, path[start + t] = best[t, i] + onward, i
    return path


# Models that score each tag at each token, and leave the choice to one shared Viterbi.

from abc import ABC, abstractmethod
from itertools import accumulate, pairwise


def numbered_tags(documents: list[Document], scheme: str) -> tuple[list[str], Array]:
    """The distinct tags, and each token's number among them."""
    tagged = (entities_to_tags(s.entities, len(s.words), scheme) for s in sentences_of(documents))
    return number_distinct(tag for sentence in tagged for tag in sentence)


@dataclass
class ChainTagger(ABC):
    """`learned` has its "tags", the "transitions" between them, and what `scores` needs."""

    learned: dict[str, Any] = field(default_factory=dict, repr=False, kw_only=True)

    def number_tags(self, train: list[Document], scheme: str = "BIO") -> Array:
        """Start learning afresh: list the tags, with free transitions, and number every token's."""
        tags, numbers = numbered_tags(train, scheme)
        self.learned = {"tags": tags, "transitions": np.zeros((len(tags), len(tags)))}
        return numbers

    @abstractmethod
    def scores(self, text: FlatText) -> Array:
        """How well each tag suits each token, on a log scale: (tokens, tags)."""

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
        text = flatten(documents)
        path = viterbi(self.scores(text), self.learned["transitions"], text.bounds)
        tags = np.array(self.learned["tags"], object)[path].tolist()
        bounds = accumulate((len(s.words) for s in sentences_of(documents)), initial=0)
        return [tags_to_entities(tags[start:end]) for start, end in pairwise(bounds)]


# Our tagger supplies the scores and the transitions. It trains with chapter 5's update step.

# Training the BiLSTM-CNN-CRF, and tagging with it.

DEEP_SCHEDULE = Schedule(
    10, batch_tokens=1024, learning_rate=0.005, dropout=0.25, word_dropout=0.3, warm_up=0
)


@dataclass
class DeepTagger(ChainTagger):
    """The given vectors stay as they are, so a word that training lacks is at no disadvantage."""

    lexicon: Lexicon
    vectors: Vectors
    characters: bool = True
    crf: bool = True
    units: int = 64
    schedule: Schedule = DEEP_SCHEDULE
    seed: int = 0

    def batches(self, text: FlatText, keys: Array, size: int) -> tuple[list[Array], list[Batch]]:
        """The tokens of each batch, and the network's input for them."""
        lower, bounds = [word.lower() for word in text.words], text.bounds
        rows = vector_rows(given := only_for(lower, self.vectors))
        vectors = np.pad(given.table, [(0, 1), (0, 0)])[[rows.get(word, -1) for word in lower]]
        tokens = [padded_tokens(bounds, b) for b in length_batches(np.diff(bounds).tolist(), size)]
        return tokens, make_batches(text, vectors, keys, self.learned["categories"], tokens)

    def network(self, example: Batch) -> tuple[DeepNetwork, Batch]:
        """A new network, and the shapes of its input, with the sizes that vary left open."""
        sizes = len(self.learned["categories"]), len(self.learned["tags"]), self.units
        network = DeepNetwork(*sizes, self.schedule.dropout, self.characters, self.crf)
        network(example)
        varying = zip(example, (1, 1, 2, 2, 2), strict=True)
        shapes = (tf.TensorSpec([None] * n + [*a.shape[n:]], a.dtype) for a, n in varying)
        return network, Batch(*shapes)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Train for the whole schedule: with the rate at almost zero, the last epoch is steady."""
        keras.backend.clear_session()
        keras.utils.set_random_seed(self.seed)
        truth, text = self.number_tags(train, "BIOES"), flatten(train)
        keys = category_keys(text, self.lexicon)
        distinct, counts = np.unique(keys, return_counts=True)
        self.learned["categories"] = distinct[counts >= 3]
        tokens, batches = self.batches(text, keys, min(self.schedule.batch_tokens, len(keys) // 20))
        network, shapes = self.network(batches[0])

        def loss(batch: Batch, tags: tf.Tensor) -> Any:
            """Per real token."""
            sentences = network.crf(network(batch, training=True), tags, batch.real)
            return tf.reduce_sum(sentences) / tf.reduce_sum(batch.real)

        step = compiled_step(network, loss, shapes, self.schedule, len(batches))
        rng = np.random.default_rng(self.seed)
        for _ in range(self.schedule.epochs):
            for index in rng.permutation(len(batches)):
                ids = batches[index].categories.copy()
                ids[rng.random(ids.shape[:2]) < self.schedule.word_dropout, 0] = 0
                step(batches[index]._replace(categories=ids), truth[tokens[index]])
        self.learned["weights"] = network.get_weights()
        self.learned["transitions"] = network.crf.transitions.numpy().astype(float)

    def scores(self, text: FlatText) -> Array:
        """The network's scores; Viterbi then adds the transitions."""
        tokens, batches = self.batches(text, category_keys(text, self.lexicon), 8192)
        network, shapes = self.network(batches[0])
        network.set_weights(self.learned["weights"])
        score = tf.function(lambda batch: network(batch), input_signature=[shapes], autograph=False)
        scores = np.zeros((len(text.word), len(self.learned["tags"])), np.float32)
        for token, batch in zip(tokens, batches, strict=True):
            scores[token[token >= 0]] = score(batch).numpy()[token >= 0]
        return scores


# ### What the characters and the CRF each add
# 
# Two switches make four models, so each part is measured twice: with the other, and without it.

if EXTRA_CHAPTERS:
    whole_network = DeepTagger(lexicon, glove, seed=SEED)
    deep_trials = fit_all(
        {
            "BiLSTM": replace(whole_network, characters=False, crf=False),
            "BiLSTM-CNN": replace(whole_network, crf=False),
            "BiLSTM-CRF": replace(whole_network, characters=False),
            "BiLSTM-CNN-CRF": whole_network,
        }
    )
    deep_table = score_table(deep_trials, "model")
    deep_table["unseen_f1"] = [
        novelty_scores(valid, trial.found, train_names)["unseen"]["f1"]
        for trial in deep_trials.values()
    ]
    results["deep_ablation"] = show(deep_table, "Validation scores of the four networks")
    additions = [
        ("characters", "BiLSTM", "BiLSTM-CNN"),
        ("characters", "BiLSTM-CRF", "BiLSTM-CNN-CRF"),
        ("CRF", "BiLSTM", "BiLSTM-CRF"),
        ("CRF", "BiLSTM-CNN", "BiLSTM-CNN-CRF"),
    ]
    results["deep_gains"] = show(
        pd.DataFrame(
            {"added": part, "to": old, **valid_gain(deep_trials[old].found, deep_trials[new].found)}
            for part, old, new in additions
        ),
        "What each part adds: paired bootstrap, 95% intervals",
    )


# The whole network is the one that we set out to build, so it alone meets the test set.

if EXTRA_CHAPTERS:
    deep_best = deep_trials["BiLSTM-CNN-CRF"]
    deep_test = deep_best.tagger.predict(test)
    results["deep_best"] = {"valid_f1": deep_best.f1} | {
        f"test_{name}": score for name, score in entity_scores(test, deep_test).items()
    }
    say(
        "The BiLSTM-CNN-CRF, with one seed: test precision {test_precision:.2%}, recall "
        "{test_recall:.2%}, F1 {test_f1:.2%}.".format(**results["deep_best"])
    )


# ## 8. Beyond the assignment: from no context to a whole sentence
# 
# What does each idea buy? We go back to the simplest tagger there is and add one idea at a time,
# then look closely at the strong CRF's mistakes, and end with all the models in one table.
# 
# ### The most frequent tag, and an HMM
# 
# Like the last chapter's network, all the models here give each tag a score at each token, and
# leave the choice of a sequence to Viterbi. The first is no more than a dictionary.

# @title Plumbing: Drawing the plots that compare kinds of model.

from itertools import cycle, product


def plot_windows(table: pd.DataFrame, score: str) -> Figure:
    """A score against the window's size: a panel a task, a line an algorithm, a dot a run."""
    figure = new_figure(table.task.nunique(), 3.2)
    for axes, (task, runs) in zip(figure.axes, table.groupby("task", sort=False), strict=True):
        for colour, (algorithm, rows) in zip(COLOURS, runs.groupby("algorithm"), strict=False):
            axes.plot(100 * rows.groupby("window")[score].mean(), color=colour, label=algorithm)
            axes.scatter(rows.window, 100 * rows[score], color=colour, s=14)
        axes.set(title=task, xlabel="words on each side", xticks=sorted(set(runs.window)))
    figure.axes[0].set_ylabel(f"{score.replace('_f1', ' F1')} (%)")
    figure.axes[0].legend()
    return figure


def plot_tradeoff(table: pd.DataFrame) -> Figure:
    """Each model's F1 against what it costs to train, and against how fast it tags."""
    figure = new_figure(2, 4.2)
    costs = {
        "seconds to train": table.train_seconds,
        "tokens tagged a second": table.tokens_a_second,
    }
    for axes, (label, cost) in zip(figure.axes, costs.items(), strict=True):
        for row, (marker, colour) in zip(table.index, cycle(product("os^D", COLOURS))):
            point = cost[row], 100 * table.test_f1[row]
            axes.scatter(*point, s=60, color=colour, marker=marker, label=table.model[row])
        axes.set(xlabel=label, xscale="log", ylabel="test F1 (%)")
    figure.legend(handles=figure.axes[0].collections, loc="outside lower center", ncols=3)
    return figure


# @title Plumbing: How fast a tagger tags.

def timed_prediction(tagger: Tagger, documents: list[Document]) -> tuple[Prediction, float]:
    """What a tagger finds, and the seconds that it takes once its code is loaded and compiled."""
    tagger.predict([sentences_of(documents)[:200]])
    start = time.perf_counter()
    found = tagger.predict(documents)
    return found, time.perf_counter() - start


def kilobits(documents: list[Document]) -> float:
    """The size of the text in thousands of bits: its tokens in UTF-8, with a space after each."""
    return sum(len(word.encode()) + 1 for s in sentences_of(documents) for word in s.words) * 0.008


# The simplest tagger: each word gets the tag that it most often had in training.

def count_tags(keys: Array, tags: Array, tag_count: int) -> dict[str, Array]:
    """The distinct "keys", and "counts" of each with each tag; a last, empty row is for others."""
    distinct, rows = np.unique(keys, return_inverse=True)
    counts = np.zeros((len(distinct) + 1, tag_count), np.float32)
    np.add.at(counts, (rows, tags), 1)
    return {"keys": distinct, "counts": counts}


def tag_shares(table: dict[str, Array], keys: Array, prior: Array, weight: float) -> Array:
    """P(tag | key), smoothed as if `weight` more tokens had been seen, tagged as `prior` says."""
    counts = table["counts"][find_rows(table["keys"], keys)] + weight * prior
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


@dataclass
class MostFrequentTag(ChainTagger):
    """No context at all. An unknown word gets the commonest tag of all, `O`."""

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Count."""
        text, tags = flatten(train), self.number_tags(train)
        self.learned["prior"] = prior = np.bincount(tags) / len(tags)
        self.learned["words"] = count_tags(text_keys(text.words)[text.word], tags, len(prior))

    def scores(self, text: FlatText) -> Array:
        """The log of each tag's share."""
        shares = tag_shares(
            self.learned["words"], text_keys(text.words), self.learned["prior"], 0.1
        )
        return np.asarray(np.log(shares)[text.word])


# The second, a **hidden Markov model**, tells a story of how the
# sentence was made: each tag was drawn given the tag before it, and each word given its tag.
# 
# $$P(x, y) = \prod_t P(y_t \mid y_{t-1}) \, P(x_t \mid y_t)$$
# 
# Training is counting. But a count of zero would rule a whole sentence out, so the counts are
# *smoothed*; and an unknown word borrows the counts of rare words with its shape and ending.

# A hidden Markov model: each tag follows from the one before it, and then emits its word.

def word_classes(words: list[str]) -> list[Array]:
    """Two classes for each word, coarse then fine: its short shape, and that with its ending."""
    shapes = list(map(short_word_shape, words))
    fine = (f"{shape} {word[-2:].lower()}" for shape, word in zip(shapes, words, strict=True))
    return [text_keys(shapes), text_keys(fine)]


@dataclass
class Hmm(ChainTagger):
    """All of its probabilities are smoothed counts."""

    classes: bool = True  # judge an unknown word by the rare words that look like it

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Count which tag follows which, and which words and classes each tag emits."""
        text, tags = flatten(train), self.number_tags(train, "BIOES")
        edge = len(self.learned["tags"])  # one more state, for the gap between sentences
        states = np.insert(tags, text.bounds, edge)
        pairs = np.full((edge + 1, edge + 1), 0.01)  # no pair is quite impossible
        np.add.at(pairs, (states[:-1], states[1:]), 1)
        moves = np.log(pairs / pairs.sum(axis=1, keepdims=True))
        rare = (np.bincount(text.word) <= 2)[text.word]  # the nearest thing to unknown words
        classes = word_classes(text.words) if self.classes else []
        self.learned |= {
            "transitions": moves[:edge, :edge].copy(),
            "first": moves[edge, :edge],
            "last": moves[:edge, edge],
            "prior": np.bincount(tags) / len(tags),
            "classes": [count_tags(keys[text.word[rare]], tags[rare], edge) for keys in classes],
            "words": count_tags(text_keys(text.words)[text.word], tags, edge),
        }

    def emissions(self, text: FlatText) -> Array:
        """By Bayes' rule P(word | tag) is P(tag | word) / P(tag), times the same for every tag."""
        shares = self.learned["prior"]
        for table, keys in zip(self.learned["classes"], word_classes(text.words), strict=False):
            shares = tag_shares(table, keys, shares, weight=10)  # each estimate backs up the next
        shares = tag_shares(self.learned["words"], text_keys(text.words), shares, weight=0.5)
        return np.asarray(np.log(shares / self.learned["prior"])[text.word])

    def scores(self, text: FlatText) -> Array:
        """The emissions, and the chances of beginning and of ending a sentence."""
        scores = self.emissions(text)
        scores[text.bounds[:-1]] += self.learned["first"]
        scores[text.bounds[1:] - 1] += self.learned["last"]
        return scores


# Why does a CRF win? It has the same chain of tags. To find out, we give both models the same
# evidence: first only the word and its shape, then thirty overlapping templates from chapter 6.

# An HMM that is given a CRF's features, and must pretend that they are independent.

@dataclass
class NaiveHmm(Hmm):
    """A tag emits one value for each template, so their log probabilities simply add."""

    lexicon: Lexicon = field(default_factory=dict)
    templates: list[str] = field(default_factory=list)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Count each template by itself."""
        evidence, tags = Evidence(flatten(train), self.lexicon), self.number_tags(train, "BIOES")
        super().fit(train, valid)
        count = len(self.learned["tags"])
        self.learned["tables"] = [count_tags(evidence.keys(t), tags, count) for t in self.templates]

    def emissions(self, text: FlatText) -> Array:
        """Every template testifies as if no other had."""
        evidence, prior = Evidence(text, self.lexicon), self.learned["prior"]
        pairs = zip(self.learned["tables"], map(evidence.keys, self.templates), strict=True)
        return np.asarray(sum(np.log(tag_shares(*pair, prior, 1) / prior) for pair in pairs))


if EXTRA_CHAPTERS:
    evidence = {"word and shape": ["exact", "short"], "30 templates": strong_templates(2)}
    counting_taggers = {
        "Most frequent tag": MostFrequentTag(),
        "HMM without word classes": Hmm(classes=False),
        "HMM": Hmm(),
        **{f"HMM on {n}": NaiveHmm(lexicon=lexicon, templates=t) for n, t in evidence.items()},
        "CRF on word and shape": StrongCrf(lexicon, evidence["word and shape"], 5, SEED),
    }
    counting = fit_all(counting_taggers, workers=1)  # too quick to share out
    counting["CRF on 30 templates"] = strong_steps["wider window and pairs"]
    results["hmm"] = show(score_table(counting, "model"), "Counting against fitting")


# ### One token at a time
# 
# A classifier fits its weights together, as a CRF does, but has no chain. This one sees a token's
# lemma and its POS tag, both from NLTK, as two one-hot vectors side by side. Its throughput is in
# *kbps*: thousands of bits of text a second, at eight bits a character, spaces included.

# Logistic regression on one token at a time: its lemma and its part of speech.

UNK = "UNK"  # cannot clash with a lemma, since those are in lower case
WORDNET_POS = {"J": "a", "V": "v", "R": "r"}  # all else is looked up as a noun
Analysis = tuple[str, str]  # a lemma and a POS tag


@dataclass
class TokenClassifier(ChainTagger):
    """Its only view of the context is the POS tag, which NLTK chose from the whole sentence."""

    nltk_folder: str

    def analyse(self, text: FlatText) -> list[Analysis]:
        """Lower-case the tokens, tag each sentence, and look up each lemma under its POS."""
        if self.nltk_folder not in nltk.data.path:
            nltk.data.path.insert(0, self.nltk_folder)
        tokens = np.array([word.lower() for word in text.words], object)[text.word].tolist()
        tagged = nltk.pos_tag_sents([tokens[start:end] for start, end in pairwise(text.bounds)])
        lemma = cache(nltk.WordNetLemmatizer().lemmatize)
        return [(lemma(w, WORDNET_POS.get(pos[0], "n")), pos) for s in tagged for w, pos in s]

    def one_hot(self, analyses: list[Analysis]) -> csr_array:
        """A sparse row a token: V columns for the lemmas, then t for the POS tags."""
        lemmas = {lemma: index for index, lemma in enumerate(self.learned["lemmas"])}
        parts = {pos: index for index, pos in enumerate(self.learned["pos_tags"], len(lemmas))}
        columns = np.array([(lemmas.get(w, lemmas[UNK]), parts.get(p, -1)) for w, p in analyses])
        rows, known = np.nonzero(columns.reshape(-1, 2) >= 0)[0], columns[columns >= 0]
        shape = len(analyses), len(lemmas) + len(parts)
        return csr_array((np.ones(len(known)), (rows, known.astype(int))), shape)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """A lemma that occurs once is also shown as UNK, so that UNK learns what rare words are."""
        analyses, tags = self.analyse(flatten(train)), self.number_tags(train)
        if len(self.learned["tags"]) < 2:
            raise InputError("a classifier needs at least two different tags to learn from")
        frequency = Counter(lemma for lemma, _ in analyses)
        # Equal examples become one with a weight: the same fit, in a fraction of the time.
        examples = Counter(zip(analyses, tags.tolist(), strict=True))
        examples.update([((UNK, pos), tag) for (w, pos), tag in examples if frequency[w] == 1])
        self.learned["lemmas"] = [UNK, *frequency]
        self.learned["pos_tags"] = sorted({pos for _, pos in analyses})
        inputs, truth = zip(*examples, strict=True)
        model = LogisticRegression(C=10, max_iter=500, solver="newton-cg")
        model.fit(self.one_hot(list(inputs)), truth, sample_weight=list(examples.values()))
        # With two tags scikit-learn keeps only the second's weights; the first's are zero.
        missing = len(self.learned["tags"]) - len(model.coef_)
        self.learned["weights"] = np.pad(model.coef_.T, [(0, 0), (missing, 0)])
        self.learned["bias"] = np.pad(model.intercept_, (missing, 0))

    def classify(self, analyses: list[Analysis]) -> Array:
        """The regression's score for each tag."""
        return np.asarray(self.one_hot(analyses) @ self.learned["weights"] + self.learned["bias"])

    def scores(self, text: FlatText) -> Array:
        """With no transitions, Viterbi just takes each token's best tag."""
        return self.classify(self.analyse(text))


# @title Plumbing: Where a tagger goes wrong.

FAMILIARITY = ("seen as an entity", "known words, new name", "has an unknown word")


def bracketed(sentence: Sentence, entities: Sequence[Entity], window: slice = slice(None)) -> str:
    """A sentence, or a part of it, with its entities marked: `[Peru]LOC won`."""
    words = list(sentence.words)
    for start, end, label in entities:
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]{label}"
    return " ".join(words[window])


def outcome(entity: Entity, found: Sequence[Entity]) -> str:
    """What became of a true entity."""
    if entity in found:
        return "right"
    if any(other[:2] == entity[:2] for other in found):
        return "wrong type"
    overlaps = any(other.start < entity.end and entity.start < other.end for other in found)
    return "wrong boundary" if overlaps else "missed"


def entity_outcomes(
    train: list[Document], documents: list[Document], models: Mapping[str, Prediction]
) -> pd.DataFrame:
    """One row for each true entity: how well training knew it, and each model's outcome."""
    known_words = {word.lower() for s in sentences_of(train) for word in s.words}
    known_names = {s.text(e).lower() for s in sentences_of(train) for e in s.entities}
    rows = []
    for index, sentence in enumerate(sentences_of(documents)):
        for entity in sentence.entities:
            name = sentence.text(entity).lower()
            level = 0 if name in known_names else 1 if known_words >= {*name.split(" ")} else 2
            row = {"sentence": index, "entity": entity, "text": sentence.text(entity)}
            row["familiarity"] = FAMILIARITY[level]
            rows.append(row | {m: outcome(entity, found[index]) for m, found in models.items()})
    return pd.DataFrame(rows)


def mistake_examples(
    rows: pd.DataFrame, documents: list[Document], models: Mapping[str, Prediction]
) -> pd.DataFrame:
    """For some rows of `entity_outcomes`: the truth in context, and each model's answer."""
    sentences, examples = sentences_of(documents), []
    for index, (start, end, label) in zip(rows["sentence"], rows["entity"], strict=True):
        sentence = sentences[index]
        window = slice(max(start - 5, 0), end + 5)
        example = {"truth": bracketed(sentence, [Entity(start, end, label)], window)}
        for model, found in models.items():
            near = [e for e in found[index] if e.start < end and start < e.end]
            example[model] = " ".join(f"[{sentence.text(e)}]{e.label}" for e in near) or "nothing"
        examples.append(example)
    return pd.DataFrame(examples, columns=["truth", *models])


# @title Plumbing: The error analysis: tables that say where any tagger's entities go wrong.

NO_ENTITY = "(none)"
MISTAKE_KINDS = ("wrong type", "wrong boundary", "missed", "spurious")
SCORE_COLUMNS = ["precision", "recall", "f1", "support"]


def overlap(one: Entity, other: Entity) -> bool:
    """Do they share a token?"""
    return one.start < other.end and other.start < one.end


MATCHES = {
    "exact span and type": lambda true, found: true == found,
    "exact span, any type": lambda true, found: true[:2] == found[:2],
    "overlap, same type": lambda true, found: overlap(true, found) and true.label == found.label,
    "overlap, any type": overlap,
}


def match_table(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """The scores under more and more lenient ideas of a match."""
    pairs, rows = list(zip(sentences_of(documents), found, strict=True)), []
    for name, match in MATCHES.items():
        right = [any(match(t, f) for t in s.entities) for s, answer in pairs for f in answer]
        caught = [any(match(t, f) for f in answer) for s, answer in pairs for t in s.entities]
        precision, recall = (sum(flags) / max(len(flags), 1) for flags in (right, caught))
        rows.append((name, precision, recall, 2 * precision * recall / (precision + recall or 1)))
    return pd.DataFrame(rows, columns=["match", "precision", "recall", "f1"])


def entity_events(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """A row for each true entity, and for each predicted one that touches no true one."""
    rows = []
    for index, (sentence, answer) in enumerate(zip(sentences_of(documents), found, strict=True)):
        rows += [(index, entity, outcome(entity, answer)) for entity in sentence.entities]
        rows += [
            (index, e, "spurious") for e in answer if outcome(e, sentence.entities) == "missed"
        ]
    return pd.DataFrame(rows, columns=["sentence", "entity", "kind"])


def confusion_table(documents: list[Document], found: Prediction) -> pd.DataFrame:
    """True types down, predicted across. A span that only one side has counts under `(none)`."""
    pairs = []
    for sentence, answer in zip(sentences_of(documents), found, strict=True):
        true, said = ({e[:2]: e.label for e in side} for side in (sentence.entities, answer))
        pairs += [(true.get(span, NO_ENTITY), said.get(span, NO_ENTITY)) for span in true | said]
    labels = [*sorted({label for pair in pairs for label in pair} - {NO_ENTITY}), NO_ENTITY]
    counts = pd.Series(pairs, dtype=object).value_counts().to_dict()
    rows = [[true, *(counts.get((true, said), 0) for said in labels)] for true in labels]
    return pd.DataFrame(rows, columns=["true \\ predicted", *labels])


def token_accuracy(documents: list[Document], found: Prediction, with_outside: bool) -> float:
    """The share of right BIO tags, among all tokens or among those that are in a true entity."""
    tags = [
        pair
        for sentence, answer in zip(sentences_of(documents), found, strict=True)
        for pair in zip(
            *(entities_to_tags(e, len(sentence.words)) for e in (sentence.entities, answer)),
            strict=True,
        )
        if with_outside or pair[0] != "O"
    ]
    return sum(true == said for true, said in tags) / max(len(tags), 1)


def error_analysis(
    documents: list[Document], found: Prediction, known: Array | None, mended: list[Document] | None
) -> dict[str, pd.DataFrame]:
    """Every table, by its caption. `known` has the training set's names, `mended` better labels."""
    scores, kinds = span_scores(documents, found), entity_events(documents, found).kind
    by_type = scores["types"] | {"micro mean": scores, "macro mean": scores | scores["macro"]}
    labellings = {"as given": documents} | ({"corrected": mended} if mended else {})
    novelty = {} if known is None else novelty_scores(documents, found, known)
    tables: dict[str, Any] = {
        "Scores by type; the micro mean counts entities alike, the macro mean types": [
            {"type": name} | {c: row[c] for c in SCORE_COLUMNS} for name, row in by_type.items()
        ],
        "F1 with its 95% bootstrap interval": [
            {"labels": name} | f1_interval(truth, found, 0) for name, truth in labellings.items()
        ],
        "Exact against partial matches": match_table(documents, found),
        "Kinds of mistake": [{kind: int((kinds == kind).sum()) for kind in MISTAKE_KINDS}],
        "Confusion of types": confusion_table(documents, found),
        "Seen against unseen names": [
            {"names": name} | {c: row[c] for c in SCORE_COLUMNS} for name, row in novelty.items()
        ],
    }
    return {caption: pd.DataFrame(rows) for caption, rows in tables.items() if len(rows)}


# @title Plumbing: Mistakes in their sentences, highlighted.

REACH = 8  # words shown on each side of a mistake
View = tuple[Sentence, list[Entity], slice]


def drawn_mistakes(
    documents: list[Document], found: Prediction, count: int
) -> Iterator[tuple[str, View, View]]:
    """Up to `count` random mistakes of each kind: the kind, the truth and the answer."""
    sentences, events = sentences_of(documents), entity_events(documents, found)
    for kind in MISTAKE_KINDS:
        chosen = events[events.kind == kind].sample(frac=1, random_state=0).head(count)
        for index, entity in zip(chosen["sentence"], chosen["entity"], strict=True):
            sentence = sentences[index]
            sides = sentence.entities, found[index]
            true, said = ([e for e in side if overlap(e, entity)] for side in sides)
            starts, ends, _ = zip(*true, *said, strict=True)
            window = slice(max(min(starts) - REACH, 0), max(ends) + REACH)
            yield kind, (sentence, true, window), (sentence, said, window)


def highlighted(view: View, colour: str) -> str:
    """Part of a sentence as escaped HTML, with its entities marked."""
    sentence, entities, window = view
    marked = [html.escape(word) for word in sentence.words]
    for start, end, label in entities:
        marked[start] = f'<mark style="background:{colour};color:#111">{marked[start]}'
        marked[end - 1] += f" <sub><b>{html.escape(label)}</b></sub></mark>"
    return " ".join(marked[window])


def examples_text(documents: list[Document], found: Prediction, count: int) -> str:
    """The mistakes for a terminal."""
    return "\n".join(
        f"{kind}\n  truth:  {bracketed(*true)}\n  answer: {bracketed(*said)}"
        for kind, true, said in drawn_mistakes(documents, found, count)
    )


def examples_html(documents: list[Document], found: Prediction, count: int) -> str:
    """The mistakes as a table."""
    rows = "".join(
        f"<tr><td>{kind}</td><td>{highlighted(true, '#cdefd3')}</td>"
        f"<td>{highlighted(said, '#ffd3d0')}</td></tr>"
        for kind, true, said in drawn_mistakes(documents, found, count)
    )
    head = "<thead><tr><th>mistake</th><th>truth</th><th>answer</th></tr></thead>"
    table = f'<table class="dataframe">{head}<tbody>{rows}</tbody></table>'
    return f'<div class="results"><p><b>Mistakes, drawn at random</b></p>{table}</div>'


# We train it, time it on the test set, and save its figures in a file of their own.

per_token = {}
if nltk_folder:
    all_sentences = sentences_of(train + valid + test)
    per_token.update(fit_all({"Token classifier": TokenClassifier(nltk_folder)}, workers=1))
    classifier = per_token["Token classifier"].tagger
    token_test, token_seconds = timed_prediction(classifier, test)
    results["token_classifier"] = {
        "corpus_sentences": len(all_sentences),
        "corpus_distinct_tokens": len({w.lower() for s in all_sentences for w in s.words}),
        "tags": len(classifier.learned["tags"]),
        "lemmas_with_UNK": len(classifier.learned["lemmas"]),
        "POS_tags": len(classifier.learned["pos_tags"]),
        "test_token_accuracy": token_accuracy(test, token_test, with_outside=True),
        **{f"test_{name}": score for name, score in entity_scores(test, token_test).items()},
        "inference_seconds": token_seconds,  # NLTK's tagging and lemmas included
        "throughput_kbps": kilobits(test) / token_seconds,
    }
    performance = readable(pd.DataFrame([results["token_classifier"]])).iloc[0]
    show(performance.rename_axis("measure").reset_index(name="value"), "The token classifier")
    with replacing(RESULTS_FILE.with_name("token_classifier_performance.txt")) as token_draft:
        token_draft.write_text(
            f"{performance.to_string()}\n\nScores are percentages; precision, recall and F1 count "
            "whole entities.\nkbps: 1,000 bits of UTF-8 test text a second, NLTK's time included.\n"
        )
    say(
        "Accuracy flatters. This model gets {test_token_accuracy:.1%} of the tags right, mostly by "
        "saying O, while its F1 is {test_f1:.1%}. ".format(**results["token_classifier"])
        + f"Within entities its accuracy is {token_accuracy(test, token_test, False):.1%}."
    )
elif EXTRA_CHAPTERS:
    say("Not run: NLTK's tagger and WordNet need a download, and this is a sample run.")


# ### A window of vectors
# 
# Now let the classifier see the neighbours, as GloVe vectors laid end to end, each with its case.
# Logistic regression (LRC) can only add up what each position says. A multi-layer perceptron (MLP)
# has a hidden layer, in which positions and case can combine.

# Classifying each token from the word vectors in a window around it.

CHUNK_TOKENS = 16_384  # windows are made for this many tokens at a time, to spare memory


class WindowSettings(NamedTuple):
    """What the classifier sees, and how it learns."""

    window: int = 2  # words on each side
    hidden: int = 256  # units; with none, the network is exactly logistic regression
    case: bool = True  # also show each word's case, which lower-cased vectors have lost
    one_against_rest: bool = False  # a yes-or-no classifier for each tag, in place of one softmax
    epochs: int = 6
    learning_rate: float = 0.005
    alpha: float = 0.03  # the L2 penalty


def vector_table(vectors: Vectors) -> Table:
    """The vectors under their lower-cased words' keys; the last row, of zeros, is for others."""
    rows = vector_rows(vectors)
    keys, kept = np.unique(text_keys(rows), return_index=True)
    table = vectors.table[np.array(list(rows.values()), int)[kept]]
    return {"keys": keys, "vectors": np.pad(table, [(0, 1), (0, 0)]).astype(np.float16)}


def may_follow(tag: str, following: str) -> bool:
    """False for pairs that BIO forbids, such as `O` then `I-PER`."""
    return entities_to_tags(tags_to_entities([tag, following]), 2)[1] == following


@dataclass
class WindowClassifier(ChainTagger):
    """It learns nothing about tag sequences; Viterbi only keeps it from impossible ones."""

    vectors: Table
    settings: WindowSettings = field(default_factory=WindowSettings)
    seed: int = 0

    def windows(self, text: FlatText) -> tuple[Array, Array]:
        """A row of numbers for each word, and for each token the rows that make up its window."""
        row = find_rows(self.vectors["keys"], text_keys(map(str.lower, text.words)))
        parts = [self.vectors["vectors"][row], row[:, None] < 0]
        if self.settings.case:
            parts.append(np.eye(5)[[case_of(word_shape(word)) for word in text.words]])
        table = np.pad(np.hstack(parts, dtype=np.float32), [(0, 1), (0, 1)])
        table[-1, -1] = 1  # a last row and column, for what lies beyond the sentence
        offsets = range(-self.settings.window, self.settings.window + 1)
        word = np.append(text.word, -1)
        return table, np.stack([word[neighbours(text, offset)] for offset in offsets], axis=1)

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Adam on shuffled tokens; the weights are averaged over the last epoch's chunks."""
        (table, windows), tags = self.windows(flatten(train)), self.number_tags(train)
        names, (_, hidden, _, separately, epochs, rate, alpha) = self.learned["tags"], self.settings
        if len(names) < 2:
            raise InputError("a classifier needs at least two different tags to learn from")
        rng, states = np.random.RandomState(self.seed), []
        batch = int(np.clip(len(tags) // 200, 1, 512))  # a small corpus needs its updates too
        network = MLPClassifier(
            [hidden] if hidden else [], alpha=alpha, batch_size=batch, learning_rate_init=rate
        ).set_params(random_state=rng, shuffle=False)
        truth = np.eye(len(names), dtype=np.int8)[tags] if separately else tags
        for epoch in range(epochs):
            for part in np.array_split(rng.permutation(len(tags)), len(tags) // CHUNK_TOKENS + 1):
                inputs = table[windows[part]].reshape(len(part), -1)
                network.partial_fit(inputs, truth[part], classes=np.arange(len(names)))
                if epoch == epochs - 1:
                    layers = zip(network.coefs_, network.intercepts_, strict=True)
                    states.append([np.vstack(layer) for layer in layers])  # the bias as a last row
        self.learned["layers"] = [np.mean(layer, axis=0) for layer in zip(*states, strict=True)]
        allowed = [[may_follow(tag, following) for following in names] for tag in names]
        self.learned["transitions"] = np.where(allowed, 0.0, -50.0)

    def scores(self, text: FlatText) -> Array:
        """The network's outputs before the softmax."""
        (table, windows), parts = self.windows(text), []
        for part in np.array_split(windows, len(windows) // CHUNK_TOKENS + 1):
            values = table[part].reshape(len(part), part.shape[1] * table.shape[1])
            for depth, layer in enumerate(self.learned["layers"]):
                values = (np.maximum(values, 0) if depth else values) @ layer[:-1] + layer[-1]
            parts.append(values)
        scores = np.vstack(parts)
        if self.settings.one_against_rest:
            return np.asarray(-np.logaddexp(0, -scores))  # each classifier's own log probability
        # With two tags scikit-learn has one output, the second's; the first's is zero.
        return np.pad(scores, [(0, 0), (len(self.learned["tags"]) - scores.shape[1], 0)])


# Both kinds get windows of one to five words on each side. One more MLP does without the case.

windows = {}
if EXTRA_CHAPTERS and pretrained:
    glove_table = vector_table(pretrained)
    window_settings = {
        f"{algorithm} ±{size}": WindowSettings(size, hidden)
        for size in range(1, 6)
        for algorithm, hidden in (("LRC", 0), ("MLP", 256))
    } | {"MLP ±2, no case": WindowSettings(2, case=False)}
    window_taggers = {n: WindowClassifier(glove_table, s, SEED) for n, s in window_settings.items()}
    windows.update(fit_all(window_taggers))
    window_table = score_table(windows, "model")
    results["windows"] = show(window_table, "Window classifiers")
    with_case = window_table[:-1].assign(
        task="NER", algorithm=lambda t: t.model.str[:3], window=lambda t: t.model.str[-1].map(int)
    )
    show_plot(plot_windows(with_case, "valid_f1"), "windows")
elif EXTRA_CHAPTERS:
    say("Not run: the pretrained vectors need a download, and this is a sample run.")


# ### Does the tag scheme matter?
# 
# Here is chapter 4's best row again, with coarser tags. **IO** has no `B`, so it cannot tell two
# names in a row from one; but it has the fewest tags to tell apart.

if EXTRA_CHAPTERS:
    scheme_taggers = {scheme: replace(best_row.tagger, scheme=scheme) for scheme in ("IO", "BIO")}
    schemes = fit_all(scheme_taggers) | {"BIOES": best_row}
    results["schemes"] = show(
        score_table(schemes, "scheme").join(step_gains(schemes)), "One CRF under three schemes"
    )


# ### Where the strong CRF goes wrong
# 
# One F1 hides a lot. These tables take the strong CRF's answers on the test set apart; they work
# for any model. The *corrected* labels are those of Wang et al. [4], who mended the test set.

if EXTRA_CHAPTERS:
    mended = read_conll(sources["corrected test"].path) if "corrected test" in sources else None
    results["error_analysis"] = {
        caption: show(table, caption)
        for caption, table in error_analysis(test, strong_tests[0], train_names, mended).items()
    }
    shown = (test, strong_tests[0], 2)  # two of each kind
    present(examples_text(*shown), {"text/html": examples_html(*shown)})


# ### All the models
# 
# The times are from this run, and leave out making the lexicon and the vectors. Of the window
# classifiers, the best of each kind on validation is shown; of several seeds, the first.

if EXTRA_CHAPTERS:
    by_algorithm = [{n: t for n, t in windows.items() if a in n} for a in ("LRC", "MLP") if windows]
    contenders = {
        "Most frequent tag": counting["Most frequent tag"],
        **per_token,
        "HMM": counting["HMM"],
        **{f"Window {best_name(trials)}": trials[best_name(trials)] for trials in by_algorithm},
        "CRF, chapter 4": best_crf,
        "RNN, chapter 5": best_rnn,
        "Strong CRF, chapter 6": strong_crf,
        "BiLSTM-CNN-CRF, chapter 7": deep_best,
    }
    all_models = pd.DataFrame(
        {
            "model": name,
            "valid_f1": trial.f1,
            "test_f1": entity_scores(test, found)["f1"],
            "train_seconds": trial.seconds,
            "tokens_a_second": round(corpus_counts(test)["tokens"] / seconds),
        }
        for name, trial in contenders.items()
        for found, seconds in [timed_prediction(trial.tagger, test)]
    )
    results["all_models"] = show(
        all_models, "Every kind of model, from no context to a whole story"
    )
    show_plot(plot_tradeoff(all_models), "all_models")


# ## My Report
# 
# The tables and highlighted lines here are computed by the run. The prose interprets a run on
# CoNLL-2003 [1] with the default settings; other data or another machine may move the small
# differences.
# 
# ### Approach
# 
# I treated NER as giving each token a BIOES tag, and compared two ways to supply the evidence. The
# CRF got twenty designed features, added one at a time and then removed one at a time. The RNN got
# word vectors, in a full grid of 24 models, and then three more inputs. Both could use a gazetteer
# made from Wikipedia's links. Features, sizes, penalties and epochs were chosen on the validation
# set, and only then were the two winners scored on the test set. Neither was retrained on the
# validation data. The extra chapters keep to the same rule.

# @title Plumbing: the headline table.
headline = pd.DataFrame(
    [
        {"model": "CRF, stem only", "valid_f1": next(iter(ablation.values())).f1},
        {"model": "Best CRF"} | results["crf_best"],
        {"model": "Best RNN of the grid, words only", "valid_f1": grid_best.f1},
        results["rnn_best"] | {"model": f"Best RNN, mean of {len(finals)} seeds"},
        *(
            [
                results["strong_best"] | {"model": f"Strong CRF, {len(strong_seeds)} seeds"},
                results["deep_best"] | {"model": "BiLSTM-CNN-CRF, one seed"},
            ]
            if EXTRA_CHAPTERS
            else []
        ),
    ],
    columns=["model", "valid_f1", "test_precision", "test_recall", "test_f1", "test_f1_spread"],
)
results["headline"] = show(
    headline, "Entity-level scores in percent (spread: standard deviation over seeds)", "headline"
)


# The RNN is over three points ahead of the CRF on test. But a network that sees only lower-cased
# words is well *behind* it, even with pretrained vectors; and chapter 6's CRF, which is given those
# vectors and more, is two points ahead of the RNN. Chapter 7's network is told much the same as
# that CRF, and scores the same. **What a model is told matters more here than what kind of model
# it is.**
# 
# ### What works, and what does not

# @title Plumbing: rankings, and the two cells compared.
def ranking(table: pd.DataFrame, column: str) -> str:
    """Rows as `name (+gain)`, for a sentence."""
    pairs = zip(table[column], table.gain, strict=True)
    return ", ".join(f"{name} ({100 * gain:+.2f})" for name, gain in pairs) or "none"


say(f"Largest gains when added: {ranking(ablation_table.nlargest(5, 'gain'), 'feature')}.")
say(f"Clearly missed when dropped: {ranking(drop_table.query('high < 0'), 'dropped')}.")
say(
    "Networks, best first: "
    + ", ".join(
        f"{n} ({100 * grid[n].f1:.2f})" for n in sorted(grid, key=lambda n: -grid[n].f1)[:3]
    )
    + "."
)

results["cells"] = show(
    pd.DataFrame(
        {
            "embedding": grid_table.embedding[name],
            "cell": grid_table.cell[name],
            "first_epoch_f1": history[0]["valid_f1"],
            "best_f1": grid[name].f1,
            "last_loss_per_100_tokens": 100 * history[-1]["loss"],
        }
        for name, history in results["rnn_curves"].items()
    )
    .groupby(["embedding", "cell"], sort=False, as_index=False)
    .mean(),
    "SimpleRNN against LSTM: means over the four sizes",
)


# **For the CRF, three kinds of evidence do nearly all the work:** whether a word looks like a name
# (POS tag, capital, shape), what its parts are (prefixes, suffixes), and what stands around it.
# With the stem alone, precision is far above recall: the model is a dictionary, and says little
# about words that it has not seen. The POS tag gives the largest single gain, all of it in recall,
# because `NNP` is the first hint that an unknown word is a name. Yet the full model can lose the
# POS tag almost for free. Its gain came from being first in the queue. Neighbouring words and
# suffixes are the two that the others can least replace.
# 
# **The gazetteer disappoints.** Its gain is within noise for both models. It lists most of the
# names that training has already taught, and under a third of those with an unknown word, where
# help is needed (see the table on unknown words below). It has nearly every place but few people.
# It has no types, although a wrong type is the commonest mistake. And it holds titles such as *It*
# and *They*, which match at the start of ordinary sentences.
# 
# **For the RNN, pretrained vectors and case are what count.** GloVe wins in seven settings of
# eight, by four points on average. Word2Vec trained here gains nothing on a random start: 200,000
# tokens are too few to learn meanings from, and it has no vector for any word outside the training
# set. Case adds over four points, and after that the POS tag adds little, for the same reason as in
# the CRF.
# 
# **On average the LSTM beats the SimpleRNN only with GloVe**, on the short schedule. Without it the
# SimpleRNN leads. I read this as slower learning, not overfitting: those LSTMs are further behind
# after one epoch and end with a *higher* training loss. It also suggests that most clues lie within
# a few words, where gates are not needed. Doubling the recurrent size has no steady effect, while
# the wider Dense layer wins all twelve of its pairs. Every curve is still rising at the last epoch,
# so the grid ranks models for a small budget, not for an unlimited one.
# 
# ### Why a feature adds nothing

# @title Plumbing: the features that add nothing.
say(f"Within noise when added: {ranking(ablation_table.query('low <= 0 <= high'), 'feature')}.")
results["redundancy"] = show(
    redundancy_table(sentences_of(valid), features).merge(ablation_table[["feature", "gain"]]),
    "The yes-or-no features on the validation set",
)


# A flat step has one of four causes.
# 
# 1. **It is known already.** *Contains a hyphen*, *all upper case* and *only capital letters* are
#    fixed by the word shape. Such a feature can do no more than let rare shapes share a weight.
#    *Stopword* is not quite fixed by the stem, but stopwords are so frequent that each has learnt
#    its own weights.
# 2. **It is too rare.** *Upper case, digit and dash* is true for a dozen validation tokens. It was
#    a sensible idea for *F-16*, and changes no score.
# 3. **It is new but says little about the tag.** Names occur at the start and at the end of
#    sentences, and so do other words. Position matters in combination, as in "a capital, but the
#    first word", and a model that adds weights cannot form that combination by itself.
# 4. **It is too fine.** The neighbours' full shapes split what the short shapes have pooled:
#    `Xxxxx` and `Xxxxxx` to the left mean the same. More weights are estimated from the same data,
#    and F1 dips.
# 
# ### Generative against discriminative
# 
# Why can we heap up such overlapping features at no great cost? A *generative* tagger, such as a
# hidden Markov model, models how tags produce words, $P(x, y)$. To use twenty features it must
# either model how they depend on each other or pretend that they are independent. If it pretends,
# then *starts with a capital*, the shape `Xxxxx`, the short shape `Xx` and the tag `NNP` count as
# four witnesses, though they are nearly one, and it becomes sure of wrong answers. The CRF is
# *discriminative*: it models only $P(y \mid x)$, and fits all weights together, so features that
# say the same thing share the credit [2]. The ablation shows this: a redundant feature leaves the
# score flat. It is also why no single feature costs much when dropped. The price is that a CRF
# learns nothing from text without tags, while a model of the words can.
# 
# The RNN is discriminative too, and gets the benefit of unlabelled text second-hand, through GloVe
# [3]. But it picks each tag separately, and has nothing like the CRF's transitions to keep a name
# in one piece.
# 
# ### Which differences are real?

# @title Plumbing: two kinds of noise.
comparisons = {
    "CRF: search after the best row (valid)": valid_gain(best_row.found, best_crf.found),
    "RNN: all extra inputs (valid)": valid_gain(grid_best.found, [*input_steps.values()][-1].found),
    "RNN: longer training (valid)": valid_gain(
        max(input_steps.values(), key=lambda trial: trial.f1).found, best_rnn.found
    ),
    "RNN over CRF (valid)": valid_gain(best_crf.found, best_rnn.found),
    "RNN over CRF (test)": paired_bootstrap(test, crf_test, rnn_test, SEED),
}
results["comparisons"] = show(
    pd.DataFrame({"comparison": name, **gain} for name, gain in comparisons.items()),
    "Noise from the choice of documents: paired bootstrap, 95% intervals",
)
seed_runs = {"CRF, best row": crf_seeds, "RNN, best of the grid": grid_seeds, "Best RNN": finals}
seed_scores = pd.DataFrame(
    {"model": name, "f1": trial.f1} for name, runs in seed_runs.items() for trial in runs.values()
)
results["seed_noise"] = show(
    seed_scores.groupby("model", sort=False)
    .f1.agg(seeds="size", mean_f1="mean", spread="std", lowest_f1="min", highest_f1="max")
    .reset_index(),
    "Noise from training: validation F1 over seeds",
)


# The RNN's lead over the CRF is real on both sets, and so are the gains from its extra inputs and
# its longer training (the bootstrap uses its first seed). The whole search for the best CRF, on
# the other hand, gained no more than a change of seed can: **the best feature set is one of many
# that are equally good.** The ablation's seed happens to be the luckiest of the three, so its last
# row is a little flattering; the final CRF uses L-BFGS, which needs no seed. The leading networks
# of the grid are also too close to rank with confidence.
# 
# The intervals need care too. *Contains a digit* is marked "better" when added, yet dropping it
# does no harm. Among nineteen comparisons at 95%, about one false alarm is to be expected, and its
# gain is smaller than the spread over seeds. I trust a difference only if it passes both checks.
# 
# ### Unknown words, and why test is below validation

# @title Plumbing: recall by familiarity.
test_answers = {"CRF": crf_test, "RNN": rnn_test}
outcomes = {
    "valid": entity_outcomes(train, valid, {"CRF": best_crf.found, "RNN": best_rnn.found}),
    "test": entity_outcomes(train, test, test_answers),
}
familiarity = pd.DataFrame(
    {"split": split, "entity": level, "share": len(group) / len(rows)}
    | {"gazetteer_coverage": pd.Series([text in gazetteer for text in group.text]).mean()}
    | {f"{model}_recall": (group[model] == "right").mean() for model in test_answers}
    for split, rows in outcomes.items()
    for level in FAMILIARITY
    for group in [rows[rows.familiarity == level]]
)
results["familiarity"] = show(familiarity, "Recall by how well the training set knows an entity")

# What would recall be with validation's skill on each group, but the test set's mix of groups?
on_valid, on_test = (familiarity[familiarity.split == s].set_index("entity") for s in outcomes)
results["recall_gap"] = show(
    pd.DataFrame(
        {
            "model": model,
            "valid_recall": (on_valid.share * on_valid[f"{model}_recall"]).sum(),
            "recall_with_test_mix": (on_test.share * on_valid[f"{model}_recall"]).sum(),
            "test_recall": (on_test.share * on_test[f"{model}_recall"]).sum(),
        }
        for model in test_answers
    ),
    "How much of the fall does the mix explain?",
)


# Both models are nearly perfect on names that training has shown them, so the overall score
# depends heavily on how many of those there are. The validation stories are from the last days of
# August 1996, right after the training stories, and follow the same people and tournaments. The
# test stories are from December, and have far more new names. **That change of mix explains about
# half of the fall in recall.**
# 
# The other half is not where I expected. Recall on entities with an unknown word is the *same* on
# both sets; it is the familiar groups that get harder. A name that was a city in August can be a
# club in December. Besides, the models were chosen on validation, which flatters that score, and
# Wang et al. [4] found label mistakes in about one test sentence in twenty.
# 
# **The hardest entities are not the unknown ones.** They are new names made of known words. An
# unknown word leaves a model to judge by spelling and context; a known word argues for the tag
# that it had before, often `O`.
# 
# The RNN's lead comes mostly from the two unfamiliar groups, and from persons above all. Most
# words that are unknown to the training set are not unknown to GloVe. So this is no fair contest
# of architectures: one model has read six billion words, and the other has not.
# 
# ### Real mistakes

# @title Plumbing: counting and drawing mistakes.
results["mistake_kinds"] = show(
    pd.DataFrame(
        {"model": model}
        | {
            kind: int((outcomes["test"][model] == kind).sum())
            for kind in ("right", "wrong type", "wrong boundary", "missed")
        }
        for model in test_answers
    ),
    "What became of the test set's true entities",
)
crf_wrong, rnn_wrong = (outcomes["test"][model] != "right" for model in test_answers)
mistake_groups = {
    "Only the CRF is wrong": outcomes["test"][crf_wrong & ~rnn_wrong],
    "Only the RNN is wrong": outcomes["test"][rnn_wrong & ~crf_wrong],
    "Both are wrong": outcomes["test"][crf_wrong & rnn_wrong],
}
results["mistakes"] = {
    title: {
        "count": len(rows),
        "examples": show(
            mistake_examples(rows.sample(min(5, len(rows)), random_state=SEED), test, test_answers),
            f"{title}: {len(rows):,} entities, of which these were drawn at random",
        ),
    }
    for title, rows in mistake_groups.items()
}


# Both models are better at finding names than at typing them: a wrong type is the commonest
# mistake.
# 
# - **The CRF falls back on appearances where it lacks knowledge.** It misses *Albright* altogether.
#   It takes the club *Estudiantes Madrid* for a person, since two capitalised words before a
#   country in brackets look like a tennis result, and reads *Dallas Cowboys and Washington
#   Redskins* as one name, like many a firm's. The RNN, with its vectors, gets all three.
# - **The RNN picks each tag separately**, so it can break a name in two, as with *NY JETS*, or stop
#   in the middle of one, as with *Zywiec Full*.
# - **Some mistakes need more than the sentence.** *Major* is a person because the story has named
#   John Major earlier, and *Homestake* could as well be a town as a firm. Both models read one
#   sentence at a time.
# - **Some are not mistakes.** The test set calls *Czech* in *Czech politics* a place. By the
#   corpus's own custom it is `MISC`, as the RNN says.
# 
# Many entities are wrong in only one of the two models, so each has something to teach the other.
# 
# ### What the extra chapters add

# @title Plumbing: the extra chapters' rankings.
if EXTRA_CHAPTERS:
    by_test = all_models.sort_values("test_f1", ascending=False)
    say(
        "Test F1, best first: "
        + "; ".join(f"{row.model} ({100 * row.test_f1:.2f})" for row in by_test.itertuples())
        + "."
    )
    say(
        f"The strong CRF's gains: {ranking(pd.DataFrame(results['strong_ablation'][1:]), 'added')}."
    )
    extra_comparisons = {
        f"CRF over HMM, on {name} (valid)": valid_gain(
            counting[f"HMM on {name}"].found, counting[f"CRF on {name}"].found
        )
        for name in ("word and shape", "30 templates")
    } | {
        "Strong CRF over RNN (test)": paired_bootstrap(test, rnn_test, strong_tests[0], SEED),
        "BiLSTM-CNN-CRF over strong CRF (test)": paired_bootstrap(
            test, strong_tests[0], deep_test, SEED
        ),
    }
    results["extra_comparisons"] = show(
        pd.DataFrame({"comparison": name, **gain} for name, gain in extra_comparisons.items()),
        "Paired bootstrap, 95% intervals",
    )
else:
    say("Chapters 6 to 8 were switched off in this run; the prose below is about a run with them.")


# **A chain of tags is worth seventeen points** on validation. The HMM and the most frequent tag are
# made of nearly the same counts, but the HMM can keep a name in one piece. Judging unknown words by
# their class adds two more. The token classifier is the worst of all: it has no chain, and lower
# case took away its best clue. Yet nine of its tags in ten are right, which is why I never rank
# models by accuracy.
# 
# **A CRF does not win by being discriminative alone.** Given only the word and its shape, it is a
# little *behind* the HMM. It wins because it can use more: thirty overlapping templates lift the
# CRF by over eleven points and the HMM by three. The HMM's precision actually falls, as the
# argument above predicts: it counts one capital many times over, and sees names everywhere.
# 
# **Context that is close matters; context that is far hardly does.** A small MLP with one word on
# each side is within two points of the RNN, at a sixth of the training time, and wider windows do
# not help it. Its hidden layer is worth ten points over logistic regression, and case over four.
# The tag scheme is a small matter: IO, BIO and BIOES rank as expected, but each step is within
# noise. Names of one type seldom touch in this corpus, so IO loses little.
# 
# **The strong CRF gains five points, and most of that is knowledge of words.** GloVe's clusters
# give the most, above all on unseen names. Wikipedia's cased vectors and usual case add nothing *at
# their place in the queue*, though the later groups are built on them. The gazetteer, useless in
# chapter 4, helps once it has types, and so does the rest of the story. These last three gains are
# each about half a point, and only just clear of the noise. I tried many sets of templates on the
# validation set, so that score is flattering; the test score had no such help.
# 
# **In the BiLSTM-CNN-CRF, the CRF layer matters and the characters do not.** The layer adds over a
# point, with or without the CNN, and most of it is precision: a network that tags each token
# alone leaves fragments of names, and each fragment is a false entity. The CNN's gain is within
# noise, even on unseen names. I take that to be the queue again. The case inputs already say what
# spelling says best, and GloVe knows 97% of the words in names. The whole network ties with the
# strong CRF on test, at twice the training time. Ma and Hovy [5] report 91.2 with no
# gazetteer at all, so this short run is not the design's limit.
# 
# **What is left is mostly not a failure to notice names.** With any overlap and any type allowed,
# the strong CRF's F1 is 98. The largest group of mistakes is the wrong type, with places and
# organisations confused most, and unseen names score nine points below seen ones. Some mistakes are
# the test set's own: *the port city of Antwerp* is labelled an organisation, and the corrected
# labels raise F1 by more than half a point. The interval on a test F1 is about ±1.5, so a
# difference of a few tenths between two systems says little.
# 
# The table's speeds are those of code written to be read. The `nerlab` package, from which this
# notebook is built, goes one step further: a large pretrained model labels far more text than
# people have, and a small, fast network learns from that. Next I would try that on text from this
# decade, since every model here knows the world of 1996 best.
# 
# ### Record of this run

# @title Plumbing: the versions, and the file of results.
import platform
from importlib.metadata import version

libraries = ["sklearn-crfsuite", "nltk", "tensorflow", "keras", "gensim", "seqeval", "numpy"]
results["versions"] = {"python": platform.python_version()} | {n: version(n) for n in libraries}
results["seconds"] = round(time.time() - started, 1)
with replacing(RESULTS_FILE) as results_draft:
    results_draft.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
say(", ".join(f"{name} {number}" for name, number in results["versions"].items()) + ".")
print(f"Run of {run_name} finished in {results['seconds'] / 60:.1f} minutes, with seed {SEED}.")


# ### References
# 
# 1. E. F. Tjong Kim Sang and F. De Meulder (2003). *Introduction to the CoNLL-2003 Shared Task:
#    Language-Independent Named Entity Recognition.* CoNLL 2003, pages 142–147. The corpus; its
#    text is from Reuters.
# 2. C. Sutton and A. McCallum (2007). *An Introduction to Conditional Random Fields for Relational
#    Learning*, section 1.2.3.
# 3. J. Pennington, R. Socher and C. Manning (2014). *GloVe: Global Vectors for Word
#    Representation.* The vectors, described at <https://github.com/stanfordnlp/GloVe>.
# 4. Z. Wang, J. Shang, L. Liu, L. Lu, J. Liu and J. Han (2019). *CrossWeigh: Training Named Entity
#    Tagger from Imperfect Annotations.* EMNLP 2019.
# 5. X. Ma and E. Hovy (2016). *End-to-end Sequence Labeling via Bi-directional LSTM-CNNs-CRF.*
#    ACL 2016.
# 6. Wikipedia's contributors. English Wikipedia, CC BY-SA. The source of the gazetteer.
