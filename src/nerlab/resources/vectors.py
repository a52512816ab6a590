"""Finding and reading pretrained word vectors."""

import hashlib
import logging
import re
import zlib
from collections.abc import Iterable
from importlib import import_module
from itertools import chain, islice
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
