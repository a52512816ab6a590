"""All that is made before any labelled tweet is learnt from, and so serves every fold."""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np

from nerlab.archives import DAMAGED, from_archive, to_archive
from nerlab.corpus.flat import FlatText
from nerlab.corpus.tokens import spaced_tokens
from nerlab.corpus.types import Sentence
from nerlab.features.keys import text_keys
from nerlab.files import write_file
from nerlab.models.base import state_dict
from nerlab.models.crf.trainer import Schedule
from nerlab.models.crf.weights import CrfWeights
from nerlab.models.tweets.corpora import (
    StageData,
    identity,
    read_other_text,
    read_stage_data,
    read_unlabelled,
)
from nerlab.models.tweets.features import Mentions, NewsModel
from nerlab.models.tweets.lexicon import NameLists, build_tweet_lexicon, freebase_lists
from nerlab.models.tweets.pipeline import Pipeline
from nerlab.models.tweets.stages import (
    CHUNK_TEMPLATES,
    POS_TEMPLATES,
    StageConfig,
    StageTrainer,
    flat_tweets,
)
from nerlab.models.tweets.tokens import SPACED_TOKEN, flat_lines, segment_tweets
from nerlab.models.tweets.topics import CLASSES, Bags, bags_of
from nerlab.resources.vectors import Vectors, load_vectors

BATCH_TWEETS = 6_000
LIST_SAMPLE = 5_000
PRETRAINING = Schedule(epochs=3, rate=0.1, dropout=0.3, margin=1.0)


class TweetResources(NamedTuple):
    """The lexicon, the public tweets, and what is learnt from other text."""

    lexicon: dict[str, Any]
    news: NewsModel
    stage_data: StageData
    unlabelled: list[FlatText]  # in batches
    listed: Bags  # some of Freebase's names, as mentions without any context
    bases: dict[str, CrfWeights]  # T-POS and T-CHUNK, as learnt from other text


def listed_bags(pipeline: Pipeline, freebase: NameLists) -> Bags:
    """Make bags of all the names of the main list, and an even sample of each other list."""
    (main, _), *others = freebase
    names = main + [n for names, _ in others for n in names[:: len(names) // LIST_SAMPLE + 1]]
    features = pipeline.features(segment_tweets(names).flat)
    start, end = features.bounds[:-1], features.bounds[1:]
    typed = Mentions(features, start, end, pipeline.lexicon["freebase"]).listed.any(axis=1)
    mentions = Mentions(features, start[typed], end[typed], pipeline.lexicon["freebase"])
    return bags_of(mentions, CLASSES)


def pretrain(pipeline: Pipeline, other: dict[str, list[Sentence]]) -> dict[str, CrfWeights]:
    """Train T-POS on the treebank and chat, and T-CHUNK on CoNLL-2000."""
    tagged, chunked = other["treebank"] + other["chat"], other["conll2000"]
    config = StageConfig(POS_TEMPLATES, PRETRAINING)
    features = pipeline.features(flat_tweets(tagged))
    pos = StageTrainer(features, 0, [s.pos for s in tagged], config).fit(0)
    features = pipeline.features(flat_tweets(chunked))
    features.tokens["pos"] = text_keys(np.concatenate([s.pos for s in chunked]).tolist())
    config = StageConfig(CHUNK_TEMPLATES, PRETRAINING)
    chunk = StageTrainer(features, 0, [s.chunks for s in chunked], config).fit(0)
    return {"pos": pos, "chunk": chunk}


def learn_public_data(
    folder: Path, news: NewsModel, vectors: Vectors, tweets: list[list[str]]
) -> dict[str, Any]:
    """Build the tweets' tables, the listed bags and the bases, in a form that can be stored."""
    other, freebase = read_other_text(folder), freebase_lists(folder)
    tagged = other["treebank"] + other["conll2000"]
    tables = build_tweet_lexicon(folder, freebase, flat_lines(tweets), tagged, vectors)
    blank = Pipeline(news.resources | tables, news)
    bases = {name: state_dict(base) for name, base in pretrain(blank, other).items()}
    return {"tables": tables, "listed": listed_bags(blank, freebase), "bases": bases}


def kept_public_data(
    folder: Path, news: NewsModel, vectors: Vectors, tweets: list[list[str]]
) -> dict[str, Any]:
    """Do that slow work only if the last run's result came from other inputs."""
    recipe = version("nerlab"), POS_TEMPLATES, CHUNK_TEMPLATES, PRETRAINING
    texts = "\n".join(vectors.words), "\n".join(map("".join, tweets))
    key = joblib.hash((recipe, news.to_stored(), vectors.table, texts))
    path = folder / "tweets" / "learnt.npz"
    with suppress(OSError, *DAMAGED):
        if (kept := from_archive(path.read_bytes()))["key"] == key:
            return dict(kept)
    learnt = learn_public_data(folder, news, vectors, tweets) | {"key": key}
    with suppress(OSError):  # the download folder may be read-only
        write_file(path, to_archive(learnt))
    return learnt


def prepare_resources(
    folder: Path, news: NewsModel, vectors: str, held_out: set[int]
) -> TweetResources:
    """Fetch and build the resources, without any unlabelled tweet that is in `held_out`."""
    stage_data = read_stage_data(folder)
    tweets = (spaced_tokens(text, SPACED_TOKEN) for text in read_unlabelled(folder))
    kept = [tweet for tweet in tweets if identity(map(str.lstrip, tweet)) not in held_out]
    learnt = kept_public_data(folder, news, load_vectors(vectors), kept)
    batches = [flat_lines(kept[at : at + BATCH_TWEETS]) for at in range(0, len(kept), BATCH_TWEETS)]
    bases = {name: CrfWeights(**base) for name, base in learnt["bases"].items()}
    lexicon, listed = news.resources | learnt["tables"], Bags(*learnt["listed"])
    return TweetResources(lexicon, news, stage_data, batches, listed, bases)
