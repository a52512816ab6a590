"""The tweet pipeline as a kind of model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, cast

from nerlab.corpus.flat import FlatText
from nerlab.corpus.segmenting import Segmented
from nerlab.corpus.types import Document, sentences_of
from nerlab.decoding.spans import Spans, as_prediction
from nerlab.evaluation.counts import span_scores
from nerlab.models.base import Model, Scores, state_dict
from nerlab.models.crf.weights import CrfWeights
from nerlab.models.model_file import bundled_model
from nerlab.models.registry import kind_of, model_class
from nerlab.models.tweets.capitals import CapitalsSvm
from nerlab.models.tweets.classifier import TypeClassifier
from nerlab.models.tweets.decision import Decision
from nerlab.models.tweets.features import NewsModel
from nerlab.models.tweets.pipeline import Pipeline
from nerlab.models.tweets.tokens import segment_tweets
from nerlab.models.tweets.topics import Topics
from nerlab.resources.folder import download_folder
from nerlab.resources.vectors import DEFAULT_VECTORS

if TYPE_CHECKING:
    from nerlab.models.tweets.resources import TweetResources

STOCK_WORDS = 4  # as in `easy like Sunday morning`


@dataclass(kw_only=True)
class TweetModel(Model):
    """Each sentence is one tweet. Training fetches public data, unless that is `prepared`."""

    vectors: str = DEFAULT_VECTORS
    prepared: "TweetResources | None" = field(default=None, repr=False)
    pipeline_: Pipeline = field(init=False, repr=False)
    by_line = cross_validates = True
    max_training_tokens = 500_000  # eight times WNUT-17; the pipeline needs more memory a token

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        from nerlab.models.tweets.corpora import identity  # tagging needs no NLTK
        from nerlab.models.tweets.resources import prepare_resources
        from nerlab.models.tweets.stages import flat_tweets
        from nerlab.models.tweets.trainer import PipelineTrainer

        tweets, held, resources = sentences_of(train), sentences_of(valid), self.prepared
        if not resources:
            self.note("Building the lexicon, and learning from news and chat.")
            # A stock phrase is no copy, and leaving it out would repeat the work that is kept.
            telling = (t for t in tweets + held if sum(map(str.isalpha, t.words)) > STOCK_WORDS)
            identities = {identity(tweet.words) for tweet in telling}
            news = cast(NewsModel, bundled_model())
            resources = prepare_resources(download_folder(), news, self.vectors, identities)
        trainer = PipelineTrainer(resources, tweets, held, self.seed)
        spans, judged = trainer.run(held, self.note), held or tweets
        self.resources, self.pipeline_ = resources.lexicon, trainer.pipeline
        found = as_prediction([(spans, flat_tweets(judged))], len(judged))
        self.scores_ = span_scores([judged], found)

    def validate(self, valid: list[Document]) -> Scores | None:
        """Return the cross-validated scores; `fit` has calibrated already."""
        return self.scores_

    def segment(self, texts: Sequence[str]) -> Segmented:
        return segment_tweets(texts)

    def spans(self, text: FlatText, raw: bool) -> Spans:
        return self.pipeline_.spans(text)

    @property
    def labels(self) -> list[str]:
        return list(self.pipeline_.classifier.labels)

    @property
    def tag_count(self) -> int:
        return max(len(stage.tags) for stage in self.pipeline_.stages.values())

    def to_stored(self) -> dict[str, Any]:
        pipeline = self.pipeline_
        return {
            "news_kind": kind_of(pipeline.news),
            "news": pipeline.news.to_stored(),
            "stages": {name: state_dict(stage) for name, stage in pipeline.stages.items()},
            "capitals": pipeline.capitals._asdict(),
            "topics": pipeline.topics._asdict(),
            "classifier": pipeline.classifier._asdict(),
            "decision": pipeline.decision,
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any], resources: dict[str, Any]) -> Self:
        news = model_class(stored["news_kind"]).from_stored(stored["news"], resources)
        stages = {name: CrfWeights(**stage) for name, stage in stored["stages"].items()}
        model = cls(resources=resources)
        model.pipeline_ = pipeline = Pipeline(resources, cast(NewsModel, news), stages)
        pipeline.capitals = CapitalsSvm(**stored["capitals"])
        pipeline.topics = Topics(**stored["topics"])
        pipeline.classifier = TypeClassifier(**stored["classifier"])
        pipeline.decision = Decision(*stored["decision"])
        return model
