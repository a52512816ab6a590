"""The trained pipeline: from tweets' tokens, through every stage, to typed entities."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.decoding.calibration import sigmoid
from nerlab.decoding.decoding import Decoding, Lattice
from nerlab.decoding.spans import Spans
from nerlab.features.keys import text_keys
from nerlab.models.crf.weights import CrfWeights
from nerlab.models.tweets.capitals import CapitalsSvm, cap_column, capital_features
from nerlab.models.tweets.classifier import FeatureMatrix, TypeClassifier, mention_features
from nerlab.models.tweets.decision import Decision
from nerlab.models.tweets.features import Mentions, NewsModel, TweetFeatures
from nerlab.models.tweets.topics import Topics

SPAN_TEMPERATURE = 3.0


def best_tag_keys(stage: CrfWeights, features: TweetFeatures, scores: Array | None = None) -> Array:
    """Return the key of each token's best tag, under the stage's own scores or the given ones."""
    scores = stage.scores(features) if scores is None else scores
    return np.asarray(text_keys(stage.tags)[stage.best_path(scores, features.bounds)])


def decode_spans(
    stage: CrfWeights, features: TweetFeatures, scores: Array, o_penalty: float = 0.0
) -> Decoding:
    """Find the spans that the scores spell, once `o_penalty` is taken from those of `O`."""
    outside = np.equal(stage.tags, "O").astype(np.float32)
    return Decoding(stage, Lattice.whole(scores - o_penalty * outside, features.bounds))


@dataclass
class Pipeline:
    """The lexicon and the news model; training then fills in one stage after another."""

    lexicon: dict[str, Any]
    news: NewsModel
    stages: dict[str, CrfWeights] = field(default_factory=dict)  # "pos", "chunk" and "spans"
    capitals: CapitalsSvm = field(init=False)
    topics: Topics = field(init=False)
    classifier: TypeClassifier = field(init=False)
    decision: Decision = field(init=False)

    def features(self, text: FlatText) -> TweetFeatures:
        """Compute the columns that need no trained stage."""
        return TweetFeatures(text, self.lexicon, self.news)

    def annotated(self, text: FlatText) -> TweetFeatures:
        """Compute those, and add the answers of T-POS, T-CHUNK and T-CAP."""
        features = self.features(text)
        for column in ("pos", "chunk"):
            features.tokens[column] = best_tag_keys(self.stages[column], features)
        values = self.capitals.decision_values(capital_features(features))
        features.tokens["cap"] = cap_column(values, features)
        return features

    def mentions(self, features: TweetFeatures, spans: Decoding | Spans) -> Mentions:
        """Look the spans up in Freebase, and find the words in and around them."""
        return Mentions(features, spans.start, spans.end, self.lexicon["freebase"])

    def matrix(self, mentions: Mentions) -> FeatureMatrix:
        """Return what the type classifier reads of each mention."""
        return mention_features(mentions, self.lexicon["vectors"], self.topics)

    def classify(self, mentions: Mentions) -> Array:
        """Return each type's probability, of shape (mentions, labels)."""
        return self.classifier.probabilities(self.matrix(mentions))

    def propose(
        self,
        features: TweetFeatures,
        scores: Array,
        o_penalty: float,
        classify: Callable[[Mentions], Array] | None = None,
    ) -> Spans:
        """Find spans and type them; the confidence is the product of the two probabilities."""
        found = decode_spans(self.stages["spans"], features, scores, o_penalty)
        types = (classify or self.classify)(self.mentions(features, found))
        chance = sigmoid(found.log_odds(SPAN_TEMPERATURE)) * types.max(axis=1)
        labels = np.array(self.classifier.labels, object)[types.argmax(axis=1)]
        return Spans(found.start, found.end, labels, chance)

    def spans(self, text: FlatText) -> Spans:
        """Run every stage, and return the entities that are sure enough."""
        features = self.annotated(text)
        scores = self.stages["spans"].scores(features)
        return self.decision.apply(self.propose(features, scores, self.decision.o_penalty))
