"""Training the whole pipeline. Each stage learns from the earlier ones' predictions alone."""

from collections.abc import Callable
from itertools import accumulate, chain

import numpy as np

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Array, Sentence
from nerlab.decoding.spans import Spans, true_spans
from nerlab.models.crf.trainer import Schedule
from nerlab.models.tweets.capitals import cap_column, capital_features, fit_capitals
from nerlab.models.tweets.classifier import fit_classifier
from nerlab.models.tweets.corpora import identity
from nerlab.models.tweets.decision import O_PENALTIES, choose_decision, cross_validated_answers
from nerlab.models.tweets.features import Mentions
from nerlab.models.tweets.pipeline import Pipeline, best_tag_keys, decode_spans
from nerlab.models.tweets.resources import TweetResources
from nerlab.models.tweets.stages import (
    CHUNK_TEMPLATES,
    POS_TEMPLATES,
    SEG_TEMPLATES,
    StageConfig,
    StageTrainer,
    flat_tweets,
)
from nerlab.models.tweets.topics import CLASSES, TopicSettings, bags_of, fit_topics, joined

FOLDS = 4
ON_TWEETS = Schedule(epochs=12, rate=0.1, dropout=0.2, margin=3.0)
ON_SPANS = Schedule(epochs=8, rate=0.1, dropout=0.45, margin=3.0, miss_margin=2.5)


def span_tags(tweet: Sentence) -> list[str]:
    """Return a tweet's BIOES tags, with one type for all entities."""
    untyped = (entity._replace(label="name") for entity in tweet.entities)
    return entities_to_tags(untyped, len(tweet.words), "BIOES")


def inner_folds(tweets: list[Sentence]) -> Array:
    """Return each tweet's fold, which its copies share; the study's outer folds use other bits."""
    return np.array([(identity(tweet.words) >> 8) % FOLDS for tweet in tweets])


