"""The trained pipeline: from tweets' tokens, through every stage, to typed entities."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.segmenting import Segmented
from nerlab.corpus.types import Array
from nerlab.models.calibration import sigmoid
from nerlab.models.compiled_crf import CompiledCrf
from nerlab.models.decoding import Decoding, Spans
from nerlab.student.model import Student
from nerlab.tweets.capitals import cap_column, capital_clues, informativeness
from nerlab.tweets.classifier import Clues, gather_clues, type_probabilities
from nerlab.tweets.decision import Decision
from nerlab.tweets.evidence import TweetEvidence
from nerlab.tweets.mentions import Mentions
from nerlab.tweets.stages import Stage
from nerlab.tweets.tokens import segment_tweets

SPAN_TEMPERATURE = 3.0


class Pipeline:
    """`learned` has the "news" models, and gains an entry for each stage as that is trained."""

    by_line = True

    def __init__(self, lexicon: dict[str, Any], learned: dict[str, Any]) -> None:
        self.lexicon, self.learned = lexicon, learned
        self.news = {
            name: (CompiledCrf if "templates" in model else Student)(lexicon, learned=model)
            for name, model in learned["news"].items()
        }
        self.stages = {name: Stage(stage) for name, stage in learned.get("stages", {}).items()}
        self.most_tags = max((len(s.learned["tags"]) for s in self.stages.values()), default=0)

    @property
    def labels(self) -> list[str]:
        return list(self.learned["classifier"]["labels"])

    def segment(self, texts: Sequence[str]) -> Segmented:
        return segment_tweets(texts)

    def evidence(self, text: FlatText) -> TweetEvidence:
        return TweetEvidence(text, self.lexicon, self.news)

    def annotated(self, text: FlatText) -> TweetEvidence:
        """The evidence with the answers of T-POS, T-CHUNK and T-CAP."""
        evidence = self.evidence(text)
        for column in ("pos", "chunk"):
            evidence.tokens[column] = self.stages[column].tags(evidence)
        values = informativeness(self.learned["capitals"], capital_clues(evidence))
        evidence.tokens["cap"] = cap_column(values, evidence)
        return evidence

    def mentions(self, evidence: TweetEvidence, spans: Decoding | Spans) -> Mentions:
        return Mentions(evidence, spans.start, spans.end, self.lexicon["freebase"])

    def clues(self, mentions: Mentions) -> Clues:
        return gather_clues(mentions, self.lexicon["vectors"], self.learned["topics"])

    def classify(self, mentions: Mentions) -> Array:
        return type_probabilities(self.learned["classifier"], self.clues(mentions))

    def typed(
        self, evidence: TweetEvidence, found: Decoding, classify: Callable[[Mentions], Array]
    ) -> Spans:
        """Each span with its likeliest type, and the product of the two stages' probabilities."""
        types = classify(self.mentions(evidence, found))
        chance = sigmoid(found.log_odds(SPAN_TEMPERATURE)) * types.max(axis=1)
        return Spans(found.start, found.end, np.array(self.labels, object)[types.argmax(1)], chance)

    def spans(self, text: FlatText, with_confidence: bool = True) -> Spans:
        evidence, decision = self.annotated(text), Decision(*self.learned["decision"])
        stage = self.stages["spans"]
        found = stage.decode(evidence, stage.scores(evidence), decision.boldness)
        return decision.apply(self.typed(evidence, found, self.classify))
