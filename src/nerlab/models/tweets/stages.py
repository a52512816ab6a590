"""The three CRFs, T-POS, T-CHUNK and T-SEG: what each reads, and how it is trained."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText, flatten
from nerlab.corpus.types import Array, Sentence
from nerlab.decoding.decoding import Chain
from nerlab.features.template_sets import listed_templates
from nerlab.models.crf.trainer import (
    LEAST_WEIGHT,
    Examples,
    Schedule,
    number_attributes,
    tokens_of,
    train_crf,
)
from nerlab.models.crf.weights import CrfWeights
from nerlab.models.tweets.features import TYPES, TweetFeatures

POS_TEMPLATES = listed_templates("""
    word, exact, mark, mark case, mark suffix1 case, shape, short, tail, prefix2, prefix3, suffix1,
    suffix2, suffix3, suffix4, word@-1, word@+1, word@-2, word@+2, word word@-1, word word@+1,
    mark@-1 short@-1, mark@+1 short@+1, case case@-1 case@+1, brown, brown4, brown6, brown8,
    brown10, brown12, brown@-1, brown@+1, brown8@-1, brown8@+1, brown4@-1, brown4@+1, brown6@-2,
    brown6@+2, brown brown6@-1, brown brown6@+1, glove64, glove256, glove1024, wiki256, wordnet,
    usual_tag, tag_set, usual_tag@-1, usual_tag@+1, tag_set@+1, usual_tag@+2, tag_set usual_tag@-1,
    tag_set usual_tag@+1, usual_case case, tweet_case case, personal case, news_sure case,
    guessed_sure mark""")
CHUNK_TEMPLATES = listed_templates("""
    pos, pos@-1, pos@+1, pos@-2, pos@+2, pos pos@-1, pos pos@+1, pos@-1 pos@+1, pos@-1 pos@-2,
    pos@+1 pos@+2, pos pos@-1 pos@+1, pos pos@-1 pos@-2, pos pos@+1 pos@+2, word, word@-1, word@+1,
    word@-2, word@+2, word pos, word pos@-1, word pos@+1, pos word@-1, pos word@+1, word word@-1,
    word word@+1, brown, brown4, brown8, brown12, brown@-1, brown@+1, brown8@-1, brown8@+1,
    brown6 brown6@-1, brown6 brown6@+1, mark, mark@-1, case case@-1, suffix3, usual_tag,
    news_place""")
SEG_FEATURES = {
    "spelling and neighbours": """
        word, exact, shape, short, mark, mark case, prefix2, prefix3, suffix2, suffix3, word@-1,
        word@+1, word@-2, word@+2, short@-1, short@+1, case case@-1 case@+1, case word@-1,
        case word@+1, mark@-1 case, mark@+1 case""",
    "Brown clusters": """
        brown, brown4 case, brown6 case, brown8, brown10, brown12, brown@-1, brown@+1,
        brown8@-1 case, brown8@+1 case, brown4@-1 case, brown4@+1 case""",
    "dictionaries": f"""
        {", ".join(TYPES)}, listed_place listed_fame case, listed_type listed_fame, personal case,
        personal personal@+1, personal@-1 personal case, wordnet case, usual_tag case,
        usual_case case, tweet_case case, tweet_count case, tweet_case@-1 case, tweet_case@+1 case,
        tweet_case usual_case, rarity case, any_place any_fame case, any_place any_type,
        any_place any_fame usual_case, glove64 case, glove256, glove1024, wiki256, wiki1024,
        guess case, guess@-1, guess@+1, in_names case, run""",
    "T-CAP": """
        cap case, cap case case@-1 case@+1, cap case usual_case, cap case tweet_case, cap run""",
    "T-POS": "pos, pos case, pos@-1, pos@+1, pos pos@-1, pos pos@+1",
    "T-CHUNK": "chunk, chunk@+1, chunk chunk@+1 case",
    "the news model": """
        news_tag, news_place news_sure, news_place news_sure cap, guessed_tag,
        guessed_place guessed_sure, guessed_place guessed_sure case, news_place guessed_place,
        news_sure guessed_sure, news_place@-1, news_place@+1, guessed_place@-1, guessed_place@+1,
        mark guessed_tag, mark case guessed_sure, mark bare_guess""",
}
SEG_TEMPLATES = listed_templates(*SEG_FEATURES.values())


def flat_tweets(tweets: Iterable[Sentence]) -> FlatText:
    """Lay tweets end to end, each as a document of its own."""
    return flatten([[tweet] for tweet in tweets])


class StageConfig(NamedTuple):
    """What a CRF stage reads, how it is trained, and what it goes on from."""

    templates: list[str]
    schedule: Schedule
    base: CrfWeights | None = None  # what a stage has learnt already, with these templates


class StageTrainer:
    """One stage's examples: the `tags` of the tweets in `features`, from the `first` on."""

    def __init__(
        self,
        features: TweetFeatures,
        first: int,
        tags: Sequence[Sequence[str]],
        config: StageConfig,
    ) -> None:
        self.features, self.config = features, config
        self.tweets = np.arange(first, first + len(tags))
        known = config.base.tags if config.base else []
        self.tags = known + sorted({tag for tweet in tags for tag in tweet} - {*known})
        number = {tag: index for index, tag in enumerate(self.tags)}
        self.base_scores = np.zeros((len(features.text.word), len(self.tags)), np.float32)
        self.transitions = np.zeros((len(self.tags),) * 2)
        if config.base:
            self.base_scores[:, : len(known)] = config.base.scores(features)
            self.transitions[: len(known), : len(known)] = config.base.transitions
        tokens, bounds = tokens_of(self.tweets, features.bounds)
        self.examples = Examples(
            number_attributes(
                config.templates, lambda t: features.keys(t)[tokens], np.ones(len(tokens))
            ),
            np.array([number[tag] for tweet in tags for tag in tweet], int),
            self.base_scores[tokens],
            bounds,
        )

    def addition(self, chosen: Array, seed: int) -> CrfWeights:
        """Return what the chosen tweets teach beyond the base."""
        examples, start = (
            self.examples.only(np.flatnonzero(chosen)),
            Chain(self.tags, self.transitions),
        )
        return train_crf(examples, start, self.config.templates, self.config.schedule, seed)

    def fit(self, seed: int) -> CrfWeights:
        """Train on all the tweets, and return the whole stage, with its base added in."""
        addition, base = self.addition(np.ones(len(self.tweets), bool), seed), self.config.base
        return base.plus(addition, LEAST_WEIGHT) if base else addition

    def out_of_fold_scores(self, fold: Array, seed: int) -> Array:
        """Return scores (tokens, tags), each from a model that did not learn from that fold.

        A later stage must learn from answers as faulty as those that it will get in use.
        """
        scores, token_fold = self.base_scores.copy(), fold[self.features.text.sentence]
        for left_out in np.unique(fold):
            addition, own = (
                self.addition(fold[self.tweets] != left_out, seed),
                token_fold == left_out,
            )
            scores[own] += addition.scores(self.features)[own]
        return scores
