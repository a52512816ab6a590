#!/usr/bin/env python
# coding: utf-8

# # Named entity recognition with a CRF and with recurrent networks
# 
# *Named entity recognition* (NER) finds the names in a text and says what each one names:
# 
# > **Maria Okafor** `PER` left **Chelsea** `ORG` for a flat in **Chelsea** `LOC`.
# 
# A list of names cannot do this. The same word is a club and a district, and tomorrow's paper
# will be full of people that no list has. A model has to weigh a word's spelling, its neighbours
# and what it knows of the world. We build two such models, and find out which evidence they need:
# a **conditional random field** (CRF), which is given twenty features that we design, and a
# **recurrent neural network** (RNN), which is given word vectors and finds its own.
# 
# | The assignment's step | Where |
# |---|---|
# | Load CoNLL-2003 | [Reading the files](#Reading-the-files) |
# | Find Wikipedia's links with a regular expression | [Finding the links](#Finding-the-links) |
# | Build and count the gazetteer | [The size of the gazetteer](#The-size-of-the-gazetteer) |
# | Write the twenty features | [The twenty features](#The-twenty-features) |
# | Train a CRF after each added feature | [One feature at a time](#One-feature-at-a-time) |
# | Find the best feature set | [The best feature set](#The-best-feature-set) |
# | Precision, recall and F1 of the best CRF | [The CRF on test](#The-CRF-on-test) |
# | Number and pad the sentences and labels | [Numbers and padding](#Numbers-and-padding) |
# | Embedding, recurrent and TimeDistributed Dense layers | [The network](#The-network) |
# | Try embeddings, SimpleRNN and LSTM, and layer sizes | [The grid of 24](#The-grid-of-24) |
# | Give the network more features | [More inputs](#More-inputs) |
# | Precision, recall and F1 of the best RNN | [The RNN on test](#The-RNN-on-test) |
# | Say what works, what does not, and why | [My Report](#My-Report) |
# 
# Choose *Run all*. It needs no GPU, and takes about twenty minutes on two cores; a first run
# also downloads about 300 MB. Folded cells headed *Plumbing* find files and draw tables.
# 
# ## 1. Set-up
# 
# To use your own data, put `train.txt`, `valid.txt` and `test.txt` in `data/`, and Wikipedia pages
# in `wiki_pages/`; in Colab it is enough to upload the three files and `wiki_pages.zip`. A folder
# may be on Google Drive, such as `/content/drive/MyDrive/ner`, and then outlasts Colab's machine.

import os
from pathlib import Path

# Edit the last value on a line, or set the environment variable.
DATA_DIR = Path(os.getenv("NERLAB_CONLL") or "data").expanduser()
WIKI_DIR = Path(os.getenv("NERLAB_WIKI") or "wiki_pages").expanduser()
DOWNLOAD_DIR = Path(os.getenv("NERLAB_DATA") or "~/.cache/nerlab").expanduser()
RESULTS_FILE = Path(os.getenv("NERLAB_RESULTS") or "results.json").expanduser()
VECTORS = os.getenv("NERLAB_VECTORS") or "glove-wiki-gigaword-50"  # a gensim model, or a file
SEED = int(os.getenv("NERLAB_SEED") or 0)
WORKERS = int(os.getenv("NERLAB_WORKERS") or 2)  # models trained at once; each takes up to 1.5 GB
SAMPLE_RUN = os.getenv("NERLAB_SAMPLE") == "1"  # set only by `nerlab run --sample`


# @title Plumbing: in Colab, install what is missing and mount Drive if a setting names it.
import subprocess
import sys
import time
from importlib import import_module, invalidate_caches
from importlib.util import find_spec

# A gensim older than 4.4 would replace NumPy, which forces a restart.
PACKAGES = ["gensim>=4.4", "seqeval>=1.2", "sklearn_crfsuite>=0.5", "wikiextractor==3.1.0"]
if "google.colab" in sys.modules:
    if absent := [name for name in PACKAGES if not find_spec(name.split("=")[0].rstrip(">"))]:
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *absent], check=True)
        invalidate_caches()
    if "/content/drive/" in str([DATA_DIR, WIKI_DIR, DOWNLOAD_DIR, RESULTS_FILE, VECTORS]):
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


import bz2
import codecs
import ctypes
import gzip
import hashlib
import html
import io
import json
import math
import platform
import re
import shutil
import socket
import tarfile
import tempfile
import textwrap
import threading
import unicodedata
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from importlib.resources.abc import Traversable
from io import StringIO
from itertools import chain, groupby, pairwise, product
from numbers import Integral
from typing import Any, Literal, NamedTuple, Protocol
from urllib.request import getproxies, urlopen
from zlib import crc32

import gensim.downloader
import keras
import nltk
import numpy as np
import pandas as pd
import tensorflow as tf
from bs4 import BeautifulSoup
from gensim.models import KeyedVectors, Word2Vec
from joblib import Parallel, delayed
from keras import layers, ops
from matplotlib.figure import Figure
from nltk.stem import PorterStemmer
from numpy.typing import NDArray
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support
from sklearn_crfsuite import CRF
from tqdm import tqdm


# @title Plumbing: Errors that a user can mend.

class InputError(Exception):
    """Something is wrong with a file or setting; the message says what, and what to do."""

    def _render_traceback_(self) -> list[str]:
        """Let a notebook show the message alone: the fault is not in the code."""
        return [f"{type(self).__name__}: {self}"]


class DataUnavailable(InputError):
    """An input is neither on this machine nor downloadable."""


