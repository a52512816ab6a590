"""Logistic regression on one token at a time: its lemma and its part of speech."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import nltk
import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Chain
from nerlab.errors import InputError
from nerlab.models.chain import ChainModel, numbered_tags
from nerlab.resources.folder import download_folder
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.wordnet import load_wordnet

UNK = "UNK"  # cannot clash with a lemma, since those are in lower case
WORDNET_POS = {"J": "a", "V": "v", "R": "r"}  # all else is looked up as a noun
Analysis = tuple[str, str]  # a lemma and a POS tag


def analyse(text: FlatText) -> list[Analysis]:
    """Lower-case the tokens, tag each sentence, and look up each lemma under its POS."""
    tokens = np.array([word.lower() for word in text.words], object)[text.word].tolist()
    find_nltk_data("taggers/averaged_perceptron_tagger_eng", download_folder())
    tagged = nltk.pos_tag_sents([tokens[start:end] for start, end in pairwise(text.bounds)])
    lemma = cache(load_wordnet(download_folder()).lemmatize)
    return [(lemma(w, WORDNET_POS.get(pos[0], "n")), pos) for s in tagged for w, pos in s]


def one_hot(analyses: list[Analysis], lemmas: list[str], pos_tags: list[str]) -> csr_array:
    """Return a sparse matrix of shape (tokens, lemmas + POS tags)."""
    by_lemma = {lemma: index for index, lemma in enumerate(lemmas)}
    by_pos = {pos: index for index, pos in enumerate(pos_tags, len(lemmas))}
    columns = np.array([(by_lemma.get(w, by_lemma[UNK]), by_pos.get(p, -1)) for w, p in analyses])
    rows, known = np.nonzero(columns.reshape(-1, 2) >= 0)[0], columns[columns >= 0]
    shape = len(analyses), len(lemmas) + len(pos_tags)
    return csr_array((np.ones(len(known)), (rows, known.astype(int))), shape)


@dataclass
class TokenWeights(Chain):
    """The two vocabularies, weights of shape (lemmas + POS tags, tags), and a bias for each tag."""

    lemmas: list[str]
    pos_tags: list[str]
    weights: Array
    bias: Array


@dataclass(kw_only=True)
class TokenClassifier(ChainModel[TokenWeights]):
    """Its only view of the context is the POS tag, which NLTK chose from the whole sentence."""

    state_type = TokenWeights

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        analyses, (tags, truth) = analyse(flatten(train)), numbered_tags(train, "BIO")
        if len(tags) < 2:
            raise InputError("a classifier needs at least two different tags to learn from")
        frequency = Counter(lemma for lemma, _ in analyses)
        # Equal examples become one with a weight: the same fit, in a fraction of the time.
        examples = Counter(zip(analyses, truth.tolist(), strict=True))
        # A lemma that occurs once is also shown as UNK, so that UNK learns what rare words are.
        examples.update([((UNK, pos), tag) for (w, pos), tag in examples if frequency[w] == 1])
        lemmas, pos_tags = [UNK, *frequency], sorted({pos for _, pos in analyses})
        inputs, targets = zip(*examples, strict=True)
        model = LogisticRegression(C=10, max_iter=500, solver="newton-cg")
        model.fit(one_hot(list(inputs), lemmas, pos_tags), targets, list(examples.values()))
        # With two tags scikit-learn keeps only the second's weights; the first's are zero.
        missing = len(tags) - len(model.coef_)
        weights = np.pad(model.coef_.T, [(0, 0), (missing, 0)])
        free, bias = np.zeros((len(tags), len(tags))), np.pad(model.intercept_, (missing, 0))
        self.state_ = TokenWeights(tags, free, lemmas, pos_tags, weights, bias)

    def scores(self, text: FlatText) -> Array:
        inputs = one_hot(analyse(text), self.state_.lemmas, self.state_.pos_tags)
        return np.asarray(inputs @ self.state_.weights + self.state_.bias)
