"""All that is made before any labelled tweet is learnt from, and so serves every fold."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Sentence
from nerlab.features.keys import text_keys
from nerlab.models.crf_training import Schedule
from nerlab.resources.vectors import find_vectors, read_vectors
from nerlab.tweets.corpora import Lessons, identity, read_lessons, read_other_text, read_unlabelled
from nerlab.tweets.lexicon import NameLists, build_tweet_lexicon, freebase_lists
from nerlab.tweets.mentions import Mentions
from nerlab.tweets.pipeline import Pipeline
from nerlab.tweets.stages import CHUNK_TEMPLATES, POS_TEMPLATES
from nerlab.tweets.teaching import Course, Syllabus, flat_tweets
from nerlab.tweets.tokens import segment_tweets, tokenise_tweet
from nerlab.tweets.topics import CLASSES, Bags, bags_of

BATCH_TWEETS = 6_000
LIST_SAMPLE = 5_000
PRETRAINING = Schedule(epochs=3, rate=0.1, dropout=0.3, margin=1.0)


class Groundwork(NamedTuple):
    lexicon: dict[str, Any]
    news: dict[str, Any]  # the bundled model's weights
    lessons: Lessons
    unlabelled: list[FlatText]  # in batches
    listed: Bags  # some of Freebase's names, as mentions without any context
    bases: dict[str, dict[str, Any]]  # T-POS and T-CHUNK, as learnt from other text


def batches_of(tweets: list[str]) -> Iterator[FlatText]:
    for start in range(0, len(tweets), BATCH_TWEETS):
        yield segment_tweets(tweets[start : start + BATCH_TWEETS]).flat


def listed_bags(pipeline: Pipeline, freebase: NameLists) -> Bags:
    """All the names of the main list, and an even sample of each other list."""
    (main, _), *others = freebase
    names = main + [n for names, _ in others for n in names[:: len(names) // LIST_SAMPLE + 1]]
    evidence = pipeline.evidence(segment_tweets(names).flat)
    start, end = evidence.bounds[:-1], evidence.bounds[1:]
    typed = Mentions(evidence, start, end, pipeline.lexicon["freebase"]).listed.any(axis=1)
    mentions = Mentions(evidence, start[typed], end[typed], pipeline.lexicon["freebase"])
    return bags_of(mentions, CLASSES)


def pretrain(pipeline: Pipeline, other: dict[str, list[Sentence]]) -> dict[str, dict[str, Any]]:
    tagged, chunked = other["treebank"] + other["chat"], other["conll2000"]
    syllabus = Syllabus(POS_TEMPLATES, PRETRAINING)
    evidence = pipeline.evidence(flat_tweets(tagged))
    pos = Course(evidence, 0, [s.pos for s in tagged], syllabus).fit(0)
    evidence = pipeline.evidence(flat_tweets(chunked))
    evidence.tokens["pos"] = text_keys(np.concatenate([s.pos for s in chunked]).tolist())
    syllabus = Syllabus(CHUNK_TEMPLATES, PRETRAINING)
    chunk = Course(evidence, 0, [s.chunks for s in chunked], syllabus).fit(0)
    return {"pos": pos.learned, "chunk": chunk.learned}


def lay_groundwork(
    folder: Path, bundled: dict[str, Any], vectors: str, held_out: set[int]
) -> Groundwork:
    """`bundled` is the news model's content. No unlabelled tweet has an identity in `held_out`."""
    lessons, other, freebase = read_lessons(folder), read_other_text(folder), freebase_lists(folder)
    tweets = [t for t in read_unlabelled(folder) if identity(tokenise_tweet(t)) not in held_out]
    lexicon = bundled["resources"] | build_tweet_lexicon(
        folder,
        freebase,
        segment_tweets(tweets).flat,
        other["treebank"] + other["conll2000"],
        read_vectors(find_vectors(vectors, folder).path),
    )
    blank, batches = Pipeline(lexicon, {"news": bundled["models"]}), list(batches_of(tweets))
    listed, bases = listed_bags(blank, freebase), pretrain(blank, other)
    return Groundwork(lexicon, bundled["models"], lessons, batches, listed, bases)
