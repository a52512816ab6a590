"""What pretrained tables know of each word of the lexicon. The student squeezes it into a code."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from nerlab.corpus.flat import owners
from nerlab.corpus.types import Array
from nerlab.features.keys import find_rows, text_keys
from nerlab.features.templates import Lexicon
from nerlab.models.transformer.network import TransformerWeights
from nerlab.resources.vectors import Vectors

CAPITALISED_SIZE, LOWER_SIZE = 128, 48  # principal components of the pieces' embeddings


def piece_means(words: list[str], teacher: TransformerWeights, embeddings: Array) -> Array:
    """Return the mean of the embeddings of each word's pieces."""
    cut = teacher.splitter.encode_batch_fast([f" {w}" for w in words], add_special_tokens=False)
    pieces = [encoding.ids for encoding in cut]
    lengths = np.array(list(map(len, pieces)))
    word, piece = owners(lengths), np.fromiter(chain.from_iterable(pieces), int)
    shares = (1 / lengths[word]).astype(np.float32)
    return np.asarray(
        csr_array((shares, (word, piece)), (len(words), len(embeddings))) @ embeddings
    )


def word_knowledge(lexicon: Lexicon, vectors: Vectors, teacher: TransformerWeights) -> Array:
    """Return a row for each of the lexicon's: the word's vector, then its pieces' embeddings.

    The pieces are taken with a capital and without, as `Apple` and `apple` mean different things.
    """
    embeddings = (
        teacher.network.encoder.get_input_embeddings().weight.detach().float().cpu().numpy()
    )
    size = min(CAPITALISED_SIZE, *embeddings.shape)
    embeddings = PCA(size, whiten=True, random_state=0).fit_transform(embeddings) / 2
    parts = [
        vectors.table,
        piece_means([word.capitalize() for word in vectors.words], teacher, embeddings),
        piece_means(vectors.words, teacher, embeddings[:, :LOWER_SIZE]),
    ]
    known, keys = np.hstack(parts, dtype=np.float16), lexicon["words"]["keys"]
    table = np.zeros((len(keys) + 1, known.shape[1]), np.float16)
    table[find_rows(keys, text_keys(vectors.words))] = known
    table[-1] = 0
    return table