def report_briefly(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    """Let a script, too, show such an error as its message alone."""
    if isinstance(error, (InputError, OSError, KeyboardInterrupt)):
        print(f"error: {str(error) or 'interrupted'}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)


# @title Plumbing: Reading text and writing files safely.

def as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read just the bytes that are not UTF-8 as Windows would, and go on after them."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


def marked_encoding(data: bytes) -> str:
    """Name the encoding that a byte-order mark at the start announces; without one, UTF-8."""
    encoding = json.detect_encoding(data)
    return "utf-8" if encoding.endswith(("-le", "-be")) else encoding  # those are only guesses


def decode(data: bytes) -> str:
    """Turn bytes into text with Unix line ends, however an editor saved them."""
    codecs.register_error("windows-1252", as_windows_1252)
    text = data.decode(marked_encoding(data), errors="windows-1252")
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a place where its result could not go."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: is read-only")
    if (path.is_file() or not path.exists()) and not (
        folder.is_dir() and os.access(folder, os.W_OK)
    ):
        raise InputError(f"{path}: cannot write in {folder}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
        yield path
        return
    target = path.resolve()  # a link stays, and the file behind it changes
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if target.exists():
            draft.touch()
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:  # such as a full disk: name the file that the user knows
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    """Write a whole file, or leave the old one as it was."""
    with replacing(path) as draft:
        draft.write_bytes(content)


# @title Plumbing: Downloading, with retries and a checksum.

TIMEOUT_SECONDS = 30  # of silence from the server, not of the whole download
RETRY_WAITS = (2, 5, 20)  # seconds


def try_download(what: str, fetch: Callable[[], object], remedy: str) -> None:
    """Call `fetch`, again if the server is busy; a failure names its cause and the `remedy`."""
    waits, usual_timeout = list(RETRY_WAITS), socket.getdefaulttimeout()
    while True:
        try:
            socket.setdefaulttimeout(TIMEOUT_SECONDS)  # gensim and NLTK set none of their own
            fetch()
            return
        except InputError:
            raise
        except Exception as error:  # gensim raises a bare Exception
            if not (waits and re.search(r"HTTP Error (429|5\d\d)", str(error))):
                route = " through your proxy" if "https" in getproxies() else ""
                raise DataUnavailable(
                    f"could not download {what}{route}: {error}. {remedy}"
                ) from None
        finally:
            socket.setdefaulttimeout(usual_timeout)
        time.sleep(waits.pop(0))


def file_sha256(path: Path) -> str:
    """Return the checksum of a file's content."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def download(url: str, sha256: str, path: Path, remedy: str) -> Path:
    """Fetch `url` to `path`, unless a file with the right checksum is there."""

    def fetch() -> None:
        with urlopen(url) as response:
            content = response.read()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise ValueError("it does not have the expected checksum")
        write_file(path, content)

    if not (path.is_file() and file_sha256(path) == sha256):
        try_download(url, fetch, remedy)
    return path


# @title Plumbing: Finding CoNLL-2003: the user's files, else the download folder, else the web.

CONLL_URL = (
    "https://raw.githubusercontent.com/kamalkraj/Named-Entity-Recognition-with-Bidirectional-"
    "LSTM-CNNs/199b65ff35e8ebbb4195fdbb576ea085ceb277f5/data"
)
CONLL_SHA256 = {
    "train": "213953b5522fb7924802d883e50f027b2c6ffb5d4d0e63368ed82909f9b60423",
    "valid": "c02eb19809eafb83998326a0481942eb37d96f31826ae387cfe8773699969f5b",
    "test": "dc4ac7f3d6d01a6bec59261814561da3b287b6b493b97d1f69c580b52ec1831b",
}
SPLIT_NAMES = {
    "train": ("train.txt", "eng.train"),
    "valid": ("valid.txt", "dev.txt", "eng.testa"),
    "test": ("test.txt", "eng.testb"),
}


def own_splits(folders: list[Path]) -> dict[str, Path]:
    """Find the splits that the user has put in these folders: all three, or none."""
    files = [file for folder in folders for file in sorted(folder.glob("*")) if file.is_file()]
    found: dict[str, Path] = {}
    for split, names in SPLIT_NAMES.items():
        for file in files:
            name = file.name.lower()  # Windows likes to add .txt to a name such as eng.train
            is_match = name in names or name.removesuffix(".txt") in names
            if is_match and file_sha256(found.setdefault(split, file)) != file_sha256(file):
                raise InputError(f"{found[split]} and {file} differ; keep one {split} split")
    missing = [" or ".join(names) for split, names in SPLIT_NAMES.items() if split not in found]
    if found and missing:
        raise InputError(
            f"found {', '.join(map(str, found.values()))}, but not {', nor '.join(missing)}. "
            f"Put all three splits in {folders[0]}/, or none to have them downloaded."
        )
    return found


def downloaded_splits(download_dir: Path, remedy: str) -> dict[str, Path]:
    """Return the splits in the download folder, fetching any that is not there."""
    folder = download_dir / "conll2003"
    return {
        split: download(f"{CONLL_URL}/{split}.txt", sha256, folder / f"{split}.txt", remedy)
        for split, sha256 in CONLL_SHA256.items()
    }


def find_conll(data_dir: Path, download_dir: Path) -> dict[str, Path]:
    """Find the three splits. Colab puts uploads beside the notebook, so look there too."""
    remedy = f"Put CoNLL-2003's train.txt, valid.txt and test.txt in {data_dir}/ and run again."
    return own_splits([data_dir, Path()]) or downloaded_splits(download_dir, remedy)


sys.excepthook = report_briefly
check_writable(RESULTS_FILE)
sources = find_conll(DATA_DIR, DOWNLOAD_DIR)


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
        """Return the words that an entity covers."""
        return " ".join(self.words[entity.start : entity.end])


Document = list[Sentence]
Prediction = list[list[Entity]]  # what a model finds: one list of entities for each sentence


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    """List all the sentences of some documents, in order."""
    return [sentence for document in documents for sentence in document]


# Models find it easier to give one *tag* to each token. The **BIO** scheme turns spans into tags:
# `B-PER` *begins* a person, `I-PER` is *inside* one, and `O` is *outside* any entity. Without the
# `B`, two names in a row would merge. **BIOES** adds `E` for the *end* of a name and `S` for a
# *single*-word name, so that a model can learn that `Corp` ends a name.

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
# its entity tag. The POS and chunk tags were made by programs, so they contain mistakes.

def read_split(path: Path) -> list[Document]:
    """Read one token a line. An empty line ends a sentence, and `-DOCSTART-` begins a document."""
    documents: list[Document] = [[]]
    rows: list[list[str]] = []  # of the sentence that is being read
    lines = decode(path.read_bytes()).replace("\ufeff", "").split("\n")
    for number, line in enumerate([*lines, ""], start=1):
        row = re.findall(r"[^ \t]+", line.strip())  # str.split() would cut at a no-break space
        starts_document = line.strip().upper().startswith("-DOCSTART-")
        if row and not starts_document:
            tag = re.sub(r"^(?=PER|ORG|LOC|MISC)", "I-", row[-1].upper())  # `PER` means `I-PER`
            if len(row) != 4 or not re.fullmatch(r"O|[BIESLU]-\w+", tag):
                expected = "a word, a POS tag, a chunk tag and an entity tag such as B-PER or O"
                raise InputError(f"{path}, line {number}: expected {expected}, not {line[:60]!r}")
            rows.append([*row[:3], tag])
        elif rows:
            words, pos, chunks, tags = zip(*rows, strict=True)
            documents[-1].append(Sentence(words, pos, chunks, tuple(tags_to_entities(tags))))
            rows = []
        if starts_document:
            documents.append([])
    if not any(sentence.entities for sentence in sentences_of(documents)):
        raise InputError(f"{path}: the file has no entities")
    return [document for document in documents if document]


splits = {name: read_split(sources[name]) for name in ("train", "valid", "test")}
train, valid, test = splits.values()
example = next(sentence for sentence in sentences_of(train) if sentence.entities)
print(" ".join(example.words))
print(entities_to_tags(example.entities, len(example.words)))


# ## 3. A gazetteer from Wikipedia
# 
# A *gazetteer* is a list of known names. It can tell a model about names that the training set
# never mentions. Wikipedia's authors have in effect written one for us: whenever they mention
# something that has an article, they link to it. In `<a href="Mustafa%20Kemal">Ataturk</a>` the
# target is a formal title, and the **anchor text**, *Ataturk*, is what people really write. So we
# collect the anchor text of every interwiki link (from one article to another) and every title.
# 
# ### Finding the links
# 
# One regular expression finds them. `(?!...)` means "not followed by", and the one group in plain
# brackets is what `findall` returns.

NOT_AN_ARTICLE = (
    r"#|%23"  # a place in the same page
    r"|/|\w+(?::|%3A)//|mailto"  # another site
    r"|(?:File|Image|Category|Template|Help|Special|Portal|Wikipedia|Talk|User)(?::|%3A)"
)
LINK = re.compile(
    r'<a href="'  # a link opens,
    rf"(?!{NOT_AN_ARTICLE})"  # and it leads to another article;
    r'[^"\n]*"[^<>\n]*>'  # then come its target and the end of the tag,
    r"((?:(?!</?a\b).)*)"  # THE ANCHOR TEXT: all that stands before the next a-tag,
    r"</a>"  # which must be the closing one
)


def clean_phrase(raw: str) -> str:
    """Undo the escaping (`AT&amp;amp;T`), and drop markup, quotes and a closing `(remark)`."""
    text = html.unescape(html.unescape(raw))
    text = re.sub(r"</?\w[^<>]*>|'{2,}", "", unicodedata.normalize("NFC", text))
    text = text.encode(errors="replace").decode()  # JSON can hold half a character
    text = " ".join(text.split()).strip('"“”,;: ')
    return re.sub(r" \([^()]*\)$", "", text)


print(LINK.findall('<a href="Peru">Peruvian</a> <a href="tea">tea</a> <a href="#Notes">below</a>'))


# It passes over the last link, which leads to no other article.
# 
# ### Reading the pages
# 
# Pages are read one at a time, as WikiExtractor's JSON or `<doc>` files, or as HTML, which
# BeautifulSoup parses. If you have none, 20,000 are made from a public archive, in a few minutes.

# @title Plumbing: Writing a table of scores for people to read.

FRACTION_COLUMN = re.compile(r"precision|recall|f1|accuracy|share|coverage|spread|gain|low|high")


def cell_text(column: str, value: Any) -> str:
    """Write a value for reading: fractions as percentages, and differences with a sign."""
    if isinstance(value, float) and FRACTION_COLUMN.search(column):
        return format(100 * value, "+.2f" if column in ("gain", "low", "high") else ".2f")
    if isinstance(value, float):
        return format(value, ",.1f" if column.endswith("seconds") and value >= 1 else ",.2f")
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


def table_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows in JSON's types."""
    return list(json.loads(table.to_json(orient="records")))


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return the same table as text."""
    rows = [[cell_text(*cell) for cell in row.items()] for row in table_rows(table)]
    return pd.DataFrame(
        rows, columns=[c.replace("_", " ").replace("f1", "F1") for c in table.columns]
    )


def table_html(table: pd.DataFrame, caption: str) -> str:
    """Return the table under its caption, with every cell escaped."""
    grid = readable(table).to_html(index=False, border=0, justify="left")
    return f'<div class="results"><p><b>{html.escape(caption)}</b></p>{grid}</div>'


# @title Plumbing: Showing tables, findings and plots, both in a notebook and under plain Python.

results: dict[str, Any] = {}  # gathers the run's figures, for results.json


def present(text: str, rich: dict[str, Any], metadata: dict[str, Any] | None = None) -> bool:
    """Give a notebook the rich form, or a terminal the text; return true in a notebook."""
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display({"text/plain": text, **rich}, metadata=metadata, raw=True)
        return True
    print(f"{text}\n", flush=True)
    return False


def say(finding: str) -> None:
    """Show a sentence that the code has worked out."""
    marked_up = f'<p class="finding">{html.escape(finding)}</p>'
    present(textwrap.fill(finding, 100), {"text/html": marked_up})


def show(table: pd.DataFrame, caption: str, key: str = "") -> None:
    """Show a table, and keep its rows in `results` if a key is given."""
    text = f"{caption}\n{readable(table).to_string(index=False)}"
    present(text, {"text/html": table_html(table, caption)})
    if key:
        results[key] = table_rows(table)


def show_plot(figure: Figure, name: str, description: str) -> None:
    """Show a plot, with a description for screen readers; under plain Python, save it."""
    png, path = io.BytesIO(), Path("figures", f"{name}.png")
    figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
    alt_text = {"image/png": {"alt": description}}
    if not present(f"{description} ({path})", {"image/png": png.getvalue()}, alt_text):
        write_file(path, png.getvalue())


# @title Plumbing: Finding the files in a folder or zip of pages, and streaming their text.

BLOCK_BYTES = 4_000_000  # read this much at a time, so memory does not grow with a file
MAX_PAGE_BYTES = 50_000_000  # the longest Wikipedia article is under 1 MB


def page_files(source: Traversable) -> Iterator[Traversable]:
    """List the files in a folder or zip, at any depth, but for what is clearly no page."""
    if isinstance(source, Path) and source.suffix.lower() == ".zip" and source.is_file():
        try:
            source = zipfile.Path(source)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(f"{source}: not a whole zip file; is it still uploading?") from None
    if source.is_dir():
        clutter = (".", "readme", "__macosx", "thumbs.db", "desktop.ini")
        for child in sorted(source.iterdir(), key=lambda child: child.name):
            is_browsers = (
                child.name.endswith("_files")
                and any(  # a saved page's pictures
                    source.joinpath(child.name[:-6] + ending).is_file()
                    for ending in (".html", ".htm")
                )
            )
            if not (is_browsers or child.name.lower().startswith(clutter)):
                yield from page_files(child)
    elif source.is_file():
        yield source


def numbered_lines(file: Traversable) -> Iterator[tuple[int, str]]:
    """Give the lines that are not empty, each with its number. A .gz or .bz2 file is unpacked."""
    unpackers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
    unpack, first = unpackers.get(Path(file.name).suffix.lower(), nullcontext), 1
    try:
        with file.open("rb") as packed, unpack(packed) as stream:
            while block := stream.read(BLOCK_BYTES):
                rest_of_line = stream.readline(MAX_PAGE_BYTES)
                if len(rest_of_line) == MAX_PAGE_BYTES:
                    raise InputError(f"{file}: a line is over {MAX_PAGE_BYTES // 10**6} MB long")
                lines = decode(block + rest_of_line).split("\n")
                for number, line in enumerate(lines, first):
                    if line := line.strip("\ufeff \t"):
                        yield number, line
                first += len(lines) - 1
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{file}: cannot be read: {error}") from None


# @title Plumbing: Reading Wikipedia pages in the forms that people have them in.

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
    for title, text in pages:
        if text.strip() not in ("", title):  # else it is how WikiExtractor writes a redirect
            yield Page(title, text.replace("&lt;", "<").replace("&gt;", ">"))  # it escapes links


def whole_text(file: Traversable, lines: Lines) -> str:
    """Return the rest of a file as one string, with every line still at its own number."""
    parts, size, previous = [], 0, 1
    for number, line in lines:
        parts.append("\n" * (number - previous) + line)
        size, previous = size + len(line), number
        if size > MAX_PAGE_BYTES:
            raise InputError(f"{file}: over {MAX_PAGE_BYTES // 10**6} MB; save one page a line")
    return "".join(parts)


def json_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """Read JSON objects with a `title` and a `text`: one a line, or spread over the file."""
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
    """Read the pages between `<doc title="...">` and `</doc>`, which only looks like XML."""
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
    """Read one web page. BeautifulSoup rewrites its links in WikiExtractor's plain form."""
    soup = BeautifulSoup(whole_text(file, lines), "html.parser")
    heading = soup.find(id="firstHeading") or soup.find("title") or soup.find("h1")
    title = re.sub(r" [-–] Wikipedia\b.*", "", heading.get_text()) if heading else ""
    article = soup.select_one("#mw-content-text") or soup  # leaves out the site's menus
    for link in article.select("a[href]"):
        target = re.sub(r"^((https?:)?//en\.wikipedia\.org)?/wiki/|^\./", "", str(link["href"]))
        anchor = html.escape(link.get_text().replace("\n", " "))
        link.replace_with(f'<a href="{html.escape(target)}">{anchor}</a>')
    yield Page(title, article.get_text())


# @title Plumbing: Worker processes that stop when the process that started them is killed.

def exit_with_parent(parent: int) -> None:
    """Watch, in a worker, whether its parent is still there."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # Windows never gives a process another parent
        threading.Thread(target=watch, daemon=True).start()


def worker_pool(workers: int, **options: Any) -> Parallel:
    """Return joblib's `Parallel`, with such workers."""
    return Parallel(workers, initializer=exit_with_parent, initargs=(os.getpid(),), **options)


# @title Plumbing: Finding the Wikipedia pages: the user's own, else the download folder, else the web.

CODE_POINT = re.compile(r"<U\+((?:000[0-9A-F]|0010)?[0-9A-F]{4})>")  # the archive's form of `ó`
# WikiExtractor would fill these from the clock.
CLOCK = re.compile(r"\{\{[^{}]*current(?:year|month|day|hour|time)\s*\}\}", re.IGNORECASE)
# The archive has no titles, but an article's first bold phrase is nearly always its title.
BOLD_TITLE = re.compile(
    r"^(?![ |!{}:;*=<])(?:(?!''').){0,80}'''+(\w(?:(?!'')[^\n\[\]{}<>|]){1,99})'''", re.MULTILINE
)
WIKI_URL = (
    "https://github.com/vinhqdang/wikipedia_analysis/archive/"
    "a8a849c8bd5dd6101ebbe8e204e8c7722e99527f.tar.gz"
)
ARTICLE_COUNT = 29_468  # the English ones; other languages follow, and are not downloaded
ARTICLES_SHA256 = "c95772653340d7ceea8fb3a605320966b2a57937a1fe74f735c9ad06d370037c"
PAGE_COUNT, PAGES_PER_FILE = 20_000, 1000


def convert_article(number: int, source: bytes) -> tuple[int, str, bytes] | None:
    """Return an article's number, title and JSON line; None if it has no title or no link."""
    from wikiextractor.extract import Extractor

    wikitext = source.decode("utf-8", errors="replace")
    wikitext = CLOCK.sub("", CODE_POINT.sub(lambda code: chr(int(code[1], 16)), wikitext))
    if not (bold := BOLD_TITLE.search(wikitext.split("\n==")[0])):
        return None
    title = " ".join(bold[1].split())
    extractor = Extractor(str(number), "", "", title, [wikitext], keepLinks=True)
    text = "\n".join(extractor.clean_text(wikitext, html_safe=True))
    line = json.dumps({"id": str(number), "title": title, "text": text}, ensure_ascii=False)
    return (number, title, f"{line}\n".encode(errors="replace")) if "&lt;a href" in text else None


def stream_articles() -> Iterator[tuple[int, bytes]]:
    """Give each English article's number and wikitext as it arrives, and then check them all."""
    checksum, count = hashlib.sha256(), 0
    with urlopen(WIKI_URL) as response, tarfile.open(fileobj=response, mode="r|gz") as archive:
        for member in archive:
            number = re.fullmatch(r".*/lang_model/enwiki/text/(\d+)", member.name)
            if number and (file := archive.extractfile(member)):
                checksum.update(wikitext := file.read())
                yield int(number[1]), wikitext
                if (count := count + 1) == ARTICLE_COUNT:
                    break
    if checksum.hexdigest() != ARTICLES_SHA256:
        raise ValueError("its articles do not have the expected checksum")


def make_pages(folder: Path, workers: int) -> None:
    """Write the first pages with distinct titles; `folder` appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        articles = tqdm(
            stream_articles(), "Converting articles", ARTICLE_COUNT, delay=2, mininterval=2
        )
        converted = worker_pool(workers)(delayed(convert_article)(*article) for article in articles)
        by_title: dict[str, bytes] = {}
        for _, title, line in sorted(filter(None, converted)):
            by_title.setdefault(title, line)
        lines, draft = list(by_title.values())[:PAGE_COUNT], Path(scratch, "pages")
        draft.mkdir()
        for index, start in enumerate(range(0, len(lines), PAGES_PER_FILE)):
            content = gzip.compress(b"".join(lines[start : start + PAGES_PER_FILE]), 3, mtime=0)
            (draft / f"wiki_{index:02}.jsonl.gz").write_bytes(content)
        if not any(page_files(folder)):  # another run may have been quicker
            draft.replace(folder)


def find_pages(own_places: list[Path], download_dir: Path, workers: int) -> Path:
    """Return the first folder or zip that has pages; if none has, download them."""
    folder = download_dir / "wiki_pages"
    for place in [*own_places, folder]:
        if any(page_files(place)):
            return place
    remedy = f"Put Wikipedia pages in {[*own_places, folder][0]}/ and run again."
    try_download(WIKI_URL, lambda: make_pages(folder, workers), remedy)
    return folder


def count_phrases(files: Iterable[Traversable]) -> tuple[int, Counter[str]]:
    """Return the number of pages, and how often each title or anchor text occurs in them."""
    pages, raw_phrases = 0, Counter[str]()
    for file in files:
        for page in read_pages(file):
            raw_phrases.update([page.title, *LINK.findall(page.text)])
            pages += 1
    phrases = Counter[str]()
    for raw, count in raw_phrases.items():  # each distinct phrase is cleaned once, not each link
        phrases[raw if raw.isascii() and raw.isalnum() else clean_phrase(raw)] += count
    return pages, phrases


def count_links(pages: int, phrases: Counter[str], source: object) -> int:
    """Return the number of phrases that are not titles; pages without any link are an error."""
    if phrases.total() == pages:
        hint = "WikiExtractor keeps links only when it is run with --links"
        raise InputError(f"{source}: found {pages} pages and no link between articles; {hint}")
    return phrases.total() - pages


own_pages = [WIKI_DIR, Path(f"{WIKI_DIR}.zip"), Path("wiki_pages.zip")]
sources["pages"] = find_pages(own_pages, DOWNLOAD_DIR, WORKERS)
page_count, phrase_counts = count_phrases(page_files(sources["pages"]))
link_count = count_links(page_count, phrase_counts, sources["pages"])
say(f"{page_count:,} pages hold {link_count:,} links and {len(phrase_counts):,} distinct phrases.")


# ### The size of the gazetteer
# 
# Wikipedia also links *football*, *1998* and a novel called *It*, none of which helps us. Named
# rules drop such phrases. The last rule lets the pages vote: *Tomb* has a capital only because it
# began a sentence, and the proof is that *tomb* is linked more often.

MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
DATE = re.compile(
    rf"(?:(?:{MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
    r"|\d++(?:st|nd|rd|th|s)?|BCE?|AD|CE|[Cc]entury)[ ,–-]*+)+"
)
FUNCTION_WORD = re.compile(  # not NLTK's stopwords, which include Don, Ma and Will
    "It|They|Them|She|He|Her|Him|We|Us|You|Me|Our|The|An|This|That|There|Who|What|Why|How"
    "|In|On|At|As|To|Of|For|Up|Down|About|Against|And|But|Or|If|Because|No|Not|All|Other|More"
    "|Now|Once|Only|Just|Again|Further|Be|Am|Is|Are|Can"
)
NAME_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "la", "le", "van", "von"}


def is_description(phrase: str) -> bool:
    """Tell whether a lower-case word begins or ends it: `Roman roads`, but not `de Gaulle`."""
    first, last = phrase.partition(" ")[0], phrase.rpartition(" ")[2]
    ends_small = last.islower() and not last[0].isdigit()  # `49ers` may stay
    return ends_small or (first.islower() and first[0].islower() and first not in NAME_PARTICLES)


def drop_rules(counts: Counter[str]) -> dict[str, Callable[[str], object]]:
    """List the reasons to drop a phrase, by name, in the order in which they are tried."""
    return {
        "number or symbol": lambda phrase: not any(map(str.isalpha, phrase)),
        "common noun (no capital)": lambda phrase: phrase == phrase.lower(),
        "date": DATE.fullmatch,
        "function word": FUNCTION_WORD.fullmatch,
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


def sift_phrases(counts: Counter[str]) -> tuple[list[str], dict[str, set[str]]]:
    """Return the sorted names, and the phrases that each rule was the first to drop."""
    names, dropped = sorted(counts), {}
    for name, rule in drop_rules(counts).items():
        dropped[name] = {phrase for phrase in names if rule(phrase)}
        names = [phrase for phrase in names if phrase not in dropped[name]]
    return names, dropped


gazetteer_names, dropped_by_rule = sift_phrases(phrase_counts)
rule_table = pd.DataFrame(
    [
        (rule, len(phrases), max(sorted(phrases), key=phrase_counts.get, default=None))
        for rule, phrases in dropped_by_rule.items()
    ],
    columns=["rule", "phrases_removed", "most_linked"],
)
show(rule_table, "What each rule removes", "gazetteer_rules")
say(f"The gazetteer keeps {len(gazetteer_names):,} names.")


# ### Matching over tokens
# 
# *New York Times* is one name of three tokens, so looking up words one by one will not do. At each
# token we take the longest name that starts there. Case must agree, or the band *The Who* would
# match every *the who*; but each name is also stored in capitals, since headlines are written so.

def strip_accents(text: str, form: Literal["NFD", "NFKD"] = "NFKD") -> str:
    """Return the letters without their accents: `São` gives `Sao`."""
    letters = unicodedata.normalize(form, text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


PIECE = re.compile(r"\w+|\S")


def match_key(text: str) -> str:
    """Give one spelling to Wikipedia's `São Paulo's` and the corpus's `Sao`, `Paulo`, `'s`."""
    if not text.isascii():
        text = strip_accents(text.replace("’", "'").replace("–", "-"))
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
        """Tell whether this whole phrase is a name."""
        return match_key(phrase) in self.keys

    def longest_end(self, keys: Sequence[str], start: int, limit: int) -> int | None:
        """Return where the longest name ends that lies in `keys[start:limit]` and begins it."""
        reach = self.reach.get(keys[start].partition(" ")[0], 0)
        for end in range(min(start + reach, limit), start, -1):
            if " ".join(keys[start:end]) in self.keys:
                return end
        return None

    def find(self, words: Sequence[str]) -> list[Entity]:
        """Go from left to right, and take the longest name that starts at each token."""
        keys = [word if word.isascii() and word.isalnum() else match_key(word) for word in words]
        matches: list[Entity] = []
        for start in range(len(keys)):
            is_free = not matches or matches[-1].end <= start
            if is_free and (end := self.longest_end(keys, start, len(keys))):
                matches.append(Entity(start, end, "name"))
        return matches

    def places(self, words: Sequence[str]) -> list[str]:
        """Give each token's place in a name: Beginning, Inside, End, a Single word, or Outside."""
        return [tag[0] for tag in entities_to_tags(self.find(words), len(words), "BIOES")]


gazetteer = Gazetteer(gazetteer_names)
print(list(zip(example.words, gazetteer.places(example.words), strict=True)))


# How good is the list by itself? *Coverage* is the share of the validation set's entities that it
# contains. We also count how many of its matches in running text are exactly an entity.

listed = pd.DataFrame(
    {"type": entity.label, "listed": sentence.text(entity) in gazetteer}
    for sentence in sentences_of(valid)
    for entity in sentence.entities
)
listed_by_type = pd.concat([listed, listed.assign(type="all")]).groupby("type").listed
coverage = listed_by_type.agg(entities="size", coverage="mean").reset_index()
show(coverage, "Coverage of validation entities")

is_entity = [
    any(match[:2] == entity[:2] for entity in sentence.entities)
    for sentence in sentences_of(valid)
    for match in gazetteer.find(sentence.words)
]
exact_share = sum(is_entity) / max(len(is_entity), 1)
say(f"Of {len(is_entity):,} matches, {exact_share:.1%} are exactly an entity.")
results["gazetteer"] = {"pages": page_count, "links": link_count, "phrases": len(phrase_counts)}
results["gazetteer"].update(size=len(gazetteer_names), coverage=table_rows(coverage))
results["gazetteer"].update(matches=len(is_entity), precision=exact_share)


# A list with gaps, false matches and no types cannot be a tagger. It is *evidence*, and the models
# below learn how far to trust it.

# ## 4. Conditional random fields
# 
# ### Before any training
# 
# Two inputs are still to come: NLTK's stopwords, and the next chapter's pretrained word vectors,
# from `gensim.downloader`. We fetch them now, so that a failed download costs no training time.

# @title Plumbing: Drawing the plots.

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # distinct to colour-blind readers too


def new_figure(panels: int, height: float) -> Figure:
    """Make a figure of the page's width, with panels side by side."""
    figure = Figure(figsize=(9, height), layout="constrained")
    for axes in figure.subplots(1, panels, squeeze=False)[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure


def plot_ablation(table: pd.DataFrame) -> Figure:
    """Plot the scores after each added feature, and each step's gain with its interval."""
    figure = new_figure(2, 6)
    scores, gains = figure.axes
    for colour, score in zip(COLOURS, ("f1", "precision", "recall"), strict=False):
        scores.plot(100 * table[f"valid_{score}"], table.step, ".-", color=colour, label=score)
    scores.set_yticks(table.step, table.step.astype(str) + ". " + table.feature)
    scores.set(xlabel="validation score (%)", ylim=(len(table) + 0.5, 0.5))
    scores.legend(loc="lower left")
    gains.barh(table.step, 100 * table.gain, color=COLOURS[0], alpha=0.6)
    gains.hlines(table.step, 100 * table.low, 100 * table.high, color="black")
    gains.set(xlabel="gain in F1, with 95% interval", yticks=[], ylim=scores.get_ylim())
    return figure


def plot_learning(groups: Mapping[str, list[dict[str, list[float]]]]) -> Figure:
    """Plot training loss and validation F1 by epoch: a line for a model, a colour for a group."""
    figure = new_figure(2, 3.6)
    loss, f1 = figure.axes
    for index, (name, histories) in enumerate(groups.items()):
        colour = COLOURS[index % len(COLOURS)]
        for history in histories:
            epochs = range(1, len(history["loss"]) + 1)
            loss.plot(epochs, history["loss"], color=colour, lw=1)
            (line,) = f1.plot(epochs, [100 * v for v in history["valid_f1"]], color=colour, lw=1)
        line.set_label(name)
    loss.set(xlabel="epoch", ylabel="training loss per token", ylim=(0, None))
    f1.set(xlabel="epoch", ylabel="validation F1 (%)")
    f1.legend(loc="lower right")
    return figure


# @title Plumbing: Counting what a corpus holds.

def corpus_counts(documents: list[Document]) -> dict[str, int]:
    """Count the documents, sentences, tokens and entities."""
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
    """Count the entities of each type."""
    labels = Counter(e.label for sentence in sentences_of(documents) for e in sentence.entities)
    return dict(sorted(labels.items()))


# @title Plumbing: Finding NLTK's data, such as its stopwords.

def find_nltk_data(resource: str, download_dir: Path) -> None:
    """Make a resource such as `corpora/stopwords` known to NLTK, fetching it if need be."""
    folder = (download_dir / "nltk_data").absolute()
    path = folder / resource

    def fetch() -> None:
        """Download aside and then move, so that a cut-off download is never taken for whole."""
        with tempfile.TemporaryDirectory(dir=folder) as aside:
            nltk.download(path.stem, aside, raise_on_error=True, print_error_to=StringIO())
            if not path.exists():  # another run may have been quicker
                Path(aside, resource).replace(path)

    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        try_download(f"NLTK's {path.stem}", fetch, f"Put it at {path} and run again.")
    for entry in [folder, path.parent, path, *path.rglob("*")]:
        if entry.stat().st_mode & 0o022:  # NLTK refuses data that other accounts can change
            entry.chmod(entry.stat().st_mode & ~0o022)
    if str(folder) not in nltk.data.path:
        nltk.data.path.insert(0, str(folder))


MAX_VECTOR_WORDS = 500_000  # files list the commonest words first; the rest is not read


def find_vectors(name: str, download_dir: Path) -> Path:
    """Return the file with this name, or else that of the `gensim.downloader` model."""
    if Path(name).expanduser().is_file():
        return Path(name).expanduser()
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"{name}: no such file of word vectors")

    def fetch() -> None:
        with urlopen(gensim.downloader.DATA_LIST_URL) as catalogue:
            if name not in json.load(catalogue)["models"]:
                raise InputError(f"{name} is neither a file nor a model of gensim.downloader")
        gensim.downloader.BASE_DIR = str(download_dir / "gensim-data")
        gensim.downloader.load(name, return_path=True)

    path = download_dir / "gensim-data" / name / f"{name}.gz"
    if not path.is_file():  # the downloader goes online even for what it has stored
        try_download(name, fetch, "Name a file of vectors (in the notebook: VECTORS) instead.")
    return path


def read_vectors(path: Path) -> KeyedVectors:
    """Read a file in word2vec's text or binary form, or in GloVe's, which has no header line."""
    binary = ".bin" in path.suffixes or "google-news" in path.name
    try:
        with gensim.utils.open(str(path), "rb") as file:
            no_header = len(file.readline().split()) > 2
        vectors = KeyedVectors.load_word2vec_format(
            path, binary=binary, no_header=no_header, encoding="utf-8-sig", limit=MAX_VECTOR_WORDS
        )
    except (AssertionError, EOFError, OSError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: gensim cannot read it as word vectors: {error}") from None
    if not np.isfinite(vectors.vectors).all():
        raise InputError(f"{path}: a vector has a value that is not a number")
    # We look words up in lower case. Where `Apple` and `apple` both have a row, the first counts.
    rows = reversed(vectors.key_to_index.items())
    vectors.key_to_index = {word.lower(): row for word, row in rows}
    return vectors


find_nltk_data("corpora/stopwords", DOWNLOAD_DIR)
STOPWORDS = set(nltk.corpus.stopwords.words("english"))
if not SAMPLE_RUN or Path(VECTORS).is_file():  # a sample run downloads nothing
    sources["vectors"] = find_vectors(VECTORS, DOWNLOAD_DIR)
pretrained = read_vectors(sources["vectors"]) if "vectors" in sources else None


origins = [
    (name, f"download folder: {path.name}" if DOWNLOAD_DIR in path.parents else f"yours: {path}")
    for name, path in sources.items()
]
show(pd.DataFrame(origins, columns=["input", "origin"]), "The inputs", "sources")
results["checksums"] = {name: file_sha256(path) for name, path in sources.items() if path.is_file()}
size_table = pd.DataFrame({"split": name, **corpus_counts(part)} for name, part in splits.items())
show(size_table, "The size of each split", "corpus")
type_table = pd.DataFrame({"split": name, **entity_counts(part)} for name, part in splits.items())
show(type_table, "Entities of each type", "entity_types")


# ### How we score
# 
# An entity is correct only if its start, its end and its type are all right. *Precision* $P$ is
# the share of the entities found that are correct, and *recall* $R$ the share of the true ones
# that were found. $F_1 = 2PR / (P + R)$ is high only if both are. The measure is strict: a name
# with the wrong type counts twice, as a false find and as a miss. `seqeval` does the counting, and
# the tables show percentages.

def bio_pair(documents: list[Document], found: Prediction) -> list[list[list[str]]]:
    """Return the true and the predicted entities as BIO tags, one for each real token."""
    pairs = list(zip(sentences_of(documents), found, strict=True))
    true = [entities_to_tags(sentence.entities, len(sentence.words)) for sentence, _ in pairs]
    return [true, [entities_to_tags(entities, len(sentence.words)) for sentence, entities in pairs]]


def entity_scores(documents: list[Document], found: Prediction) -> dict[str, float]:
    """Return precision, recall and F1 over all entities, in seqeval's default (conlleval) mode."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        *bio_pair(documents, found), average="micro", zero_division=0
    )
    return {"precision": float(precision), "recall": float(recall), "f1": float(f1)}


def print_report(documents: list[Document], found: Prediction) -> list[dict[str, Any]]:
    """Print seqeval's classification report, and return its rows."""
    true, predicted = bio_pair(documents, found)
    print(classification_report(true, predicted, digits=4, zero_division=0))
    report = classification_report(true, predicted, output_dict=True, zero_division=0)
    return [
        {"type": name, "f1": row.pop("f1-score"), **row, "support": int(row["support"])}
        for name, row in report.items()
    ]


# Why not simply count the right tags? Try a model that finds nothing at all.

valid_tags = [t for s in sentences_of(valid) for t in entities_to_tags(s.entities, len(s.words))]
outside_share = valid_tags.count("O") / len(valid_tags)
outside_f1 = entity_scores(valid, [[] for _ in sentences_of(valid)])["f1"]
say(f"Tagging every token O gets {outside_share:.1%} of the tags right, and F1 {outside_f1:.0f}.")
results["all_outside"] = {"token_accuracy": outside_share, "valid_f1": outside_f1}


# With other stories in the validation set, every score would be a little different. The **paired
# bootstrap** imitates that. Draw as many documents as there are, with replacement; score both
# models on that draw; and repeat 2,000 times. If the middle 95% of the differences includes zero,
# the difference is *within noise*. We draw whole documents because a story repeats its names, so
# its mistakes come in bunches. This is the one place where we count F1 ourselves: 2,000 calls of
# `seqeval` would take minutes for each comparison.

def document_counts(documents: list[Document], found: Prediction) -> Array:
    """Count 2 × correct, and true + predicted, in each document: F1 is the ratio of their sums."""
    # A file with few document marks, or none, is resampled by sentence.
    groups = documents if len(documents) >= 8 else [[s] for s in sentences_of(documents)]
    owners = [(index, sentence) for index, group in enumerate(groups) for sentence in group]
    counts = np.zeros((len(groups), 2), dtype=int)
    for (index, sentence), entities in zip(owners, found, strict=True):
        correct = len(set(sentence.entities) & set(entities))
        counts[index] += 2 * correct, len(sentence.entities) + len(entities)
    return counts


def paired_bootstrap(
    documents: list[Document], before: Prediction, after: Prediction, seed: int, rounds: int = 2000
) -> dict[str, Any]:
    """Return the gain in F1 from `before` to `after`, with its 95% interval, `low` to `high`."""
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


# Anything with `fit` and `predict` is a tagger. An experiment is a dictionary of named taggers,
# and `run_trials` fits them side by side. It is never given the test set.

class Tagger(Protocol):
    """As in scikit-learn, what `fit` learns is kept in attributes whose names end in `_`."""

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Learn from `train`; `valid` may only be used to choose when to stop."""

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""


class Trial(NamedTuple):
    """A fitted tagger, what it found in the validation set, its scores there, and its time."""

    tagger: Any
    found: Prediction
    scores: dict[str, float]
    seconds: float  # of training

    @property
    def f1(self) -> float:
        """Return the one number by which models are chosen."""
        return self.scores["f1"]


def fit_in_worker(tagger: Tagger, train: list[Document], valid: list[Document]) -> tuple[Any, ...]:
    """Do one trial's work in another process, and send back what was learnt and found."""
    start = time.perf_counter()
    tagger.fit(train, valid)
    seconds = time.perf_counter() - start
    # An instance of one of this notebook's classes would bring a stale copy of the class back
    # with it, and later edits would have no effect. So neither the tagger nor an Entity is sent.
    learnt = {name: value for name, value in vars(tagger).items() if name.endswith("_")}
    spans = [[tuple(entity) for entity in entities] for entities in tagger.predict(valid)]
    return learnt, spans, seconds


def run_trials(
    taggers: Mapping[str, Tagger], train: list[Document], valid: list[Document], workers: int
) -> dict[str, Trial]:
    """Fit every tagger, `workers` at a time, and report them in order as they finish."""
    # joblib replaces a worker that has grown, as loading TensorFlow makes it. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    jobs = (delayed(fit_in_worker)(tagger, train, valid) for tagger in taggers.values())
    finished = worker_pool(workers, return_as="generator", batch_size=1)(jobs)
    trials: dict[str, Trial] = {}
    for name, (learnt, spans, seconds) in zip(taggers, finished, strict=True):
        vars(taggers[name]).update(learnt)
        found = [[Entity(*span) for span in sentence] for sentence in spans]
        trials[name] = Trial(taggers[name], found, entity_scores(valid, found), seconds)
        score = f"F1 {100 * trials[name].f1:.2f} in {seconds:.0f} s"
        print(f"[{len(trials)}/{len(taggers)}] {name}: {score}", flush=True)
    return trials


def best_name(trials: Mapping[str, Trial]) -> str:
    """Name the trial with the highest validation F1; of equals, the first."""
    return max(trials, key=lambda name: trials[name].f1)


def score_table(trials: Mapping[str, Trial], heading: str) -> pd.DataFrame:
    """Make a row for each trial: validation precision, recall and F1, and seconds of training."""
    scores = pd.DataFrame(trial.scores for trial in trials.values()).add_prefix("valid_")
    scores.insert(0, heading, list(trials))
    return scores.assign(seconds=[trial.seconds for trial in trials.values()])


def valid_gain(before: Prediction, after: Prediction) -> dict[str, float | str]:
    """Return the gain in validation F1, its 95% interval (`low` to `high`), and a verdict."""
    return paired_bootstrap(valid, before, after, SEED)


def step_table(steps: dict[str, Trial], heading: str) -> pd.DataFrame:
    """Score each step, and compare it with the one before it."""
    rows = [valid_gain(before.found, after.found) for before, after in pairwise(steps.values())]
    gains = pd.DataFrame([{}, *rows], columns=["gain", "low", "high", "verdict"])
    return score_table(steps, heading).join(gains)


# ### What a CRF is
# 
# A CRF gives a score to a whole sequence of tags $y$ for a sentence $x$. Each token has a set of
# *attributes* $A_t$, such as `stem=bank` or `starts with a capital`. The model has a weight $w$ for
# each attribute with each tag, and a weight $v$ for each tag following another:
# 
# $$s(x, y) = \sum_t ( v_{y_{t-1}, y_t} + \sum_{a \in A_t} w_{a, y_t} )$$
# 
# $$P(y \mid x) = \frac{e^{s(x, y)}}{\sum_{y'} e^{s(x, y')}}$$
# 
# Training raises the probability of the true tags, less a penalty on large weights. The sum below
# the line runs over every possible tag sequence, but a tag is tied only to its neighbour, so
# dynamic programming finds that sum (the forward algorithm) and the best sequence (Viterbi) in
# time linear in the sentence's length. The transitions $v$ let a sure `E-ORG` on *Corp* pull an
# unknown word before it into the same name. The model sees nothing but the attributes, so all that
# it can ever know is decided by the features that we write.
# 
# ### The twenty features
# 
# Most are functions of one word. The *stem* lets related words share their evidence. Capitals,
# *prefixes* and *suffixes* say something even about a word that training never saw.

STEMMER = PorterStemmer()


def stem(word: str) -> str:
    """Return the lower-cased word without its ending: `Running` gives `run`."""
    return str(STEMMER.stem(word.lower()))


def has_digit(word: str) -> bool:
    """Tell whether a word has a digit, as `1996` and `F-16` have."""
    return any(char.isdigit() for char in word)


def is_upper_digit_dash(word: str) -> bool:
    """Tell whether a word is in upper case with a digit and a dash, as `F-16` is."""
    return word.isupper() and has_digit(word) and "-" in word


def prefixes(word: str) -> list[str]:
    """Return the first one to four characters: `Paris` gives `P`, `Pa`, `Par` and `Pari`."""
    return [word[:length] for length in range(1, min(len(word), 4) + 1)]


def suffixes(word: str) -> list[str]:
    """Return the last one to four characters: `Paris` gives `s`, `is`, `ris` and `aris`."""
    return [word[-length:] for length in range(1, min(len(word), 4) + 1)]


# A word's *shape* keeps only the kind of each character. The *short shape* also forgets the length,
# so that *Lima* and *Johannesburg* look alike.

def character_shape(char: str) -> str:
    """Turn a capital into X, a small letter into x and a digit into d; anything else stays."""
    return "X" if char.isupper() else "x" if char.islower() else "d" if char.isdigit() else char


ASCII_SHAPES = "".join(character_shape(chr(code)) for code in range(128))  # a table is quicker


def word_shape(word: str) -> str:
    """Return the shape of each character: `McLaren-2` gives `XxXxxxx-d`."""
    return word.translate(ASCII_SHAPES) if word.isascii() else "".join(map(character_shape, word))


def short_word_shape(word: str) -> str:
    """Return the shape with every run cut to one character: `McLaren-2` gives `XxXx-d`."""
    return "".join([char for char, _ in groupby(word_shape(word))])


# Some features look beyond the token, and two of these are our own. A CRF only *adds* weights, so
# it cannot discover that a capital matters more between two small words than within a headline; we
# spell that combination out. And though our gazetteer has no types, a name's last word often gives
# one away.

def starts_sentence(sentence: Sentence) -> list[bool]:
    """Mark the first token."""
    return [index == 0 for index in range(len(sentence.words))]


def shape_pattern(sentence: Sentence) -> list[str]:
    """Join each token's short shape to its neighbours': `x Xx x` is a lone capital."""
    shapes = ["START", *map(short_word_shape, sentence.words), "END"]
    return [" ".join(shapes[index : index + 3]) for index in range(len(sentence.words))]


def match_last_words(sentence: Sentence, gazetteer: Gazetteer) -> list[str | bool]:
    """Give each token in a gazetteer name that name's last word, such as `bank` or `river`."""
    last_words: list[str | bool] = [False] * len(sentence.words)
    for start, end, _ in gazetteer.find(sentence.words):
        last_words[start:end] = [sentence.words[end - 1].lower()] * (end - start)
    return last_words


# A feature is a name and a function, and `featurize` turns a list of them into attributes. A word
# feature can be read at *offsets*: `word_shape`, read at -1 and +1, gives the neighbours' shapes.

Attributes = dict[str, float]  # all that is true of one token, such as {"stem=run": 1.0}


class WordFeature(NamedTuple):
    """A function of one word, read at these offsets: 0 is the token, -1 the one before it."""

    name: str
    function: Callable[[str], Any]
    offsets: tuple[int, ...] = (0,)


class SentenceFeature(NamedTuple):
    """A function of a whole sentence that gives one value for each token."""

    name: str
    function: Callable[[Sentence], Sequence[Any]]


Feature = WordFeature | SentenceFeature


def as_attributes(name: str, value: Any) -> Attributes:
    """Write a value for CRFsuite: a category (str or int), a list of them, a float or a bool."""
    if isinstance(value, bool):  # the commonest kind. What is false needs no weight
        return {name: 1.0} if value else {}
    if isinstance(value, (str, Integral)):
        return {f"{name}={value}": 1.0}
    if isinstance(value, list):
        return {f"{name}={category}": 1.0 for category in value}
    if not (hasattr(value, "__float__") and math.isfinite(value)):
        raise InputError(f"feature {name!r} gave {value!r}, not a string, list, number or bool")
    return {name: float(value)}  # it multiplies the weight, so keep it near the range 0 to 1


def word_tables(words: set[str], features: list[Feature]) -> dict[int, dict[str, Attributes]]:
    """Work out what each word tells a token from each offset: once, not at its every mention."""
    tables: dict[int, dict[str, Attributes]] = {}
    for feature in features:
        if isinstance(feature, WordFeature):
            for offset in feature.offsets:
                name = f"{feature.name}[{offset:+}]" if offset else feature.name
                table = tables.setdefault(offset, {word: {} for word in words})
                for word in words:
                    table[word] |= as_attributes(name, feature.function(word))
    return tables


def featurize(sentences: list[Sentence], features: list[Feature]) -> Iterator[list[Attributes]]:
    """Give the attributes of every token, one sentence at a time."""
    tables = word_tables({word for sentence in sentences for word in sentence.words}, features)
    sentence_features = [feature for feature in features if isinstance(feature, SentenceFeature)]
    for sentence in sentences:
        tokens: list[Attributes] = [{} for _ in sentence.words]
        for offset, table in tables.items():
            for index, token in enumerate(tokens, start=offset):
                if 0 <= index < len(tokens):  # at the sentence's edge there is no neighbour
                    token |= table[sentence.words[index]]
        for name, function in sentence_features:
            if len(values := function(sentence)) != len(tokens):
                raise InputError(f"feature {name!r} must give one value for each token")
            for token, value in zip(tokens, values, strict=True):
                token |= as_attributes(name, value)
        yield tokens


# Here is the list. To experiment, edit a function or add a line, and run this chapter again.

def assignment_features(gazetteer: Gazetteer, stopwords: set[str]) -> list[Feature]:
    """List the twenty features. Each says what its name says, and nothing more."""
    return [
        WordFeature("stem", stem),
        SentenceFeature("POS tag", lambda sentence: sentence.pos),
        SentenceFeature("chunk tag", lambda sentence: sentence.chunks),
        SentenceFeature("start of sentence", starts_sentence),
        SentenceFeature("end of sentence", lambda sentence: starts_sentence(sentence)[::-1]),
        WordFeature("starts with a capital", lambda word: word[0].isupper()),
        WordFeature("word shape", word_shape),
        WordFeature("short word shape", short_word_shape),
        WordFeature("contains a digit", has_digit),
        WordFeature("contains a hyphen", lambda word: "-" in word),
        WordFeature("upper case, digit and dash", is_upper_digit_dash),
        WordFeature("prefixes", prefixes),
        WordFeature("suffixes", suffixes),
        WordFeature("all upper case", str.isupper),  # NATO, and also U.S.
        WordFeature("stopword", lambda word: word.lower() in stopwords),
        WordFeature("neighbouring words", str.lower, offsets=(-2, -1, 1, 2)),
        WordFeature("only capital letters", lambda word: word.isupper() and word.isalpha()),
        WordFeature("neighbours' short shapes", short_word_shape, offsets=(-1, 1)),
        WordFeature("neighbours' shapes", word_shape, offsets=(-1, 1)),
        SentenceFeature(
            "in the gazetteer", lambda s: [p != "O" for p in gazetteer.places(s.words)]
        ),
    ]


def extra_features(gazetteer: Gazetteer) -> list[Feature]:
    """List the features that we add after those. To try one of your own, add a line."""
    return [
        WordFeature("the word itself", str.lower),
        SentenceFeature("pattern of three shapes", shape_pattern),
        SentenceFeature("place in a gazetteer name", lambda s: gazetteer.places(s.words)),
        SentenceFeature("that name's last word", lambda s: match_last_words(s, gazetteer)),
    ]


features = assignment_features(gazetteer, STOPWORDS) + extra_features(gazetteer)
feature_names = [feature.name for feature in features]
assert len(set(feature_names)) == len(features), "each feature needs a name of its own"

example_table = pd.DataFrame({"word": example.words, "POS": example.pos, "chunk": example.chunks})
example_table["BIOES"] = entities_to_tags(example.entities, len(example.words), "BIOES")
show(example_table, "A training sentence", "example")

position = example.entities[-1].start
told = [", ".join(next(featurize([example], [feature]))[position]) for feature in features]
told_table = pd.DataFrame({"feature": feature_names, "attributes": told}).replace("", "(false)")
show(told_table, f"What the CRF is told about '{example.words[position]}'", "example_attributes")


# ### The model
# 
# We compare features under stochastic gradient descent (SGD), which gets close to the best weights
# in a few passes over the data. Every model sees the sentences in the same shuffled order, so two
# models differ by their features and not by their luck. The slower L-BFGS comes in at the end.

# @title Plumbing: Two things that CRFsuite lacks: a seed, and a complaint when the disk is full.

def seed_crfsuite(seed: int) -> None:
    """Seed the C library's generator, with which SGD shuffles. It takes seed 0 to mean 1."""
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed + 1)


def check_saved(model_file: str) -> None:
    """Refuse a model file that is cut off, since opening it would kill the process."""
    model = Path(model_file).read_bytes()
    last_part = model[int.from_bytes(model[44:48], "little") :]  # it states its name and size
    if last_part[:8] != b"AFRF" + len(last_part).to_bytes(4, "little"):
        raise InputError(f"no room for a CRF's weights in {Path(model_file).parent}")


# One trial at one learning rate turns off CRFsuite's own search, so all models take equal steps.
FIXED_RATE = {"calibration_eta": 0.07, "calibration_candidates": 1, "calibration_max_trials": 1}
SGD_TRAINING = {"algorithm": "l2sgd", "c2": 0.1, "max_iterations": 8, **FIXED_RATE}
LBFGS_TRAINING = {"algorithm": "lbfgs", "c1": 0.03, "c2": 0.02, "max_iterations": 50}


@dataclass
class CrfTagger:
    """A CRF over a list of features; `training` has the arguments of sklearn-crfsuite's CRF."""

    features: list[Feature]
    training: dict[str, Any] = field(default_factory=SGD_TRAINING.copy)
    seed: int = 0
    scheme: str = "BIOES"

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Find the weights that make the true tags most likely, less the penalty."""
        if not (sentences := sentences_of(train)):  # CRFsuite would kill the process
            raise InputError("a CRF needs at least one training sentence")
        tags = [entities_to_tags(s.entities, len(s.words), self.scheme) for s in sentences]
        seed_crfsuite(self.seed)
        # With all transitions possible, one that never occurs can get a negative weight.
        self.crf_ = CRF(all_possible_transitions=True, **self.training)
        self.crf_.fit(featurize(sentences, self.features), tags)
        check_saved(self.crf_.modelfile.name)

    def predict(self, documents: list[Document]) -> Prediction:
        """Find each sentence's most probable tag sequence (Viterbi), and read its entities."""
        tags = self.crf_.predict(featurize(sentences_of(documents), self.features))
        return [tags_to_entities(sentence_tags) for sentence_tags in tags]


# ### One feature at a time
# 
# We start with the stem alone, and train a new model after each added feature. Steps 1 to 20 are
# the assignment's, and the later ones are ours.

step_taggers = {f.name: CrfTagger(features[:step], seed=SEED) for step, f in enumerate(features, 1)}
ablation = run_trials(step_taggers, train, valid, WORKERS)

ablation_table = step_table(ablation, "feature")
ablation_table.insert(0, "step", ablation_table.index + 1)
show(ablation_table, "Validation scores after adding each feature", "crf_ablation")
show_plot(plot_ablation(ablation_table), "crf_ablation", "Scores and gains after each feature")


# A step's gain is what the feature adds *to the ones before it*. A feature that comes late gets no
# credit for what an earlier one has already said.
# 
# ### The best feature set
# 
# So we also ask the opposite question: what is lost without it? Features that say the same thing
# stand in for each other, so we drop them by family. One more model keeps only the steps that
# gained, and two more repeat the last step with other seeds, to show how far a score moves when
# nothing has changed but the order of the sentences.

FAMILIES = {  # the steps in each
    "stem and word": [1, 21],
    "POS and chunk tags": [2, 3],
    "place in the sentence": [4, 5],
    "case and shape": [6, 7, 8, 9, 10, 11, 14, 17],
    "prefixes and suffixes": [12, 13],
    "neighbours": [16, 18, 19, 22],
    "gazetteer": [20, 23, 24],
    "all steps that gained nothing": list(ablation_table.step[ablation_table.gain <= 0]),
}
drop_taggers = {
    family: CrfTagger([f for step, f in enumerate(features, 1) if step not in steps], seed=SEED)
    for family, steps in FAMILIES.items()
}
drops = run_trials(drop_taggers, train, valid, WORKERS)
full_crf = ablation[feature_names[-1]]
drop_table = pd.DataFrame(
    {"dropped": family, "valid_f1": trial.f1, **valid_gain(full_crf.found, trial.found)}
    for family, trial in drops.items()
)
show(drop_table.sort_values("gain"), "All features but one family", "crf_drops")

seed_taggers = {f"seed {seed}": CrfTagger(features, seed=seed) for seed in (SEED + 1, SEED + 2)}
crf_seeds = {f"seed {SEED}": full_crf} | run_trials(seed_taggers, train, valid, WORKERS)
show(score_table(crf_seeds, "model"), "All features, with three seeds", "crf_seeds")


# The best of these sets may have won by luck, so it meets the full set once more, under L-BFGS,
# which needs no seed. With about as many weights as training tokens, a model can memorise. The L2
# penalty $c_2 \sum w^2$ spreads the evidence over many small weights, and the L1 penalty
# $c_1 \sum |w|$, which SGD lacks, sets the weak ones to zero.

feature_sets = {f"up to {best_name(ablation)}": ablation[best_name(ablation)]}
feature_sets.update({f"without {family}": trial for family, trial in drops.items()})
results["crf_feature_sets"] = [{"features": n, "valid_f1": t.f1} for n, t in feature_sets.items()]
best_set = feature_sets[best_name(feature_sets)]

finalists = {
    "L-BFGS, all features": CrfTagger(features, LBFGS_TRAINING),
    f"L-BFGS, {best_name(feature_sets)}": CrfTagger(best_set.tagger.features, LBFGS_TRAINING),
}
regularised = run_trials(finalists, train, valid, WORKERS)
regularised[f"SGD, {best_name(feature_sets)}"] = best_set
show(score_table(regularised, "training"), "The finalists", "crf_regularisation")
best_crf = regularised[best_name(regularised)]


# ### The CRF on test
# 
# The choices are made. Now, once, we score the test set.

crf_test = best_crf.tagger.predict(test)
results["crf_report"] = print_report(test, crf_test)
results["crf_best"] = {
    "features": [feature.name for feature in best_crf.tagger.features],
    "training": best_crf.tagger.training,
    **{f"valid_{name}": score for name, score in best_crf.scores.items()},
    **{f"test_{name}": score for name, score in entity_scores(test, crf_test).items()},
}
say(f"The best CRF is: {best_name(regularised)}.")


# ### What did it learn?
# 
# A CRF can be read. A weight of +2 multiplies the odds of that tag by $e^2 \approx 7$, other things
# being equal. Read a large weight as a *correction*: an attribute earns one where the rest of the
# evidence misleads, so it is not the same as being the most useful.

def strongest(weights: dict[tuple[str, str], float], columns: list[str]) -> pd.DataFrame:
    """Sort a CRF's weights for pairs, such as (attribute, tag), from the highest to the lowest."""
    rows = [(*pair, weight) for pair, weight in weights.items()]
    table = pd.DataFrame(rows, columns=[*columns, "weight"])
    return table.sort_values("weight", ascending=False, kind="stable")


def redundancy_table(sentences: list[Sentence], features: list[Feature]) -> pd.DataFrame:
    """Say of each yes-or-no feature how often it is true, and which other features fix it."""
    values = pd.DataFrame()  # a row for each token, and a column for each feature
    for feature in features:
        values[feature.name] = [" ".join(t) for s in featurize(sentences, [feature]) for t in s]
    rows = []
    for name in values.columns:
        if values[name].isin(["", name]).all():
            # A feature fixes this one if none of its values occurs with both yes and no.
            others = values.columns.drop(name)
            fixed_by = [o for o in others if values.groupby(o)[name].nunique().max() == 1]
            rows.append((name, int(values[name].eq(name).sum()), ", ".join(fixed_by) or "nothing"))
    return pd.DataFrame(rows, columns=["feature", "true_for_tokens", "fixed_by"])


state_weights = strongest(best_crf.tagger.crf_.state_features_, ["attribute", "tag"])
entity_weights = state_weights[state_weights.tag != "O"]
top_weights = entity_weights.groupby(entity_weights.tag.str[2:]).head(4).sort_values("tag")
show(top_weights, "The four strongest weights for each entity type", "crf_weights")

transitions = strongest(best_crf.tagger.crf_.transition_features_, ["tag", "next_tag"])
extremes = pd.concat([transitions.head(6), transitions.tail(6)])
show(extremes, "The most and the least favoured transitions", "crf_transitions")


# Look for habits of this corpus, such as its sports tables, which will not carry over to other
# news; and, among the transitions, for the rules of BIOES, which nobody told the model.
# 
# ### Your own sentence
# 
# Raw text has no POS or chunk column, and the programs that made CoNLL's are not ours to run. So
# this cell uses the CRF that was trained without those two; the table above shows what that costs.

# @title Plumbing: Marking the entities in a sentence.

def bracketed(words: Sequence[str], entities: Sequence[Entity]) -> list[str]:
    """Return the words with their entities marked as plain text: `[Peru]LOC`."""
    marked = list(words)
    for start, end, label in entities:
        marked[start] = f"[{marked[start]}"
        marked[end - 1] += f"]{label}"
    return marked


def highlighted(words: Sequence[str], entities: Sequence[Entity]) -> list[str]:
    """Return the words as escaped HTML, with their entities highlighted."""
    marked = [html.escape(word) for word in words]
    for start, end, label in entities:
        marked[start] = f"<mark>{marked[start]}"
        marked[end - 1] += f" <sub><b>{html.escape(label)}</b></sub></mark>"
    return marked


def show_entities(tagger: Tagger, text: str) -> None:
    """Cut a text into tokens much as CoNLL does, tag them, and highlight the names."""
    token = (
        r"(?:[A-Za-z]\.){2,}|'s\b|\w+(?:[-.&]\w+|,\d+|'(?!s\b)\w+)*|\S"  # U.S.  's  AT&T  O'Neill
    )
    if not (words := tuple(re.findall(token, text.replace("’", "'")))):
        raise InputError("type a sentence between the quotes")
    [entities] = tagger.predict([[Sentence(words)]])
    page = f"<p>{' '.join(highlighted(words, entities))}</p>"
    present(" ".join(bracketed(words, entities)), {"text/html": page})


show_entities(drops["POS and chunk tags"].tagger, "Maria Okafor left Chelsea for a job in Lima.")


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
# gradients pass along unharmed. The price is four times as many recurrent weights. A **GRU** does
# much the same with two gates.
# 
# $$c_t = f_t c_{t-1} + i_t \tanh(W x_t + U h_{t-1} + b)$$
# 
# $$h_t = o_t \tanh(c_t)$$
# 
# ### Numbers and padding
# 
# A network reads rectangles of integers. Words get ids, the $n$ BIO tags map to $0 \ldots n-1$, and
# the shorter sentences of a batch are *padded*: their words with id 0 and their tags with `O`.

PADDING, UNKNOWN = 0, 1  # the two ids that stand for no word


def plain_words(sentence: Sentence) -> list[str]:
    """Return the words in lower case, as GloVe has them, and with every digit as 0."""
    return [re.sub(r"\d", "0", word.lower()) for word in sentence.words]


def number_symbols(symbols: Iterable[str]) -> dict[str, int]:
    """Give each distinct symbol an id, from 2 upwards."""
    return {symbol: index for index, symbol in enumerate(dict.fromkeys(symbols), start=2)}


def number_labels(tag_sequences: Iterable[list[str]]) -> dict[str, int]:
    """Map the n tags to the numbers 0 to n-1, with `O` first."""
    others = sorted({tag for tags in tag_sequences for tag in tags} - {"O"})
    return {tag: index for index, tag in enumerate(["O", *others])}


def pad_ids(sequences: Iterable[Sequence[str]], ids: dict[str, int], filler: int) -> Array:
    """Look up each symbol, and fill up on the right to the longest sequence; none is cut."""
    numbered = [[ids.get(symbol, UNKNOWN) for symbol in sequence] for sequence in sequences]
    return np.asarray(keras.utils.pad_sequences(numbered, padding="post", value=filler))


train_tags = [entities_to_tags(s.entities, len(s.words)) for s in sentences_of(train)]
label_ids = number_labels(train_tags)
print(label_ids)
print(pad_ids(train_tags[:3], label_ids, filler=label_ids["O"]))


# Padding everything to the longest sentence would make most of the work padding, and cutting
# sentences would lose entities. So each batch holds sentences of similar length.

def length_batches(lengths: Sequence[int], batch_tokens: int) -> list[list[int]]:
    """Group the sentences' indices, shortest first, into batches of about `batch_tokens` tokens."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: lengths[index]):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > batch_tokens:
            batches.append([])
        batches[-1].append(index)
    return batches


lengths = [len(tags) for tags in train_tags]
padded_tokens = {
    "one_length": len(lengths) * max(lengths),
    "batched": sum(len(batch) * lengths[batch[-1]] for batch in length_batches(lengths, 1536)),
}
results["padding_share"] = {way: 1 - sum(lengths) / size for way, size in padded_tokens.items()}
say("Padding falls from {one_length:.0%} to {batched:.0%}.".format(**results["padding_share"]))


# ### The network
# 
# Padding must not change any result. It is kept out in three places: a mask in the recurrent
# layers, a weight of zero in the loss, and a cut back to the real tokens before scoring. *Dropout*
# keeps the network from memorising, by zeroing random numbers while it trains. The first Dropout
# hides whole words, so that the network must learn to judge by context too.

CELLS = {"SimpleRNN": layers.SimpleRNN, "GRU": layers.GRU, "LSTM": layers.LSTM}


class Architecture(NamedTuple):
    """The choices that give a network its shape."""

    cell: str = "LSTM"
    units: int = 64  # in each direction
    dense: int = 64
    depth: int = 1  # the number of recurrent layers
    bidirectional: bool = True
    train_embeddings: bool = True  # False freezes the word vectors as they start
    dropout: float = 0.15


def build_network(
    shape: Architecture, word_table: Array, extra_sizes: dict[str, int], label_count: int
) -> keras.Model:
    """Map ids of shape (sentences, tokens) to probabilities (sentences, tokens, labels)."""
    inputs = {
        name: keras.Input((None,), dtype="int32", name=name) for name in ["words", *extra_sizes]
    }
    embedding = layers.Embedding(
        *word_table.shape, weights=[word_table], trainable=shape.train_embeddings, name="vectors"
    )
    states = layers.Dropout(0.1, noise_shape=(None, None, 1))(embedding(inputs["words"]))  # words
    states = layers.Dropout(shape.dropout)(states)
    for name, size in extra_sizes.items():
        states = layers.Concatenate()([states, layers.Embedding(size, 16)(inputs[name])])

    # Newer Keras warns that the mask ends at a recurrent layer, so we hand it to each ourselves.
    warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
    is_token = ops.not_equal(inputs["words"], PADDING)
    for _ in range(shape.depth):
        recurrent = CELLS[shape.cell](shape.units, return_sequences=True)
        if shape.bidirectional:
            recurrent = layers.Bidirectional(recurrent)
        states = layers.Dropout(shape.dropout)(recurrent(states, mask=is_token))

    # TimeDistributed loops over the steps in Python, and needs to know how many there are. So we
    # show it the whole sentence as one step: every token still gets the same Dense layers.
    one_step = ops.expand_dims(states, 1)
    hidden = layers.TimeDistributed(layers.Dense(shape.dense, activation="relu"))(one_step)
    scores = layers.TimeDistributed(layers.Dense(label_count))(hidden)
    return keras.Model(inputs, layers.Activation("softmax")(ops.squeeze(scores, 1)))


build_network(Architecture(), np.zeros((10_000, 50)), {}, len(label_ids)).summary(line_length=90)


# The loss is the cross-entropy: the mean of $-\log P(\text{true tag})$ over the real tokens. After
# each batch **Adam** changes the weights a little, with a step size for each. A callback scores
# the validation set after every epoch, and `EarlyStopping` watches that score.

class Schedule(NamedTuple):
    """How long and how fast to train."""

    epochs: int = 6  # at most
    batch_tokens: int = 1536
    learning_rate: float = 0.014  # at the start; it falls to almost zero along a cosine


class ValidationF1(keras.callbacks.Callback):  # type: ignore[misc]
    """After each epoch, logs the entity F1, which Keras's own metrics cannot count."""

    def __init__(self, score: Callable[[], float]) -> None:
        super().__init__()
        self.score = score

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        logs["valid_f1"] = self.score()


def as_dataset(batches: list[Any], seed: int) -> tf.data.Dataset:
    """Serve (inputs, labels, weights) batches of any shape, in a new order in each epoch."""
    shapes = keras.tree.map_structure(lambda a: tf.TensorSpec((None, None), a.dtype), batches[0])
    dataset = tf.data.Dataset.from_generator(lambda: batches, output_signature=shapes)
    options = tf.data.Options()
    options.autotune.enabled = False  # its thread would hold up the end of `fit` by many seconds
    return dataset.cache().shuffle(len(batches), seed).repeat().with_options(options)


def train_network(
    network: keras.Model, batches: list[Any], score: Callable[[], float], plan: Schedule, seed: int
) -> dict[str, list[float]]:
    """Leave the network with its best epoch's weights, and return each epoch's loss and F1."""
    steps = plan.epochs * len(batches)
    rate = keras.optimizers.schedules.CosineDecay(plan.learning_rate, steps, alpha=0.02)
    tf.get_logger().setLevel("ERROR")  # it would warn that we compile many networks
    network.compile(
        optimizer=keras.optimizers.Adam(rate, beta_2=0.99, global_clipnorm=1.0),
        loss=keras.losses.SparseCategoricalCrossentropy(reduction="mean_with_sample_weight"),
    )
    network.optimizer.build(network.trainable_variables)  # else `fit` compiles its step twice
    early_stopping = keras.callbacks.EarlyStopping(
        monitor="valid_f1", mode="max", patience=3, restore_best_weights=True
    )
    history = network.fit(
        as_dataset(batches, seed),
        epochs=plan.epochs,
        steps_per_epoch=len(batches),
        callbacks=[ValidationF1(score), early_stopping],
        shuffle=False,  # the dataset does that
        verbose=0,
    )
    return dict(history.history)


# The tagger puts these together. Read `fit` first: it numbers the words and tags, makes the
# batches, and trains.

@dataclass
class RnnTagger:
    """A recurrent network that gives each token its most probable tag."""

    shape: Architecture = field(default_factory=Architecture)
    vectors: KeyedVectors | None = None  # None starts the embeddings at random
    extras: dict[str, Callable[[Sentence], Sequence[str]]] = field(default_factory=dict)
    schedule: Schedule = field(default_factory=Schedule)
    seed: int = 0

    def words_with_vectors(self, sentences: list[Sentence]) -> list[str]:
        """List the words of these sentences that the given vectors know."""
        return [w for s in sentences for w in plain_words(s) if self.vectors and w in self.vectors]

    def new_network(self, word_ids: dict[str, int]) -> keras.Model:
        """Build a network whose Embedding starts with each word's vector, or with small noise."""
        size = self.vectors.vector_size if self.vectors else 50
        table = np.random.default_rng(self.seed).uniform(-0.05, 0.05, (len(word_ids) + 2, size))
        for word, row in word_ids.items():
            if self.vectors and word in self.vectors:
                table[row] = self.vectors[word]
        extra_sizes = {name: len(ids) + 2 for name, ids in self.extra_ids_.items()}
        return build_network(self.shape, table, extra_sizes, len(self.labels_))

    def batches(
        self, sentences: list[Sentence], word_ids: dict[str, int], batch_tokens: int
    ) -> list[tuple[list[int], dict[str, Array]]]:
        """Batch sentences by length; give each batch's indices, and its padded inputs by name."""
        batches = []
        for indices in length_batches([len(s.words) for s in sentences], batch_tokens):
            batch = [sentences[index] for index in indices]
            inputs = {"words": pad_ids(map(plain_words, batch), word_ids, PADDING)}
            for name, function in self.extras.items():
                inputs[name] = pad_ids(map(function, batch), self.extra_ids_[name], PADDING)
            batches.append((indices, inputs))
        return batches

    def tag(self, network: keras.Model, batches: list[Any]) -> Prediction:
        """Give each real token its most probable tag, and read each sentence's entities."""
        tag_names, found = np.array(list(self.labels_)), {}
        for indices, inputs in batches:
            tags = tag_names[network.predict_on_batch(inputs).argmax(axis=-1)]
            for index, padded_tags, words in zip(indices, tags, inputs["words"], strict=True):
                found[index] = tags_to_entities(padded_tags[words != PADDING].tolist())
        return [found[index] for index in sorted(found)]

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Number the words and tags, and train; keep the epoch with the best validation F1."""
        keras.backend.clear_session()
        keras.utils.set_random_seed(self.seed)
        sentences = sentences_of(train)
        sentences = [sentences[index] for index in np.random.permutation(len(sentences))]
        tags = [entities_to_tags(s.entities, len(s.words)) for s in sentences]
        self.labels_ = number_labels(tags)
        # A word that occurs once and has no vector stays UNKNOWN, so that UNKNOWN is learnt too.
        counts = Counter(word for sentence in sentences for word in plain_words(sentence))
        with_vectors = self.words_with_vectors(sentences + sentences_of(valid))
        self.word_ids_ = number_symbols([w for w in counts if counts[w] > 1] + with_vectors)
        self.extra_ids_ = {
            name: number_symbols(value for sentence in sentences for value in function(sentence))
            for name, function in self.extras.items()
        }

        batch_tokens = min(self.schedule.batch_tokens, counts.total() // 20)  # for a tiny corpus
        examples = []
        for indices, inputs in self.batches(sentences, self.word_ids_, batch_tokens):
            labels = pad_ids([tags[index] for index in indices], self.labels_, self.labels_["O"])
            examples.append((inputs, labels, (inputs["words"] != PADDING).astype("float32")))
        network = self.new_network(self.word_ids_)
        valid_batches = self.batches(sentences_of(valid), self.word_ids_, 8192)

        def valid_f1() -> float:
            return entity_scores(valid, self.tag(network, valid_batches))["f1"]

        self.history_ = train_network(network, examples, valid_f1, self.schedule, self.seed)
        self.weights_ = network.get_weights()

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence. A new word gets its given vector, if it has one."""
        sentences = sentences_of(documents)
        word_ids = number_symbols([*self.word_ids_, *self.words_with_vectors(sentences)])
        network = self.new_network(word_ids)
        weights = network.get_weights()
        for new, trained in zip(weights, self.weights_, strict=True):
            new[: len(trained)] = trained  # only the Embedding is longer, by the new words' rows
        network.set_weights(weights)
        return self.tag(network, self.batches(sentences, word_ids, 8192))


# ### Three starting points for the embeddings
# 
# - **Random**: all that the network knows about a word it must learn from the entity tags.
# - **Word2Vec**, trained here from scratch on the training sentences, without their tags.
# - **Pretrained**, through `gensim.downloader`: by default GloVe, with 400,000 words learnt from
#   six billion tokens of Wikipedia and news.

def train_word2vec(documents: list[Document], size: int, seed: int) -> KeyedVectors:
    """Train skip-gram from scratch: a word's vector learns to predict the words near it."""
    text = [plain_words(sentence) for sentence in sentences_of(documents)]
    # A narrow window groups words by their role, not their topic. One thread makes it repeatable.
    model = Word2Vec(
        text, vector_size=size, sg=1, window=2, min_count=2, epochs=10, seed=seed, workers=1
    )
    return model.wv


embeddings = {"random": None, "word2vec": train_word2vec(train, size=50, seed=SEED)}
if pretrained:
    embeddings["pretrained"] = pretrained
else:
    say("Not run: the pretrained vectors need a download, and this is a sample run.")

name_words = [
    word
    for s in sentences_of(valid)
    for e in s.entities
    for word in plain_words(s)[e.start : e.end]
]
embedding_table = pd.DataFrame(
    {
        "vectors": name,
        "words": len(vectors),
        "coverage": np.mean([w in vectors for w in name_words]),
    }
    for name, vectors in embeddings.items()
    if vectors
)
show(embedding_table, "How many of the words in validation entities have a vector", "embeddings")


# ### The grid of 24
# 
# Three embeddings × two cells × two recurrent sizes × two Dense sizes. Every model is trained on
# the full training set, and sees only lower-cased words. Because all combinations are run, each
# factor's effect is an average over many pairs of models, far steadier than any one comparison.

GRID = {
    "embedding": ("random", "word2vec", "pretrained"),
    "cell": ("SimpleRNN", "LSTM"),
    "units": (32, 64),
    "dense": (32, 128),
}


def grid_design() -> pd.DataFrame:
    """List every combination of the factors, indexed by a name for the model."""
    rows = list(product(*GRID.values()))
    names = [f"{embedding} {cell}-{units} Dense-{dense}" for embedding, cell, units, dense in rows]
    return pd.DataFrame(rows, index=names, columns=list(GRID))


def factor_effects(grid: pd.DataFrame) -> pd.DataFrame:
    """Give each level's mean F1, and in how many otherwise equal settings it is the best level."""
    rows = []
    for factor in GRID:
        others = [other for other in GRID if other != factor]
        winners = grid.loc[grid.groupby(others)["valid_f1"].idxmax(), factor]
        for level, f1 in grid.groupby(factor, sort=False)["valid_f1"].mean().items():
            rows.append((factor, str(level), f1, f"{(winners == level).sum()} of {len(winners)}"))
    return pd.DataFrame(rows, columns=["factor", "level", "mean_valid_f1", "wins"])


grid_taggers = {
    name: RnnTagger(Architecture(cell, units, dense), embeddings[embedding], seed=SEED)
    for name, embedding, cell, units, dense in grid_design().itertuples()
    if embedding in embeddings
}
grid = run_trials(grid_taggers, train, valid, WORKERS)

grid_table = grid_design().join(score_table(grid, "model").set_index("model"))
if not pretrained:
    grid_table["status"] = ["run" if name in grid else "not run" for name in grid_table.index]
show(grid_table, "Validation scores of the grid", "rnn_grid")
show(factor_effects(grid_table.dropna()), "The effect of each factor", "rnn_factors")

curves = {e: [t.tagger.history_ for n, t in grid.items() if n.startswith(e)] for e in embeddings}
show_plot(plot_learning(curves), "rnn_grid", "The grid's loss and validation F1 by epoch")


# ### Other designs
# 
# The cell, the number of layers, the direction and freezing the embeddings are all arguments. We
# change one at a time in the smallest LSTM; add a line to try your own. Twice the epochs, for both
# cells, shows whether the grid was stopped too soon.

small_lstm = grid[f"{list(embeddings)[-1]} LSTM-32 Dense-32"]
base, small = small_lstm.tagger, small_lstm.tagger.shape
twice = Schedule(epochs=2 * base.schedule.epochs)
design_taggers = {
    "twice the epochs": replace(base, schedule=twice),
    "SimpleRNN, twice the epochs": replace(
        base, shape=small._replace(cell="SimpleRNN"), schedule=twice
    ),
    "two layers": replace(base, shape=small._replace(depth=2)),
    "GRU": replace(base, shape=small._replace(cell="GRU")),
    "frozen embeddings": replace(base, shape=small._replace(train_embeddings=False)),
    "forwards only": replace(base, shape=small._replace(bidirectional=False)),
}
designs = {"as in the grid": small_lstm} | run_trials(design_taggers, train, valid, WORKERS)
show(score_table(designs, "design"), "The smallest LSTM, with one change", "rnn_designs")


# ### More inputs
# 
# These networks cannot tell *Bush* from *bush*. We give the best one three more inputs, one at a
# time. Each is a category with a small embedding of its own, joined to the word's vector. As with
# the CRF, we also repeat the starting model with another seed.

EXTRA_INPUTS = [
    ("case", lambda sentence: [short_word_shape(word)[:4] for word in sentence.words]),
    ("gazetteer", lambda sentence: gazetteer.places(sentence.words)),
    ("POS", lambda sentence: sentence.pos),
]
grid_best = grid[best_name(grid)]
input_taggers = {
    f"+ {name}": replace(grid_best.tagger, extras=dict(EXTRA_INPUTS[:count]))
    for count, (name, _) in enumerate(EXTRA_INPUTS, start=1)
}
input_taggers["another seed"] = replace(grid_best.tagger, seed=SEED + 1)
input_steps = {"words only": grid_best} | run_trials(input_taggers, train, valid, WORKERS)
grid_seeds = {f"seed {SEED}": grid_best, f"seed {SEED + 1}": input_steps.pop("another seed")}
input_table = step_table(input_steps, "inputs")
show(input_table, f"{best_name(grid)}, after adding each input", "rnn_inputs")
show(score_table(grid_seeds, "model"), "Words only, with two seeds", "rnn_grid_seeds")


# ### The RNN on test
# 
# Two seeds of one model can differ as much as the last rows above, so we do not choose among
# those: the grid's winner keeps all three inputs. It is trained afresh for longer, in smaller
# batches and with more dropout. One run could be lucky, so we report every one of several seeds.
# The classification report is the first seed's.

winner = input_steps["+ POS"].tagger
final_shape = winner.shape._replace(dropout=0.25)
final_schedule = Schedule(epochs=8, batch_tokens=1024, learning_rate=0.01)
final_taggers = {
    f"seed {seed}": replace(winner, shape=final_shape, schedule=final_schedule, seed=seed)
    for seed in range(SEED, SEED + 4)
}
finals = run_trials(final_taggers, train, valid, WORKERS)

final_tests = [trial.tagger.predict(test) for trial in finals.values()]
test_scores = pd.DataFrame(entity_scores(test, found) for found in final_tests).add_prefix("test_")
final_table = score_table(finals, "model").drop(columns="seconds").join(test_scores)
show(final_table, f"{best_name(grid)} on words, {', '.join(winner.extras)}")
best_rnn, rnn_test = finals[f"seed {SEED}"], final_tests[0]
results["rnn_report"] = print_report(test, rnn_test)


# @title Plumbing: keeping the networks' figures for results.json.
results["rnn_best"] = {
    "model": best_name(grid),
    "inputs": ["words", *winner.extras],
    "schedule": final_schedule._asdict() | {"dropout": final_shape.dropout},
    "seeds": table_rows(final_table),
    **final_table.mean(numeric_only=True),
    **final_table[["valid_f1", "test_f1"]].std().add_suffix("_spread"),
}
for key, trials in {"rnn_curves": grid, "rnn_final_curves": finals}.items():
    results[key] = {name: table_rows(pd.DataFrame(t.tagger.history_)) for name, t in trials.items()}


# ### Your own sentence
# 
# Again there is no POS column, so we use the network from just before that input was added.

show_entities(input_steps["+ gazetteer"].tagger, "Maria Okafor left Chelsea for a job in Lima.")


# ## My Report
# 
# ### Approach and results
# 
# I treated NER on CoNLL-2003 [1] as giving each token a tag, and compared two ways to supply the
# evidence. The CRF got designed features, added one at a time and then removed by family. The RNN
# got word vectors, in a full grid of 24 models, and then three more inputs. Everything was chosen
# on the validation set, and only then were the two winners scored on the test set.
# 
# Another machine, seed or data set moves the figures. So each claim that a run could overturn has
# a check below it, which shows its figures and says if this run contradicts it.

def check(claim: str, holds: object, figures: Any) -> None:
    """Show whether a claim holds in this run, with the named figures that decide it, in points."""
    evidence = "; ".join(f"{name} {100 * value:.2f}" for name, value in figures.items())
    say(f"{'✔ Holds' if holds else '✘ CONTRADICTED BY THIS RUN'}: {claim} ({evidence}).")
    results.setdefault("claims", []).append(
        {"claim": claim, "holds": bool(holds), "figures": evidence}
    )


headline_rows = [
    {"model": "CRF, stem only", "valid_f1": ablation[features[0].name].f1},
    results["crf_best"] | {"model": "Best CRF"},
    {"model": "Best RNN of the grid, words only", "valid_f1": grid_best.f1},
    results["rnn_best"] | {"model": f"Best RNN, mean of {len(finals)} seeds"},
]
shown = ["model", "valid_f1", "test_precision", "test_recall", "test_f1", "test_f1_spread"]
show(pd.DataFrame(headline_rows)[shown], "Entity scores (spread: deviation over seeds)", "headline")


# **What a model is told matters more than what kind of model it is.** The best RNN beats the best
# CRF, but a network that sees only lower-cased words is behind it, even with pretrained vectors.

results["claims"] = []
rnn_lead = paired_bootstrap(test, crf_test, rnn_test, SEED)
lead_figures = {"lead": rnn_lead["gain"], "low end of its interval": rnn_lead["low"]}
check("The best RNN beats the best CRF on test, beyond noise", rnn_lead["low"] > 0, lead_figures)
words_only = {"RNN on words alone": grid_best.f1, "CRF": best_crf.f1}
check("On words alone the RNN is behind the CRF", grid_best.f1 < best_crf.f1, words_only)


# ### What works for the CRF, and what does not
# 
# With the stem alone the model is a dictionary: precise about words that it has seen, and silent
# about the rest. The POS tag then gives a large gain, because `NNP` is the first hint that an
# unknown word is a name. Yet the full model hardly misses it. Its gain came from being first in
# the queue. **The neighbours and the affixes are what the other features can least replace.**
# 
# **The gazetteer disappoints.** It lists the names that training has already taught far better
# than the new ones, where help is needed, and it has no types.

added, dropped = ablation_table.set_index("feature").gain, drop_table.set_index("dropped").gain
stem_scores = ablation[features[0].name].scores
is_dictionary = stem_scores["precision"] > stem_scores["recall"] + 0.1
check("With the stem alone, precision is far above recall", is_dictionary, stem_scores)
pos = {"added": added.iloc[1], "dropped": dropped["POS and chunk tags"]}
check("POS is worth much early, and little late", pos["added"] > 0.03 > 0.01 > -pos["dropped"], pos)
most_missed = dropped.nsmallest(2).to_dict()
is_as_said = most_missed.keys() == {"neighbours", "prefixes and suffixes"}
check("The neighbours and the affixes are missed most", is_as_said, most_missed)
worth = {"CRF": -dropped["gazetteer"], "RNN": input_table.set_index("inputs").gain["+ gazetteer"]}
check("The gazetteer is worth under a point to either model", max(worth.values()) < 0.01, worth)


# A step that adds nothing has one of three causes, and the table shows the first two.
# 
# 1. **It is known already.** A feature that the word's shape fixes, such as *contains a hyphen*,
#    can do no more than let rare shapes share a weight.
# 2. **It is too rare.** *Upper case, digit and dash* was a sensible idea, for a handful of tokens.
# 3. **It says little about the tag.** Names begin and end sentences, and so do other words.
#    Position matters in combination, as in "a capital, but the first word", and a model that adds
#    weights cannot form that combination by itself.

redundancy = redundancy_table(sentences_of(valid), features)
redundancy["gain"] = redundancy.feature.map(added)
show(redundancy, "The yes-or-no features on the validation set", "redundancy")
flat = redundancy[redundancy.feature != "starts with a capital"].gain.max()
check("But for the first capital, none of them gains a point", flat < 0.01, {"at most": flat})


# ### Generative against discriminative
# 
# Why can we heap up such overlapping features at no great cost? A *generative* tagger, such as a
# hidden Markov model, models how tags produce words, $P(x, y)$. To use twenty features it must
# either model how they depend on each other or pretend that they are independent. If it pretends,
# then a capital, the shape `Xxxxx`, the short shape `Xx` and the tag `NNP` count as four witnesses,
# though they are nearly one, and it becomes sure of wrong answers. The CRF is *discriminative*: it
# models only $P(y \mid x)$, and fits all weights together, so features that say the same thing
# share the credit [2]. The price is that it learns nothing from text without tags. The RNN is
# discriminative too, and gets the benefit of such text second-hand, through GloVe [3]. But it picks
# each tag separately, and has nothing like the CRF's transitions to keep a name in one piece.
# 
# ### What works for the RNN, and what does not
# 
# **Pretrained vectors and case are what count.** Word2Vec trained here is hardly better than a
# random start: 200,000 tokens are too few to learn meanings from, and it has no vector for a word
# outside the training set. Reading in both directions matters too.
# 
# **The LSTM is ahead of the SimpleRNN, but only a little.** Most clues lie within a few words,
# where gates are not needed. That is no accident of the budget: the curves have levelled off, and
# twice the epochs changes little for either cell.

by_cell = grid_table.groupby(["embedding", "cell"], sort=False).valid_f1.mean()
show(by_cell.reset_index(name="best_f1"), "Means over the four sizes", "cells")
start_f1, cell_f1 = by_cell.groupby("embedding").mean(), by_cell.groupby("cell").mean()
over_random = (start_f1 - start_f1["random"]).drop("random").to_dict()
is_pretraining = over_random["pretrained"] > 0.025 and abs(over_random["word2vec"]) < 0.01
check(
    "Pretrained vectors beat a random start by far, and our own do not", is_pretraining, over_random
)
input_gains = input_table.set_index("inputs").gain.dropna()
check("Case is the input that adds most", input_gains.idxmax() == "+ case", input_gains)
changes = pd.Series({name: trial.f1 - small_lstm.f1 for name, trial in designs.items()})
check("Reading forwards only costs over two points", changes["forwards only"] < -0.02, changes[-1:])

lstm_lead = cell_f1["LSTM"] - cell_f1["SimpleRNN"]
check("On average the LSTM leads, by under 1.5 points", 0 < lstm_lead < 0.015, cell_f1)
small_simple = grid[next(name for name in reversed(grid) if "SimpleRNN-32 Dense-32" in name)]
longer = {"LSTM": changes["twice the epochs"]}
longer["SimpleRNN"] = designs["SimpleRNN, twice the epochs"].f1 - small_simple.f1
check("Twice the epochs gains under a point and a half", max(longer.values()) < 0.015, longer)


# ### Which differences are real?
# 
# There are two kinds of noise: the choice of documents, and the luck of training. I trust a
# difference only if it is clear of both. By that rule **the best feature set is one of many that
# are about as good**: the whole search after the last step gains little.

comparisons = {
    "CRF: the search after the last step (valid)": valid_gain(full_crf.found, best_crf.found),
    "RNN: more inputs and training (valid)": valid_gain(grid_best.found, best_rnn.found),
    "RNN over CRF (valid)": valid_gain(best_crf.found, best_rnn.found),
    "RNN over CRF (test)": rnn_lead,
}
comparison_table = pd.DataFrame({"comparison": name, **gain} for name, gain in comparisons.items())
show(comparison_table, "Noise from the choice of documents: 95% intervals", "comparisons")
seed_runs = {"CRF, all features": crf_seeds, "RNN, words only": grid_seeds, "Best RNN": finals}
seed_f1 = pd.DataFrame(
    {"model": m, "f1": t.f1} for m, runs in seed_runs.items() for t in runs.values()
)
seed_noise = seed_f1.groupby("model", sort=False).f1.agg(seeds="size", mean_f1="mean", spread="std")
show(seed_noise.reset_index(), "Noise from training: validation F1 over seeds", "seed_noise")
search_gain = best_crf.f1 - full_crf.f1
check("The search gains under a point and a half", search_gain < 0.015, {"gain": search_gain})


# ### Unknown words, and why test is below validation
# 
# Both models do best on names that training has shown them, so the overall score depends on how
# many of those there are. The validation stories are from the last days of August 1996, right after
# the training stories, and follow the same people and tournaments. The test stories are from
# December, and have far more new names. **That change of mix explains a good part of the fall.**
# Besides, the models were chosen on validation, which flatters that score.
# 
# **The RNN's lead comes from the new names.** Most words that are unknown to the training set are
# not unknown to GloVe. So this is no fair contest of architectures: one model has read six billion
# words, and the other has not.

def overlap(one: Entity, other: Entity) -> bool:
    """Tell whether two entities share a token."""
    return one.start < other.end and other.start < one.end


def outcome(entity: Entity, found: Sequence[Entity]) -> str:
    """Say what became of a true entity."""
    if entity in found:
        return "right"
    if any(other[:2] == entity[:2] for other in found):
        return "wrong type"
    return "wrong boundary" if any(overlap(entity, other) for other in found) else "missed"


def excerpt(entity: Entity, others: Sequence[Entity], reach: int) -> slice:
    """Choose about `reach` words on each side of an entity, without cutting any of `others`."""
    start, end = max(entity.start - reach, 0), entity.end + reach
    while cut := [e for e in others if e.start < start < e.end or e.start < end < e.end]:
        start, end = min(start, cut[0].start), max(end, cut[0].end)
    return slice(start, end)


FAMILIARITY = ("seen as an entity", "known words, new name", "has an unknown word")


def entity_outcomes(
    train: list[Document], documents: list[Document], models: Mapping[str, Prediction]
) -> pd.DataFrame:
    """Make a row for each true entity: how well training knew it, and each model's outcome."""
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
    """Show some rows of `entity_outcomes`: every true entity nearby, and each model's answer."""
    sentences, examples = sentences_of(documents), []
    for index, entity in zip(rows["sentence"], rows["entity"], strict=True):
        sentence = sentences[index]
        truth = bracketed(sentence.words, sentence.entities)[excerpt(entity, sentence.entities, 5)]
        example = {"truth": " ".join(truth), "entity": sentence.text(entity)}
        for model, found in models.items():
            answers = [f"[{sentence.text(e)}]{e.label}" for e in found[index] if overlap(e, entity)]
            example[model] = " ".join(answers) or "nothing"
        examples.append(example)
    return pd.DataFrame(examples, columns=["truth", "entity", *models])


test_answers = {"CRF": crf_test, "RNN": rnn_test}
on_test = entity_outcomes(train, test, test_answers)
on_valid = entity_outcomes(train, valid, {"CRF": best_crf.found, "RNN": best_rnn.found})
familiarity = pd.DataFrame(
    {"split": split, "entity": level, "share": len(group) / len(rows)}
    | {"gazetteer_coverage": group.text.map(lambda text: text in gazetteer).mean()}
    | {f"{model}_recall": (group[model] == "right").mean() for model in test_answers}
    for split, rows in {"valid": on_valid, "test": on_test}.items()
    for level, group in rows.groupby("familiarity")
)
show(familiarity, "Recall by how well the training set knows an entity", "familiarity")

by_split = familiarity.set_index(["split", "entity"]).unstack("split").reindex(FAMILIARITY)
recall_gap = pd.DataFrame(
    {
        "model": model,
        "valid_recall": (by_split.share.valid * by_split[f"{model}_recall"].valid).sum(),
        "recall_with_test_mix": (by_split.share.test * by_split[f"{model}_recall"].valid).sum(),
        "test_recall": (by_split.share.test * by_split[f"{model}_recall"].test).sum(),
    }
    for model in test_answers
)
show(recall_gap, "Validation's recall in each group, with the test set's mix", "recall_gap")


falls = recall_gap.set_index("model").diff(-1, axis="columns")  # from each column to the next
explained = falls.valid_recall / (falls.valid_recall + falls.recall_with_test_mix)
check("The mix explains over 30% of the fall in recall", explained.min() > 0.3, explained)
lead = by_split.RNN_recall.test - by_split.CRF_recall.test
check("The RNN leads least on seen names", lead.idxmin() == FAMILIARITY[0], lead)
listed_share = by_split.gazetteer_coverage.test
is_lopsided = listed_share.iloc[0] > 1.5 * listed_share.iloc[1:].max()
check("The gazetteer lists seen names far better than new ones", is_lopsided, listed_share)


# ### Real mistakes
# 
# Both models are better at finding names than at typing them. And many entities are wrong in only
# one of the two, so each has something to teach the other.

outcome_counts = pd.DataFrame({model: on_test[model].value_counts() for model in test_answers})
kinds = (
    outcome_counts.reindex(["right", "wrong type", "wrong boundary", "missed"])
    .fillna(0)
    .astype(int)
)
show(kinds.T.reset_index(names="model"), "What became of the test set's entities", "mistake_kinds")
excess = (kinds.loc["wrong type"] - kinds.loc["missed"]) / len(on_test)
check("More entities get a wrong type than are missed altogether", excess.min() > 0, excess)

crf_wrong, rnn_wrong = on_test.CRF != "right", on_test.RNN != "right"
mistake_groups = {
    "Only the CRF is wrong": on_test[crf_wrong & ~rnn_wrong],
    "Only the RNN is wrong": on_test[rnn_wrong & ~crf_wrong],
    "Both are wrong": on_test[crf_wrong & rnn_wrong],
}
results["mistakes"] = {}
for title, mistakes in mistake_groups.items():
    drawn = mistake_examples(mistakes.sample(frac=1, random_state=SEED).head(5), test, test_answers)
    show(drawn, f"{title}: {len(mistakes):,} entities, of which these were drawn at random")
    results["mistakes"][title] = {"count": len(mistakes), "examples": table_rows(drawn)}
in_one = (crf_wrong ^ rnn_wrong).sum() / max((crf_wrong | rnn_wrong).sum(), 1)
check("Over a third of the mistakes are one model's alone", in_one > 1 / 3, {"share": in_one})


# The draw differs from run to run, so read it with four questions. Did the model go by appearances,
# where it lacked knowledge? Did the RNN break a name in two, since it picks each tag separately?
# Would the rest of the story have settled it, which neither model reads? Or is the label itself
# wrong? Wang et al. [4] found label mistakes in about one test sentence in twenty.
# 
# Next I would give the CRF the word vectors, and give both models the rest of the story.
# 
# ### Record of this run

# @title Plumbing: Recording which code ran, so that results are never handed in beside other code.

RECORD_START = "Checksums of the cells that ran:"


def code_checksum(source: str) -> str:
    """Return a short checksum of a cell's code, whatever its empty lines and lines of comment."""
    lines = [line.rstrip() for line in source.split("\n") if line.strip()[:1] not in ("", "#")]
    return format(crc32("\n".join(lines).encode(errors="replace")) >> 8, "06x")


def print_run_record() -> None:
    """In a notebook, print the checksum of every cell that has run, in order."""
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        print(RECORD_START, *map(code_checksum, shell.history_manager.input_hist_raw))


show(pd.DataFrame(results["claims"]), "The report's claims, and whether this run bears them out")
libraries = ["sklearn-crfsuite", "nltk", "tensorflow", "keras", "gensim", "seqeval", "numpy"]
results["versions"] = {"python": platform.python_version()} | {n: version(n) for n in libraries}
results.update(sample=SAMPLE_RUN, seed=SEED, seconds=round(time.time() - started, 1))
write_file(RESULTS_FILE, json.dumps(results, indent=1).encode())
print_run_record()
say(", ".join(f"{name} {number}" for name, number in results["versions"].items()) + ".")
print(f"Run of {run_name} finished in {results['seconds'] / 60:.1f} minutes, with seed {SEED}.")


# ### References
# 
# 1. E. F. Tjong Kim Sang and F. De Meulder (2003). *Introduction to the CoNLL-2003 Shared Task:
#    Language-Independent Named Entity Recognition.* CoNLL 2003, pages 142–147. Text by Reuters.
# 2. C. Sutton and A. McCallum (2007). *An Introduction to Conditional Random Fields for Relational
#    Learning*, section 1.2.3.
# 3. J. Pennington, R. Socher and C. Manning (2014). *GloVe: Global Vectors for Word
#    Representation.* The vectors, described at <https://github.com/stanfordnlp/GloVe>.
# 4. Z. Wang, J. Shang, L. Liu, L. Lu, J. Liu and J. Han (2019). *CrossWeigh: Training Named Entity
#    Tagger from Imperfect Annotations.* EMNLP 2019.
# 5. Wikipedia's contributors. English Wikipedia, CC BY-SA. The source of the gazetteer.
