"""Training the whole pipeline. Each stage learns from the earlier ones' predictions alone."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain

import numpy as np

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Array, Sentence
from nerlab.models.crf_training import Schedule
from nerlab.models.decoding import Spans, true_spans
from nerlab.tweets.capitals import cap_column, capital_clues, fit_capitals, informativeness
from nerlab.tweets.classifier import fit_classifier, type_probabilities
from nerlab.tweets.corpora import identity
from nerlab.tweets.decision import choose_decision
from nerlab.tweets.groundwork import Groundwork
from nerlab.tweets.mentions import Mentions
from nerlab.tweets.pipeline import Pipeline
from nerlab.tweets.stages import CHUNK_TEMPLATES, POS_TEMPLATES, SEG_TEMPLATES, Stage
from nerlab.tweets.teaching import Course, Syllabus, flat_tweets
from nerlab.tweets.topics import CLASSES, TopicSettings, bags_of, fit_topics, joined

PARTS = 4
ON_TWEETS = Schedule(epochs=12, rate=0.1, dropout=0.2, margin=3.0)
ON_SPANS = Schedule(epochs=8, rate=0.1, dropout=0.45, margin=3.0, miss_margin=2.5)


def span_tags(tweet: Sentence) -> list[str]:
    untyped = (entity._replace(label="name") for entity in tweet.entities)
    return entities_to_tags(untyped, len(tweet.words), "BIOES")


class Training:
    """All the labelled tweets are one text, with those that have entities first.

    A tweet's copies are all in one part, whichever stage they teach.
    """

    def __init__(
        self, ground: Groundwork, train: list[Sentence], held_out: list[Sentence], seed: int
    ) -> None:
        self.ground, self.train, self.seed = ground, train, seed
        self.lessons = ground.lessons.without({identity(tweet.words) for tweet in held_out})
        tweets = list(chain(train, *self.lessons))
        self.first = list(accumulate(map(len, [train, *self.lessons])))
        self.part = np.array([(identity(tweet.words) >> 8) % PARTS for tweet in tweets])
        self.pipeline = Pipeline(ground.lexicon, {"news": ground.news})
        self.evidence = self.pipeline.evidence(flat_tweets(tweets))
        self.truth = true_spans([train])

    def course(self, stage: str, with_other_text: bool = True) -> Course:
        """That of "pos" or "chunk"."""
        base = self.ground.bases[stage] if with_other_text else None
        if stage == "pos":
            first, templates = self.first[0], POS_TEMPLATES
            tags = [tweet.pos for tweet in self.lessons.pos]
        else:
            first, templates = self.first[1], CHUNK_TEMPLATES
            tags = [tweet.chunks for tweet in self.lessons.chunks]
        return Course(self.evidence, first, tags, Syllabus(templates, ON_TWEETS, base))

    def span_course(self, templates: list[str] = SEG_TEMPLATES) -> Course:
        tags = list(map(span_tags, self.train))
        return Course(self.evidence, 0, tags, Syllabus(templates, ON_SPANS))

    def in_train(self, spans: Spans) -> Spans:
        """Those in the tweets whose entities are known."""
        return spans.only(spans.start < self.evidence.bounds[len(self.train)])

    def keep(self, name: str, stage: Stage) -> None:
        self.pipeline.stages[name] = stage
        self.pipeline.learned.setdefault("stages", {})[name] = stage.learned

    def fit_syntax(self) -> None:
        """T-POS, then T-CHUNK."""
        for name in ("pos", "chunk"):
            course = self.course(name)
            self.keep(name, stage := course.fit(self.seed))
            unseen = course.unseen_scores(self.part, self.seed)
            self.evidence.tokens[name] = stage.tags(self.evidence, unseen)

    def fit_capitals(self) -> None:
        clues, tweet = capital_clues(self.evidence), np.arange(len(self.part))
        labelled, informative = tweet >= self.first[2], tweet < self.first[3]
        self.pipeline.learned["capitals"] = fit_capitals(clues[labelled], informative[labelled])
        values = np.zeros(len(tweet))
        for part in range(PARTS):
            chosen, own = labelled & (self.part != part), self.part == part
            machine = fit_capitals(clues[chosen], informative[chosen])
            values[own] = informativeness(machine, clues[own])
        self.evidence.tokens["cap"] = cap_column(values, self.evidence)

    def fit_spans(self) -> None:
        self.keep("spans", self.span_course().fit(self.seed))

    def fit_topics(self) -> None:
        pipeline, stage = self.pipeline, self.pipeline.stages["spans"]
        read = map(pipeline.annotated, self.ground.unlabelled)
        found = (pipeline.mentions(e, stage.decode(e, stage.scores(e))) for e in read)
        self.bags = joined([bags_of(mentions, CLASSES) for mentions in found])
        topics = fit_topics(self.bags, [self.ground.listed], TopicSettings(), self.seed)
        pipeline.learned["topics"] = topics

    def fit_classifier(self) -> None:
        pipeline, labels = self.pipeline, sorted(set(self.truth.label))
        mentions = pipeline.mentions(self.evidence, self.truth)
        self.clues = pipeline.clues(mentions)
        every = np.ones(len(mentions), bool)
        pipeline.learned["classifier"] = fit_classifier(self.clues, self.truth.label, every, labels)

    def unseen_proposals(self) -> Callable[[float], Spans]:
        """For a boldness, the training tweets' typed spans, by models that did not see them."""
        pipeline, part = self.pipeline, self.part[self.evidence.text.sentence]
        scores = self.span_course().unseen_scores(self.part, self.seed)
        others = (part[self.truth.start] != left_out for left_out in range(PARTS))
        classifiers = [
            fit_classifier(self.clues, self.truth.label, kept, pipeline.labels) for kept in others
        ]

        def classify(mentions: Mentions) -> Array:
            clues = pipeline.clues(mentions)
            by_part = np.array([type_probabilities(learned, clues) for learned in classifiers])
            return np.asarray(by_part[part[mentions.start], np.arange(len(mentions))])

        def propose(boldness: float) -> Spans:
            found = pipeline.stages["spans"].decode(self.evidence, scores, boldness)
            spans = pipeline.typed(self.evidence, found, classify)
            return self.in_train(spans)

        return propose

    def proposals(self, tweets: list[Sentence]) -> Callable[[float], Spans]:
        """The same for other tweets."""
        pipeline, evidence = self.pipeline, self.pipeline.annotated(flat_tweets(tweets))
        stage = pipeline.stages["spans"]
        decode = partial(stage.decode, evidence, stage.scores(evidence))
        return lambda boldness: pipeline.typed(evidence, decode(boldness), pipeline.classify)

    def fit_decision(self, valid: list[Sentence]) -> Spans:
        """Choose on `valid`, or else on the training tweets; and give the answers for those."""
        propose = self.proposals(valid) if valid else self.unseen_proposals()
        decision = choose_decision(propose, true_spans([valid or self.train]))
        self.pipeline.learned["decision"] = decision
        return decision.apply(propose(decision.boldness))

    def run(self, valid: list[Sentence], note: Callable[[str], None] = lambda _: None) -> Spans:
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