class PipelineTrainer:
    """All the labelled tweets are one text, with those that have entities first.

    A tweet's copies are all in one fold, whichever stage they teach.
    """

    def __init__(
        self, resources: TweetResources, train: list[Sentence], held_out: list[Sentence], seed: int
    ) -> None:
        self.resources, self.train, self.seed = resources, train, seed
        self.stage_data = resources.stage_data.without(
            {identity(tweet.words) for tweet in held_out}
        )
        tweets = list(chain(train, *self.stage_data))
        self.first = list(accumulate(map(len, [train, *self.stage_data])))
        self.fold = inner_folds(tweets)
        self.pipeline = Pipeline(resources.lexicon, resources.news)
        self.features = self.pipeline.features(flat_tweets(tweets))
        self.truth = true_spans([train])

    def syntax_trainer(self, stage: str, with_other_text: bool = True) -> StageTrainer:
        """Return the trainer of the "pos" or the "chunk" stage."""
        base = self.resources.bases[stage] if with_other_text else None
        if stage == "pos":
            first, templates = self.first[0], POS_TEMPLATES
            tags = [tweet.pos for tweet in self.stage_data.pos]
        else:
            first, templates = self.first[1], CHUNK_TEMPLATES
            tags = [tweet.chunks for tweet in self.stage_data.chunks]
        return StageTrainer(self.features, first, tags, StageConfig(templates, ON_TWEETS, base))

    def span_trainer(self, templates: list[str] = SEG_TEMPLATES) -> StageTrainer:
        """Return the trainer of T-SEG."""
        tags = list(map(span_tags, self.train))
        return StageTrainer(self.features, 0, tags, StageConfig(templates, ON_SPANS))

    def in_train(self, spans: Spans) -> Spans:
        """Keep the spans in the tweets whose entities are known."""
        return spans.only(spans.start < self.features.bounds[len(self.train)])

    def fit_syntax(self) -> None:
        """Train T-POS and then T-CHUNK, and add their out-of-fold answers to the features."""
        for name in ("pos", "chunk"):
            trainer = self.syntax_trainer(name)
            self.pipeline.stages[name] = stage = trainer.fit(self.seed)
            scores = trainer.out_of_fold_scores(self.fold, self.seed)
            self.features.tokens[name] = best_tag_keys(stage, self.features, scores)

    def fit_capitals(self) -> None:
        """Train T-CAP, and add its out-of-fold answers to the features."""
        matrix, tweet = capital_features(self.features), np.arange(len(self.fold))
        labelled, informative = tweet >= self.first[2], tweet < self.first[3]
        self.pipeline.capitals = fit_capitals(matrix[labelled], informative[labelled])
        values = np.zeros(len(tweet))
        for fold in range(FOLDS):
            chosen, own = labelled & (self.fold != fold), self.fold == fold
            machine = fit_capitals(matrix[chosen], informative[chosen])
            values[own] = machine.decision_values(matrix[own])
        self.features.tokens["cap"] = cap_column(values, self.features)

    def fit_spans(self) -> None:
        """Train T-SEG."""
        self.pipeline.stages["spans"] = self.span_trainer().fit(self.seed)

    def fit_topics(self) -> None:
        """Train T-CLASS, on the mentions that T-SEG finds in the unlabelled tweets."""
        pipeline, stage = self.pipeline, self.pipeline.stages["spans"]
        batches = map(pipeline.annotated, self.resources.unlabelled)
        found = (pipeline.mentions(b, decode_spans(stage, b, stage.scores(b))) for b in batches)
        self.bags = joined([bags_of(mentions, CLASSES) for mentions in found])
        pipeline.topics = fit_topics(self.bags, [self.resources.listed], TopicSettings(), self.seed)

    def fit_classifier(self) -> None:
        """Train the supervised classifier of types, on the true spans."""
        pipeline, labels = self.pipeline, sorted(set(self.truth.label))
        mentions = pipeline.mentions(self.features, self.truth)
        self.matrix = pipeline.matrix(mentions)
        every = np.ones(len(mentions), bool)
        pipeline.classifier = fit_classifier(self.matrix, self.truth.label, every, labels)

    def out_of_fold_proposals(self) -> dict[float, Spans]:
        """Return the training tweets' typed spans by O penalty, from models that never saw them."""
        pipeline, fold = self.pipeline, self.fold[self.features.text.sentence]
        scores = self.span_trainer().out_of_fold_scores(self.fold, self.seed)
        others = (fold[self.truth.start] != left_out for left_out in range(FOLDS))
        labels = pipeline.classifier.labels
        classifiers = [
            fit_classifier(self.matrix, self.truth.label, kept, labels) for kept in others
        ]

        def classify(mentions: Mentions) -> Array:
            matrix = pipeline.matrix(mentions)
            by_fold = np.array([classifier.probabilities(matrix) for classifier in classifiers])
            return np.asarray(by_fold[fold[mentions.start], np.arange(len(mentions))])

        return {
            penalty: self.in_train(pipeline.propose(self.features, scores, penalty, classify))
            for penalty in O_PENALTIES
        }

    def proposals(self, tweets: list[Sentence]) -> dict[float, Spans]:
        """Return other tweets' typed spans, by O penalty."""
        features = self.pipeline.annotated(flat_tweets(tweets))
        scores = self.pipeline.stages["spans"].scores(features)
        return {
            penalty: self.pipeline.propose(features, scores, penalty) for penalty in O_PENALTIES
        }

    def fit_decision(self, valid: list[Sentence]) -> Spans:
        """Choose the thresholds on `valid`, or else on the training tweets, and answer for those.

        The answers are fair to score: no tweet's own labels chose the thresholds applied to it.
        """
        proposals = self.proposals(valid) if valid else self.out_of_fold_proposals()
        tweets = valid or self.train
        truth, fold = (
            true_spans([tweets]),
            inner_folds(tweets).repeat([len(t.words) for t in tweets]),
        )
        self.pipeline.decision = choose_decision(proposals, truth)
        return cross_validated_answers(proposals, truth, fold)

    def run(self, valid: list[Sentence], note: Callable[[str], None] = lambda _: None) -> Spans:
        """Train every stage in turn, and return answers that are fair to score."""
        steps = {
            "POS tags and chunks": self.fit_syntax,
            "capitals": self.fit_capitals,
            "spans": self.fit_spans,
            "topics of the unlabelled tweets": self.fit_topics,
            "types": self.fit_classifier,
        }
        for name, step in steps.items():
            step()
            note(f"  {name}: done")
        return self.fit_decision(valid)
