"""The CRF that `nerlab train` fits unless it is told otherwise."""

from dataclasses import dataclass, field

import numpy as np

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Array, Document, sentences_of
from nerlab.decoding.decoding import Chain
from nerlab.features.casing import lower_cased
from nerlab.features.template_sets import strong_templates
from nerlab.features.templates import TokenFeatures
from nerlab.models.augmentation import typo_copies
from nerlab.models.chain import ChainModel, numbered_tags
from nerlab.models.crf.weights import CrfWeights
from nerlab.models.model_file import bundled_model

OUTSIDE_WEIGHT = 0.05  # an attribute that is seen just once, outside any entity, gets no weights
MAX_WEIGHTS = 100_000_000  # attributes times tags, at eight bytes each while they are trained
WORTH_WORKERS = 200_000  # tokens times types; less is learnt before a worker has started
MAX_SHARED_TOKENS = 700_000  # beyond this, two workers at once would need over 4 GB


@dataclass(kw_only=True)
class Crf(ChainModel[CrfWeights]):
    """A CRF over templates, whose `resources` are a lexicon: by default the bundled model's."""

    templates: list[str] = field(default_factory=strong_templates)
    typos: bool = True  # add copies of the text with misspelt names, as if those were new
    caseless: bool = True  # train a second set of weights, for text without useful capitals
    state_type = CrfWeights

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        from joblib import cpu_count, delayed

        from nerlab.workers import worker_pool

        self.resources = self.resources or bundled_model().resources
        casings = ["cased", "caseless"] if self.caseless else ["cased"]
        tokens = sum(len(sentence.words) for sentence in sentences_of(train))
        is_shared = WORTH_WORKERS / max(len(entity_counts(train)), 4) < tokens <= MAX_SHARED_TOKENS
        pool = worker_pool(min(len(casings), cpu_count()) if is_shared else 1)
        self.state_, *others = pool(delayed(self.fit_weights)(train, casing) for casing in casings)
        self.caseless_state_ = others[0] if others else None

    def fit_weights(self, train: list[Document], casing: str) -> CrfWeights:
        """Train the weights for "cased" or for "caseless" text."""
        from nerlab.models.crf.trainer import (
            Examples,
            Schedule,
            number_attributes,  # tagging needs no pandas
            train_crf,
        )

        corpus = train + typo_copies(train, self.seed) if self.typos else train
        text = flatten(lower_cased(corpus) if casing == "caseless" else corpus)
        tags, truth = numbered_tags(corpus, "BIOES")
        attributes = number_attributes(
            self.templates,
            TokenFeatures(text, self.resources).keys,
            np.where(np.equal(tags, "O"), OUTSIDE_WEIGHT, 1)[truth],
            min_count=OUTSIDE_WEIGHT,
            limit=MAX_WEIGHTS // len(tags),
        )
        no_base_scores = np.broadcast_to(np.float32(0), (len(truth), len(tags)))
        examples = Examples(attributes, truth, no_base_scores, text.bounds)
        schedule = Schedule(epochs=8, rate=0.2, dropout=0.3, margin=2.0, miss_margin=2.0)
        start = Chain(tags, np.zeros((len(tags), len(tags))))
        weights = train_crf(examples, start, self.templates, schedule, self.seed)
        self.note(f"  {casing} CRF: done")
        return weights

    def scores(self, text: FlatText) -> Array:
        return self.score_features(TokenFeatures(text, self.resources))

    def score_features(self, features: TokenFeatures) -> Array:
        """Return the scores for features that are at hand, as when several models share them."""
        return self.state_.scores(features)
