"""Finding and reading pretrained word vectors."""

import hashlib
import logging
import re
import zlib
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerlab.errors import DataUnavailable, InputError
from nerlab.resources.conll_source import Source
from nerlab.resources.download import patient_sockets
from nerlab.resources.page_files import numbered_lines

MAX_VECTOR_WORDS = 500_000  # files list the commonest words first; the rest is not read


class Vectors(NamedTuple):
    """Word vectors: `table[i]` belongs to `words[i]`."""

    words: list[str]
    table: NDArray[np.float32]


def vector_rows(vectors: Vectors | None) -> dict[str, int]:
    """The row of each lower-cased word; where `Apple` and `apple` both have one, the first."""
    words = vectors.words if vectors else []
    return dict(zip(map(str.lower, reversed(words)), reversed(range(len(words))), strict=True))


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
    words: list[str] = []
    rows: list[NDArray[np.float32]] = []
    for number, line in islice(numbered_lines(path), MAX_VECTOR_WORDS):
        if not words and re.fullmatch(r"\d+\s+\d+", line):
            continue  # word2vec's header: the numbers of words and of dimensions
        size = len(rows[0]) if rows else -1
        # Count from the right: a few of GloVe's words have a space in them.
        word, *numbers = line.replace("\t", " ").rsplit(" ", size)
        try:
            rows.append(np.asarray_chkfinite(numbers, dtype=np.float32))
            one_too_many = " " in word and re.search(r" -?\d[\d.e-]*$", word)
            if not numbers or len(numbers) != len(rows[0]) or one_too_many:
                raise ValueError
        except ValueError:
            expected = f"a word and {size if words else 'its'} numbers"
            raise InputError(f"{path}, line {number}: expected {expected}") from None
        words.append(word)
    if not words:
        raise InputError(f"{path}: the file holds no word vectors")
    return Vectors(words, np.stack(rows))
