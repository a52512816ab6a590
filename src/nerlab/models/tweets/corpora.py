"""Reading the labelled and unlabelled tweets, and the other text that the stages learn from."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import nltk

from nerlab.corpus.formats.reading import read_conll
from nerlab.corpus.types import Sentence, sentences_of
from nerlab.files import decode
from nerlab.models.tweets.tokens import generalised, mark_of
from nerlab.resources.nltk_source import find_nltk_data
from nerlab.resources.tweet_source import tweet_file, tweet_files

CORPORA = ("treebank", "nps_chat", "conll2000")
BRACKETS = {"-LRB-": "(", "-LCB-": "(", "-RRB-": ")", "-RCB-": ")"}
WORDS_AS_IN_TWEETS = BRACKETS | {"``": '"', "''": '"'}
TAGS_AS_IN_TWEETS = BRACKETS | {"``": "''", "BES": "VBZ", "HVS": "VBZ"}


class StageData(NamedTuple):
    """The tweets that the first three stages learn from."""

    pos: list[Sentence]
    chunks: list[Sentence]
    informative: list[Sentence]  # whose capitals tell names from other words
    uninformative: list[Sentence]

    def without(self, held_out: set[int]) -> "StageData":
        """Keep only the tweets whose `identity` is not among these."""
        return StageData(*([t for t in part if identity(t.words) not in held_out] for part in self))


def identity(words: Iterable[str]) -> int:
    """Hash a tweet so that its copies and plain retweets agree, however each was tokenised."""
    text = "".join(generalised(word) for word in words if not mark_of(word)).lower()
    return crc32("".join(filter(str.isalnum, text)).encode())


def lines_of(path: Path) -> list[str]:
    """Read a file's lines."""
    return decode(path.read_bytes()).split("\n")


def tagged_tweets(path: Path) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Return the words and tags of a file with a word and a tag on each line."""
    for has_text, rows in groupby(map(str.split, lines_of(path)), bool):
        if has_text:
            words, tags = zip(*rows, strict=True)
            yield words, tags


def read_stage_data(folder: Path) -> StageData:
    """Read the tweets that are labelled with POS tags, chunks or informative capitals."""
    pos, chunks = (tagged_tweets(tweet_file(f"ritter/{n}.txt", folder)) for n in ("pos", "chunk"))
    rows = [line.split("\t") for line in lines_of(tweet_file("ritter/cap.tsv", folder)) if line]
    return StageData(
        [Sentence(words, pos=tags) for words, tags in pos],
        [Sentence(words, chunks=tuple(map(str.upper, tags))) for words, tags in chunks],
        *([Sentence(tuple(text.split())) for text, said in rows if said == flag] for flag in "10"),
    )


def read_entities(name: str, folder: Path) -> list[Sentence]:
    """Read a file of tweets that are labelled with entities."""
    return sentences_of(read_conll(tweet_file(f"{name}.txt", folder)))


def read_unlabelled(folder: Path) -> list[str]:
    """Return each distinct tweet."""
    lines = (line for path in tweet_files("unlabelled/", folder) for line in lines_of(path))
    return list(dict.fromkeys(filter(None, map(str.strip, lines))))


def like_a_tweet(rows: Iterable[tuple[str, ...]]) -> Sentence:
    """Respell rows of a word, its POS tag and perhaps its chunk tag, as the tweets have them."""
    words, tags, *chunks = zip(*(row for row in rows if row[1] != "-NONE-"), strict=True)
    return Sentence(
        tuple(WORDS_AS_IN_TWEETS.get(word, word) for word in words),
        tuple(TAGS_AS_IN_TWEETS.get(tag, tag) for tag in tags),
        *chunks,
    )


def read_other_text(folder: Path) -> dict[str, list[Sentence]]:
    """Read NLTK's treebank sample, its chat corpus and CoNLL-2000."""
    for name in CORPORA:
        find_nltk_data(f"corpora/{name}.zip", folder)
    corpus = nltk.corpus
    treebank = list(map(like_a_tweet, corpus.treebank.tagged_sents()))
    known = {tag for sentence in treebank for tag in sentence.pos} | {"USR"}
    posts = (
        # The corpus hides names as U7 and the like, and puts ^ before the tag of a typing error.
        [("@user", "USR") if w[:1] == "U" and w[1:].isdigit() else (w, t.lstrip("^")) for w, t in p]
        for p in corpus.nps_chat.tagged_posts()
        if p and p[0][0] not in ("JOIN", "PART") and all(word for word, _ in p)
    )
    return {
        "treebank": treebank,
        "chat": [post for post in map(like_a_tweet, posts) if known >= {*post.pos}],
        "conll2000": [like_a_tweet(rows) for rows in corpus.conll2000.iob_sents() if rows],
    }
