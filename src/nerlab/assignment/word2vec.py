"""Word vectors learnt from our own training text."""

from gensim.models import KeyedVectors, Word2Vec

from nerlab.assignment.rnn_inputs import plain_words
from nerlab.corpus.types import Document, sentences_of


def train_word2vec(documents: list[Document], size: int, seed: int) -> KeyedVectors:
    """Train skip-gram from scratch: a word's vector learns to predict the words near it."""
    text = [plain_words(sentence) for sentence in sentences_of(documents)]
    # A narrow window groups words by their role, not their topic. One thread makes it repeatable.
    model = Word2Vec(
        text, vector_size=size, sg=1, window=2, min_count=2, epochs=10, seed=seed, workers=1
    )
    return model.wv
