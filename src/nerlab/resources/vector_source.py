"""Getting pretrained word vectors with gensim."""

import json
import re
import zlib
from pathlib import Path
from urllib.request import urlopen

import gensim.downloader
import numpy as np
from gensim.models import KeyedVectors

from nerlab.errors import InputError
from nerlab.resources.download import try_download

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
