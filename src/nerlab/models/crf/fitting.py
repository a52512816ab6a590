"""How the default CRF is trained: from nothing, or on top of the bundled network."""

import numpy as np

from nerlab.corpus.types import Array, Document
from nerlab.decoding.decoding import Chain
from nerlab.decoding.transitions import bioes_tags, legal_transitions, within_sentences
from nerlab.features.templates import TokenFeatures
from nerlab.models.chain import numbered_tags
from nerlab.models.crf.trainer import Attributes, Examples, Schedule, number_attributes, train_crf
from nerlab.models.crf.transfer import TRANSFER_TEMPLATES, TransferFeatures
from nerlab.models.crf.weights import CrfWeights

OUTSIDE_WEIGHT = 0.05  # an attribute that is seen just once, outside any entity, gets no weights
MAX_WEIGHTS = 100_000_000  # attributes times tags, at eight bytes each while they are trained
FROM_NOTHING = Schedule(epochs=8, rate=0.2, dropout=0.3, margin=2.0, miss_margin=2.0)
TRANSFER = Schedule(30, rate=0.1, dropout=0.5, margin=5.0, miss_margin=2.0, shares_weights=True)
TRANSFER_READINGS = 150_000  # tokens over all epochs, so that a larger corpus gets fewer


def frequent_attributes(
    features: TokenFeatures, templates: list[str], tags: list[str], truth: Array
) -> Attributes:
    """Number the attributes that are worth their weights."""
    token_weights = np.where(np.equal(tags, "O"), OUTSIDE_WEIGHT, 1)[truth]
    limit = MAX_WEIGHTS // len(tags)
    attributes = number_attributes(templates, features.keys, token_weights, OUTSIDE_WEIGHT, limit)
    features.values.clear()  # training needs the memory
    return attributes


def fit_transfer(
    features: TransferFeatures, corpus: list[Document], templates: list[str], seed: int
) -> CrfWeights:
    """Train on a small corpus, which may lack some tags and cannot teach which may follow which."""
    seen, numbers = numbered_tags(corpus, "BIOES")
    tags, bounds = bioes_tags(sorted({tag[2:] for tag in seen} - {""})), features.text.bounds
    truth, templates = (
        np.array(list(map(tags.index, seen)))[numbers],
        templates + TRANSFER_TEMPLATES,
    )
    edges = within_sentences(np.zeros((len(truth), len(tags)), np.float32), tags, bounds)
    attributes = frequent_attributes(features, templates, tags, truth)
    epochs = min(max(TRANSFER_READINGS // len(truth), FROM_NOTHING.epochs), TRANSFER.epochs)
    examples = Examples(attributes, truth, edges, bounds, features.dense)
    start = Chain(tags, legal_transitions(tags))
    return train_crf(examples, start, templates, TRANSFER._replace(epochs=epochs), seed)


def fit_weights(
    features: TokenFeatures, corpus: list[Document], templates: list[str], seed: int
) -> CrfWeights:
    """Train on a corpus, given its features."""
    if isinstance(features, TransferFeatures):
        return fit_transfer(features, corpus, templates, seed)
    (tags, truth), bounds = numbered_tags(corpus, "BIOES"), features.text.bounds
    attributes = frequent_attributes(features, templates, tags, truth)
    del features  # its arrays are large
    no_base_scores = np.broadcast_to(np.float32(0), (len(truth), len(tags)))
    examples = Examples(attributes, truth, no_base_scores, bounds)
    return train_crf(
        examples, Chain(tags, np.zeros((len(tags),) * 2)), templates, FROM_NOTHING, seed
    )
