"""Training one CRF stage, and getting its answers for tweets that it has not learnt from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Sentence
from nerlab.models.attributes import number_attributes
from nerlab.models.compiled_crf import summed_weights
from nerlab.models.crf_training import LEAST_WEIGHT, Examples, Schedule, tokens_of, train_crf
from nerlab.tweets.evidence import TweetEvidence
from nerlab.tweets.stages import Stage


def flat_tweets(tweets: Iterable[Sentence]) -> FlatText:
    return flatten([[tweet] for tweet in tweets])


class Syllabus(NamedTuple):
    templates: list[str]
    schedule: Schedule
    base: dict[str, Any] | None = None  # what a stage has learnt already, with these templates


class Course:
    """One stage's examples: the `tags` of the evidence's tweets from the `first` on."""

    def __init__(
        self, evidence: TweetEvidence, first: int, tags: Sequence[Sequence[str]], syllabus: Syllabus
    ) -> None:
        self.evidence, self.syllabus = evidence, syllabus
        self.tweets = np.arange(first, first + len(tags))
        known = syllabus.base["tags"] if syllabus.base else []
        self.tags = known + sorted({tag for tweet in tags for tag in tweet} - {*known})
        number = {tag: index for index, tag in enumerate(self.tags)}
        self.head_start = np.zeros((len(evidence.text.word), len(self.tags)), np.float32)
        self.transitions = np.zeros((len(self.tags),) * 2)
        if syllabus.base:
            self.head_start[:, : len(known)] = Stage(syllabus.base).scores(evidence)
            self.transitions[: len(known), : len(known)] = syllabus.base["transitions"]
        tokens, bounds = tokens_of(self.tweets, evidence.bounds)
        self.examples = Examples(
            number_attributes(evidence.keys(template)[tokens] for template in syllabus.templates),
            np.array([number[tag] for tweet in tags for tag in tweet], int),
            self.head_start[tokens],
            bounds,
        )

    def addition(self, chosen: Array, seed: int) -> dict[str, Any]:
        """What the chosen tweets teach beyond the base."""
        examples = self.examples.only(np.flatnonzero(chosen))
        learned = train_crf(examples, self.tags, self.transitions, self.syllabus.schedule, seed)
        return learned | {"templates": self.syllabus.templates}

    def fit(self, seed: int) -> Stage:
        learned, base = self.addition(np.ones(len(self.tweets), bool), seed), self.syllabus.base
        return Stage(learned | summed_weights([base, learned], LEAST_WEIGHT) if base else learned)

    def unseen_scores(self, part: Array, seed: int) -> Array:
        """Scores for all the evidence's tweets, each by a model that did not learn from its part.

        A later stage must learn from answers as faulty as those that it will get in use.
        """
        scores, token_part = self.head_start.copy(), part[self.evidence.text.sentence]
        for left_out in np.unique(part):
            addition, own = (
                self.addition(part[self.tweets] != left_out, seed),
                token_part == left_out,
            )
            scores[own] += Stage(addition).scores(self.evidence)[own]
        return scores
