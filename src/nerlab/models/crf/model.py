"""The CRF that `nerlab train` fits unless it is told otherwise."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.statistics import entity_counts
from nerlab.corpus.types import Array, Document, sentences_of
from nerlab.decoding.transitions import within_sentences
from nerlab.features.casing import lower_cased
from nerlab.features.template_sets import strong_templates
from nerlab.features.templates import TokenFeatures
from nerlab.models.augmentation import typo_copies
from nerlab.models.chain import ChainModel
from nerlab.models.crf.transfer import TransferFeatures
from nerlab.models.crf.weights import CrfWeights
from nerlab.models.distilled.model import Student
from nerlab.models.model_file import bundled_model

WORTH_WORKERS = 200_000  # tokens times types; less is learnt before a worker has started
MAX_SHARED_TOKENS = 700_000  # beyond this, two workers at once would need over 4 GB
MAX_TRANSFER_TOKENS = 100_000  # a larger corpus needs the network less, and it costs speed


@dataclass(kw_only=True)
class Crf(ChainModel[CrfWeights]):
    """A CRF over templates, whose `resources` are a lexicon: by default the bundled model's.

    On a small corpus it then takes that model's "network" as a resource too, and reads its answers.
    """

    templates: list[str] = field(default_factory=strong_templates)
    typos: bool = True  # add copies of the text with misspelt names, as if those were new
    caseless: bool = True  # train a second set of weights, for text without useful capitals
    state_type = CrfWeights

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        from joblib import cpu_count, delayed

        from nerlab.workers import worker_pool

        tokens = sum(len(sentence.words) for sentence in sentences_of(train))
        self.resources = self.resources or bundled_resources(tokens <= MAX_TRANSFER_TOKENS)
        casings = ["cased", "caseless"] if self.caseless else ["cased"]
        is_shared = WORTH_WORKERS / max(len(entity_counts(train)), 4) < tokens <= MAX_SHARED_TOKENS
        pool = worker_pool(min(len(casings), cpu_count()) if is_shared else 1)
        self.state_, *others = pool(delayed(self.fit_casing)(train, casing) for casing in casings)
        self.caseless_state_ = others[0] if others else None

    def fit_casing(self, train: list[Document], casing: str) -> CrfWeights:
        """Train the weights for "cased" or for "caseless" text."""
        from nerlab.models.crf.fitting import fit_weights  # tagging needs no pandas

        corpus = train + typo_copies(train, self.seed) if self.typos else train
        text = flatten(lower_cased(corpus) if casing == "caseless" else corpus)
        weights = fit_weights(self.features(text), corpus, self.templates, self.seed)
        self.note(f"  {casing} CRF: done")
        return weights

    @cached_property
    def network(self) -> Student:
        """Return the network among the resources."""
        return Student.from_stored(self.resources["network"], self.resources)

    def by_casing(self) -> dict[str, Self]:
        if "network" in self.resources:
            _ = self.network  # built now, so that both models share it
        return super().by_casing()

    def features(self, text: FlatText) -> TokenFeatures:
        """Return what the templates can read."""
        if "network" in self.resources:
            return TransferFeatures(text, self.resources, self.network)
        return TokenFeatures(text, self.resources)

    def scores(self, text: FlatText) -> Array:
        features, state = self.features(text), self.state_
        scores = state.scores(features)
        if isinstance(features, TransferFeatures):
            scores += features.dense @ state.dense_weights
            within_sentences(scores, state.tags, text.bounds)
        return scores


def bundled_resources(with_network: bool) -> dict[str, Any]:
    """Return the bundled model's lexicon, and perhaps all that `TransferFeatures` needs."""
    bundled = bundled_model()
    if with_network:
        return bundled.resources | {"network": bundled.to_stored()}
    return {name: bundled.resources[name] for name in ("words", "names")}
