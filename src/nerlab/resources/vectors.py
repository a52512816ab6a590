"""Word vectors as a plain table, for the library's models."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nerlab.archives import DAMAGED, from_archive, to_archive
from nerlab.corpus.types import Array
from nerlab.files import write_file
from nerlab.resources.folder import download_folder

DEFAULT_VECTORS = "glove-wiki-gigaword-50"


class Vectors(NamedTuple):
    """Word vectors: `table[i]` belongs to `words[i]`."""

    words: list[str]
    table: Array


def vector_rows(vectors: Vectors) -> dict[str, int]:
    """Return each lower-cased word's row; where `Apple` and `apple` both have one, the first."""
    words = vectors.words
    return dict(zip(map(str.lower, reversed(words)), reversed(range(len(words))), strict=True))


def load_vectors(name: str | Path = DEFAULT_VECTORS) -> Vectors:
    """Read a file of vectors, or a `gensim.downloader` model, whose text is parsed only once."""
    is_own_file = Path(name).expanduser().is_file()
    parsed = download_folder() / "gensim-data" / f"{Path(name).name}.npz"
    if not is_own_file and Path(name).name == name:
        with suppress(OSError, *DAMAGED):
            return Vectors(*from_archive(parsed.read_bytes()))
    from nerlab.resources.vector_source import find_vectors, read_vectors  # gensim is slow to load

    keyed = read_vectors(find_vectors(str(name), download_folder()))
    rows = [row for row, word in enumerate(keyed.index_to_key) if word]  # a repeat's row is empty
    vectors = Vectors([keyed.index_to_key[row] for row in rows], keyed.vectors[rows])
    if not is_own_file:
        with suppress(OSError):  # the download folder may be read-only
            write_file(parsed, to_archive(vectors))
    return vectors
